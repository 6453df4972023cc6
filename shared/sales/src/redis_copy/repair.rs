//! Bringing Redis's copy of a sale back in line with MySQL. All of it is safe while the sale runs.

use std::time::Duration;

use futures::future::BoxFuture;
use platform::{App, lease::Lease};
use tokio::time::timeout;
use types::{
    Code, Result,
    ids::{OrderId, VoucherId},
};

use super::{
    compare::{digest_in_mysql, has_drifted},
    load::{drop_and_load, load},
    survey::survey,
    sync::{ORDERS_PER_SYNC, OrderFact, may_lower_stock, sync_changes},
};
use crate::{keys::sync_lease_key, orders::OrderState, sale};

/// A batch is waiting to be acknowledged, so the rest of a sale too large for this is left to the sweeper.
const WRITERS_TIME: Duration = Duration::from_secs(3);

/// For a writer that has rejected an order, which shows that Redis has forgotten some, or a stop. Left until the next sweep,
/// each unit that a rejection frees would be won and rejected again.
pub async fn sync_after_rejection(app: &App, id: VoucherId) -> Result<()> {
    let Some(lease) = Lease::claim(app, sync_lease_key(app, id), WRITERS_TIME).await? else {
        return Ok(());
    };
    let synced = timeout(WRITERS_TIME, sync_all(app, id)).await;
    lease.release(app).await;
    synced.map_err(|_| Code::Busy)?
}

/// Ends any drift. Syncing keeps the sale open, so it comes first. It cannot put right a key that was evicted or edited,
/// or reach the oldest orders of a huge sale in time. A load can, since each caller takes it up where the last stopped.
pub async fn repair(app: &App, id: VoucherId) -> Result<()> {
    let within = app.settings().service_timeout() * 5;
    let before = digest_in_mysql(&app.db().with_long_timeout(), id).await?;
    timeout(within, sync_all(app, id)).await.unwrap_or(Ok(()))?;
    if has_drifted(app, id, before).await? {
        drop_and_load(app, id, within).await?;
    }
    Ok(())
}

/// Tells Redis everything that MySQL knows of a sale, newest first: those are what a rollback has lost.
pub fn sync_all(app: &App, id: VoucherId) -> BoxFuture<'_, Result<()>> {
    Box::pin(async move {
        let sale = sale::find(app.db(), id).await?.ok_or_else(sale::not_found)?;
        sync_changes(app, id, Some(&sale), &[], None).await?;
        if survey(app, id).await?.is_none() {
            return load(app, id, app.settings().service_timeout() * 10).await;
        }
        let mut before = OrderId(u64::MAX);
        loop {
            let orders = orders_before(app, id, before).await?;
            let Some(oldest) = orders.last() else { return Ok(()) };
            before = oldest.id;
            let facts: Vec<OrderFact> = orders.iter().map(OrderFact::from).collect();
            let terms = if orders.iter().any(may_lower_stock) { sale::find(app.db(), id).await? } else { None };
            sync_changes(app, id, terms.as_ref(), &facts, None).await?;
        }
    })
}

async fn orders_before(app: &App, sale: VoucherId, before: OrderId) -> Result<Vec<OrderState>> {
    let page = sqlx::query_as(
        "SELECT id, user_id, status FROM orders WHERE voucher_id = ? AND id < ? ORDER BY id DESC LIMIT ?",
    );
    Ok(page.bind(sale).bind(before).bind(ORDERS_PER_SYNC as u64).fetch_all(app.db()).await?)
}
