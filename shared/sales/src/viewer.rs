//! All that a page has to know of the person who looks at it, in one read that a crowd can make without MySQL.
//!
//! It decides only what is shown. Whatever the person then does is checked against the record.

use std::time::Duration;

use platform::{App, cache::Cache, db::Db};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use types::{
    Code, Result,
    ids::{OrderId, UserId, VoucherId},
};
use utoipa::ToSchema;

use crate::{
    redis_copy::holding::{Holding, holding},
    reservations,
};

/// An entry for each sale that the person looks at, and one for all other pages.
const FLAGS: Cache<UserId, Flags> = Cache::new("viewer", Duration::from_mins(5));

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Viewer {
    id: UserId,
    /// Whether I am an admin, or have a role in some shop.
    is_staff: bool,
    /// Present if a sale was named.
    sale: Option<Standing>,
}

/// What I have to do with one sale.
#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    /// The sale's.
    id: VoucherId,
    has_reminder: bool,
    /// Whether I am in its draw or have ever stood in its line. If not, I have no entry to ask about.
    has_entered: bool,
    /// My live order, whether I won it or was offered it.
    order_id: Option<OrderId>,
}

#[derive(Deserialize, Serialize, sqlx::FromRow)]
struct Flags {
    is_staff: bool,
    has_reminder: bool,
    has_entered: bool,
}

pub async fn find(app: &App, user: UserId, sale: Option<VoucherId>) -> Result<Viewer> {
    let Some(id) = sale else {
        return Ok(Viewer { id: user, is_staff: cached_flags(app, user, None).await?.is_staff, sale: None });
    };
    let holding = holding(app, id, user).await?;
    let Flags { is_staff, has_reminder, has_entered } = match holding {
        // Ids that are no sale must not fill the cache.
        Holding::Unknown => flags(app.db(), user, sale).await?,
        _ => cached_flags(app, user, sale).await?,
    };
    let order_id = match holding {
        Holding::Unknown => live_order(app.db(), user, id).await?,
        Holding::Nothing => None,
        Holding::Reserved(win) => reservations::queue_again(app, &[win]).await.map(|()| Some(win.order_id))?,
        Holding::Stored(order) => Some(order),
    };
    Ok(Viewer { id: user, is_staff, sale: Some(Standing { id, has_reminder, has_entered, order_id }) })
}

/// Call it after committing a change of somebody's roles, reminders or entries.
pub async fn forget(app: &App, user: UserId) {
    FLAGS.evict(app, user).await;
}

async fn cached_flags(app: &App, user: UserId, sale: Option<VoucherId>) -> Result<Flags> {
    let page = sale.map(|sale| sale.to_string()).unwrap_or_default();
    FLAGS.page(app, user, page, flags(app.db(), user, sale)).await?.parse()
}

async fn flags(db: &Db, user: UserId, sale: Option<VoucherId>) -> Result<Flags> {
    let flags = sqlx::query_as(
        "SELECT is_admin OR EXISTS (SELECT * FROM shop_staff WHERE user_id = users.id) AS is_staff,
                EXISTS (SELECT * FROM reminders WHERE voucher_id = ? AND user_id = users.id) AS has_reminder,
                EXISTS (SELECT * FROM draw_entries WHERE voucher_id = ? AND user_id = users.id)
                    OR EXISTS (SELECT * FROM line_turns FORCE INDEX (of_person)
                               WHERE voucher_id = ? AND user_id = users.id) AS has_entered
         FROM users WHERE id = ?",
    );
    let flags = flags.bind(sale).bind(sale).bind(sale).bind(user).fetch_optional(db).await?;
    Ok(flags.ok_or(Code::Unauthorized)?)
}

async fn live_order(db: &Db, user: UserId, sale: VoucherId) -> Result<Option<OrderId>> {
    let order = sqlx::query_scalar("SELECT id FROM orders WHERE voucher_id = ? AND holder_id = ?");
    Ok(order.bind(sale).bind(user).fetch_optional(db).await?)
}
