//! A sale's line: people in a fixed order, in MySQL.
//!
//! A waiting list fills it in the order of people's coming, and a [`draw`] by lot. The inventory serves it.
//! Locks are taken in one order: sale, draw, line.

mod departures;
pub mod draw;
mod due;
mod turns;
pub mod untold;

pub use self::{
    departures::place_of,
    due::LineDue,
    turns::{Line, Turn, TurnStatus},
};
