//! Rate limits. They live in Redis, since they must hold across instances.

use std::{num::NonZeroU32, time::Duration};

use redis::{RedisWrite, ToRedisArgs};
use types::{Code, Error, Result};

use crate::{App, script};

script!(TAKE_TOKEN, "take_token.lua");
script!(COUNT, "count.lua");

/// A token bucket that holds `burst` tokens, and fills from empty in `refill`.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub burst: u32,
    pub refill: Duration,
}

impl Rate {
    /// A minute's worth may come at once.
    pub fn per_minute(rate: NonZeroU32) -> Self {
        Self { burst: rate.get(), refill: Duration::from_mins(1) }
    }

    pub fn per_second(rate: NonZeroU32, burst: NonZeroU32) -> Self {
        Self { burst: burst.get(), refill: Duration::from_secs(burst.get().into()) / rate.get() }
    }
}

impl ToRedisArgs for Rate {
    fn write_redis_args<W: ?Sized + RedisWrite>(&self, out: &mut W) {
        (self.burst, (self.refill.as_millis() as u64).max(1)).write_redis_args(out);
    }
}

/// Takes a token from the bucket at `key`, or refuses with `rate_limited` and the time to wait.
pub async fn take_token(app: &App, key: &str, rate: Rate) -> Result<()> {
    take_tokens(app, key, rate, 1).await
}

pub async fn take_tokens(app: &App, key: &str, rate: Rate, count: u32) -> Result<()> {
    refuse_if_told_to_wait(TAKE_TOKEN.key(key).arg(rate).arg(count).invoke_async(&mut app.redis()).await?)
}

pub fn refuse_if_told_to_wait(millis: u64) -> Result<()> {
    if millis == 0 { Ok(()) } else { Err(told_to_wait(millis)) }
}

pub fn told_to_wait(millis: u64) -> Error {
    Error::from(Code::RateLimited).retry_after(Duration::from_millis(millis))
}

/// A number of uses within a window that starts with the first of them.
pub struct Quota {
    pub key: String,
    pub limit: u32,
    pub window: Duration,
}

impl Quota {
    /// False if the quota is used up.
    pub async fn take(&self, app: &App) -> Result<bool> {
        self.count(app, 1).await
    }

    /// Undoes a `take` whose use did not happen.
    pub async fn give_back(&self, app: &App) -> Result<()> {
        self.count(app, -1).await.map(drop)
    }

    async fn count(&self, app: &App, change: i8) -> Result<bool> {
        let window = self.window.as_millis() as u64;
        Ok(COUNT.key(&self.key).arg(change).arg(self.limit).arg(window).invoke_async(&mut app.redis()).await?)
    }
}
