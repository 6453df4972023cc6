//! Working through the orders of a sale that was called off.
//!
//! None of them can be paid or used any more, so what is left to do can be read from their statuses. A step therefore
//! keeps no place of its own: any number can run at once, and one that dies loses nothing.

use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use platform::{App, lease::Lease};
use sales::{
    inventory::{self, Ending},
    orders::Cause,
};
use types::{
    Result,
    ids::{OrderId, VoucherId},
};

use crate::{
    checkout::settle_checkouts,
    refunds::{self, BATCH},
};

const MAX_PER_SWEEP: u32 = 100;
/// Longer than a step takes. It is also how long all call-offs rest after a step has failed.
const LEASE: Duration = Duration::from_secs(15);

/// Takes one step, and more for as long as there is time, unless somebody else is taking one.
pub fn advance(app: &App, voucher: VoucherId, within: Duration) -> BoxFuture<'_, Result<()>> {
    Box::pin(async move {
        let until = Instant::now() + within;
        loop {
            let Some(has_worked) = step_in_turn(app, voucher, Cause::CallOff).await? else { return Ok(()) };
            if !has_worked {
                break;
            }
            if Instant::now() >= until {
                return Ok(());
            }
        }
        let finish = sqlx::query("UPDATE call_offs SET finished_at = ? WHERE voucher_id = ? AND finished_at IS NULL");
        finish.bind(app.now()).bind(voucher).execute(app.db()).await?;
        Ok(())
    })
}

/// For the sweeper. In a new order each time, so that a huge one starves no other.
pub async fn advance_all(app: &App, within: Duration) -> Result<()> {
    let unfinished =
        sqlx::query_scalar("SELECT voucher_id FROM call_offs WHERE finished_at IS NULL ORDER BY RAND() LIMIT ?");
    let unfinished: Vec<VoucherId> = unfinished.bind(MAX_PER_SWEEP).fetch_all(app.db()).await?;
    let until = Instant::now() + within;
    for voucher in unfinished {
        let Some(left) = until.checked_duration_since(Instant::now()) else { break };
        advance(app, voucher, left).await?;
    }
    Ok(())
}

/// One step at a time on the whole site, however many tabs ask, so that Stripe has calls left for buyers.
/// `None` if somebody else is taking one.
pub(crate) async fn step_in_turn(app: &App, voucher: VoucherId, cause: Cause<'static>) -> Result<Option<bool>> {
    let key = app.key(format_args!("call-off:lease"));
    let Some(lease) = Lease::claim(app, key, LEASE).await? else { return Ok(None) };
    let has_worked = step(app, voucher, cause).await?;
    lease.release(app).await;
    Ok(Some(has_worked))
}

/// False if nothing was left. Unpaid orders come first, since one that was being paid at the call-off turns into a paid one.
async fn step(app: &App, voucher: VoucherId, cause: Cause<'static>) -> Result<bool> {
    const UNPAID: &str =
        "SELECT id FROM orders FORCE INDEX (by_status) WHERE voucher_id = ? AND status = 'unpaid' LIMIT ?";
    const REFUNDABLE: &str =
        "SELECT orders.id FROM orders FORCE INDEX (by_status) STRAIGHT_JOIN payments ON paid_order_id = orders.id
                             WHERE voucher_id = ? AND orders.status = 'paid' LIMIT ?";
    let db = app.db().with_long_timeout();
    let unpaid: Vec<OrderId> = sqlx::query_scalar(UNPAID).bind(voucher).bind(BATCH as u64).fetch_all(&db).await?;
    if !unpaid.is_empty() {
        let cancel = Ending::Cancel(cause);
        inventory::change(app, &db, voucher, async |inventory| inventory.end(&unpaid, cancel).await).await?;
        settle_checkouts(app, &unpaid).await;
        return Ok(true);
    }
    let paid: Vec<OrderId> = sqlx::query_scalar(REFUNDABLE).bind(voucher).bind(BATCH as u64).fetch_all(&db).await?;
    if paid.is_empty() {
        return Ok(false);
    }
    refunds::refund_unused(app, voucher, &paid, cause).await.map(|()| true)
}
