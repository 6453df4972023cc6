//! Orders, from the win to the till.

mod batch;
pub mod deadlines;
mod delivery;
mod redeem_code;
mod reserved;
mod steps;
mod write;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sqlx::{Executor, MySql, MySqlConnection};
use utoipa::ToSchema;

pub use self::{
    batch::{Wins, write_deliveries},
    delivery::{DeliveryAddress, Shipping},
    redeem_code::RedeemCode,
    reserved::{Found, find_own, in_transit, store_own, store_reserved},
    steps::{Step, release_units},
    write::{Reservation, write},
};
use crate::{
    Code, Error, Result,
    ids::{OrderId, ShopId, UserId, VoucherId},
    input::Cents,
    stored_as_word, text,
    time::Time,
};

#[derive(
    Clone,
    Copy,
    Debug,
    Deserialize,
    Eq,
    Hash,
    Ord,
    PartialEq,
    PartialOrd,
    Serialize,
    ToSchema,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = OrderStatus)]
pub enum Status {
    /// Won in Redis, and on its way to MySQL.
    Reserved,
    Unpaid,
    Paid,
    Redeemed,
    Shipped,
    Refunding,
    Refunded,
    Cancelled,
    Expired,
    /// Redis had lost data and sold the unit twice. Nothing was paid.
    Rejected,
}

/// What a shop sells.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    Deserialize,
    Eq,
    PartialEq,
    Serialize,
    ToSchema,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    /// Redeemed at the till.
    #[default]
    Voucher,
    /// Shipped to an address.
    Goods,
}

stored_as_word!(Status);
stored_as_word!(Kind);

impl Status {
    /// Whether the order holds a unit.
    pub fn is_live(self) -> bool {
        !matches!(self, Self::Refunded | Self::Cancelled | Self::Expired | Self::Rejected)
    }

    /// The refusal of a step that cannot be taken from this status. Its `data` is the status.
    pub fn refusal(self) -> Error {
        let text = match self {
            Self::Reserved | Self::Unpaid => text!("订单尚未付款", "The order has not been paid"),
            Self::Paid => text!("订单已付款", "The order has been paid"),
            Self::Redeemed => text!("订单已使用", "The order has been redeemed"),
            Self::Shipped => text!("订单已发货", "The order has been shipped"),
            Self::Refunding => text!("订单正在退款", "The order is being refunded"),
            Self::Refunded => text!("订单已退款", "The order has been refunded"),
            Self::Cancelled => text!("订单已取消", "The order was cancelled"),
            Self::Expired => text!("订单已超时", "The time to pay has run out"),
            Self::Rejected => text!("订单未能成立，没有扣款", "The order could not be made, and nothing was charged"),
        };
        Code::WrongStatus.because(text).with_data(self)
    }
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Order {
    pub id: OrderId,
    pub user_id: UserId,
    pub voucher_id: VoucherId,
    pub shop_id: ShopId,
    pub kind: Kind,
    pub title: String,
    pub status: Status,
    pub price: Cents,
    pub pay_deadline: Option<Time>,
}

impl Order {
    pub fn standing(&self) -> Standing {
        Standing { id: self.id, user_id: self.user_id, status: self.status }
    }
}

/// As much of an order as Redis needs to know.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct Standing {
    pub id: OrderId,
    pub user_id: UserId,
    pub status: Status,
}

macro_rules! select_order {
    ($suffix:literal) => {
        concat!(
            "SELECT orders.id, user_id, voucher_id, shop_id, kind, title, status, price, pay_deadline
             FROM orders JOIN vouchers ON vouchers.id = voucher_id WHERE orders.id = ?",
            $suffix
        )
    };
}

pub async fn find(db: impl Executor<'_, Database = MySql>, id: OrderId) -> Result<Option<Order>> {
    Ok(sqlx::query_as(select_order!("")).bind(id).fetch_optional(db).await?)
}

/// Locks an order and its payments against other changes. To end the order too, lock its sale first.
pub async fn lock(db: &mut MySqlConnection, id: OrderId) -> Result<Order> {
    sqlx::query_as(select_order!(" FOR UPDATE OF orders")).bind(id).fetch_optional(db).await?.ok_or_else(not_found)
}

pub async fn count_by_status(db: impl Executor<'_, Database = MySql>, of: VoucherId) -> Result<BTreeMap<Status, u64>> {
    let counts = "SELECT status, CAST(COUNT(*) AS UNSIGNED) FROM orders WHERE voucher_id = ? GROUP BY status";
    Ok(sqlx::query_as(counts).bind(of).fetch_all(db).await?.into_iter().collect())
}

pub fn not_found() -> Error {
    Code::NotFound.because(text!("订单不存在", "No such order"))
}

/// So that a search for an id finds every line about its order.
pub(crate) fn for_log(orders: impl Iterator<Item = OrderId>) -> String {
    orders.map(|order| order.to_string()).collect::<Vec<_>>().join(" ")
}
