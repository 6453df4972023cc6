//! Orders that have no row yet. They are found through the sales that their buyer has tried, or that are running.

use std::time::Duration;

use accounts::keys::UserTag;
use futures::future::try_join_all;
use platform::{App, queue::Queue};
use redis::AsyncCommands;
use types::{
    Code, Error, Result,
    ids::{OrderId, UserId, VoucherId},
    text,
};

use super::write::write;
use crate::{
    keys::{SaleKeys, tried_sales_key},
    orders::{self, Order, Reservation, not_found},
    redis_copy::holding::{Holding, holding},
};

/// How long an id that is nowhere to be found may still be on its way through the queue.
const IN_TRANSIT: Duration = Duration::from_mins(15);
/// How far the clock of the instance that made an id may be ahead of ours.
const CLOCK_SLACK: Duration = Duration::from_mins(1);
/// The newest sales are those whose wins wait in the queue.
const MAX_SALES_ASKED: u32 = 200;

pub enum Found {
    Stored(Order),
    Reserved(Reservation),
    /// Redis was emptied, and only the queue may know of it.
    InTransit,
}

/// One of a buyer's own orders. Anybody else's is `not_found`.
pub async fn find_own(app: &App, buyer: UserId, id: OrderId) -> Result<Found> {
    if let Some(order) = find_stored(app, buyer, id).await? {
        return Ok(Found::Stored(order));
    }
    if let Some(reservation) = of_buyer(app, buyer).await?.into_iter().find(|found| found.order_id == id) {
        return Ok(Found::Reserved(reservation));
    }
    // It may have left the outbox between the two looks.
    match find_stored(app, buyer, id).await? {
        Some(order) => Ok(Found::Stored(order)),
        None if id.lane() == UserTag::from(buyer).lane() && app.now().since(id.made_at()) < IN_TRANSIT => {
            Ok(Found::InTransit)
        }
        None => Err(not_found()),
    }
}

/// The same, but with a row: to pay or cancel an order, nobody has to wait for the queue.
pub async fn store_own(app: &App, buyer: UserId, id: OrderId) -> Result<Order> {
    match find_own(app, buyer, id).await? {
        Found::Stored(order) => Ok(order),
        Found::InTransit => Err(in_transit()),
        Found::Reserved(reservation) => {
            write(app, app.db(), reservation.voucher_id, &[reservation]).await?;
            find_stored(app, buyer, id).await?.ok_or_else(not_found)
        }
    }
}

pub fn in_transit() -> Error {
    Code::Busy.because(text!("订单正在处理，请稍候", "The order is still on its way"))
}

/// Call it before telling buyers the ids of wins, whose first send may have failed. Unlike storing them, it takes no lock.
pub async fn queue_again(app: &App, wins: &[Reservation]) -> Result<()> {
    let messages: Vec<_> = wins.iter().map(|&win| (win, Duration::ZERO)).collect();
    if messages.is_empty() { Ok(()) } else { Queue::Orders.send_all(app, &messages).await }
}

/// Gives a row to all of a buyer's orders.
pub async fn store_reserved(app: &App, buyer: UserId) -> Result<()> {
    for reservation in of_buyer(app, buyer).await? {
        write(app, app.db(), reservation.voucher_id, &[reservation]).await?;
    }
    Ok(())
}

/// The same for an order of which only the id is known, as when its buyer reads it out to staff.
pub async fn store_by_id(app: &App, order_id: OrderId) -> Result<()> {
    let won_at = order_id.made_at();
    if app.now().since(won_at) >= IN_TRANSIT || orders::find(app.db(), order_id).await?.is_some() {
        return Ok(());
    }
    let running = sqlx::query_scalar(
        "SELECT voucher_id FROM sales WHERE settled_at IS NULL AND begins_at <= ? AND ends_at >= ?
         ORDER BY begins_at DESC LIMIT ?",
    );
    let running: Vec<VoucherId> =
        running.bind(app.now()).bind(won_at).bind(MAX_SALES_ASKED).fetch_all(app.db()).await?;
    let asked = running.into_iter().map(|voucher_id| async move {
        let buyer: Option<UserId> = app.redis().hget(SaleKeys::of(app, voucher_id).holders, order_id).await?;
        Result::<_>::Ok(buyer.map(|user_id| Reservation { order_id, user_id, voucher_id }))
    });
    let wins: Vec<Reservation> = try_join_all(asked).await?.into_iter().flatten().collect();
    for win in wins {
        write(app, app.db(), win.voucher_id, &[win]).await?;
    }
    Ok(())
}

/// Anybody's order, with a row. A new id that is nowhere to be found is `busy`: Redis may have lost what the queue has.
pub async fn store_any(app: &App, id: OrderId) -> Result<Order> {
    store_by_id(app, id).await?;
    let is_new = (app.now() - IN_TRANSIT..app.now() + CLOCK_SLACK).contains(&id.made_at());
    orders::find(app.db(), id).await?.ok_or_else(if is_new { in_transit } else { not_found })
}

async fn find_stored(app: &App, buyer: UserId, id: OrderId) -> Result<Option<Order>> {
    match orders::find(app.db(), id).await? {
        Some(order) if order.user_id != buyer => Err(not_found()),
        order => Ok(order),
    }
}

/// Those of a buyer's wins that MySQL is not known to have.
pub async fn of_buyer(app: &App, buyer: UserId) -> Result<Vec<Reservation>> {
    let tried: Vec<VoucherId> = app.redis().zrevrange(tried_sales_key(app, buyer.into()), 0, -1).await?;
    let holdings = try_join_all(tried.into_iter().map(|sale| holding(app, sale, buyer))).await?;
    let reserved = |holding| if let Holding::Reserved(win) = holding { Some(win) } else { None };
    Ok(holdings.into_iter().filter_map(reserved).collect())
}
