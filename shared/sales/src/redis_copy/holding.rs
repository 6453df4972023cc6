//! Asking Redis whether a buyer holds a unit of a sale.

use platform::{App, script};
use types::{
    Result,
    ids::{OrderId, UserId, VoucherId},
};

use crate::{keys::SaleKeys, orders::Reservation};

script!(FIND_HOLDING, "find_holding.lua");

pub enum Holding {
    /// Redis has no whole copy of the sale, so only MySQL can tell.
    Unknown,
    Nothing,
    Reserved(Reservation),
    Stored(OrderId),
}

pub async fn holding(app: &App, voucher_id: VoucherId, user_id: UserId) -> Result<Holding> {
    let mut call = FIND_HOLDING.key(SaleKeys::of(app, voucher_id));
    let (is_loaded, order, is_reserved): (bool, Option<OrderId>, bool) =
        call.arg(user_id).invoke_async(&mut app.redis()).await?;
    Ok(match order {
        Some(order_id) if is_reserved => Holding::Reserved(Reservation { order_id, user_id, voucher_id }),
        Some(order_id) => Holding::Stored(order_id),
        None if is_loaded => Holding::Nothing,
        None => Holding::Unknown,
    })
}
