//! Every change of an order, as a feed that other systems read or are sent.
//!
//! A transaction that changes orders only leaves a note, with [`sales::orders::record_change`]. Whoever reads next gives
//! cursors to the notes that have committed, so a cursor never passes a change that commits late.

mod event;
mod expiry;
mod feed;
mod numbering;
pub mod webhooks;

pub use self::{
    event::{Event, by_cursors},
    expiry::{KEPT_FOR, delete_old},
    feed::Feed,
    numbering::{lock_cursors, number_all, number_some},
};
