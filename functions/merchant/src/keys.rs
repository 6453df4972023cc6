//! Making, listing and revoking API keys. Only a person does any of it.

use accounts::{
    acts::{Act, Action, Subject},
    api_keys::Secret,
    operations::Operation,
};
use api::{Data, Done, InPerson, Json, OptionalJson, Path, Query, Reply, Staff, Why};
use axum::extract::State;
use platform::{App, db::is_dangling};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use sqlx::MySqlConnection;
use types::{
    Code, Result, bounded_text,
    ids::{ShopId, UserId},
    input::{OperationId, Reason},
    text,
    time::Time,
};
use utoipa::{IntoParams, ToSchema};

/// Of one shop, or of the whole site. It keeps their list to one page.
const MAX_KEYS: i64 = 50;

bounded_text!(pub KeyName, 1..=32);

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeyForm {
    /// What the log calls it.
    name: KeyName,
    /// Without it, the key is for the whole site, and only an admin can make it.
    shop_id: Option<ShopId>,
    #[serde(default)]
    read_only: bool,
    /// While the key is unused, a repeat gives the same `id` with a new `key`, in place of the one that was lost.
    operation_id: Option<OperationId>,
}

#[derive(Serialize, ToSchema)]
pub struct NewKey {
    id: UserId,
    /// Send it as `authorization`. It is never shown again.
    key: String,
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct ListedKey {
    id: UserId,
    name: String,
    /// The key's last characters.
    last_four: String,
    read_only: bool,
    maker_id: UserId,
    maker_name: String,
    /// False while its maker is banned or lacks their role. It can then do nothing.
    works: bool,
    create_time: Time,
    /// To within a minute. Absent if it was never used.
    last_use_time: Option<Time>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
pub struct Reach {
    /// Without it, the keys of the whole site, for an admin.
    shop_id: Option<ShopId>,
}

/// Make an API key
///
/// It can do what I may do in its shop, for as long as I may, except to make keys and to appoint or dismiss people.
#[utoipa::path(post, path = "/merchant/keys", security(("session" = ["staff"])), request_body = KeyForm,
    responses((status = OK, body = NewKey)))]
pub async fn create_key(State(app): State<App>, InPerson(staff): InPerson, Json(form): Json<KeyForm>) -> Reply<NewKey> {
    must_reach(&staff, form.shop_id)?;
    let (secret, now) = (Secret::generate(&app).await?, app.now());
    let operation = Operation::new(staff.user, "key", form.operation_id.as_ref(), &form)?;
    let insert = async |db: &mut MySqlConnection| insert(db, staff.user, &form, secret, now).await.map(u64::from);
    let id = UserId(operation.create_once(app.db(), insert).await?);
    // For a repeat. It changes nothing in a key that was made just now.
    let replace = sqlx::query(
        "UPDATE api_keys SET digest = ?, last_four = ? WHERE id = ? AND last_used_at IS NULL AND revoked_at IS NULL",
    );
    let replaced = replace.bind(secret.digest()).bind(secret.last_four()).bind(id).execute(app.db()).await?;
    if replaced.rows_affected() == 0 {
        return Err(Code::OperationReused.because(text!(
            "用该 operationId 创建的密钥已被使用或撤销",
            "The key of that operationId has been used or revoked"
        )));
    }
    Ok(Data(NewKey { id, key: secret.to_string() }))
}

async fn insert(db: &mut MySqlConnection, maker: UserId, form: &KeyForm, secret: Secret, now: Time) -> Result<UserId> {
    let count = sqlx::query_scalar("SELECT COUNT(*) FROM api_keys WHERE shop_id <=> ? AND revoked_at IS NULL");
    let count: i64 = count.bind(form.shop_id).fetch_one(&mut *db).await?;
    if count >= MAX_KEYS {
        let why =
            text!("最多 {MAX_KEYS} 个密钥，请先撤销一个", "There can be at most {MAX_KEYS} keys. Revoke one first");
        return Err(Code::InvalidInput.because(why));
    }
    let name = sqlx::query("INSERT INTO users (nick_name, created_at, closed_at) VALUES (?, ?, ?)");
    let id = UserId(name.bind(&form.name).bind(now).bind(now).execute(&mut *db).await?.last_insert_id());
    let insert = sqlx::query(
        "INSERT INTO api_keys (id, digest, last_four, made_by, shop_id, read_only) VALUES (?, ?, ?, ?, ?, ?)",
    );
    let insert = insert.bind(id).bind(secret.digest()).bind(secret.last_four()).bind(maker);
    let inserted = insert.bind(form.shop_id).bind(form.read_only).execute(&mut *db).await;
    inserted.map_err(|error| if is_dangling(&error) { shops::not_found() } else { error.into() })?;
    act(maker, Action::CreateKey, id, form.shop_id, None).record(db, now).await.map(|()| id)
}

/// The keys of a shop or of the whole site, newest first
///
/// Those who are not its owners see only the keys that they made. A revoked key is not listed.
#[utoipa::path(get, path = "/merchant/keys", security(("session" = ["staff"])), params(Reach),
    responses((status = OK, body = Vec<ListedKey>)))]
pub async fn list_keys(
    State(app): State<App>,
    InPerson(staff): InPerson,
    Query(Reach { shop_id }): Query<Reach>,
) -> Reply<Vec<ListedKey>> {
    must_reach(&staff, shop_id)?;
    let keys = sqlx::query_as(
        "SELECT api_keys.id, own.nick_name AS name, last_four, read_only, made_by AS maker_id,
                maker.nick_name AS maker_name, own.created_at AS create_time, last_used_at AS last_use_time,
                maker.banned_at IS NULL AND (maker.is_admin OR role IS NOT NULL) AS works
         FROM api_keys JOIN users own ON own.id = api_keys.id JOIN users maker ON maker.id = made_by
           LEFT JOIN shop_staff ON user_id = made_by AND shop_staff.shop_id = api_keys.shop_id
         WHERE api_keys.shop_id <=> ? AND revoked_at IS NULL AND (? OR made_by = ?) ORDER BY api_keys.id DESC",
    );
    Ok(Data(keys.bind(shop_id).bind(oversees(&staff, shop_id)).bind(staff.user).fetch_all(app.db()).await?))
}

/// Revoke a key that I made, or any key of a shop that I own. Its next request is refused. Safe to repeat
#[utoipa::path(delete, path = "/merchant/keys/{id}", security(("session" = ["owner"])), params(("id" = UserId, Path)),
    request_body = Option<Why>, responses((status = OK)))]
pub async fn revoke_key(
    State(app): State<App>,
    InPerson(staff): InPerson,
    Path(id): Path<UserId>,
    OptionalJson(Why { reason }): OptionalJson<Why>,
) -> Result<Done> {
    let find = sqlx::query_as("SELECT made_by, shop_id FROM api_keys WHERE id = ?");
    let found: Option<(UserId, Option<ShopId>)> = find.bind(id).fetch_optional(app.db()).await?;
    let (maker, shop) = found.ok_or_else(|| Code::NotFound.because(text!("密钥不存在", "No such key")))?;
    if maker != staff.user && !oversees(&staff, shop) {
        return Err(Code::Forbidden.into());
    }
    let revoke = async |db: &mut MySqlConnection| {
        let update = sqlx::query("UPDATE api_keys SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL");
        if update.bind(app.now()).bind(id).execute(&mut *db).await?.rows_affected() > 0 {
            act(staff.user, Action::RevokeKey, id, shop, reason.as_ref()).record(db, app.now()).await?;
        }
        Ok(Done)
    };
    app.db().transaction(revoke).await
}

fn must_reach(staff: &Staff, shop: Option<ShopId>) -> Result<()> {
    match shop {
        Some(shop) => staff.must_manage(shop),
        None if staff.is_admin => Ok(()),
        None => Err(Code::Forbidden.because(text!(
            "请填写 shopId。只有管理员能管理全站密钥",
            "Give a shopId. Only an admin has keys of the whole site"
        ))),
    }
}

/// Whether they see and revoke other people's keys too.
fn oversees(staff: &Staff, shop: Option<ShopId>) -> bool {
    shop.map_or(staff.is_admin, |shop| staff.owns(shop))
}

fn act(by: UserId, action: Action, key: UserId, shop: Option<ShopId>, reason: Option<&Reason>) -> Act<'_> {
    Act { by: Some(by), action, subject: Subject::Key(key), shop, reason }
}
