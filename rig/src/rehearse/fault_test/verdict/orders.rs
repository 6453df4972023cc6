//! Each order's row against what its buyer was told, and against what the feed told the store.

use sales::orders::Status;

use crate::rehearse::fault_test::{
    fault::Fault,
    history::{History, Told},
    snapshot::Snapshot,
};

pub(super) fn vanished(history: &History, snapshot: &Snapshot) -> Vec<String> {
    let let_down =
        history.told.iter().filter_map(|Told { buyer, order, status, .. }| match snapshot.orders.get(order) {
            None => Some(format!("buyer {buyer} was given order {order}, which is not in MySQL")),
            Some(row) if row.user_id != *buyer => {
                Some(format!("buyer {buyer} was given order {order}, which is another's"))
            }
            Some(row) if !can_become(*status, row.status) => {
                Some(format!("order {order} was said to be {status:?}, and is {:?}", row.status))
            }
            Some(_) => None,
        });
    // A full Redis misses a stop, and a wrong clock dates a win into one.
    let was_misled = [Fault::FillRedis, Fault::SkewClock].into_iter().any(|fault| history.was_injected(fault));
    let may_reject = history.redis_epoch > 0 || was_misled;
    let rejected = snapshot.orders.values().filter(|row| row.status == Status::Rejected && !may_reject);
    let rejected = rejected.map(|row| format!("order {} is rejected, though Redis lost nothing", row.id));
    let stuck = (snapshot.on_their_way > 0).then(|| format!("{} orders are still on their way", snapshot.on_their_way));
    let_down.chain(rejected).chain(stuck).collect()
}

/// An order's events are its whole life, step by step, and hold every status that anybody was told.
pub(super) fn wrong_events(history: &History, snapshot: &Snapshot) -> Vec<String> {
    let events_of = |order| history.feed.get(&order).map(Vec::as_slice).unwrap_or_default();
    let mut wrongs = Vec::new();
    for row in snapshot.orders.values() {
        let events = events_of(row.id);
        let life: Vec<Status> = [Status::Reserved].into_iter().chain(events.iter().map(|event| event.status)).collect();
        let is_whole =
            life.windows(2).all(|step| next_after(step[0]).contains(&step[1])) && life.ends_with(&[row.status]);
        if !is_whole || events.iter().any(|event| event.buyer != row.user_id) {
            wrongs.push(format!("order {} is {:?}, and its events are {:?}", row.id, row.status, &life[1..]));
        }
    }
    let told = history.told.iter().filter(|told| told.status != Status::Reserved);
    let untold = told.filter(|told| events_of(told.order).iter().all(|event| event.status != told.status));
    wrongs.extend(
        untold.map(|told| format!("order {} was said to be {:?}, with no such event", told.order, told.status)),
    );
    let made_up = history.feed.keys().filter(|&order| !snapshot.orders.contains_key(order));
    wrongs.extend(made_up.map(|order| format!("order {order} has events, and is not in MySQL")));
    wrongs
}

fn next_after(status: Status) -> &'static [Status] {
    use Status::*;
    match status {
        Reserved => &[Unpaid, Rejected],
        Unpaid => &[Paid, Cancelled, Expired],
        Paid => &[Redeemed, Shipped, Refunding],
        Redeemed | Shipped => &[Refunding],
        Refunding => &[Refunded],
        Refunded | Cancelled | Expired | Rejected => &[],
    }
}

fn can_become(earlier: Status, later: Status) -> bool {
    earlier == later || next_after(earlier).iter().any(|&next| can_become(next, later))
}
