//! Money: paying, refunds, store credit and Stripe's webhooks.

mod credit;
mod pay;
mod refund;
mod refused;
mod signature;
mod webhook;

use api::{Routes, routes};

pub fn routes() -> Routes {
    routes![
        pay::payment_methods,
        pay::pay_order,
        refund::refund_order,
        refused::list_refused_refunds,
        refused::retry_refund,
        refused::refund_as_credit,
        credit::my_credit,
        credit::grant_credit,
        credit::take_back_credit,
        webhook::stripe_webhook
    ]
}
