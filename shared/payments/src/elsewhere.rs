//! Money that a store takes at its own checkout. It never comes here, so Stampede can only record that it was paid,
//! ask for it to be given back, and record that it was.

use accounts::acts::{Act, Action, Subject};
use platform::App;
use sales::orders::{self, DeliveryAddress, Order, Status};
use serde::Deserialize;
use sqlx::MySqlConnection;
use types::{
    Code, Error, Result, bounded_text,
    ids::{OrderId, UserId},
    text,
    time::Time,
};
use utoipa::ToSchema;

use crate::{
    checkout::settle_checkouts,
    ledger,
    payment::{self, Method, Payment},
    refunds::{self, Way},
};

bounded_text!(pub PaymentReference, 1..=128);

#[derive(Deserialize, ToSchema)]
pub struct PaidElsewhere {
    /// The store's own id of the payment.
    reference: PaymentReference,
    /// Needed for goods, unless the order has one.
    address: Option<DeliveryAddress>,
}

/// Lets the payment pay the order, and gives the order's status. Safe to repeat, whatever has become of the order since.
pub async fn pay(app: &App, id: OrderId, paid: &PaidElsewhere, by: UserId) -> Result<Status> {
    let record = async |db: &mut MySqlConnection| record(db, id, paid, by, app.now()).await;
    let status = app.db().transaction(record).await?;
    settle_checkouts(app, &[id]).await;
    Ok(status)
}

async fn record(db: &mut MySqlConnection, id: OrderId, paid: &PaidElsewhere, by: UserId, now: Time) -> Result<Status> {
    let order = orders::lock(db, id).await?;
    let repeat = sqlx::query("SELECT 1 FROM payments WHERE paid_order_id = ? AND reference = ?");
    if repeat.bind(id).bind(&paid.reference).fetch_optional(&mut *db).await?.is_some() {
        return Ok(order.status);
    }
    // As at Stripe, money that is already taken pays an order that is overdue and has not yet expired.
    order.must_be_payable(now).map_err(|why| give_money_back(why, order.status))?;
    DeliveryAddress::require(db, &order, paid.address.as_ref()).await?;
    let payment = payment::open(db, &order, Method::Elsewhere, now).await?;
    let name = sqlx::query("UPDATE payments SET reference = ? WHERE id = ?");
    name.bind(&paid.reference).bind(payment.id).execute(&mut *db).await?;
    payment::pay_order(db, &order, payment.id, Some(by), now).await?;
    ledger::update(db, &[id], now).await?;
    act(by, Action::MarkPaid, &order).record(db, now).await?;
    Ok(Status::Paid)
}

/// One code for every cause, since the store has the same to do for each.
fn give_money_back(why: Error, status: Status) -> Error {
    let Error::Refused(mut refusal) = why else { return why };
    refusal.code = Code::GiveMoneyBack;
    refusal.text.zh = format!("{}。请退还这笔款项", refusal.text.zh).into();
    refusal.text.en = format!("{}. Give this payment back", refusal.text.en).into();
    Error::Refused(refusal).with_data(status)
}

/// The store has given the money back, which ends the order. Safe to repeat.
pub async fn confirm_refund(app: &App, order: &Order, by: UserId) -> Result<()> {
    if !order.status.is_refund_begun() {
        return Err(Code::WrongStatus
            .because(text!("该订单没有发起退款", "No refund of this order has been begun"))
            .with_data(order.status));
    }
    let payment = sqlx::query_as("SELECT * FROM payments WHERE paid_order_id = ? AND method = 'elsewhere'");
    let payment: Option<Payment> = payment.bind(order.id).fetch_optional(app.db()).await?;
    let payment = payment.ok_or_else(|| {
        Code::WrongStatus.because(text!(
            "该订单不是站外付款的，退款无需确认",
            "This order was not paid elsewhere, so its refund needs no confirming"
        ))
    })?;
    refunds::finish_with(app, &payment, Way::ByStore(act(by, Action::ConfirmRefund, order))).await
}

fn act(by: UserId, action: Action, order: &Order) -> Act<'static> {
    Act { by: Some(by), action, subject: Subject::Order(order.id), shop: Some(order.shop_id), reason: None }
}
