//! Flash sales and their orders. MySQL is the record. Redis holds a copy of the facts that pick winners, and converges
//! on MySQL.
//!
//! To follow an order, read [`reservations`], which is how a win gets its row, and then [`inventory`]. A sale that
//! is no plain race also has a [`line`].

pub mod catalogue;
pub mod deadlines;
pub mod demand;
mod handover;
pub mod inventory;
mod keys;
pub mod line;
pub mod notices;
pub mod orders;
mod redis_copy;
pub mod reservations;
mod sale;
mod statement;
pub mod viewer;

pub use self::{
    handover::{serve_line, stop_the_race},
    keys::{SaleKeys, tried_sales_key},
    redis_copy::{
        compare::{Agreement, Look, SYNC_WITHIN, compare, has_drifted, look},
        load::{close, load, load_new},
        outbox::resend_outbox,
        repair::{repair, sync_all},
        survey::{Digest, Survey, survey},
    },
    sale::{MAX_TRIES, Sale, SoldBy, find, not_found},
    statement::{Money, Promise, Statement, Verdict, statement},
};
