//! Running the chores so that a slow one starves no other.

use futures::{StreamExt, future::BoxFuture, stream::FuturesUnordered};
use tokio::time::{Instant, timeout_at};
use types::{Error, Result};

/// Its name, for the log, and its work.
pub type Chore<'a> = (&'static str, BoxFuture<'a, Result<()>>);

/// In their order, one at a time. But a chore that has used up its head start goes on beside the later ones. So all
/// have begun by half time, and each may work until the deadline.
pub async fn run(chores: Vec<Chore<'_>>, deadline: Instant) -> Result<()> {
    let head_start = (deadline - Instant::now()) / 2 / chores.len() as u32;
    let (mut running, mut outcome) = (FuturesUnordered::new(), Ok(()));
    for (name, work) in chores {
        running.push(finish(name, work, deadline));
        let until = Instant::now() + head_start;
        while let Ok(Some((finished, done))) = timeout_at(until, running.next()).await {
            outcome = outcome.and(done);
            if finished == name {
                break;
            }
        }
    }
    while let Some((_, done)) = running.next().await {
        outcome = outcome.and(done);
    }
    outcome
}

async fn finish(chore: &'static str, work: BoxFuture<'_, Result<()>>, deadline: Instant) -> (&'static str, Result<()>) {
    let done = timeout_at(deadline, work).await.unwrap_or_else(|late| Err(Error::Unavailable(late.into())));
    (chore, done.inspect_err(|error| tracing::error!(%error, chore, "a chore failed")))
}
