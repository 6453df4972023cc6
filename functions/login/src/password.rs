//! Checking and replacing passwords.

use std::time::Duration;

use accounts::{
    barred,
    login::Login,
    sessions::{self, Token},
};
use platform::{App, limits::Quota};
use redis::AsyncCommands;
use sqlx::MySqlConnection;
use types::{Code, Error, Result, address::Address, ids::UserId, text};

use crate::{
    account::Account,
    hashing::{self, NewPassword},
};

const FAILURE_WINDOW: Duration = Duration::from_mins(15);

pub async fn log_in(app: &App, login: &Login, address: Address, typed: String) -> Result<(UserId, Token)> {
    let wrong = || match login {
        Login::Phone(_) => Code::WrongPassword.into(),
        Login::Email(_) => Code::WrongPassword.because(text!("邮箱或密码错误", "The address or the password is wrong")),
    };
    let find = sqlx::query_as(match login {
        Login::Phone(_) => "SELECT id, password_hash FROM users WHERE phone = ?",
        Login::Email(_) => "SELECT id, password_hash FROM users WHERE login_email = ?",
    });
    let found: Option<(Option<UserId>, Option<String>)> = find.bind(login.as_str()).fetch_optional(app.db()).await?;
    let (user, hash) = found.unwrap_or_default();
    let is_right = try_password(app, login, address, typed, hash.clone()).await?;
    let user = user.filter(|_| is_right).ok_or_else(wrong)?;
    // Under the row's lock, so that a change of the password either ends this session or comes first and prevents it.
    let open = async |db: &mut MySqlConnection| {
        if Account::locked(db, user).await?.password_hash != hash {
            return Err(wrong());
        }
        Ok((user, barred::log_in(app, db, user).await?))
    };
    app.db().transaction(open).await
}

/// Checks the account's password, if it has one.
pub async fn confirm(app: &App, account: &Account, address: Address, typed: String) -> Result<()> {
    let (Some(hash), Some(login)) = (&account.password_hash, account.logins().next()) else { return Ok(()) };
    if typed.is_empty() {
        return Err(Code::InvalidInput
            .because(text!("请输入原密码", "oldPassword is missing"))
            .at_field("oldPassword"));
    }
    if try_password(app, &login, address, typed, Some(hash.clone())).await? {
        Ok(())
    } else {
        Err(wrong_old_password())
    }
}

/// Locks an account whose password has been confirmed. Its owner may have replaced the password since.
pub async fn lock_confirmed(db: &mut MySqlConnection, confirmed: &Account) -> Result<Account> {
    let account = Account::locked(db, confirmed.id).await?;
    if account.password_hash == confirmed.password_hash { Ok(account) } else { Err(wrong_old_password()) }
}

pub async fn change(app: &App, confirmed: &Account, new: NewPassword, session: Token) -> Result<()> {
    if confirmed.logins().next().is_none() {
        let why = text!("该账号没有手机号或登录邮箱", "This account has no phone or mail address to log in with");
        return Err(Code::InvalidInput.because(why));
    }
    let hash = hashing::hash(new).await?;
    let change = async |db: &mut MySqlConnection| {
        lock_confirmed(db, confirmed).await?;
        replace(app, db, confirmed.id, &hash, Some(session)).await
    };
    app.db().transaction(change).await
}

/// For a caller who has proved to hold one of the user's logins.
pub async fn reset(app: &App, user: UserId, new: NewPassword) -> Result<Token> {
    let hash = hashing::hash(new).await?;
    let reset = async |db: &mut MySqlConnection| {
        replace(app, db, user, &hash, None).await?;
        barred::log_in(app, db, user).await
    };
    let token = app.db().transaction(reset).await?;
    for login in Account::of(app, user).await?.logins() {
        app.redis().del::<_, ()>(failures_key(app, &login)).await?;
    }
    Ok(token)
}

fn wrong_old_password() -> Error {
    Code::WrongPassword.because(text!("原密码错误", "The old password is wrong"))
}

/// The sessions end before the commit, so that the password never changes while they live on.
async fn replace(app: &App, db: &mut MySqlConnection, user: UserId, hash: &str, keep: Option<Token>) -> Result<()> {
    sqlx::query("UPDATE users SET password_hash = ? WHERE id = ?").bind(hash).bind(user).execute(&mut *db).await?;
    sessions::close_locked(app, db, user, keep).await
}

/// Counter: wrong passwords for a login, whether or not it has an account.
fn failures_key(app: &App, login: &Login) -> String {
    app.key(format_args!("password:{}:failures", login.key_name()))
}

/// A try counts as a failure until it has succeeded, so that guesses sent at once cannot outrun the limits.
async fn try_password(app: &App, login: &Login, address: Address, typed: String, hash: Option<String>) -> Result<bool> {
    let (settings, window) = (app.settings(), FAILURE_WINDOW);
    let key = app.key(format_args!("address:{address}:failures"));
    let of_address = Quota { key, limit: settings.password_failures_per_address, window };
    let of_login = Quota { key: failures_key(app, login), limit: settings.password_failures_per_phone, window };
    if !of_address.take(app).await? {
        return Err(Code::TooManyPasswords.into());
    }
    if !of_login.take(app).await? {
        of_address.give_back(app).await?;
        return Err(Code::TooManyPasswords.into());
    }
    let is_right = hashing::is_right(typed, hash).await?;
    if is_right {
        tokio::try_join!(of_address.give_back(app), of_login.give_back(app))?;
    }
    Ok(is_right)
}
