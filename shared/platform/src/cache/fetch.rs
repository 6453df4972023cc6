//! Asking Redis for an entry. Readers who want the same one at the same moment share a call.
//!
//! Nobody joins a call that has been sent, so nobody is given what was evicted before they came.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tokio::sync::OnceCell;
use types::{Error, Result};

use super::{
    cleared,
    entry::{Entry, Stamp},
};
use crate::{App, short_timeout::with_short_timeout};

/// A reader who hangs up can leave a call behind.
const MAX_UNSENT: usize = 10_000;

type Fetched = (Stamp, Option<Entry>);
type Call = Arc<OnceCell<Result<Fetched, Arc<Error>>>>;

/// By the key of their entry.
#[derive(Default)]
struct Unsent(Mutex<HashMap<String, Call>>);

impl Unsent {
    fn calls(&self) -> MutexGuard<'_, HashMap<String, Call>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn join(&self, key: &str) -> Call {
        let mut calls = self.calls();
        if calls.len() >= MAX_UNSENT {
            calls.clear();
        }
        calls.entry(key.to_owned()).or_default().clone()
    }
}

/// What is stored, and the stamp that it needs in order to count.
pub(super) async fn fetch(app: &App, version_key: &str, entry_key: &str) -> Result<Fetched> {
    let unsent = app.state::<Unsent>();
    let call = unsent.join(entry_key);
    let send = || async {
        // Lets the requests that have already arrived join.
        tokio::task::yield_now().await;
        unsent.calls().remove(entry_key);
        ask(app, version_key, entry_key).await.map_err(Arc::new)
    };
    Ok(call.get_or_init(send).await.clone()?)
}

async fn ask(app: &App, version_key: &str, entry_key: &str) -> Result<Fetched> {
    let (owned, mut both) = (app.clone(), redis::cmd("MGET"));
    both.arg(version_key).arg(entry_key);
    let ask = async move { Ok((cleared::at(&owned).await?, both.query_async(&mut owned.redis()).await?)) };
    let (cleared_at, (version, stored)): (_, (Option<u64>, Option<Vec<u8>>)) = with_short_timeout(app, ask).await?;
    Ok((Stamp { version: version.unwrap_or(0), cleared_at }, stored.and_then(Entry::decode)))
}
