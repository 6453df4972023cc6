//! The checks of one sale's units.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use sales::{line::TurnStatus, orders::Status};
use types::{ids::OrderId, time::Time};

use super::Evidence;
use crate::rehearse::fault_test::sale::STOP_GRACE;

pub(super) fn oversold(&Evidence { sale, state, history, snapshot }: &Evidence<'_>) -> Vec<String> {
    // The unit of an order that was used and then refunded is gone.
    let used: HashSet<OrderId> =
        history.told.iter().filter(|told| told.status.is_used()).map(|told| told.order).collect();
    let gone = snapshot.orders_of(sale.id).filter(|row| row.status == Status::Refunded && used.contains(&row.id));
    let (live, stock, offered) =
        (snapshot.live(sale.id).count() as i64, state.stock, sale.offered - gone.count() as i64);
    let wrongs = [
        (live > offered).then(|| format!("{live} orders are live, and the merchant offered {offered} units")),
        (stock != offered).then(|| format!("the stock is {stock}, and the merchant offered {offered} units")),
    ];
    wrongs.into_iter().flatten().collect()
}

pub(super) fn second_orders(&Evidence { sale, snapshot, .. }: &Evidence<'_>) -> Vec<String> {
    let mut buyers = HashSet::new();
    let second = snapshot.live(sale.id).filter(|row| !buyers.insert(row.user_id));
    second.map(|row| format!("buyer {} has two live orders", row.user_id)).collect()
}

pub(super) fn stranded(&Evidence { sale, state, snapshot, .. }: &Evidence<'_>) -> Vec<String> {
    let holds = snapshot.live(sale.id).filter(|row| row.status == Status::Unpaid && sale.pay_within_seconds.is_some());
    let mut wrongs: Vec<_> = holds.map(|row| format!("order {} is unpaid, and has not expired", row.id)).collect();
    let live = snapshot.live(sale.id).count() as i64;
    let unsold = state.stock - live;
    if state.taken != live {
        wrongs.push(format!("MySQL counts {} units as taken, and {live} orders are live", state.taken));
    }
    if let Some(left) = state.left.filter(|&left| left < unsold) {
        wrongs.push(format!("{unsold} units are unsold, and only {left} are on sale"));
    }
    if unsold > 0 && !sale.is_over() && state.turns.iter().any(|turn| turn.status == TurnStatus::Waiting) {
        wrongs.push(format!("{unsold} units are unsold, and people still wait"));
    }
    wrongs
}

pub(super) fn drift(&Evidence { sale, state, snapshot, .. }: &Evidence<'_>) -> Vec<String> {
    // Redis lets go of a sale some minutes after its end.
    if sale.is_over() && state.left.is_none() {
        return Vec::new();
    }
    let holders: HashMap<_, _> = snapshot.live(sale.id).map(|row| (row.id, row.user_id)).collect();
    let buyers: HashMap<_, _> = snapshot.live(sale.id).map(|row| (row.user_id, row.id)).collect();
    let left = state.stock - holders.len() as i64;
    let wrongs = [
        (state.holders != holders)
            .then(|| format!("Redis's {} holders are not MySQL's {}", state.holders.len(), holders.len())),
        (state.buyers != buyers)
            .then(|| format!("Redis's {} buyers are not MySQL's {}", state.buyers.len(), buyers.len())),
        (state.left != Some(left)).then(|| format!("Redis has {:?} units left, and MySQL {left}", state.left)),
    ];
    wrongs.into_iter().flatten().collect()
}

pub(super) fn sold_while_stopped(evidence: &Evidence<'_>) -> Vec<String> {
    let sale = evidence.sale;
    let stops = sale.stops.iter().cloned().chain(sale.valid_until.map(|until| until..sale.hours.end));
    let sold = stops.flat_map(|stop| sold_during(evidence, &stop));
    sold.map(|order| format!("order {order} was won while the sale was stopped, and was given a unit")).collect()
}

/// The orders that were won in a period, by our clock and by their own ids, and were not rejected.
pub(super) fn sold_during(
    &Evidence { sale, history, snapshot, .. }: &Evidence<'_>,
    period: &Range<Time>,
) -> Vec<OrderId> {
    let is_within = |order: &OrderId| {
        history.wins.get(order).is_some_and(|click| period.start <= click.start && click.end <= period.end)
            && (period.start + STOP_GRACE..period.end - STOP_GRACE).contains(&order.made_at())
    };
    snapshot
        .orders_of(sale.id)
        .filter(|row| row.status != Status::Rejected)
        .map(|row| row.id)
        .filter(is_within)
        .collect()
}
