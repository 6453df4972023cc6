//! Keeping reads that grow with the data out of the buyers' way.
//!
//! A report has a connection of its own, and one of the site's few places. A place is a named lock in MySQL, so all
//! instances share the limit, and it is free again exactly when MySQL has stopped working for that connection.

use std::time::Duration;

use sqlx::AssertSqlSafe;
use tokio::{
    sync::Semaphore,
    time::{Instant, sleep, timeout_at},
};
use types::{Code, Error, Result, text};

use super::Db;
use crate::settings::Settings;

const POLL: Duration = Duration::from_millis(50);
const RETRY_AFTER: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(super) struct Reports {
    places: u32,
    /// So that a process opens no more connections than there are places.
    turns: Semaphore,
    wait: Duration,
}

impl Reports {
    pub(super) fn new(settings: &Settings) -> Self {
        let places = settings.reports_at_once.get();
        Self { places, turns: Semaphore::new(places as usize), wait: settings.service_timeout() }
    }
}

impl Db {
    /// Runs `work` with the long timeout. If no place comes free within one service timeout, the answer is `busy`.
    pub async fn report<T>(&self, work: impl AsyncFnOnce(&Db) -> Result<T>) -> Result<T> {
        let until = Instant::now() + self.reports.wait;
        let _turn = timeout_at(until, self.reports.turns.acquire()).await.map_err(|_| too_many())?;
        let own = self.with_own_pool(1).with_long_timeout();
        let outcome = match own.take_place(until).await {
            Ok(()) => work(&own).await,
            Err(error) => Err(error),
        };
        own.close().await;
        outcome
    }

    async fn take_place(&self, until: Instant) -> Result<()> {
        // MySQL would otherwise go on with a query that has been given up.
        let limit = format!("SET SESSION max_execution_time = {}", self.deadline.as_millis());
        sqlx::raw_sql(AssertSqlSafe(limit)).execute(self).await?;
        loop {
            for place in 0..self.reports.places {
                // The names of locks are those of the whole server, which other sites may share.
                let take =
                    sqlx::query_scalar("SELECT GET_LOCK(CONCAT_WS(' ', 'report', CRC32(DATABASE()), ?), 0) <=> 1");
                let is_taken: bool = take.bind(place).fetch_one(self).await?;
                if is_taken {
                    return Ok(());
                }
            }
            timeout_at(until, sleep(POLL)).await.map_err(|_| too_many())?;
        }
    }
}

fn too_many() -> Error {
    let text = text!("正在生成的报表太多，请稍后再试", "Too many reports are being made. Try again in a few seconds");
    Code::Busy.because(text).retry_after(RETRY_AFTER)
}
