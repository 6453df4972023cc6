//! Refunds. One is begun under the lock of its order, from when on the order cannot be used. Then the money is sent,
//! and then the order ends. If the first caller does not get that far, the sweeper does. Money that was paid
//! elsewhere is sent by the store, and the order waits for its word.

mod begin;
mod finish;
mod send;

use futures::future::BoxFuture;
use platform::App;
use sales::orders::{self, Cause, Status};
use sqlx::MySqlConnection;
use types::{
    Result,
    ids::{OrderId, VoucherId},
};

pub use self::{begin::begin, send::record};
pub(crate) use self::{
    finish::{Way, finish_with},
    send::advance,
};
use crate::{
    payment::{Method, Payment, PaymentStatus},
    stripe,
};

/// The most orders that [`refund_unused`] should be given at once.
pub const BATCH: usize = 100;
/// A refund takes two calls. At a third of a second each, this is about half of the 100 a second that Stripe allows.
const REFUNDS_AT_ONCE: usize = 16;

/// Refunds an order, and gives its new status. Safe to repeat.
pub async fn refund(app: &App, id: OrderId, cause: Cause<'_>) -> Result<Status> {
    let locked = async |db: &mut MySqlConnection| {
        let order = orders::lock(db, id).await?;
        begin(db, &order, cause, app.now()).await
    };
    let payment = app.db().transaction(locked).await?;
    complete(app, &payment).await
}

/// Takes a refund that is begun as far as it will go now, and gives the status of its order.
pub async fn complete(app: &App, payment: &Payment) -> Result<Status> {
    if payment.status == PaymentStatus::Refunding
        && let Err(error) = advance(app, payment).await
    {
        tracing::warn!(%error, order_id = %payment.order_id, "a refund is left to the sweeper");
    }
    Ok(orders::find(app.db(), payment.order_id).await?.ok_or_else(orders::not_found)?.status)
}

/// Refunds those of a voucher's orders that have a payment and are still unused.
pub fn refund_unused<'a>(
    app: &'a App,
    voucher: VoucherId,
    orders: &'a [OrderId],
    cause: Cause<'a>,
) -> BoxFuture<'a, Result<()>> {
    Box::pin(async move {
        let db = app.db().with_long_timeout();
        let locked = async |db: &mut MySqlConnection| {
            begin::begin_all(db, voucher, orders, Status::Paid, cause, app.now()).await
        };
        let (in_credit, others): (Vec<Payment>, Vec<Payment>) =
            db.transaction(locked).await?.into_iter().partition(|payment| payment.method == Method::Balance);
        finish::finish_in_credit(app, &db, voucher, &in_credit).await?;
        let sends = others.iter().map(|payment| advance(app, payment)).collect();
        stripe::several_within(REFUNDS_AT_ONCE, app.settings().service_timeout() * 4, sends).await
    })
}
