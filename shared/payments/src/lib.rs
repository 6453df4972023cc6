//! Payments. Each one that is captured pays exactly one order, or is refunded.
//!
//! A change to a payment is made under the lock of its order. Stripe is called only between transactions, and
//! every call can be repeated: whoever comes next, a request, a webhook or the sweeper, takes the next step.

mod attempts;
pub mod call_off;
pub mod checkout;
pub mod closed_shops;
pub mod credit;
pub mod elsewhere;
mod expiry;
pub mod ledger;
mod payment;
pub mod refunds;
pub mod refused;
pub mod reversals;
mod settle;
pub mod stripe;

pub use self::{
    attempts::{OrderPayment, payments_of},
    checkout::settle_checkouts,
    expiry::expire_overdue,
    payment::{Method, Payment, PaymentStatus, open, pay_order},
    settle::{settle, settle_overdue},
};
