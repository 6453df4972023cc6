//! The net under `order-expiry`'s work on lines: messages that were lost, and draws too far off for SQS to wait for.

use std::time::Duration;

use platform::App;
use sales::line::{LineDue, draw};
use types::{Result, ids::VoucherId, time::Time};

/// Two sweeps look at each draw before its time, so that one may be late or fail.
const LOOK_AHEAD: Duration = Duration::from_mins(2);

pub async fn schedule_draws(app: &App) -> Result<()> {
    let near = sqlx::query_as(
        "SELECT voucher_id, draw_at FROM draws JOIN sales USING (voucher_id)
         WHERE drawn_at IS NULL AND draw_at < ? AND draw_at < ends_at",
    );
    let near: Vec<(VoucherId, Time)> = near.bind(app.now() + LOOK_AHEAD).fetch_all(app.db()).await?;
    for (sale, time) in near {
        LineDue::schedule(app, sale, time).await?;
    }
    Ok(())
}

pub async fn mark_full_draws(app: &App) -> Result<()> {
    draw::mark_full(app.db(), draw::MAX_ENTRIES, app.now()).await
}

/// A line that fails does not keep the others from being served.
pub async fn serve(app: &App) -> Result<()> {
    let unfinished = sqlx::query_scalar(
        "SELECT voucher_id FROM sales JOIN sale_lines USING (voucher_id)
         WHERE ends_at > ?
           AND (sold_by = 'race' AND waiting > 0 OR sold_by = 'handover' OR sold_by = 'line' AND taken < stock)
         ORDER BY RAND()",
    );
    let unfinished: Vec<VoucherId> = unfinished.bind(app.now()).fetch_all(app.db()).await?;
    let mut outcome = Ok(());
    for sale in unfinished {
        let served = sales::serve_line(app, sale).await;
        outcome = outcome.and(served.inspect_err(|error| tracing::error!(%error, %sale, "a line was not served")));
    }
    outcome
}
