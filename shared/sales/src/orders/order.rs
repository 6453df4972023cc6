//! An order's row.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sqlx::{Executor, MySql, MySqlConnection};
use types::{
    Code, Error, Result,
    ids::{OrderId, ShopId, UserId, VoucherId},
    input::Cents,
    stored_as_word, text,
    time::Time,
};
use utoipa::ToSchema;

use super::{status::Status, terms::Terms};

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

stored_as_word!(Kind);

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Order {
    pub id: OrderId,
    pub user_id: UserId,
    pub voucher_id: VoucherId,
    pub shop_id: ShopId,
    pub kind: Kind,
    #[sqlx(flatten)]
    pub terms: Terms,
    pub status: Status,
    pub price: Cents,
    pub pay_deadline: Option<Time>,
    /// Whether its sale was called off.
    pub called_off: bool,
    /// Its shop is closed, which cancels or refunds it. One that was paid before an import cannot be refunded, and stays valid.
    pub closed_down: bool,
}

impl Order {
    /// Whether money can still pay it, leaving its deadline aside.
    pub fn must_be_payable(&self, now: Time) -> Result<()> {
        if self.status != Status::Unpaid {
            return Err(self.status.refusal());
        }
        self.must_not_be_called_off().and(self.terms.validity.must_not_have_run_out(now))
    }

    /// Refuses an order that a call-off, or the closing of its shop, has yet to reach. It can be neither paid nor used meanwhile.
    pub fn must_not_be_called_off(&self) -> Result<()> {
        match self.status {
            Status::Unpaid | Status::Paid if self.called_off => Err(Code::CalledOff.into()),
            Status::Unpaid | Status::Paid if self.closed_down => Err(Code::ShopClosed.into()),
            _ => Ok(()),
        }
    }
}

/// A win, on its way to MySQL.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reservation {
    pub order_id: OrderId,
    pub user_id: UserId,
    pub voucher_id: VoucherId,
}

/// As much of an order as Redis needs to know.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct OrderState {
    pub id: OrderId,
    pub user_id: UserId,
    pub status: Status,
}

macro_rules! select_order {
    ($suffix:literal) => {
        concat!(
            "SELECT orders.id, user_id, voucher_id, shop_id, kind, status, price, pay_deadline, called_off,
                    EXISTS (SELECT 1 FROM shops WHERE shops.id = vouchers.shop_id AND closed)
                        AND (orders.status = 'unpaid' OR EXISTS (SELECT 1 FROM payments WHERE paid_order_id = orders.id))
                        AS closed_down,",
            crate::terms_columns!(),
            "FROM orders JOIN vouchers ON vouchers.id = voucher_id",
            crate::terms_join!(),
            "WHERE orders.id = ?",
            $suffix
        )
    };
}

pub async fn find(db: impl Executor<'_, Database = MySql>, id: OrderId) -> Result<Option<Order>> {
    Ok(sqlx::query_as(select_order!("")).bind(id).fetch_optional(db).await?)
}

/// Locks an order and its payments against other changes. To end the order too, do it inside the inventory.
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
pub fn for_log(orders: impl Iterator<Item = OrderId>) -> String {
    orders.map(|order| order.to_string()).collect::<Vec<_>>().join(" ")
}
