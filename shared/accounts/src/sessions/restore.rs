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

use super::Token;
use crate::{
    keys::{self, UserTag},
    signer::Signer,
};

script!(RESTORE_SESSIONS, "restore_sessions.lua");

const LANES_WITH_EARLIER: Cache<&str, Vec<u32>> = Cache::new("lanes-with-earlier-sessions", Duration::from_secs(10));
const LANES_PER_SECOND: NonZeroU32 = NonZeroU32::new(100).expect("it is not zero");

/// Sessions that are read together.
struct Batch {
    query: &'static str,
    /// A user's tag, or a lane.
    of: u32,
    /// The key that says that Redis has them all. While it exists, a token that is not among them costs no query.
    note: String,
    noted_for: Duration,
}

macro_rules! select_open {
    ($column:literal) => {
        concat!(
            "SELECT digest, holder, expires_at FROM sessions JOIN users ON id = holder WHERE ",
            $column,
            " = ? AND expires_at > ? AND banned_at IS NULL AND closed_at IS NULL FOR SHARE OF sessions"
        )
    };
}

/// Gives Redis the token's session, if MySQL has it. False if there is no need to look in Redis again.
pub(super) fn restore(app: &App, token: Token) -> BoxFuture<'_, Result<bool>> {
    Box::pin(async move {
        let (user, is_signed) = (token.user_tag(), token.is_signed_by(&Signer::of(app).await?));
        let batch = if is_signed { Batch::of_user(app, user) } else { Batch::earlier_of_lane(app, user.lane()) };
        let is_complete: bool = app.redis().exists(&batch.note).await?;
        // Another request may have completed it just now.
        if is_complete {
            return Ok(true);
        }
        if is_signed {
            allow_query(app, "signed", app.settings().session_restores_per_second).await?;
        } else if has_earlier_sessions(app, user.lane()).await? {
            allow_query(app, "unsigned", LANES_PER_SECOND).await?;
        } else {
            return Ok(false);
        }
        app.db().transaction(async |db: &mut MySqlConnection| batch.copy_to_redis(app, db).await).await?;
        Ok(true)
    })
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

impl Batch {
    fn of_user(app: &App, user: UserTag) -> Self {
        let (note, noted_for) = (user.sessions_complete_key(app), Duration::from_secs(10));
        Self { query: select_open!("user_tag"), of: user.0, note, noted_for }
    }

    /// No login adds to these. The note expires only because a Redis that is full may drop some of them.
    fn earlier_of_lane(app: &App, lane: u32) -> Self {
        let (note, noted_for) = (keys::earlier_sessions_complete(app, lane), Duration::from_mins(5));
        Self { query: select_open!("earlier_lane"), of: lane, note, noted_for }
    }

    /// The rows stay locked until Redis has them, so a logout either comes first or ends the copy too.
    async fn copy_to_redis(&self, app: &App, db: &mut MySqlConnection) -> Result<()> {
        let read = sqlx::query_as(self.query).bind(self.of).bind(app.now());
        let rows: Vec<(String, UserId, Time)> = read.fetch_all(db).await?;
        let mut call = RESTORE_SESSIONS.arg(self.noted_for.as_millis() as u64);
        call.arg(app.settings().session_lifetime().as_millis() as u64);
        for (digest, holder, expiry) in rows {
            call.key(UserTag::from(holder).sessions_key(app)).arg(digest).arg(holder).arg(expiry.millis());
        }
        call.key(&self.note);
        Ok(call.invoke_async::<()>(&mut app.redis()).await?)
    }
}
