//! A read-through cache in Redis. `docs/caching.md` states how stale it can be.
//!
//! ```text
//! const SHOPS: Cache<ShopId, Shop> = Cache::new("shop", Duration::from_mins(5));
//!
//! let shop = SHOPS.row(&app, id, load_shop(&app, id)).await?;   // The future runs only on a miss.
//! SHOPS.evict(&app, id).await;                                   // After the commit, of an insert too.
//! ```

mod cleared;
mod entry;
mod fetch;
mod read;

use std::{fmt::Display, marker::PhantomData, time::Duration};

use redis::AsyncCommands;
use serde::Serialize;
use types::Result;

pub use self::entry::Cached;
use self::read::{GRACE, Read};
use crate::{
    App,
    id_filter::{self, RowId},
};

/// One kind of cached thing: a `V` for each `K`. Give it a new name when the JSON of `V` changes incompatibly.
pub struct Cache<K, V> {
    name: &'static str,
    lifetime: Duration,
    types: PhantomData<fn(K) -> V>,
}

impl<K: Display, V: Serialize> Cache<K, V> {
    /// Each entry lives up to a fifth less than `lifetime`, so that those made together do not expire together.
    pub const fn new(name: &'static str, lifetime: Duration) -> Self {
        Self { name, lifetime, types: PhantomData }
    }

    /// A row by its id, behind the id filter of its table. `None` if there is no such row.
    pub async fn row(
        &self,
        app: &App,
        id: K,
        load: impl Future<Output = Result<Option<V>>>,
    ) -> Result<Option<Cached<V>>>
    where
        K: RowId,
    {
        let read = Read { row: Some((K::TABLE, id.into())), ..self.read(app, &id, "") };
        Ok(Cached::from_json(read.through(async { entry::to_json(load.await?) }).await?))
    }

    /// Something that always exists, such as a list.
    pub async fn get(&self, app: &App, key: K, load: impl Future<Output = Result<V>>) -> Result<Cached<V>> {
        self.page(app, key, "", load).await
    }

    /// One of many entries under a key, such as the pages of a list. Evicting the key evicts them all.
    pub async fn page(
        &self,
        app: &App,
        key: K,
        page: impl Display,
        load: impl Future<Output = Result<V>>,
    ) -> Result<Cached<V>> {
        let json = self.read(app, &key, page).through(async { entry::to_json(Some(load.await?)) }).await?;
        Ok(Cached::from_json(json).ok_or_else(|| anyhow::anyhow!("the cache {} holds rows, not lists", self.name))?)
    }

    /// Call it after the commit. Once it returns, no new reader gets the old value, and no slow one can put it back.
    ///
    /// A failure is only logged: the write has happened, and the lifetime bounds the staleness.
    pub async fn evict(&self, app: &App, key: K) {
        // A version outlives every entry that was made before it.
        let lifetime = (self.lifetime + 2 * GRACE).as_millis() as u64;
        let (key, version) = (self.version_key(app, &key), rand::random_range(1..=u64::MAX));
        if let Err(error) = app.redis().pset_ex::<_, _, ()>(&key, version, lifetime).await {
            tracing::warn!(%error, key, "an eviction failed");
        }
    }

    /// A random number that each eviction of the key replaces.
    fn version_key(&self, app: &App, key: &K) -> String {
        app.key(format_args!("cache:{{{}:{key}}}:version", self.name))
    }

    fn read<'a>(&self, app: &'a App, key: &K, page: impl Display) -> Read<'a> {
        Read {
            app,
            entry_key: entry_key(app, self.name, key, page),
            version_key: self.version_key(app, key),
            lifetime: self.lifetime,
            row: None,
        }
    }
}

/// A cached value, with the version that it was loaded under.
pub fn entry_key(app: &App, cache: &str, key: impl Display, page: impl Display) -> String {
    app.key(format_args!("cache:{{{cache}:{key}}}:entry:{page}"))
}

/// For whoever wrote to MySQL behind the functions' backs, as an import does: drops every cached thing, and makes
/// the id filters anew. When it returns, every instance answers from the new rows.
pub async fn invalidate_all(app: &App) -> Result<()> {
    id_filter::invalidate(app).await?;
    // Only now, since until then a filter may have denied a new row.
    cleared::set_to_now(app).await
}
