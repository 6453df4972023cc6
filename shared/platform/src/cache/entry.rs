//! What the cache keeps in Redis: a short header, then JSON that can go into a reply unparsed.

use std::marker::PhantomData;

use bytes::Bytes;
use serde::{Serialize, de::DeserializeOwned};
use types::{Result, time::Time};

/// A `V` as JSON.
pub struct Cached<V> {
    json: Bytes,
    value: PhantomData<fn() -> V>,
}

impl<V> Cached<V> {
    pub fn json(&self) -> &[u8] {
        &self.json
    }

    pub fn parse(&self) -> Result<V>
    where
        V: DeserializeOwned,
    {
        Ok(serde_json::from_slice(&self.json)?)
    }

    /// No bytes stand for a row that does not exist.
    pub(super) fn from_json(json: Bytes) -> Option<Self> {
        (!json.is_empty()).then_some(Self { json, value: PhantomData })
    }
}

pub(super) fn to_json(value: Option<impl Serialize>) -> Result<Bytes> {
    Ok(value.as_ref().map(serde_json::to_vec).transpose()?.unwrap_or_default().into())
}

/// What a reader saw before it went to MySQL. An entry counts only while both still hold.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    /// Changes with each eviction of the key.
    pub version: u64,
    /// When the whole cache was last invalidated.
    pub cleared_at: Time,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub stamp: Stamp,
    pub fresh_until: Time,
    pub json: Bytes,
}

impl Entry {
    const HEADER_BYTES: usize = 24;

    pub fn encode(&self) -> Vec<u8> {
        let [cleared_at, fresh_until] = [self.stamp.cleared_at, self.fresh_until].map(|at| at.millis().to_be_bytes());
        [&self.stamp.version.to_be_bytes()[..], &cleared_at, &fresh_until, &self.json].concat()
    }

    pub fn decode(stored: Vec<u8>) -> Option<Self> {
        let &[version, cleared_at, fresh_until] = stored.as_chunks().0.first_chunk()?;
        let [cleared_at, fresh_until] = [cleared_at, fresh_until].map(|at| Time::from_millis(i64::from_be_bytes(at)));
        let stamp = Stamp { version: u64::from_be_bytes(version), cleared_at };
        Some(Self { stamp, fresh_until, json: Bytes::from(stored).slice(Self::HEADER_BYTES..) })
    }

    pub fn counts_at(&self, current: Stamp) -> bool {
        self.stamp.version == current.version && self.stamp.cleared_at >= current.cleared_at
    }
}
