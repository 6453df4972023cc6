//! A reservation is a win that has no row yet. The queue carries it to the writer, and its buyer need not wait for that.

mod find;
mod write;

pub(crate) use self::write::write;
pub use self::{
    find::{Found, find_own, in_transit, of_buyer, queue_again, store_any, store_by_id, store_own, store_reserved},
    write::{Wins, write_deliveries},
};
