//! Everything that happened in a fault test, as seen from outside.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    time::{Duration, Instant},
};

use sales::orders::Status;
use types::{
    ids::{OrderId, UserId, VoucherId},
    time::Time,
};

use super::{fault::Fault, outage::Outage, promise::Breaches, sale::Sale};

pub struct History {
    pub began: Instant,
    pub seconds: Vec<Second>,
    pub injections: Vec<Injection>,
    pub outages: Vec<Outage>,
    /// Rises before and after Redis loses data, so it is odd while that goes on.
    pub redis_epoch: u32,
    pub max_dead_letters: u64,
    /// What was seen to be wrong while the sales ran.
    pub breaches: Breaches,
    pub sales: BTreeMap<VoucherId, Sale>,
    pub attempts: u64,
    /// When each click that won was made and answered.
    pub wins: BTreeMap<OrderId, Range<Time>>,
    pub told: Vec<Told>,
    /// The statuses that somebody tried to bring an order to, whatever the answer.
    pub asked_for: BTreeSet<(OrderId, Status)>,
    /// Each time that the till accepted a code, with the time at which it was asked.
    pub redeemed: Vec<(OrderId, Time)>,
    pub stays: Vec<Stay>,
    /// Each order's events, in the order of the feed.
    pub feed: BTreeMap<OrderId, Vec<Told>>,
    /// The books of the store's own checkout: the orders whose money it kept, and those whose money it gave back.
    pub paid_elsewhere: BTreeSet<OrderId>,
    pub refunded_elsewhere: BTreeSet<OrderId>,
    /// Tokens.
    pub ended_sessions: Vec<String>,
}

/// The replies of one second.
#[derive(Clone, Copy, Default)]
pub struct Second {
    pub answered: u32,
    /// 503, and requests whose instance died.
    pub failed: u32,
    pub wins: u32,
}

pub struct Injection {
    pub fault: Fault,
    pub from: Duration,
    pub until: Duration,
}

/// Somebody heard of a buyer's order, and that it had got at least as far as `status`.
#[derive(Clone, Copy)]
pub struct Told {
    pub buyer: UserId,
    pub order: OrderId,
    pub status: Status,
    pub at: Time,
}

/// One person in one draw or line. Nobody comes to the same line twice.
#[derive(Clone)]
pub struct Stay {
    pub sale: VoucherId,
    pub buyer: UserId,
    /// From their first press until they were told that they were in.
    pub joining: Range<Time>,
    /// Their number in the draw.
    pub number: Option<String>,
    /// From when they first heard `waiting`, until they last asked and heard it.
    pub waiting: Option<Range<Time>>,
    pub asked_to_leave: bool,
}

impl History {
    pub fn new() -> Self {
        Self {
            began: Instant::now(),
            seconds: Vec::new(),
            injections: Vec::new(),
            outages: Vec::new(),
            redis_epoch: 0,
            max_dead_letters: 0,
            breaches: Breaches::new(),
            sales: BTreeMap::new(),
            attempts: 0,
            wins: BTreeMap::new(),
            told: Vec::new(),
            asked_for: BTreeSet::new(),
            redeemed: Vec::new(),
            stays: Vec::new(),
            feed: BTreeMap::new(),
            paid_elsewhere: BTreeSet::new(),
            refunded_elsewhere: BTreeSet::new(),
            ended_sessions: Vec::new(),
        }
    }

    pub fn this_second(&mut self) -> &mut Second {
        let index = self.began.elapsed().as_secs() as usize;
        self.seconds.resize(self.seconds.len().max(index + 1), Second::default());
        &mut self.seconds[index]
    }

    pub fn sale(&mut self, id: VoucherId) -> &mut Sale {
        self.sales.get_mut(&id).expect("the merchant has opened it")
    }

    pub fn tell(&mut self, buyer: UserId, order: OrderId, status: Status) {
        self.told.push(Told { buyer, order, status, at: Time::now() });
    }

    pub fn note_injection(&mut self, fault: Fault, from: Instant) {
        self.injections.push(Injection { fault, from: from - self.began, until: self.began.elapsed() });
    }

    pub fn was_injected(&self, fault: Fault) -> bool {
        self.injections.iter().any(|injection| injection.fault == fault)
    }
}
