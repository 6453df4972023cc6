//! Keeps each sale's copy in Redis true: warms it, empties its outbox, repairs it, and frees it when the sale is over.

use std::time::Duration;

use futures::{StreamExt, stream};
use platform::{App, metrics::Metric};
use sales::{Look, inventory};
use tokio::{sync::Semaphore, time::sleep};
use types::{Result, ids::VoucherId, time::Time};

const SALES_AT_ONCE: usize = 3;
/// Those that wait for a second look do so together.
const SALES_IN_HAND: usize = 250;
const WARM_AHEAD: Duration = Duration::from_hours(1);
/// Leaves room for an instance whose clock is behind.
const SETTLE_AFTER: Duration = Duration::from_mins(2);
/// Redis may be rolled back to before a sale was closed.
const WATCH_SETTLED_FOR: Duration = Duration::from_hours(24);

pub async fn sweep_all(app: &App) -> Result<()> {
    // So that a quiet site has a figure too. The alarm looks at the highest.
    Metric::OutboxAge.record(app, 0);
    // Running sales first, and in a new order each time, so that a sweep that runs out of time starves none.
    let watched = sqlx::query_as(
        "SELECT voucher_id, begins_at, ends_at FROM sales WHERE settled_at IS NULL OR settled_at > ?
         ORDER BY ? NOT BETWEEN begins_at AND ends_at, RAND()",
    );
    let watched =
        watched.bind(app.now() - WATCH_SETTLED_FOR).bind(app.now()).fetch_all(&app.db().with_long_timeout()).await?;
    let turns = &Semaphore::new(SALES_AT_ONCE);
    let sweeps = stream::iter(watched).map(|(sale, begins, ends)| async move {
        sweep(app, turns, sale, begins, ends)
            .await
            .inspect_err(|error| tracing::error!(%error, %sale, "a sale was not swept"))
    });
    sweeps.buffer_unordered(SALES_IN_HAND).fold(Ok(()), async |all, one| all.and(one)).await
}

async fn sweep(app: &App, turns: &Semaphore, sale: VoucherId, begins: Time, ends: Time) -> Result<()> {
    let mut turn = turns.acquire().await;
    let now = app.now();
    if now > ends + SETTLE_AFTER && settle(app, sale).await? {
        return Ok(());
    }
    // Before the outbox, so that a repair does not wait for SQS to come back.
    match sales::look(app, sale).await? {
        Look::Same => {}
        Look::NotLoaded if now + WARM_AHEAD < begins => {}
        Look::NotLoaded => sales::sync_all(app, sale).await?,
        Look::Different(earlier) => {
            drop(turn);
            sleep(sales::SYNC_WITHIN).await;
            turn = turns.acquire().await;
            if sales::has_drifted(app, sale, earlier).await? {
                tracing::warn!(%sale, "Redis has drifted from MySQL, and is being repaired");
                Metric::DriftRepairs.record(app, 1);
                sales::repair(app, sale).await?;
            }
        }
    }
    inventory::end_stale_withdrawals(app, sale).await?;
    let resent = sales::resend_outbox(app, sale).await;
    drop(turn);
    resent
}

/// False while a hold may yet expire or an order is on its way.
async fn settle(app: &App, sale: VoucherId) -> Result<bool> {
    let holds =
        "SELECT EXISTS (SELECT * FROM orders WHERE voucher_id = ? AND status = 'unpaid' AND pay_deadline IS NOT NULL)";
    let has_holds: bool = sqlx::query_scalar(holds).bind(sale).fetch_one(&app.db().with_long_timeout()).await?;
    if has_holds || !sales::close(app, sale).await? {
        return Ok(false);
    }
    let settle = sqlx::query("UPDATE sales SET settled_at = ? WHERE voucher_id = ? AND settled_at IS NULL");
    settle.bind(app.now()).bind(sale).execute(app.db()).await?;
    Ok(true)
}
