//! Sessions. MySQL is their record, and Redis has a copy, which is all that a request reads.

mod change;
mod limit;
mod restore;
mod token;
pub mod upkeep;

use std::time::Duration;

use platform::{App, limits, script};
use redis::{AsyncCommands, FromRedisValue, ScriptInvocation};
use sqlx::MySqlConnection;
use types::{Code, Result, ids::UserId};

use self::change::Change;
pub use self::{change::open_first, limit::Limit, token::Token};
use crate::signer::Signer;

script!(RESUME_SESSION, "resume_session.lua");

const CONFIRMED_FOR: Duration = Duration::from_mins(10);

/// It asks nothing about the user. A login calls [`crate::barred::log_in`].
pub async fn open(app: &App, user: UserId) -> Result<Token> {
    let token = Token::new(user.into(), &Signer::of(app).await?);
    Change::Open(token).commit(app, user).await.map(|()| token)
}

/// In a transaction that has locked the user's row.
pub(crate) async fn open_locked(app: &App, db: &mut MySqlConnection, user: UserId) -> Result<Token> {
    let token = Token::new(user.into(), &Signer::through(app, db).await?);
    Change::Open(token).make(app, db, user).await.map(|()| token)
}

pub async fn close(app: &App, user: UserId, token: Token) -> Result<()> {
    Change::Close(token).commit(app, user).await
}

pub async fn close_all(app: &App, user: UserId) -> Result<()> {
    Change::CloseAllBut(None).commit(app, user).await
}

/// Ends every session except the one to `keep`, in a transaction that has locked the user's row.
pub async fn close_locked(app: &App, db: &mut MySqlConnection, user: UserId, keep: Option<Token>) -> Result<()> {
    Change::CloseAllBut(keep).make(app, db, user).await
}

/// Notes that a code or a link has just opened this session, so that its owner is known to be at it.
pub async fn confirm(app: &App, token: Token) -> Result<()> {
    let until = (app.now() + CONFIRMED_FOR).millis();
    Ok(app.redis().set_ex(confirmed_key(app, token), until, CONFIRMED_FOR.as_secs()).await?)
}

pub async fn is_confirmed(app: &App, token: Token) -> Result<bool> {
    let until: Option<i64> = app.redis().get(confirmed_key(app, token)).await?;
    Ok(until.is_some_and(|until| app.now().millis() < until))
}

/// String: until when the session is confirmed.
fn confirmed_key(app: &App, token: Token) -> String {
    token.user_tag().key(app, &format!("confirmed:{}", token.digest()))
}

/// Whose session this is, if it is still open. Its expiry slides.
pub async fn resume(app: &App, token: Token) -> Result<Option<UserId>> {
    run(app, token, &script_call(&RESUME_SESSION, app, token)).await
}

/// The same, but it refuses without a session, and takes a token from one of the user's buckets in the same round trip.
pub async fn resume_within(app: &App, token: Token, limit: Limit) -> Result<UserId> {
    let mut call = script_call(&RESUME_SESSION, app, token);
    call.key(token.user_tag().key(app, limit.bucket)).arg(limit.rate);
    let resumed: Option<(UserId, u64)> = run(app, token, &call).await?;
    let (user, wait_millis) = resumed.ok_or(Code::Unauthorized)?;
    limits::refuse_if_told_to_wait(wait_millis).map(|()| user)
}

/// Only slides the expiry, for a request that needs no session. It never asks MySQL.
pub async fn renew(app: &App, token: Token) -> Result<()> {
    Ok(script_call(&RESUME_SESSION, app, token).invoke_async::<()>(&mut app.redis()).await?)
}

/// The key and the arguments with which every script about a session begins.
pub fn script_call<'a>(script: &'a redis::Script, app: &App, token: Token) -> ScriptInvocation<'a> {
    let mut call = script.key(token.user_tag().sessions_key(app));
    call.arg(token.digest()).arg(app.now().millis()).arg(app.settings().session_lifetime().as_millis() as u64);
    call
}

/// Runs a script that gives nil without a session. If it does, the session is restored and the script runs once more.
pub async fn run<T: FromRedisValue + Send>(app: &App, token: Token, call: &ScriptInvocation<'_>) -> Result<Option<T>> {
    let reply: Option<T> = call.invoke_async(&mut app.redis()).await?;
    if reply.is_some() || !restore::restore(app, token).await? {
        return Ok(reply);
    }
    // If Redis has lost it again meanwhile, its owner must try again, and not be sent to log in.
    let again: Option<T> = call.invoke_async(&mut app.redis()).await?;
    Ok(Some(again.ok_or(Code::Busy)?))
}
