//! Reads sessions back from MySQL when Redis lacks one, without letting unknown tokens flood it.
//!
//! A token with our signature brings back its user's sessions. One without is made up, or of an *earlier* session:
//! one from before MySQL held them. Nothing tells those two apart, so it brings back all the earlier sessions of its
//! lane. Made-up tokens then soon have nothing left to ask for, and cannot keep a real session from coming back.

use std::{num::NonZeroU32, time::Duration};

use futures::future::BoxFuture;
use platform::{
    App,
    cache::Cache,
    limits::{self, Rate},
    script,
};
use redis::AsyncCommands;
use sqlx::MySqlConnection;
use types::{Code, Result, ids::UserId, time::Time};

use super::{Token, change::parse_cached};
use crate::{
    keys::{self, UserTag},
    signer::Signer,
};

script!(RESTORE_SESSIONS, "restore_sessions.lua");

const LANES_WITH_EARLIER: Cache<&str, Vec<u32>> = Cache::new("lanes-with-earlier-sessions", Duration::from_secs(10));
const LANES_PER_SECOND: NonZeroU32 = NonZeroU32::new(100).expect("it is not zero");
/// A note in Redis spares MySQL the same question for this long.
const NOTED_FOR: Duration = Duration::from_mins(5);

/// A digest, its user and its expiry.
type Row = (String, UserId, Time);

macro_rules! select_open {
    ($column:literal) => {
        concat!(
            "SELECT digest, holder, expires_at FROM sessions JOIN users ON id = holder WHERE ",
            $column,
            " = ? AND expires_at > ? AND banned_at IS NULL AND closed_at IS NULL FOR SHARE OF sessions"
        )
    };
}

/// Whether the token's session is open. If it is, Redis has been given it.
pub(super) fn restore(app: &App, token: Token) -> BoxFuture<'_, Result<bool>> {
    Box::pin(async move {
        if token.is_signed_by(&Signer::of(app).await?) {
            restore_user(app, token).await
        } else {
            restore_lane(app, token).await
        }
    })
}

/// The note is of one token that has ended, and so stays true whatever else Redis loses.
async fn restore_user(app: &App, token: Token) -> Result<bool> {
    let (user, digest) = (token.user_tag(), token.digest());
    let has_ended = user.key(app, &format!("ended:{digest}"));
    if app.redis().exists(&has_ended).await? {
        return Ok(false);
    }
    allow_query(app, "signed", app.settings().session_restores_per_second).await?;
    let copy = async |db: &mut MySqlConnection| {
        let rows: Vec<Row> =
            sqlx::query_as(select_open!("user_tag")).bind(user.0).bind(app.now()).fetch_all(db).await?;
        let is_open = rows.iter().any(|row| row.0 == digest);
        copy_to_redis(app, &rows, (!is_open).then_some(has_ended.as_str())).await.map(|()| is_open)
    };
    app.db().transaction(copy).await
}

/// The note says that Redis has all of the lane's earlier sessions, to which no login adds.
async fn restore_lane(app: &App, token: Token) -> Result<bool> {
    let (lane, digest) = (token.user_tag().lane(), token.digest());
    let note = keys::earlier_sessions_complete(app, lane);
    let mut look = redis::pipe();
    look.atomic().exists(&note).hget(token.user_tag().sessions_key(app), &digest);
    let (is_complete, cached): (bool, Option<String>) = look.query_async(&mut app.redis()).await?;
    // Another request may have completed it just now.
    if is_complete {
        return Ok(cached.as_deref().and_then(parse_cached).is_some_and(|(_, expiry)| app.now() < expiry));
    }
    if !has_earlier_sessions(app, lane).await? {
        return Ok(false);
    }
    allow_query(app, "unsigned", LANES_PER_SECOND).await?;
    let copy = async |db: &mut MySqlConnection| {
        let rows: Vec<Row> =
            sqlx::query_as(select_open!("earlier_lane")).bind(lane).bind(app.now()).fetch_all(db).await?;
        copy_to_redis(app, &rows, Some(&note)).await.map(|()| rows.iter().any(|row| row.0 == digest))
    };
    app.db().transaction(copy).await
}

async fn has_earlier_sessions(app: &App, lane: u32) -> Result<bool> {
    let load = async {
        // The cache lets every reader through while its part of Redis is away.
        allow_query(app, "unsigned", LANES_PER_SECOND).await?;
        let read = sqlx::query_scalar("SELECT DISTINCT earlier_lane FROM sessions WHERE earlier_lane IS NOT NULL");
        let lanes: Vec<u32> = read.fetch_all(app.db()).await?;
        Ok(lanes)
    };
    Ok(LANES_WITH_EARLIER.get(app, "all", load).await?.parse()?.contains(&lane))
}

/// Beyond the rate, the token's owner is told to try again, and not to log in.
async fn allow_query(app: &App, kind: &str, rate: NonZeroU32) -> Result<()> {
    let bucket = app.key(format_args!("restores:{kind}"));
    let taken = limits::take_token(app, &bucket, Rate::per_second(rate, rate)).await;
    taken.map_err(|error| if error.code() == Code::RateLimited { Code::Busy.into() } else { error })
}

/// The rows must stay locked until Redis has them, so that a logout either comes first or ends the copy too.
async fn copy_to_redis(app: &App, rows: &[Row], note: Option<&str>) -> Result<()> {
    let mut call = RESTORE_SESSIONS.arg(NOTED_FOR.as_millis() as u64);
    call.arg(app.settings().session_lifetime().as_millis() as u64);
    for (digest, holder, expiry) in rows {
        call.key(UserTag::from(*holder).sessions_key(app)).arg(digest).arg(holder).arg(expiry.millis());
    }
    call.key(note);
    Ok(call.invoke_async::<()>(&mut app.redis()).await?)
}
