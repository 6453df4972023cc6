//! The outbox: wins that Redis has made and MySQL is not known to have.

use std::time::Duration;

use platform::{App, metrics::Metric, queue::Queue};
use redis::AsyncCommands;
use types::{
    Result,
    ids::{OrderId, UserId, VoucherId},
};

use super::{repair::sync_all, survey::survey};
use crate::{keys::SaleKeys, orders::Reservation};

/// By then a request has either sent its message or died.
const SEND_WITHIN: Duration = Duration::from_secs(15);
const MAX_RESENDS: isize = 5000;
const RESENDS_PER_READ: usize = 500;

/// Up to `count` of the wins, oldest first.
pub async fn oldest(app: &App, voucher_id: VoucherId, count: isize) -> Result<Vec<Reservation>> {
    let (keys, mut redis) = (SaleKeys::of(app, voucher_id), app.redis());
    let orders: Vec<OrderId> = redis.zrange(&keys.outbox, 0, count - 1).await?;
    if orders.is_empty() {
        return Ok(Vec::new());
    }
    let buyers: Vec<Option<UserId>> = redis.hmget(&keys.holders, &orders).await?;
    let win =
        |(order_id, buyer): (OrderId, Option<UserId>)| Some(Reservation { order_id, user_id: buyer?, voucher_id });
    Ok(orders.into_iter().zip(buyers).filter_map(win).collect())
}

/// For the sweeper: queues the wins whose request died before it could.
pub async fn resend_outbox(app: &App, voucher_id: VoucherId) -> Result<()> {
    let (keys, mut redis) = (SaleKeys::of(app, voucher_id), app.redis());
    let Some(oldest) = survey(app, voucher_id).await?.and_then(|survey| survey.oldest_reserved) else {
        return Ok(());
    };
    Metric::OutboxAge.record(app, app.now().since(oldest).as_secs());
    let before = (app.now() - SEND_WITHIN).millis();
    let stale: Vec<OrderId> = redis.zrangebyscore_limit(&keys.outbox, "-inf", before, 0, MAX_RESENDS).await?;
    for orders in stale.chunks(RESENDS_PER_READ) {
        let buyers: Vec<Option<UserId>> = redis.hmget(&keys.holders, orders).await?;
        // An order leaves both keys in one step, so this one's holder was lost. Only a fresh load puts that right.
        if let Some((orphan, _)) = orders.iter().zip(&buyers).find(|(_, buyer)| buyer.is_none())
            && redis.zscore::<_, _, Option<f64>>(&keys.outbox, orphan).await?.is_some()
        {
            tracing::warn!(sale = %voucher_id, order_id = %orphan, "an order has no holder, so the sale is loaded anew");
            redis.unlink::<_, ()>(&keys).await?;
            return sync_all(app, voucher_id).await;
        }
        let messages = orders.iter().zip(buyers).filter_map(|(&order_id, buyer)| {
            Some((Reservation { order_id, user_id: buyer?, voucher_id }, Duration::ZERO))
        });
        Queue::Orders.send_all(app, &messages.collect::<Vec<_>>()).await?;
        tracing::warn!(sale = %voucher_id, orders = orders.len(), "orders were sent again from the outbox");
    }
    Ok(())
}
