//! What an instance remembers of sales that cannot be bought from. It spares the one Redis slot that a sale lives in.

use std::time::Duration;

use moka::sync::Cache;
use types::{ids::VoucherId, time::Time};

use crate::reserve::{Closed, Outcome};

/// So also how long a unit that comes back may go unnoticed.
const REMEMBERED_FOR: Duration = Duration::from_secs(1);
const MAX_SALES: u64 = 1000;

pub struct Memory(Cache<VoucherId, (Closed, Time)>);

#[derive(Clone, Copy)]
pub struct Recalled {
    /// What a buyer without an order can be told, with no need to ask Redis.
    pub refusal: Option<Closed>,
    /// By the last refusal, however old. An attempt outside the sale's hours does not count as demand.
    pub may_be_running: bool,
}

impl Default for Memory {
    fn default() -> Self {
        Self(Cache::new(MAX_SALES))
    }
}

impl Memory {
    pub fn recall(&self, sale: VoucherId, now: Time) -> Recalled {
        let last = self.0.get(&sale);
        let may_be_running = match last {
            Some((Closed::NotStarted { begins }, _)) => now >= begins,
            Some((Closed::NotFound | Closed::Ended, _)) => false,
            _ => true,
        };
        Recalled { refusal: last.filter(|&(_, until)| now < until).map(|(closed, _)| closed), may_be_running }
    }

    pub fn note(&self, sale: VoucherId, outcome: &Outcome, now: Time) {
        match *outcome {
            // Every instance opens on the stroke of the start.
            Outcome::Closed(closed @ Closed::NotStarted { begins }) => {
                self.0.insert(sale, (closed, begins.min(now + REMEMBERED_FOR)));
            }
            Outcome::Closed(closed) => self.0.insert(sale, (closed, now + REMEMBERED_FOR)),
            Outcome::Won => self.0.invalidate(&sale),
            _ => {}
        }
    }
}
