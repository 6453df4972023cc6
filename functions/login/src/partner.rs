//! A store logs in its own customers. Their accounts have no phone and no mail address, only the store's id.

use accounts::{barred, users};
use api::{Data, Json, Partner, Reply};
use axum::extract::State;
use platform::{App, db::is_duplicate};
use serde::Deserialize;
use sqlx::MySqlConnection;
use types::{Code, Result, ids::UserId, text, text::Text};
use utoipa::ToSchema;

const MAX_LENGTH: usize = 128;

/// Taken exactly as it comes: tidying it could give two customers one account.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct ExternalId(String);

types::schema!(ExternalId: String, min_length(Some(1)), max_length(Some(MAX_LENGTH)));

impl TryFrom<String> for ExternalId {
    type Error = Text;

    fn try_from(id: String) -> Result<Self, Text> {
        if id.trim().is_empty() || id.chars().count() > MAX_LENGTH || id.contains(char::is_control) {
            return Err(text!(
                "须为 1 到 {MAX_LENGTH} 个字，且不含控制字符",
                "must be 1 to {MAX_LENGTH} characters long, with no control character"
            ));
        }
        Ok(Self(id))
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Customer {
    /// Your own id of the customer. Case and spaces count.
    external_id: ExternalId,
}

/// Open a session for a customer of your own store, and give its token
///
/// It needs an API key of the whole site. An id always has the same account, which its first session creates.
#[utoipa::path(post, path = "/partner/sessions", security(("session" = ["site key"])), request_body = Customer,
    responses((status = OK, body = String)))]
pub async fn open_partner_session(State(app): State<App>, _: Partner, Json(form): Json<Customer>) -> Reply<String> {
    let user = find_or_register(&app, &form.external_id).await?;
    let open = async |db: &mut MySqlConnection| barred::log_in(&app, db, user).await;
    Ok(Data(app.db().transaction(open).await?.to_string()))
}

/// No route gives such an account a role. If it has one all the same, a key must not get a session with it.
async fn find_or_register(app: &App, ExternalId(id): &ExternalId) -> Result<UserId> {
    loop {
        let find = sqlx::query_as(
            "SELECT id, is_admin OR EXISTS (SELECT 1 FROM shop_staff WHERE user_id = users.id)
             FROM users WHERE external_id = ?",
        );
        let found: Option<(UserId, bool)> = find.bind(id).fetch_optional(app.db()).await?;
        if let Some((user, has_role)) = found {
            let why = text!("该账号是店员或管理员", "This account is staff or an admin");
            return if has_role { Err(Code::Forbidden.because(why)) } else { Ok(user) };
        }
        let insert = sqlx::query("INSERT INTO users (external_id, nick_name, created_at) VALUES (?, ?, ?)");
        match insert.bind(id).bind(users::new_nick_name()).bind(app.now()).execute(app.db()).await {
            Ok(done) => return Ok(UserId(done.last_insert_id())),
            Err(error) if is_duplicate(&error) => {}
            Err(error) => return Err(error.into()),
        }
    }
}
