//! Opening and ending sessions: first in MySQL, then in Redis, and only then is the transaction committed. So nothing,
//! such as a ban, is on record while the sessions that it ends live on.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use futures::future::{BoxFuture, try_join_all};
use platform::App;
use redis::AsyncCommands;
use sqlx::{MySqlConnection, QueryBuilder};
use types::{Result, ids::UserId, time::Time};

use super::Token;
use crate::{keys::UserTag, signer::Signer};

/// A login beyond this many ends the session that was used longest ago.
const SESSIONS_PER_USER: usize = 20;
/// Calls that are made together share their round trips to Redis.
const COPIES_AT_ONCE: usize = 64;

/// A user's sessions: the digest of each token, and its expiry.
type Sessions = BTreeMap<String, Time>;

#[derive(Clone, Copy)]
pub(super) enum Change {
    Open(Token),
    Close(Token),
    CloseAllBut(Option<Token>),
    /// Only what every change does: it stores the sessions from before MySQL held them.
    Adopt,
}

impl Change {
    /// In a transaction of its own.
    pub(super) fn commit(self, app: &App, user: UserId) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            let work = async |db: &mut MySqlConnection| {
                sqlx::query("SELECT id FROM users WHERE id = ? FOR UPDATE").bind(user).execute(&mut *db).await?;
                self.make(app, db, user).await
            };
            app.db().transaction(work).await
        })
    }

    /// The transaction must hold the lock on the user's row.
    pub(super) fn make<'a>(self, app: &'a App, db: &'a mut MySqlConnection, user: UserId) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let (stored, cached) = (in_mysql(db, user).await?, in_redis(app, user).await?);
            let mut open = merge(db, user, &stored, &cached, app.now()).await?;
            self.edit(&mut open, app.now() + app.settings().session_lifetime());

            let mut ended: BTreeSet<String> = stored.keys().chain(cached.keys()).cloned().collect();
            ended.retain(|digest| !open.contains_key(digest));
            // Also if none is found: a rollback could bring back one that only Redis ever had.
            if !ended.is_empty() || matches!(self, Self::Close(_) | Self::CloseAllBut(_)) {
                end_in_mysql(db, user, &ended, app.now()).await?;
            }
            open.retain(|digest, _| !stored.contains_key(digest));
            let row = |(digest, expiry): (String, Time)| Row {
                is_earlier: cached.contains_key(&digest),
                user,
                digest,
                expiry,
            };
            let added: Vec<Row> = open.into_iter().map(row).collect();
            add_to_mysql(app, db, &added).await?;

            if !ended.is_empty() {
                let key = UserTag::from(user).sessions_key(app);
                redis::cmd("HDEL").arg(key).arg(Vec::from_iter(ended)).exec_async(&mut app.redis()).await?;
            }
            match added.iter().find(|row| !row.is_earlier) {
                Some(opened) => add_to_redis(app, opened).await,
                None => Ok(()),
            }
        })
    }

    fn edit(self, open: &mut Sessions, expiry: Time) {
        match self {
            Self::Open(token) => {
                let mut latest_first = Vec::from_iter(std::mem::take(open));
                latest_first.sort_by_key(|&(_, expiry)| std::cmp::Reverse(expiry));
                open.extend(latest_first.into_iter().take(SESSIONS_PER_USER - 1));
                open.insert(token.digest(), expiry);
            }
            Self::Close(token) => open.retain(|digest, _| *digest != token.digest()),
            Self::CloseAllBut(keep) => open.retain(|digest, _| keep.is_some_and(|keep| *digest == keep.digest())),
            Self::Adopt => {}
        }
    }
}

/// A session each for users who were made just now, with one insert.
pub async fn open_first(app: &App, users: &[UserId]) -> Result<Vec<(UserId, Token)>> {
    let (signer, expiry) = (Signer::of(app).await?, app.now() + app.settings().session_lifetime());
    let tokens: Vec<(UserId, Token)> = users.iter().map(|&user| (user, Token::new(user.into(), &signer))).collect();
    let row = |&(user, token): &(UserId, Token)| Row { user, digest: token.digest(), expiry, is_earlier: false };
    let rows: Vec<Row> = tokens.iter().map(row).collect();
    add_to_mysql(app, &mut *app.db().acquire().await?, &rows).await?;
    for rows in rows.chunks(COPIES_AT_ONCE) {
        let copies: Vec<_> = rows.iter().map(|row| add_to_redis(app, row)).collect();
        try_join_all(copies).await?;
    }
    Ok(tokens)
}

/// How often the sweeper copies a session's expiry to MySQL.
pub(super) fn check_every(app: &App) -> Duration {
    (app.settings().session_lifetime() / 4).min(Duration::from_hours(24))
}

/// Reads a value of the hash at [`UserTag::sessions_key`].
pub(super) fn parse_cached(value: &str) -> Option<(UserId, Time)> {
    let (user, expiry) = value.split_once(':')?;
    Some((UserId(user.parse().ok()?), Time::from_millis(expiry.parse().ok()?)))
}

struct Row {
    user: UserId,
    digest: String,
    expiry: Time,
    /// Whether it is from before MySQL held sessions, so that Redis had it first.
    is_earlier: bool,
}

async fn in_mysql(db: &mut MySqlConnection, user: UserId) -> Result<Sessions> {
    let read = sqlx::query_as("SELECT digest, expires_at FROM sessions WHERE user_tag = ? AND holder = ?");
    let rows: Vec<(String, Time)> = read.bind(UserTag::from(user).0).bind(user).fetch_all(db).await?;
    Ok(rows.into_iter().collect())
}

/// The hash may also hold those of another user with the same tag.
async fn in_redis(app: &App, user: UserId) -> Result<Sessions> {
    let all: BTreeMap<String, String> = app.redis().hgetall(UserTag::from(user).sessions_key(app)).await?;
    let own = all.into_iter().filter_map(|(digest, value)| {
        let (holder, expiry) = parse_cached(&value)?;
        (holder == user).then_some((digest, expiry))
    });
    Ok(own.collect())
}

/// The sessions that are open, each with its latest expiry.
///
/// One that only Redis has is from before MySQL held sessions, unless the user has had one ended since. That ending
/// stored all the others, so this one was brought back by a rollback.
async fn merge(
    db: &mut MySqlConnection,
    user: UserId,
    stored: &Sessions,
    cached: &Sessions,
    now: Time,
) -> Result<Sessions> {
    let ending = sqlx::query("SELECT 1 FROM session_endings WHERE holder = ?").bind(user);
    let has_unknown = cached.keys().any(|digest| !stored.contains_key(digest));
    let adopts = has_unknown && ending.fetch_optional(db).await?.is_none();
    let mut open = stored.clone();
    for (digest, &expiry) in cached {
        if stored.get(digest).map_or(adopts && now < expiry, |&known| known < expiry) {
            open.insert(digest.clone(), expiry);
        }
    }
    Ok(open)
}

async fn end_in_mysql(db: &mut MySqlConnection, user: UserId, ended: &BTreeSet<String>, now: Time) -> Result<()> {
    let tag = UserTag::from(user);
    for digest in ended {
        let delete = sqlx::query("DELETE FROM sessions WHERE user_tag = ? AND digest = ?");
        delete.bind(tag.0).bind(digest).execute(&mut *db).await?;
    }
    let note = sqlx::query(
        "INSERT INTO session_endings (holder, lane, ended_at) VALUES (?, ?, ?) AS new
         ON DUPLICATE KEY UPDATE ended_at = new.ended_at",
    );
    note.bind(user).bind(tag.lane()).bind(now).execute(db).await?;
    Ok(())
}

async fn add_to_mysql(app: &App, db: &mut MySqlConnection, rows: &[Row]) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let check_at = app.now() + check_every(app);
    let mut insert =
        QueryBuilder::new("INSERT INTO sessions (user_tag, digest, holder, expires_at, check_at, earlier_lane) ");
    insert.push_values(rows, |mut values, row| {
        let tag = UserTag::from(row.user);
        values.push_bind(tag.0).push_bind(&row.digest).push_bind(row.user);
        values.push_bind(row.expiry).push_bind(check_at).push_bind(row.is_earlier.then_some(tag.lane()));
    });
    insert.build().execute(db).await?;
    Ok(())
}

async fn add_to_redis(app: &App, row: &Row) -> Result<()> {
    let (key, lifetime) = (UserTag::from(row.user).sessions_key(app), app.settings().session_lifetime());
    let mut add = redis::pipe();
    add.atomic().hset(&key, &row.digest, format!("{}:{}", row.user, row.expiry.millis()));
    Ok(add.pexpire(&key, lifetime.as_millis() as i64).exec_async(&mut app.redis()).await?)
}
