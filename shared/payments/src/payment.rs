//! A payment's row: one attempt to pay an order.

use std::time::Duration;

use platform::db::Db;
use sales::orders::{Kind, Order, RedeemCode, Step};
use serde::{Deserialize, Serialize};
use sqlx::{Executor, MySql, MySqlConnection};
use types::{
    Result,
    ids::{OrderId, UserId, VoucherId},
    input::Cents,
    stored_as_word,
    time::Time,
};
use utoipa::ToSchema;

/// How long a payment waits for a webhook before the sweeper asks Stripe.
pub const CHECK_AFTER: Duration = Duration::from_mins(1);

#[derive(
    Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize, ToSchema, strum::EnumString, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = PaymentMethod)]
pub enum Method {
    /// Store credit.
    Balance,
    Stripe,
    /// At a store's own checkout. A buyer cannot choose it: the store says so.
    Elsewhere,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, ToSchema, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PaymentStatus {
    Open,
    Abandoned,
    Captured,
    Refunding,
    Refunded,
    /// The buyer's bank has taken the money back.
    Disputed,
}

stored_as_word!(Method);
stored_as_word!(PaymentStatus);

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Payment {
    pub id: u64,
    pub order_id: OrderId,
    pub method: Method,
    pub status: PaymentStatus,
    pub amount: Cents,
    pub paid_order_id: Option<OrderId>,
    pub checkout_id: Option<String>,
    pub checkout_url: Option<String>,
    pub intent_id: Option<String>,
    pub refund_id: Option<String>,
    pub refund_tries: u32,
    /// Stripe keeps refusing the refund, or would, and it waits for an admin.
    pub refund_refused: bool,
    pub refunded_as_credit: bool,
    /// What went back through Stripe's dashboard, while that is less than the whole, and `credited_in_part`.
    pub refunded_in_part: Cents,
    /// What a lost dispute had left, and an admin gave back as store credit.
    pub credited_in_part: Cents,
    /// What went back at Stripe although the payment was refunded already.
    pub returned_twice: Cents,
    /// What a dispute over a part of the payment has left.
    pub undisputed: Cents,
    pub created_at: Time,
}

impl Payment {
    /// Names the payment at Stripe. The order's id makes it unique among deployments that share an account.
    pub fn reference(&self) -> String {
        format!("{}-{}", self.order_id, self.id)
    }

    pub(crate) async fn voucher(&self, db: &Db) -> Result<VoucherId> {
        Ok(sqlx::query_scalar("SELECT voucher_id FROM orders WHERE id = ?").bind(self.order_id).fetch_one(db).await?)
    }
}

pub async fn get(db: impl Executor<'_, Database = MySql>, id: u64) -> Result<Payment> {
    Ok(sqlx::query_as("SELECT * FROM payments WHERE id = ?").bind(id).fetch_one(db).await?)
}

/// Starts an attempt to pay a locked order.
pub async fn open(db: &mut MySqlConnection, order: &Order, method: Method, now: Time) -> Result<Payment> {
    let insert =
        "INSERT INTO payments (order_id, method, status, amount, created_at, check_at) VALUES (?, ?, 'open', ?, ?, ?)";
    let insert = sqlx::query(insert).bind(order.id).bind(method).bind(order.price).bind(now).bind(now + CHECK_AFTER);
    let id = insert.execute(&mut *db).await?.last_insert_id();
    get(db, id).await
}

/// Lets a payment pay its locked order. False if the order is no longer unpaid.
pub async fn pay_order(
    db: &mut MySqlConnection,
    order: &Order,
    payment: u64,
    by: Option<UserId>,
    now: Time,
) -> Result<bool> {
    if !Step::Pay.take(db, order, by, now).await? {
        return Ok(false);
    }
    let capture = sqlx::query("UPDATE payments SET status = 'captured', paid_order_id = order_id WHERE id = ?");
    capture.bind(payment).execute(&mut *db).await?;
    if order.kind == Kind::Voucher {
        let code = sqlx::query("UPDATE orders SET redeem_code = ? WHERE id = ?");
        code.bind(RedeemCode::random()).bind(order.id).execute(&mut *db).await?;
        order.terms.validity.watch(db, order.id, now).await?;
    }
    Ok(true)
}
