//! An order's payments, as its buyer and its shop see them.

use platform::db::Db;
use serde::Serialize;
use types::{Result, ids::OrderId, input::Cents, time::Time};
use utoipa::ToSchema;

use crate::payment::{Method, PaymentStatus};

#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct OrderPayment {
    method: Method,
    /// While it is `open`, the buyer has been sent to Stripe, and may have paid there already.
    status: PaymentStatus,
    amount: Cents,
    /// The store's id of a payment that was made elsewhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<String>,
    /// What the shop sent back of it, short of the whole.
    refunded_in_part: Cents,
    /// Whether its refund went to the buyer's store credit.
    refunded_as_credit: bool,
    /// When it was begun.
    #[sqlx(rename = "created_at")]
    time: Time,
}

/// Without the attempts that cannot have cost the buyer anything.
pub async fn payments_of(db: &Db, order: OrderId) -> Result<Vec<OrderPayment>> {
    let payments = sqlx::query_as(
        "SELECT method, status, amount, reference, refunded_in_part, refunded_as_credit, created_at FROM payments
         WHERE order_id = ? AND status <> 'abandoned' AND (status <> 'open' OR checkout_id IS NOT NULL) ORDER BY id",
    );
    Ok(payments.bind(order).fetch_all(db).await?)
}
