//! What was done in one run, or in many.

use std::{collections::BTreeMap, fmt, time::Duration};

use sales::orders::Status;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{
    fault::Fault,
    history::History,
    outage::{Outage, Service},
    services::Setup,
    snapshot::Snapshot,
};

#[derive(Default, Deserialize, Serialize)]
struct Counts(BTreeMap<String, u64>);

#[derive(Default, Deserialize, Serialize)]
pub struct Figures {
    pub is_broken: bool,
    seeds: Counts,
    attempts: u64,
    entries: u64,
    faults: Counts,
    missed: Counts,
    orders: Counts,
    statuses: Counts,
    payments: Counts,
    events: u64,
    rejected: u64,
    /// These three are the most in one seed.
    max_rejected: u64,
    max_dead_letters: u64,
    settled_in: Duration,
    outages: Vec<Outage>,
}

impl Figures {
    pub fn of(setup: Setup, faults: &[Fault], history: &History, snapshot: &Snapshot, settled_in: Duration) -> Self {
        let orders = || snapshot.orders.values();
        let rejected = orders().filter(|row| row.status == Status::Rejected).count() as u64;
        let with_credit = orders().filter(|row| row.debited > 0).map(|_| "credit");
        let at_stripe = snapshot.at_stripe.keys().map(|_| "Stripe");
        Self {
            is_broken: !history.breaches.is_empty(),
            seeds: Counts::of([setup.name()]),
            attempts: history.attempts,
            entries: history.stays.len() as u64,
            faults: Counts::of(history.injections.iter().map(|injection| injection.fault)),
            missed: Counts::of(faults.iter().filter(|&&fault| !history.was_injected(fault))),
            orders: Counts::of(orders().map(|row| history.sales[&row.voucher_id].kind)),
            statuses: Counts::of(orders().map(|row| <&str>::from(row.status))),
            payments: Counts::of(
                with_credit.chain(at_stripe).chain(history.paid_elsewhere.iter().map(|_| "elsewhere")),
            ),
            events: history.feed.values().map(|events| events.len() as u64).sum(),
            rejected,
            max_rejected: rejected,
            max_dead_letters: history.max_dead_letters,
            settled_in,
            outages: history.outages.clone(),
        }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            is_broken: self.is_broken || other.is_broken,
            seeds: self.seeds.and(other.seeds),
            attempts: self.attempts + other.attempts,
            entries: self.entries + other.entries,
            faults: self.faults.and(other.faults),
            missed: self.missed.and(other.missed),
            orders: self.orders.and(other.orders),
            statuses: self.statuses.and(other.statuses),
            payments: self.payments.and(other.payments),
            events: self.events + other.events,
            rejected: self.rejected + other.rejected,
            max_rejected: self.max_rejected.max(other.max_rejected),
            max_dead_letters: self.max_dead_letters.max(other.max_dead_letters),
            settled_in: self.settled_in.max(other.settled_in),
            outages: [self.outages, other.outages].concat(),
        }
    }

    pub fn summary(&self) -> String {
        format!(
            "{} attempts, {} orders, {} rejected, {} faults, {} dead letters at most, settled in {} s, {}",
            self.attempts,
            self.orders.sum(),
            self.rejected,
            self.faults.sum(),
            self.max_dead_letters,
            self.settled_in.as_secs(),
            if self.is_broken { "PROMISES BROKEN" } else { "no promise broken" },
        )
    }

    pub fn table(&self) -> String {
        let mut lines = vec![
            format!("Seeds: {}", self.seeds),
            format!("Purchase attempts: {}", self.attempts),
            format!("Entries in a draw or line: {}", self.entries),
            format!("Orders by kind of sale: {}", self.orders),
            format!("Orders by status: {}", self.statuses),
            format!("Rejected: {}, and {} at most in a seed", self.rejected, self.max_rejected),
            format!("Payments: {}", self.payments),
            format!("Events read: {}", self.events),
            format!("Faults: {}", self.faults),
        ];
        lines.extend((self.missed.sum() > 0).then(|| format!("Did not strike: {}", self.missed)));
        let of =
            |&service: &Service| self.outages.iter().copied().filter(|it| it.service == service).reduce(Outage::and);
        lines.extend(Service::VARIANTS.iter().filter_map(of).map(|outage| outage.to_string()));
        lines.join("\n") + "\n"
    }
}

impl Counts {
    fn of(names: impl IntoIterator<Item: ToString>) -> Self {
        let ones = names.into_iter().map(|name| Self([(name.to_string(), 1)].into()));
        ones.fold(Self::default(), Self::and)
    }

    fn and(mut self, other: Self) -> Self {
        for (name, count) in other.0 {
            *self.0.entry(name).or_default() += count;
        }
        self
    }

    fn sum(&self) -> u64 {
        self.0.values().sum()
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each: Vec<String> = self.0.iter().map(|(name, count)| format!("{name} {count}")).collect();
        write!(f, "{} ({})", self.sum(), each.join(", "))
    }
}
