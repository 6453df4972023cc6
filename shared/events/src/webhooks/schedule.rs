//! When `webhook-sender` looks for work. Nothing on an order's path tells it, so orders cost the same with webhooks as
//! without. Its messages say nothing: MySQL knows what is due, and a lost or repeated message does no harm.

use std::time::Duration;

use platform::{App, queue::Queue};
use serde::Serialize;
use types::{Result, time::Time};

/// Seconds between two looks.
const BUSY_PACE: usize = 1;
const QUIET_PACE: usize = 5;
/// A site is quiet when no order has changed for this long.
const QUIET_AFTER: Duration = Duration::from_mins(10);

#[derive(Serialize)]
struct Look {}

/// For the sweeper. A site without webhooks sends nothing.
pub async fn plan_next_minute(app: &App) -> Result<()> {
    let facts = sqlx::query_as(
        "SELECT EXISTS (SELECT 1 FROM webhooks), (SELECT changed_at FROM order_events ORDER BY id DESC LIMIT 1)",
    );
    let (has_webhooks, newest): (bool, Option<Time>) = facts.fetch_one(app.db()).await?;
    if !has_webhooks {
        return Ok(());
    }
    let is_busy = newest.is_some_and(|time| app.now().since(time) < QUIET_AFTER);
    look_after(app, (0..60).step_by(if is_busy { BUSY_PACE } else { QUIET_PACE }).collect()).await
}

/// For a new webhook, which the last sweep did not know of.
pub async fn plan_until_next_sweep(app: &App) -> Result<()> {
    look_after(app, (0..60).step_by(BUSY_PACE).collect()).await
}

pub async fn look_now(app: &App) -> Result<()> {
    look_after(app, vec![0]).await
}

async fn look_after(app: &App, seconds: Vec<u64>) -> Result<()> {
    let looks: Vec<_> = seconds.into_iter().map(|seconds| (Look {}, Duration::from_secs(seconds))).collect();
    Queue::Webhooks.send_all(app, &looks).await
}
