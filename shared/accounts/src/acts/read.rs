//! Reading the log.

use platform::db::Db;
use serde::Serialize;
use serde_with::skip_serializing_none;
use sqlx::QueryBuilder;
use types::{
    Result,
    ids::{ActId, ShopId, UserId},
    time::Time,
};
use utoipa::ToSchema;

use super::{Action, Subject, SubjectKind};

const PAGE_SIZE: u32 = 50;

/// Which acts to read. Each has its own index, so a page costs the same however long the log is.
#[derive(Clone, Copy)]
pub enum Scope {
    All,
    OfShop(ShopId),
    By(UserId),
    About(Subject),
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct LoggedAct {
    id: ActId,
    time: Time,
    /// Absent if it was done on the command line.
    by_id: Option<UserId>,
    by_name: Option<String>,
    /// If it was done with an API key, which `byName` then names: who made that key.
    key_maker_name: Option<String>,
    action: Action,
    subject: SubjectKind,
    subject_id: String,
    /// Today's name of the user, key, shop or voucher.
    subject_name: Option<String>,
    shop_id: Option<ShopId>,
    shop_name: Option<String>,
    /// An amount, a role or the like.
    detail: Option<String>,
    reason: Option<String>,
}

/// Newest first.
pub async fn page(db: &Db, scope: Scope, before: Option<ActId>) -> Result<Vec<LoggedAct>> {
    let mut query = QueryBuilder::new(
        "SELECT acts.id, acts.created_at AS time, done_by AS by_id, action, subject, shop_id, detail, reason,
           CAST(subject_id AS CHAR) AS subject_id,
           (SELECT nick_name FROM users WHERE users.id = done_by) AS by_name,
           (SELECT nick_name FROM api_keys JOIN users ON users.id = made_by WHERE api_keys.id = done_by) AS key_maker_name,
           (SELECT name FROM shops WHERE shops.id = shop_id) AS shop_name,
           CASE subject
             WHEN 'user' THEN (SELECT nick_name FROM users WHERE users.id = acts.subject_id)
             WHEN 'key' THEN (SELECT nick_name FROM users WHERE users.id = acts.subject_id)
             WHEN 'shop' THEN (SELECT name FROM shops WHERE shops.id = acts.subject_id)
             WHEN 'voucher' THEN (SELECT title FROM vouchers WHERE vouchers.id = acts.subject_id)
           END AS subject_name
         FROM acts ",
    );
    match scope {
        Scope::All => query.push("WHERE TRUE"),
        Scope::OfShop(shop) => query.push("FORCE INDEX (of_shop) WHERE shop_id = ").push_bind(shop),
        Scope::By(user) => query.push("FORCE INDEX (of_user) WHERE done_by = ").push_bind(user),
        Scope::About(subject) => {
            query.push("FORCE INDEX (about) WHERE subject = ").push_bind(SubjectKind::from(subject));
            query.push(" AND subject_id = ").push_bind(subject.id())
        }
    };
    query.push(" AND acts.id < ").push_bind(before.map_or(u64::MAX, u64::from));
    query.push(" ORDER BY acts.id DESC LIMIT ").push_bind(PAGE_SIZE);
    Ok(query.build_query_as().fetch_all(db).await?)
}
