//! What an instance remembers of sales that cannot be bought from. It spares the one Redis slot that a sale lives in.

use std::{
    collections::HashMap,
    sync::{PoisonError, RwLock},
    time::Duration,
};

use types::{ids::VoucherId, time::Time};

use crate::reserve::{Closed, Outcome};

/// So also how long a unit that comes back may go unnoticed.
const REMEMBERED_FOR: Duration = Duration::from_secs(1);
const MAX_SALES: usize = 1000;

#[derive(Default)]
pub struct Memory(RwLock<HashMap<VoucherId, (Closed, Time)>>);

#[derive(Clone, Copy)]
pub struct Recalled {
    /// What a buyer without an order can be told, with no need to ask Redis.
    pub refusal: Option<Closed>,
    /// By the last refusal, however old. An attempt outside the sale's hours does not count as demand.
    pub may_be_running: bool,
}

impl Memory {
    pub fn recall(&self, sale: VoucherId, now: Time) -> Recalled {
        let last = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&sale).copied();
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
                self.remember(sale, closed, begins.min(now + REMEMBERED_FOR));
            }
            Outcome::Closed(closed) => self.remember(sale, closed, now + REMEMBERED_FOR),
            Outcome::Won => drop(self.0.write().unwrap_or_else(PoisonError::into_inner).remove(&sale)),
            _ => {}
        }
    }

    fn remember(&self, sale: VoucherId, closed: Closed, until: Time) {
        let mut sales = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if sales.len() >= MAX_SALES {
            // Anybody can fill it with ids that are no sale, which must not push out a sale that has a crowd.
            sales.retain(|_, (closed, _)| !matches!(closed, Closed::NotFound));
            if sales.len() >= MAX_SALES / 2 {
                sales.clear();
            }
        }
        sales.insert(sale, (closed, until));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn made_up_ids_push_out_no_sale_and_nothing_makes_it_grow() {
        let (memory, now, sale) = (Memory::default(), Time::from_millis(0), VoucherId(0));
        let fill = |closed| (1..5000).for_each(|id| memory.note(VoucherId(id), &Outcome::Closed(closed), now));
        memory.note(sale, &Outcome::Closed(Closed::SoldOut), now);
        fill(Closed::NotFound);
        assert!(matches!(memory.recall(sale, now).refusal, Some(Closed::SoldOut)));
        fill(Closed::Ended);
        assert!(memory.0.read().unwrap().len() <= MAX_SALES);
    }
}
