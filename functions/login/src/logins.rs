//! Seeing and changing the phone and the mail address that log in to my account.
//!
//! A change needs a session that a code or a link has just opened, or whoever borrows a browser could take the account
//! for good. A password does not count: they could have set the first one themselves.

use accounts::{
    barred,
    login::Login,
    sessions::{self, Token},
    users,
};
use api::{Caller, Credential, Data, Done, Json, Query, Reply};
use axum::extract::State;
use platform::{App, db::is_duplicate};
use serde::{Deserialize, Serialize};
use sqlx::MySqlConnection;
use types::{Code, Result, email::Email, ids::UserId, login_method::LoginMethod};
use utoipa::{IntoParams, ToSchema};

use crate::{account::Account, code};

#[derive(Serialize, ToSchema)]
pub struct Logins {
    #[serde(skip_serializing_if = "Option::is_none")]
    phone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    email: Option<Email>,
    /// Whether this session may change them now. A login by code or by link allows that for ten minutes.
    confirmed: bool,
}

/// The phone and the mail address that log in to my account
#[utoipa::path(get, path = "/user/logins", security(("session" = [])), responses((status = OK, body = Logins)))]
pub async fn get_logins(State(app): State<App>, Caller(user): Caller, Credential(token): Credential) -> Reply<Logins> {
    let account = Account::of(&app, user).await?;
    let phone = account.phone.map(|phone| phone.e164().to_owned());
    Ok(Data(Logins { phone, email: account.login_email, confirmed: sessions::is_confirmed(&app, token).await? }))
}

async fn must_be_confirmed(app: &App, session: Token) -> Result<()> {
    if sessions::is_confirmed(app, session).await? { Ok(()) } else { Err(Code::ConfirmationNeeded.into()) }
}

/// A phone or a mail address, and the code that `POST /user/code` sent to it.
#[derive(Deserialize, ToSchema)]
pub struct NewLogin {
    #[serde(default)]
    phone: String,
    #[serde(default)]
    email: String,
    code: String,
}

/// Add or replace the phone or the mail address that I log in with
///
/// It needs a session that a code or a link opened within ten minutes. Replacing one ends my other sessions. Safe to
/// repeat.
#[utoipa::path(put, path = "/user/logins", security(("session" = [])), request_body = NewLogin, responses((status = OK)))]
pub async fn set_login(
    State(app): State<App>,
    Caller(user): Caller,
    Credential(token): Credential,
    Json(form): Json<NewLogin>,
) -> Result<Done> {
    let login = Login::from_fields(app.settings(), &form.phone, &form.email)?;
    if Account::of(&app, user).await?.logins().any(|known| known == login) {
        return Ok(Done);
    }
    must_be_confirmed(&app, token).await?;
    let store = async |db: &mut MySqlConnection| store(&app, db, user, &login, token).await;
    code::spend_on(&app, &login, &form.code, &code::attempt(None), app.db().transaction(store)).await.map(|()| Done)
}

async fn store(app: &App, db: &mut MySqlConnection, user: UserId, login: &Login, session: Token) -> Result<()> {
    barred::lock_unbarred(db, user).await?;
    let before = Account::locked(db, user).await?;
    write(db, user, login.method(), Some(login.as_str())).await?;
    if let Login::Email(email) = login {
        users::mail_notices_to(db, user, email, before.login_email.as_ref()).await?;
    }
    // Whoever has the old phone or mailbox now may have logged in with it.
    if before.logins().any(|old| old.method() == login.method()) {
        sessions::close_locked(app, db, user, Some(session)).await?;
    }
    Ok(())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Removal {
    #[param(inline)]
    method: LoginMethod,
}

/// Stop logging in with my phone (`sms`) or my mail address (`email`), and end my other sessions
///
/// The other of the two must remain, and the site must send codes to it. It needs a session that a code or a link
/// opened within ten minutes.
#[utoipa::path(delete, path = "/user/logins", params(Removal), security(("session" = [])), responses((status = OK)))]
pub async fn remove_login(
    State(app): State<App>,
    Caller(user): Caller,
    Credential(token): Credential,
    Query(Removal { method }): Query<Removal>,
) -> Result<Done> {
    let remove = async |db: &mut MySqlConnection| {
        let methods: Vec<_> = Account::locked(db, user).await?.logins().map(|login| login.method()).collect();
        if !methods.contains(&method) {
            return Ok(Done);
        }
        if !methods.iter().any(|other| *other != method && app.settings().login_methods.contains(other)) {
            return Err(Code::LastLogin.into());
        }
        must_be_confirmed(&app, token).await?;
        write(db, user, method, None).await?;
        sessions::close_locked(&app, db, user, Some(token)).await.map(|()| Done)
    };
    app.db().transaction(remove).await
}

async fn write(db: &mut MySqlConnection, user: UserId, method: LoginMethod, login: Option<&str>) -> Result<()> {
    let update = sqlx::query(match method {
        LoginMethod::Sms => "UPDATE users SET phone = ? WHERE id = ?",
        LoginMethod::Email => "UPDATE users SET login_email = ? WHERE id = ?",
    });
    match update.bind(login).bind(user).execute(db).await {
        Ok(_) => Ok(()),
        Err(error) if is_duplicate(&error) => Err(Code::LoginTaken.into()),
        Err(error) => Err(error.into()),
    }
}
