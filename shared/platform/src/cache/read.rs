//! One read: from Redis if it can be, and otherwise from MySQL by one reader for all.

use std::time::Duration;

use bytes::Bytes;
use futures::FutureExt;
use tokio::time::{Instant, sleep};
use types::{Error, Result};

use super::{
    entry::{Entry, Stamp},
    fetch::fetch,
};
use crate::{
    App,
    id_filter::{self, Table},
    lease::Lease,
    script,
};

script!(STORE, "store_cached.lua");

/// How long past its lifetime a value may still be served, while one reader loads it again or MySQL is down.
pub(super) const GRACE: Duration = Duration::from_mins(1);
/// How long it is remembered that a row does not exist.
const MISSING_LIFETIME: Duration = Duration::from_secs(30);
const FIRST_PAUSE: Duration = Duration::from_millis(4);
const MAX_PAUSE: Duration = Duration::from_millis(100);

pub(super) struct Read<'a> {
    pub app: &'a App,
    pub entry_key: String,
    pub version_key: String,
    pub lifetime: Duration,
    /// What to ask the id filter before going to MySQL.
    pub row: Option<(Table, u64)>,
}

/// What Redis holds. An entry that was evicted is never stale: it is gone.
enum Found {
    Fresh(Bytes),
    Due { stamp: Stamp, stale: Option<Bytes> },
}

enum Plan {
    Answer(Bytes),
    Rebuild { lease: Lease, stamp: Stamp, stale: Option<Bytes> },
    LoadAlone,
}

impl Read<'_> {
    pub async fn through(self, load: impl Future<Output = Result<Bytes>>) -> Result<Bytes> {
        let plan = self.plan().await.unwrap_or_else(|error| {
            tracing::warn!(%error, "reading around the cache");
            Plan::LoadAlone
        });
        let (lease, stamp, stale) = match plan {
            Plan::Answer(json) => return Ok(json),
            Plan::LoadAlone => return load.await,
            Plan::Rebuild { lease, stamp, stale } => (lease, stamp, stale),
        };
        let loaded = load.await;
        if let Ok(json) = &loaded
            && let Err(error) = self.store(json.clone(), stamp, &lease).await
        {
            tracing::warn!(%error, key = self.entry_key, "a value was not cached");
        }
        lease.release(self.app).await;
        match (loaded, stale) {
            (Err(Error::Unavailable(error)), Some(stale)) => {
                tracing::warn!(%error, key = self.entry_key, "serving a stale value");
                Ok(stale)
            }
            (loaded, _) => loaded,
        }
    }

    async fn plan(&self) -> Result<Plan> {
        match self.look().await? {
            Found::Fresh(json) => Ok(Plan::Answer(json)),
            // Boxed, so that a hit does not pay for the size of this future.
            Found::Due { stamp, stale } => self.plan_miss(stamp, stale).boxed().await,
        }
    }

    async fn plan_miss(&self, mut stamp: Stamp, mut stale: Option<Bytes>) -> Result<Plan> {
        if let (None, Some((table, id))) = (&stale, self.row)
            && !id_filter::may_exist(self.app, table, id).await
        {
            return Ok(Plan::Answer(Bytes::new()));
        }
        let timeout = self.app.settings().service_timeout();
        let (give_up_at, mut pause) = (Instant::now() + timeout / 2, FIRST_PAUSE);
        loop {
            // A lease for each version, so that nobody waits for a load that an eviction has already spoilt.
            let lease_key = format!("{}:lease:{}", self.entry_key, stamp.version);
            if let Some(lease) = Lease::claim(self.app, lease_key, timeout * 2).await? {
                return self.plan_with(lease).await;
            }
            match stale {
                Some(json) => return Ok(Plan::Answer(json)),
                None if Instant::now() > give_up_at => return Ok(Plan::LoadAlone),
                None => sleep(pause).await,
            }
            pause = MAX_PAUSE.min(pause * 2);
            (stamp, stale) = match self.look().await? {
                Found::Fresh(json) => return Ok(Plan::Answer(json)),
                Found::Due { stamp, stale } => (stamp, stale),
            };
        }
    }

    /// Looks once more, since the lease may have come free because its last owner had finished.
    async fn plan_with(&self, lease: Lease) -> Result<Plan> {
        let plan = match self.look().await {
            Ok(Found::Due { stamp, stale }) => return Ok(Plan::Rebuild { lease, stamp, stale }),
            Ok(Found::Fresh(json)) => Ok(Plan::Answer(json)),
            Err(error) => Err(error),
        };
        lease.release(self.app).await;
        plan
    }

    async fn look(&self) -> Result<Found> {
        let (stamp, entry) = fetch(self.app, &self.version_key, &self.entry_key).await?;
        let now = self.app.now();
        Ok(match entry.filter(|entry| entry.counts_at(stamp) && now < entry.fresh_until + GRACE) {
            Some(entry) if now < entry.fresh_until => Found::Fresh(entry.json),
            entry => Found::Due { stamp, stale: entry.map(|entry| entry.json).filter(|json| !json.is_empty()) },
        })
    }

    async fn store(&self, json: Bytes, stamp: Stamp, lease: &Lease) -> Result<()> {
        let (lifetime, grace) = if json.is_empty() {
            (self.lifetime.min(MISSING_LIFETIME), Duration::ZERO)
        } else {
            (self.lifetime, GRACE)
        };
        let lifetime = lifetime.mul_f64(rand::random_range(0.8..=1.0));
        let entry = Entry { stamp, fresh_until: self.app.now() + lifetime, json };
        let mut call = STORE.key(&self.entry_key);
        call.key(&self.version_key).key(&lease.key).arg(entry.encode()).arg((lifetime + grace).as_millis() as u64);
        Ok(call.arg(stamp.version).arg(&lease.owner).invoke_async(&mut self.app.redis()).await?)
    }
}
