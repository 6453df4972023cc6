//! Orders, and the steps that leave their unit where it is. Only the inventory grants or ends the order of a sale.

mod cause;
mod changes;
mod delivery;
mod history;
mod ids;
mod order;
mod redeem_code;
mod status;
pub(crate) mod steps;
pub mod tally;
pub(crate) mod terms;
mod validity;

pub use self::{
    cause::{Cause, CauseKind},
    changes::record_change,
    delivery::{AddressChange, DeliveryAddress, Shipping},
    history::{OrderEvent, history},
    ids::{counter_key, new_id},
    order::{Kind, Order, OrderState, Reservation, count_by_status, find, for_log, lock, not_found},
    redeem_code::RedeemCode,
    status::Status,
    steps::{Step, begin_refunds},
    terms::{BasisPoints, Terms, keep_terms},
    validity::Validity,
};
