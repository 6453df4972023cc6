//! The sweeper's chores, which keep the sessions in Redis and in MySQL alike without a write for each request.

use std::{collections::BTreeMap, time::Duration};

use futures::future::try_join_all;
use platform::{App, script};
use redis::AsyncCommands;
use sqlx::MySqlConnection;
use types::{Result, ids::UserId, time::Time};

use super::change::{Change, check_every, parse_cached};
use crate::keys::{self, UserTag};

script!(END_REVIVED_SESSIONS, "end_revived_sessions.lua");

/// An ending is looked at again for this long, since it may commit after a later one.
const COMMITTED_WITHIN: Duration = Duration::from_mins(2);
/// For a sweeper that was down, while a session that had come back was kept alive.
const MARGIN: Duration = Duration::from_hours(24);
const BATCH: u32 = 200;
const CHECKS_PER_SWEEP: u32 = 5000;
const ADOPTIONS_PER_SWEEP: u32 = 2000;

/// Ends the sessions that a rollback of Redis has brought back.
///
/// Each lane has a mark in Redis, up to which it has heard of every ending. A rollback takes the mark back too, so
/// only the endings after it need to be repeated.
pub async fn end_revived(app: &App) -> Result<()> {
    // Any session that ended before this has expired.
    let horizon = app.now() - app.settings().session_lifetime() - MARGIN;
    let latest = sqlx::query_as("SELECT lane, MAX(ended_at) FROM session_endings GROUP BY lane");
    let latest: Vec<(u32, Time)> = latest.fetch_all(app.db()).await?;
    let marks: Vec<_> = latest.iter().map(|&(lane, _)| mark_of(app, lane)).collect();
    let marks = try_join_all(marks).await?;
    for ((lane, latest), mark) in latest.into_iter().zip(marks) {
        if latest >= mark.max(horizon) {
            repeat_endings(app, lane, mark, mark.max(horizon)).await?;
        }
    }
    Ok(())
}

async fn mark_of(app: &App, lane: u32) -> Result<Time> {
    let mark: Option<i64> = app.redis().get(keys::endings_heard(app, lane)).await?;
    Ok(Time::from_millis(mark.unwrap_or(0)))
}

async fn repeat_endings(app: &App, lane: u32, mark: Time, since: Time) -> Result<()> {
    let new_mark = app.now() - COMMITTED_WITHIN;
    let read = sqlx::query_as(
        "SELECT ending.holder, digest FROM session_endings ending
           LEFT JOIN sessions ON user_tag = ending.holder & 4294967295 AND sessions.holder = ending.holder
         WHERE lane = ? AND ended_at >= ?",
    );
    let rows: Vec<(UserId, Option<String>)> = read.bind(lane).bind(since).fetch_all(app.db()).await?;
    let mut open: BTreeMap<UserId, Vec<String>> = BTreeMap::new();
    for (user, digest) in rows {
        open.entry(user).or_default().extend(digest);
    }
    let mut call = END_REVIVED_SESSIONS.key(keys::endings_heard(app, lane));
    call.arg(mark.millis()).arg(new_mark.millis()).arg((app.settings().session_lifetime() + MARGIN).as_millis() as u64);
    for (user, digests) in open {
        call.key(UserTag::from(user).sessions_key(app)).arg(user).arg(digests.join(" "));
    }
    let revived: Vec<UserId> = call.invoke_async(&mut app.redis()).await?;
    for user in revived {
        // A closed account may have posted with it.
        let erase_again = sqlx::query(
            "REPLACE INTO erasures (user_id, closed_at) SELECT id, ? FROM users WHERE id = ? AND closed_at IS NOT NULL",
        );
        erase_again.bind(app.now()).bind(user).execute(app.db()).await?;
    }
    Ok(())
}

#[derive(Eq, Ord, PartialEq, PartialOrd, sqlx::FromRow)]
struct Stored {
    user_tag: u32,
    digest: String,
    expires_at: Time,
}

/// Copies to MySQL how far the expiry of each session has slid, about once a day, and deletes those that have expired.
pub async fn store_expiries(app: &App) -> Result<()> {
    let db = app.db().with_long_timeout();
    for _ in 0..CHECKS_PER_SWEEP / BATCH {
        let due = sqlx::query_as(
            "SELECT user_tag, digest, expires_at FROM sessions WHERE check_at <= ? ORDER BY check_at LIMIT ?",
        );
        let due: Vec<Stored> = due.bind(app.now()).bind(BATCH).fetch_all(&db).await?;
        if due.is_empty() {
            break;
        }
        let slid: Vec<_> = due.into_iter().map(|session| with_latest_expiry(app, session)).collect();
        let mut slid = try_join_all(slid).await?;
        // Whatever else locks sessions does so in this order too.
        slid.sort();
        db.transaction(async |db: &mut MySqlConnection| store(app, db, &slid).await).await?;
    }
    Ok(())
}

async fn with_latest_expiry(app: &App, session: Stored) -> Result<Stored> {
    let cached: Option<String> = app.redis().hget(UserTag(session.user_tag).sessions_key(app), &session.digest).await?;
    let slid = cached.as_deref().and_then(parse_cached).map_or(session.expires_at, |(_, expiry)| expiry);
    Ok(Stored { expires_at: slid.max(session.expires_at), ..session })
}

async fn store(app: &App, db: &mut MySqlConnection, sessions: &[Stored]) -> Result<()> {
    for session in sessions {
        let write = if session.expires_at > app.now() {
            let update =
                sqlx::query("UPDATE sessions SET expires_at = ?, check_at = ? WHERE user_tag = ? AND digest = ?");
            update.bind(session.expires_at).bind(app.now() + check_every(app))
        } else {
            sqlx::query("DELETE FROM sessions WHERE user_tag = ? AND digest = ?")
        };
        write.bind(session.user_tag).bind(&session.digest).execute(&mut *db).await?;
    }
    Ok(())
}

/// Stores the sessions from before MySQL held them. It goes through the users once, the newest first.
pub async fn adopt_earlier(app: &App) -> Result<()> {
    for _ in 0..ADOPTIONS_PER_SWEEP / BATCH {
        let next = sqlx::query_scalar(
            "SELECT id FROM users WHERE id < (SELECT MIN(below) FROM session_adoption) ORDER BY id DESC LIMIT ?",
        );
        let users: Vec<UserId> = next.bind(BATCH).fetch_all(app.db()).await?;
        let Some(&last) = users.last() else { break };
        let asked: Vec<_> = users.into_iter().map(|user| if_logged_in(app, user)).collect();
        let logged_in: Vec<UserId> = try_join_all(asked).await?.into_iter().flatten().collect();
        for user in logged_in {
            Change::Adopt.commit(app, user).await?;
        }
        sqlx::query("UPDATE session_adoption SET below = ?").bind(last).execute(app.db()).await?;
    }
    Ok(())
}

async fn if_logged_in(app: &App, user: UserId) -> Result<Option<UserId>> {
    let has_sessions: bool = app.redis().exists(UserTag::from(user).sessions_key(app)).await?;
    Ok(has_sessions.then_some(user))
}
