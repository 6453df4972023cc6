//! Reads sessions back from MySQL when Redis lacks one, without letting unknown tokens flood it.

use std::{num::NonZeroU32, time::Duration};

use futures::future::BoxFuture;
use platform::{
    App,
    limits::{self, Rate},
    script,
};
use redis::AsyncCommands;
use sqlx::MySqlConnection;
use types::{Code, Result, ids::UserId, time::Time};

use super::Token;
use crate::{keys::UserTag, signer::Signer};

script!(RESTORE_SESSIONS, "restore_sessions.lua");

/// After a user's sessions were read, a token that is not among them costs no query for this long.
const COMPLETE_FOR: Duration = Duration::from_secs(10);
/// For tokens without our signature: made-up ones, and those from before MySQL held sessions.
const UNSIGNED_PER_SECOND: NonZeroU32 = NonZeroU32::new(100).expect("it is not zero");

/// Gives Redis every session of the token's user. False if it did not ask, and the token is to count as unknown.
pub(super) fn restore(app: &App, token: Token) -> BoxFuture<'_, Result<bool>> {
    Box::pin(async move {
        let user = token.user_tag();
        let is_complete: bool = app.redis().exists(user.sessions_complete_key(app)).await?;
        // Another request may have completed it just now.
        if is_complete {
            return Ok(true);
        }
        if !may_ask(app, token).await? {
            return Ok(false);
        }
        app.db().transaction(async |db: &mut MySqlConnection| copy_to_redis(app, db, user).await).await?;
        Ok(true)
    })
}

/// Signed tokens have a bucket of their own, so that made-up ones cannot keep a real session from coming back.
async fn may_ask(app: &App, token: Token) -> Result<bool> {
    let is_signed = token.is_signed_by(&Signer::of(app).await?);
    let (kind, rate) = if is_signed {
        ("signed", app.settings().session_restores_per_second)
    } else {
        ("unsigned", UNSIGNED_PER_SECOND)
    };
    let bucket = app.key(format_args!("restores:{kind}"));
    match limits::take_token(app, &bucket, Rate::per_second(rate, rate)).await {
        Ok(()) => Ok(true),
        Err(error) if error.code() != Code::RateLimited => Err(error),
        // Its owner is told to try again, and not to log in.
        Err(_) if is_signed => Err(Code::Busy.into()),
        Err(_) => Ok(false),
    }
}

/// The rows stay locked until Redis has them, so a logout either comes first or ends the copy too.
async fn copy_to_redis(app: &App, db: &mut MySqlConnection, user: UserTag) -> Result<()> {
    let read = sqlx::query_as(
        "SELECT digest, holder, expires_at FROM sessions JOIN users ON id = holder
         WHERE user_tag = ? AND expires_at > ? AND banned_at IS NULL AND closed_at IS NULL FOR SHARE OF sessions",
    );
    let rows: Vec<(String, UserId, Time)> = read.bind(user.0).bind(app.now()).fetch_all(db).await?;
    let mut call = RESTORE_SESSIONS.key(user.sessions_key(app));
    call.key(user.sessions_complete_key(app));
    call.arg(COMPLETE_FOR.as_millis() as u64).arg(app.settings().session_lifetime().as_millis() as u64);
    for (digest, holder, expiry) in rows {
        call.arg(digest).arg(holder).arg(expiry.millis());
    }
    Ok(call.invoke_async::<()>(&mut app.redis()).await?)
}
