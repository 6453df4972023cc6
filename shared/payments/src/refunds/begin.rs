//! Beginning a refund: the order stops being usable and its payment becomes owed, in one transaction.

use platform::db::push_list;
use sales::orders::{self, Cause, Order, Status};
use sqlx::{MySqlConnection, QueryBuilder};
use types::{
    Code, Result,
    ids::{OrderId, VoucherId},
    text,
    time::Time,
};

use crate::{
    ledger,
    payment::{Payment, PaymentStatus},
};

/// Begins the refund of a locked order, unless somebody has, and returns the payment that paid it.
pub async fn begin(db: &mut MySqlConnection, order: &Order, cause: Cause<'_>, now: Time) -> Result<Payment> {
    if !order.status.is_refund_begun() && !cause.may_refund(order.status) {
        return Err(order.status.refusal());
    }
    let payment = sqlx::query_as("SELECT * FROM payments WHERE paid_order_id = ?").bind(order.id);
    let payment: Payment = payment.fetch_optional(&mut *db).await?.ok_or(Code::NotRefundable)?;
    if order.status.is_refund_begun() {
        return Ok(payment);
    }
    // An order that was used stays so when its money goes back at Stripe.
    if payment.status != PaymentStatus::Captured {
        return Err(Code::NotRefundable.because(text!(
            "这笔款项已通过 Stripe 退回或被银行收回",
            "The money has already gone back, through Stripe or the buyer's bank"
        )));
    }
    let mut owed = begin_all(db, order.voucher_id, &[order.id], order.status, cause, now).await?;
    Ok(owed.pop().unwrap_or(payment))
}

/// Passes over the orders that are no longer in the status `from`, or that were paid before an import.
/// Returns the payments that are now owed, sorted by buyer, so that two batches lock balances in the same order.
pub(super) async fn begin_all(
    db: &mut MySqlConnection,
    voucher: VoucherId,
    orders: &[OrderId],
    from: Status,
    cause: Cause<'_>,
    now: Time,
) -> Result<Vec<Payment>> {
    let mut paid = QueryBuilder::new("SELECT order_id FROM payments WHERE paid_order_id IN ");
    push_list(&mut paid, orders.iter().copied());
    let paid: Vec<OrderId> = paid.build_query_scalar().fetch_all(&mut *db).await?;
    let begun = orders::begin_refunds(db, voucher, &paid, from, cause, now).await?;

    // The sweeper can do nothing about money that a store has, so that is never due for a check.
    let mut owe = QueryBuilder::new(
        "UPDATE payments SET status = 'refunding', checks = 0, check_at = IF(method = 'elsewhere', TIMESTAMP '9000-01-01 00:00:00', ",
    );
    push_list(owe.push_bind(now).push(") WHERE paid_order_id IN "), begun.iter().copied());
    owe.build().execute(&mut *db).await?;
    ledger::update(db, &begun, now).await?;

    let mut owed = QueryBuilder::new(
        "SELECT payments.* FROM payments JOIN orders ON orders.id = order_id WHERE paid_order_id IN ",
    );
    push_list(&mut owed, begun);
    Ok(owed.push(" ORDER BY user_id").build_query_as().fetch_all(db).await?)
}
