//! Logging in and out, by a code, a password, a one-time link or a store's key, changing what one logs in with, and
//! closing an account.

mod account;
mod closing;
mod code;
mod hashing;
mod logins;
mod partner;
mod password;

use accounts::{
    barred, links,
    login::Login,
    sessions::{self, Token},
    users::{self, User},
};
use api::{Caller, Credential, Data, Done, Json, Peer, Reply, Routes, SessionCookie, SetCookie, routes};
use axum::extract::State;
use platform::App;
use serde::{Deserialize, Serialize};
use types::{Code, Result, address::Address, ids::UserId, input::OperationId, text::Language};
use utoipa::ToSchema;

use crate::{account::Account, hashing::NewPassword};

pub fn routes() -> Routes {
    routes![
        log_in,
        log_out,
        me,
        closing::close_account,
        get_password_state,
        change_password,
        reset_password,
        logins::get_logins,
        logins::set_login,
        logins::remove_login,
        partner::open_partner_session
    ]
}

/// A phone or a mail address, and either its code or its password. If both are given, the code counts. Or else a link.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct LoginForm {
    #[serde(default)]
    phone: String,
    #[serde(default)]
    email: String,
    #[serde(default)]
    code: String,
    #[serde(default)]
    password: String,
    /// After `email_not_linked`: register the address all the same.
    #[serde(default)]
    new_account: bool,
    /// What follows the `#` of a one-time link.
    link: Option<String>,
    /// A code or a link works again for a request with the same one.
    operation_id: Option<OperationId>,
}

/// Log in. With a code, a new phone or mail address is registered
#[utoipa::path(post, path = "/user/login", request_body = LoginForm, responses((status = OK, body = String)))]
async fn log_in(
    State(app): State<App>,
    Peer(address): Peer,
    language: Language,
    cookie: SessionCookie,
    Json(form): Json<LoginForm>,
) -> Result<(SetCookie, Data<String>)> {
    let (user, token) = open_session(&app, address, form).await?;
    users::remember_language(&app, user, language).await;
    Ok((cookie.set(token), Data(token.to_string())))
}

async fn open_session(app: &App, address: Address, form: LoginForm) -> Result<(UserId, Token)> {
    let attempt = code::attempt(form.operation_id);
    if let Some(link) = form.link {
        let user = links::use_up(app, &link, &attempt).await?;
        return log_in_as(app, user).await;
    }
    let login = Login::from_fields(app.settings(), &form.phone, &form.email)?;
    if form.code.trim().is_empty() && !form.password.is_empty() {
        return password::log_in(app, &login, address, form.password).await;
    }
    let open = async {
        let user = if form.new_account {
            users::find_or_register_anyway(app, &login).await?
        } else {
            users::find_or_register(app, &login).await?
        };
        log_in_as(app, user).await
    };
    code::spend_on(app, &login, &form.code, &attempt, open).await
}

/// For a caller who has shown a code or a link.
async fn log_in_as(app: &App, user: UserId) -> Result<(UserId, Token)> {
    let token = app.db().transaction(async |db| barred::log_in(app, db, user).await).await?;
    sessions::confirm(app, token).await.map(|()| (user, token))
}

/// End this session
#[utoipa::path(post, path = "/user/logout", security(("session" = [])), responses((status = OK)))]
async fn log_out(
    State(app): State<App>,
    Caller(user): Caller,
    Credential(token): Credential,
    cookie: SessionCookie,
) -> Result<(SetCookie, Done)> {
    sessions::close(&app, user, token).await.map(|()| (cookie.clear(), Done))
}

/// Who is logged in
#[utoipa::path(get, path = "/user/me", security(("session" = [])), responses((status = OK, body = User)))]
async fn me(State(app): State<App>, Caller(user): Caller) -> Reply<User> {
    Ok(Data(users::find(app.db(), user).await?.ok_or(Code::Unauthorized)?))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PasswordState {
    is_set: bool,
}

/// Whether I have a password
#[utoipa::path(get, path = "/user/password", security(("session" = [])), responses((status = OK, body = PasswordState)))]
async fn get_password_state(State(app): State<App>, Caller(user): Caller) -> Reply<PasswordState> {
    Ok(Data(PasswordState { is_set: Account::of(&app, user).await?.password_hash.is_some() }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PasswordChange {
    new_password: NewPassword,
    /// Needed once there is a password.
    #[serde(default)]
    old_password: String,
}

/// Set or change my password, and end my other sessions
#[utoipa::path(put, path = "/user/password", security(("session" = [])), request_body = PasswordChange,
    responses((status = OK)))]
async fn change_password(
    State(app): State<App>,
    Caller(user): Caller,
    Credential(token): Credential,
    Peer(address): Peer,
    Json(form): Json<PasswordChange>,
) -> Result<Done> {
    let account = Account::of(&app, user).await?;
    password::confirm(&app, &account, address, form.old_password).await?;
    password::change(&app, &account, form.new_password, token).await.map(|()| Done)
}

/// A phone or a mail address, and its code.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PasswordReset {
    #[serde(default)]
    phone: String,
    #[serde(default)]
    email: String,
    code: String,
    new_password: NewPassword,
    /// The code works again for a request with the same one.
    operation_id: Option<OperationId>,
}

/// Replace a forgotten password with the help of a login code, end every session, and log in
#[utoipa::path(post, path = "/user/password", request_body = PasswordReset, responses((status = OK, body = String)))]
async fn reset_password(
    State(app): State<App>,
    cookie: SessionCookie,
    Json(form): Json<PasswordReset>,
) -> Result<(SetCookie, Data<String>)> {
    let login = Login::from_fields(app.settings(), &form.phone, &form.email)?;
    let reset = async {
        let user = users::find_or_register(&app, &login).await?;
        password::reset(&app, user, form.new_password).await
    };
    let token = code::spend_on(&app, &login, &form.code, &code::attempt(form.operation_id), reset).await?;
    Ok((cookie.set(token), Data(token.to_string())))
}
