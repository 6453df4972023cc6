//! Paying for an order, at the price that it was given when it was made.

use std::time::Duration;

use api::{Buyer, Data, Json, Path, Public, Reply};
use axum::extract::State;
use payments::{
    Method, Payment, checkout, credit, ledger,
    stripe::{self, NewSession},
};
use platform::App;
use sales::{
    orders::{self, DeliveryAddress, Order, Status},
    reservations,
};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use sqlx::MySqlConnection;
use types::{Code, Result, ids::OrderId, text, time::Time};
use utoipa::ToSchema;

#[derive(Deserialize, ToSchema)]
pub struct PayForm {
    method: Method,
    /// Needed for goods, unless an earlier try gave it.
    address: Option<DeliveryAddress>,
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PayOutcome {
    status: Status,
    /// Where to send the buyer, if the order is to be paid at Stripe.
    checkout_url: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct WaysToPay {
    methods: Vec<Method>,
    /// An ISO 4217 code, in lower case.
    currency: String,
}

/// What is left to do after the transaction.
enum Next {
    Nothing(Status),
    Checkout(Box<(Order, Payment)>),
}

/// The ways to pay that this site offers
#[utoipa::path(get, path = "/payment/methods", responses((status = OK, body = WaysToPay)))]
pub async fn payment_methods(State(app): State<App>) -> Result<Public> {
    let methods = [Method::Balance].into_iter().chain(stripe::is_enabled(&app).then_some(Method::Stripe)).collect();
    // Every visit to the site asks, for the currency.
    Ok(Public::of(&WaysToPay { methods, currency: app.settings().currency.clone() })?
        .shared_for(Duration::from_mins(1)))
}

/// Pay for an order
///
/// Safe to repeat: an order that is already paid is not charged again. A repeat with another address is refused.
#[utoipa::path(post, path = "/voucher-order/{id}/pay", security(("session" = [])), params(("id" = OrderId, Path)),
    request_body = PayForm, responses((status = OK, body = PayOutcome)))]
pub async fn pay_order(
    State(app): State<App>,
    Buyer(buyer): Buyer,
    Path(id): Path<OrderId>,
    Json(form): Json<PayForm>,
) -> Reply<PayOutcome> {
    let price = reservations::store_own(&app, buyer, id).await?.price;
    let is_offered = match form.method {
        Method::Balance => true,
        Method::Stripe => stripe::is_enabled(&app) && price.0 > 0,
        Method::Elsewhere => false,
    };
    if !is_offered {
        return Err(Code::MethodUnavailable.into());
    }
    match app.db().transaction(async |db| begin(db, id, &form, app.now()).await).await? {
        Next::Nothing(status) => {
            payments::settle_checkouts(&app, &[id]).await;
            Ok(Data(PayOutcome { status, checkout_url: None }))
        }
        Next::Checkout(pair) => {
            let url = checkout_url(&app, &pair.0, &pair.1).await?;
            Ok(Data(PayOutcome { status: Status::Unpaid, checkout_url: Some(url) }))
        }
    }
}

async fn begin(db: &mut MySqlConnection, id: OrderId, form: &PayForm, now: Time) -> Result<Next> {
    let order = orders::lock(db, id).await?;
    match order.status {
        Status::Unpaid if order.pay_deadline.is_some_and(|deadline| now >= deadline) => {
            return Err(Status::Expired.refusal());
        }
        Status::Paid | Status::Redeemed | Status::Shipped => {
            return refuse_other_address(db, id, form).await.map(|()| Next::Nothing(order.status));
        }
        _ => order.must_be_payable(now)?,
    }
    DeliveryAddress::require(db, &order, form.address.as_ref()).await?;
    if form.method == Method::Balance {
        credit::post(db, order.user_id, order.price, credit::Entry::Payment(id), now).await?;
        let payment = payments::open(db, &order, Method::Balance, now).await?;
        payments::pay_order(db, &order, payment.id, Some(order.user_id), now).await?;
        return ledger::update(db, &[id], now).await.map(|()| Next::Nothing(Status::Paid));
    }
    let open = sqlx::query_as("SELECT * FROM payments WHERE order_id = ? AND status = 'open'").bind(id);
    let payment = match open.fetch_optional(&mut *db).await? {
        Some(payment) => payment,
        None => payments::open(db, &order, Method::Stripe, now).await?,
    };
    Ok(Next::Checkout(Box::new((order, payment))))
}

async fn refuse_other_address(db: &mut MySqlConnection, id: OrderId, form: &PayForm) -> Result<()> {
    match DeliveryAddress::of(db, id).await?.zip(form.address.as_ref()) {
        Some((known, sent)) if known != *sent => Err(Code::WrongStatus.because(text!(
            "订单已付款，收货地址没有更改",
            "The order has been paid, and its address was not changed"
        ))),
        _ => Ok(()),
    }
}

/// The buyer gets the page only once its session is on record, so that it can be ended with the order.
async fn checkout_url(app: &App, order: &Order, payment: &Payment) -> Result<String> {
    if let Some(url) = &payment.checkout_url {
        return Ok(url.clone());
    }
    let return_url = format!("{}/orders/{}", app.settings().site_url.as_str().trim_end_matches('/'), order.id);
    let wanted = NewSession {
        reference: &payment.reference(),
        title: &order.terms.title,
        amount: payment.amount,
        return_url: &return_url,
    };
    let Ok(stripe::Session { id, url: Some(url), .. }) = stripe::create_session(app, wanted).await? else {
        checkout::abandon(app, payment).await?;
        let text = text!(
            "Stripe 未能受理这笔付款，请重试或改用其他方式",
            "Stripe did not accept this payment. Try again, or pay another way"
        );
        return Err(Code::MethodUnavailable.because(text));
    };
    let record = sqlx::query("UPDATE payments SET checkout_id = ?, checkout_url = ? WHERE id = ? AND status = 'open'");
    match record.bind(id).bind(&url).bind(payment.id).execute(app.db()).await?.rows_affected() {
        1 => Ok(url),
        // The order has ended meanwhile. The next try says how.
        _ => Err(Code::Busy.into()),
    }
}
