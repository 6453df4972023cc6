//! Finding an account, and banning it.

use accounts::{
    acts::{Act, Action, Subject},
    login::Login,
    roles::{self, Workplace},
    sessions,
    users::{self, User},
};
use api::{Admin, Data, Done, Json, OptionalJson, Path, Query, Reply, Why};
use axum::extract::State;
use platform::App;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use sqlx::MySqlConnection;
use types::{
    Code, Result,
    ids::UserId,
    input::{Page, Reason, plain},
    text,
    time::Time,
};
use utoipa::{IntoParams, ToSchema};

use crate::grounds::Grounds;

const PAGE_SIZE: u32 = 50;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// A whole phone number, a mail address that logs in, a user's id, or a store's id of its customer.
    q: String,
}

/// The user whose phone, mail address, id or external id this is
///
/// The list is empty if there is none. It has two if a number is one user's phone and another's id.
#[utoipa::path(get, path = "/admin/users", security(("session" = ["admin"])), params(Search),
    responses((status = OK, body = Vec<User>)))]
pub async fn find_users(State(app): State<App>, _: Admin, Query(Search { q }): Query<Search>) -> Reply<Vec<User>> {
    let id = plain(&q).parse().ok().map(UserId);
    let by_store = sqlx::query_scalar("SELECT id FROM users WHERE external_id = ?");
    let by_store: Option<UserId> = by_store.bind(&q).fetch_optional(app.db()).await?;
    let by_login = match Login::parse(app.settings(), &q) {
        Ok(login) => users::find_by_login(app.db(), &login).await?,
        Err(_) if id.is_some() || by_store.is_some() => None,
        Err(refusal) => return Err(refusal),
    };
    let found = sqlx::query_as("SELECT id, nick_name, icon FROM users WHERE id IN (?, ?, ?)");
    Ok(Data(found.bind(id).bind(by_login).bind(by_store).fetch_all(app.db()).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    current: Option<Page>,
}

/// The banned users, the latest ban first, 50 a page
#[utoipa::path(get, path = "/admin/bans", security(("session" = ["admin"])), params(Paging),
    responses((status = OK, body = Vec<User>)))]
pub async fn list_bans(State(app): State<App>, _: Admin, Query(paging): Query<Paging>) -> Reply<Vec<User>> {
    let banned = sqlx::query_as(
        "SELECT id, nick_name, icon FROM users FORCE INDEX (banned) WHERE banned_at IS NOT NULL
         ORDER BY banned_at DESC, id DESC LIMIT ? OFFSET ?",
    );
    Ok(Data(banned.bind(PAGE_SIZE).bind(Page::offset(paging.current, PAGE_SIZE)).fetch_all(app.db()).await?))
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct UserAccount {
    #[serde(flatten)]
    #[sqlx(flatten)]
    user: User,
    phone: Option<String>,
    /// The mail address that logs in.
    email: Option<String>,
    /// A store's own id of this customer.
    external_id: Option<String>,
    admin: bool,
    /// Whether it is no person, but stands for an API key in the log.
    api_key: bool,
    /// Store credit, in cents.
    balance: i64,
    create_time: Time,
    ban_time: Option<Time>,
    close_time: Option<Time>,
    #[sqlx(skip)]
    shops: Vec<Workplace>,
}

/// A user's account
#[utoipa::path(get, path = "/admin/users/{id}", security(("session" = ["admin"])), params(("id" = UserId, Path)),
    responses((status = OK, body = UserAccount)))]
pub async fn get_user_account(State(app): State<App>, _: Admin, Path(user): Path<UserId>) -> Reply<UserAccount> {
    let find = sqlx::query_as(
        "SELECT id, nick_name, icon, phone, login_email AS email, external_id, is_admin AS admin,
                EXISTS (SELECT 1 FROM api_keys WHERE api_keys.id = users.id) AS api_key,
                IFNULL(balance, 0) AS balance, created_at AS create_time, banned_at AS ban_time, closed_at AS close_time
         FROM users LEFT JOIN credit_balances ON user_id = id WHERE id = ?",
    );
    let account: UserAccount = find.bind(user).fetch_optional(app.db()).await?.ok_or_else(users::not_found)?;
    Ok(Data(UserAccount { shops: roles::workplaces(app.db(), user).await?, ..account }))
}

/// Ban a user: their sessions end, and they cannot log in
///
/// Their orders, credit, roles and reviews stay as they are. An admin cannot be banned. Safe to repeat.
#[utoipa::path(put, path = "/admin/users/{id}/ban", security(("session" = ["admin"])), params(("id" = UserId, Path)),
    request_body = Grounds, responses((status = OK)))]
pub async fn ban_user(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(user): Path<UserId>,
    Json(Grounds { reason }): Json<Grounds>,
) -> Result<Done> {
    let ban = async |db: &mut MySqlConnection| {
        let before = lock(db, user).await?;
        if before.is_admin {
            return Err(Code::InvalidInput.because(text!(
                "不能封禁管理员。请先用 stampede admin revoke 取消其管理员身份",
                "An admin cannot be banned. Take the role first, with stampede admin revoke"
            )));
        }
        if before.banned_at.is_none() {
            set_banned(db, user, Some(app.now())).await?;
            act(admin, Action::BanUser, user, Some(&reason)).record(db, app.now()).await?;
        }
        // Before the commit, so that no ban is on record while the sessions live on.
        sessions::close_locked(&app, db, user, None).await
    };
    app.db().transaction(ban).await.map(|()| Done)
}

/// Lift a ban. Safe to repeat
#[utoipa::path(delete, path = "/admin/users/{id}/ban", security(("session" = ["admin"])), params(("id" = UserId, Path)),
    request_body = Option<Why>, responses((status = OK)))]
pub async fn unban_user(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(user): Path<UserId>,
    OptionalJson(Why { reason }): OptionalJson<Why>,
) -> Result<Done> {
    let unban = async |db: &mut MySqlConnection| {
        if lock(db, user).await?.banned_at.is_none() {
            return Ok(());
        }
        set_banned(db, user, None).await?;
        act(admin, Action::UnbanUser, user, reason.as_ref()).record(db, app.now()).await
    };
    app.db().transaction(unban).await.map(|()| Done)
}

#[derive(sqlx::FromRow)]
struct Locked {
    is_admin: bool,
    banned_at: Option<Time>,
}

async fn lock(db: &mut MySqlConnection, user: UserId) -> Result<Locked> {
    let lock = sqlx::query_as("SELECT is_admin, banned_at FROM users WHERE id = ? AND closed_at IS NULL FOR UPDATE");
    lock.bind(user).fetch_optional(db).await?.ok_or_else(users::not_found)
}

async fn set_banned(db: &mut MySqlConnection, user: UserId, since: Option<Time>) -> Result<()> {
    sqlx::query("UPDATE users SET banned_at = ? WHERE id = ?").bind(since).bind(user).execute(db).await?;
    Ok(())
}

fn act(admin: UserId, action: Action, user: UserId, reason: Option<&Reason>) -> Act<'_> {
    Act { by: Some(admin), action, subject: Subject::User(user), shop: None, reason }
}
