//! Sessions. Redis holds only the digest of a token, so a copy of Redis logs nobody in.

use std::{fmt, str::FromStr, time::Duration};

use platform::{
    App,
    limits::{self, Rate},
    script,
};
use redis::AsyncCommands;
use sha2::{Digest, Sha256};
use types::{Code, Result, ids::UserId};

use crate::keys::UserTag;

script!(OPEN_SESSION, "open_session.lua");
script!(CLOSE_SESSIONS, "close_sessions.lua");
script!(RESUME_SESSION, "resume_session.lua");

/// A login beyond this many ends the session that was used longest ago.
const SESSIONS_PER_USER: u32 = 20;

const CONFIRMED_FOR: Duration = Duration::from_mins(10);

/// 32 hex digits: 8 that name the user's keys, and 24 (96 bits) that are random.
#[derive(Clone, Copy)]
pub struct Token(u128);

impl Token {
    const RANDOM_BITS: u32 = 96;

    fn new(user: UserTag) -> Self {
        Self((u128::from(user.0) << Self::RANDOM_BITS) | (rand::random::<u128>() >> u32::BITS))
    }

    pub fn user_tag(self) -> UserTag {
        UserTag((self.0 >> Self::RANDOM_BITS) as u32)
    }

    fn digest(self) -> String {
        hex::encode(&Sha256::digest(self.0.to_be_bytes())[..16])
    }
}

impl FromStr for Token {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(|bytes| Self(u128::from_be_bytes(bytes)))
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// A token bucket that each user, or each API key, has.
#[derive(Clone, Copy)]
pub struct Limit {
    pub bucket: &'static str,
    pub rate: Rate,
}

impl Limit {
    pub fn on_buying(app: &App) -> Self {
        Self { bucket: "bucket", rate: Rate::per_second(app.settings().buyer_rate, app.settings().buyer_burst) }
    }

    pub fn on_writing(app: &App) -> Self {
        Self { bucket: "writes", rate: Rate::per_minute(app.settings().writes_per_minute) }
    }

    /// For the routes of staff and admins, which a shop's own scripts call in bulk.
    pub fn on_managing(app: &App) -> Self {
        Self { bucket: "staff-writes", rate: Rate::per_minute(app.settings().staff_writes_per_minute) }
    }

    pub fn on_key(app: &App) -> Self {
        Self { bucket: "requests", rate: Rate::per_minute(app.settings().key_requests_per_minute) }
    }

    /// Apart from the key's other requests, so that a crowd that logs in does not hold up the store's checkout.
    pub fn on_partner_sessions(app: &App) -> Self {
        Self { bucket: "logins", rate: Rate::per_minute(app.settings().partner_sessions_per_minute) }
    }

    /// For a caller whose session has been read already.
    pub async fn charge(self, app: &App, user: UserId) -> Result<()> {
        limits::take_token(app, &UserTag::from(user).key(app, self.bucket), self.rate).await
    }
}

/// It asks nothing about the user. A login calls [`crate::barred::log_in`].
pub async fn open(app: &App, user: UserId) -> Result<Token> {
    let token = Token::new(user.into());
    script_call(&OPEN_SESSION, app, token)
        .arg(user)
        .arg(SESSIONS_PER_USER)
        .invoke_async::<()>(&mut app.redis())
        .await?;
    Ok(token)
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
    Ok(script_call(&RESUME_SESSION, app, token).invoke_async(&mut app.redis()).await?)
}

/// The same, but it refuses without a session, and takes a token from one of the user's buckets in the same round trip.
pub async fn resume_within(app: &App, token: Token, limit: Limit) -> Result<UserId> {
    let mut call = script_call(&RESUME_SESSION, app, token);
    call.key(token.user_tag().key(app, limit.bucket)).arg(limit.rate);
    let resumed: Option<(UserId, u64)> = call.invoke_async(&mut app.redis()).await?;
    let (user, wait_millis) = resumed.ok_or(Code::Unauthorized)?;
    limits::refuse_if_told_to_wait(wait_millis).map(|()| user)
}

pub async fn close(app: &App, token: Token) -> Result<()> {
    Ok(app.redis().hdel(token.user_tag().sessions_key(app), token.digest()).await?)
}

/// Ends every session of a user, except the one to `keep`.
pub async fn close_all(app: &App, user: UserId, keep: Option<Token>) -> Result<()> {
    close_and_count(app, user, keep).await.map(drop)
}

pub(crate) async fn close_and_count(app: &App, user: UserId, keep: Option<Token>) -> Result<u32> {
    let mut call = CLOSE_SESSIONS.key(UserTag::from(user).sessions_key(app));
    Ok(call.arg(user).arg(keep.map(Token::digest).unwrap_or_default()).invoke_async(&mut app.redis()).await?)
}

/// The key and the arguments with which every script about a session begins.
pub fn script_call<'a>(script: &'a redis::Script, app: &App, token: Token) -> redis::ScriptInvocation<'a> {
    let mut call = script.key(token.user_tag().sessions_key(app));
    call.arg(token.digest()).arg(app.now().millis()).arg(app.settings().session_lifetime().as_millis() as u64);
    call
}
