//! Joining the end of a line, and leaving it. Both take the line's lock, and not the sale's.

use platform::App;
use redis::AsyncCommands;
use sales::{
    MAX_TRIES, Sale, SaleKeys, SoldBy,
    inventory::{self, Ending, Inventory},
    line::{Line, Turn},
    orders::{self, Cause, Status},
};
use sqlx::MySqlConnection;
use types::{
    Code, Error, Result,
    ids::{OrderId, UserId, VoucherId},
};

pub async fn join(app: &App, sale: &Sale, user: UserId) -> Result<()> {
    let last = Turn::latest(app.db(), sale.id, user).await?;
    if last.is_some_and(|turn| turn.is_waiting()) {
        return Ok(());
    }
    check_orders(app, sale.id, user).await?;
    if matches!(sale.sold_by, SoldBy::Race | SoldBy::Handover) {
        check_race(app, sale, user).await?;
    }
    let join = async |db: &mut MySqlConnection| {
        let line = Line::lock(db, sale.id).await?;
        // A second press may have joined meanwhile, and may even have its offer.
        let is_first_press = Turn::latest(&mut *db, sale.id, user).await? == last;
        if is_first_press { line.join(db, user, app.now()).await } else { Ok(()) }
    };
    app.db().transaction(join).await
}

pub async fn leave(app: &App, sale: VoucherId, user: UserId) -> Result<()> {
    let leave = async |db: &mut MySqlConnection| {
        let line = Line::lock(db, sale).await?;
        match Turn::latest(&mut *db, sale, user).await? {
            Some(turn) if turn.is_waiting() => line.leave(db, turn, app.now()).await.map(|()| None),
            ended => Ok(ended.and_then(|turn| turn.order_id)),
        }
    };
    match app.db().transaction(leave).await? {
        Some(offer) => give_up(app, sale, user, offer).await,
        None => Ok(()),
    }
}

/// The offer may have been made just as its owner left. It must not block the unit until it expires.
async fn give_up(app: &App, sale: VoucherId, user: UserId, offer: OrderId) -> Result<()> {
    let mut order = orders::find(app.db(), offer).await?.ok_or_else(orders::not_found)?;
    if order.status == Status::Unpaid {
        let cancel = async |inventory: &mut Inventory<'_>| {
            inventory.end(&[offer], Ending::Cancel(Cause::Buyer(user))).await?;
            orders::lock(inventory.db, offer).await
        };
        order = inventory::change(app, app.db(), sale, cancel).await?;
        payments::settle_checkouts(app, &[offer]).await;
    }
    if order.status.is_live() { Err(order.status.refusal()) } else { Ok(()) }
}

/// The limits of a purchase hold here too, so that nobody can keep a unit for ever by joining again.
async fn check_orders(app: &App, sale: VoucherId, user: UserId) -> Result<()> {
    let orders = sqlx::query_as(
        "SELECT id, status FROM orders FORCE INDEX (of_buyer) WHERE user_id = ? AND voucher_id = ? AND status <> 'rejected'",
    );
    let orders: Vec<(OrderId, Status)> = orders.bind(user).bind(sale).fetch_all(app.db()).await?;
    match orders.iter().find(|(_, status)| status.is_live()) {
        Some((order, _)) => Err(Error::from(Code::AlreadyOrdered).with_data(order)),
        None if orders.len() >= MAX_TRIES as usize => Err(Code::TooManyTries.into()),
        None => Ok(()),
    }
}

/// Only Redis knows of the winners who are still queued.
async fn check_race(app: &App, sale: &Sale, user: UserId) -> Result<()> {
    let has_won: bool = app.redis().hexists(SaleKeys::of(app, sale.id).buyers, user).await?;
    if has_won {
        // Without the id, which a buyer learns only once the queue has it.
        return Err(Code::AlreadyOrdered.into());
    }
    let left = sales::survey(app, sale.id).await?.map_or(sale.left().into(), |survey| survey.left);
    if sale.sold_by == SoldBy::Race && left > 0 { Err(Code::NotSoldOut.into()) } else { Ok(()) }
}
