//! Whether anybody was passed over, from what people in the line were told, the turns' rows and the published draw.

use std::{collections::HashMap, ops::Range};

use sales::{line::TurnStatus, orders::Status};
use sha2::{Digest, Sha256};
use types::{
    ids::{OrderId, UserId},
    time::Time,
};

use super::{Evidence, units::sold_during};
use crate::rehearse::fault_test::{history::Stay, sale::Kind, snapshot::Turn};

pub(super) fn passed_over(evidence: &Evidence<'_>) -> Vec<String> {
    if !evidence.sale.has_line() {
        return Vec::new();
    }
    [
        lost_places(evidence),
        wrong_draw(evidence),
        joined_ahead(evidence),
        served_out_of_turn(evidence),
        sold_past(evidence),
    ]
    .concat()
}

impl Evidence<'_> {
    fn stays(&self) -> impl Iterator<Item = &Stay> {
        self.history.stays.iter().filter(|stay| stay.sale == self.sale.id)
    }

    /// Somebody whose reply was lost presses again, and so may have had more than one.
    fn turns_of(&self, buyer: UserId) -> impl Iterator<Item = &Turn> {
        self.state.turns.iter().filter(move |turn| turn.user_id == buyer)
    }

    fn first_position(&self, buyer: UserId) -> Option<usize> {
        self.turns_of(buyer).next().map(|turn| turn.position as usize)
    }
}

/// A turn ends without an offer only if its owner leaves, or has an order already.
fn lost_places(evidence: &Evidence<'_>) -> Vec<String> {
    let Evidence { sale, state, snapshot, .. } = *evidence;
    let is_out = |buyer| evidence.turns_of(buyer).last().is_none_or(|turn| turn.status == TurnStatus::Left);
    let dropped = evidence.stays().filter(|stay| !stay.asked_to_leave && is_out(stay.buyer));
    let mut wrongs: Vec<_> = dropped.map(|stay| format!("buyer {} never left, and has no turn", stay.buyer)).collect();
    for turn in &state.turns {
        let mut orders =
            snapshot.orders_of(sale.id).filter(|row| row.user_id == turn.user_id && row.status != Status::Rejected);
        match turn.status {
            TurnStatus::Skipped if orders.next().is_none() => {
                wrongs.push(format!("buyer {} was skipped, and never had an order", turn.user_id));
            }
            TurnStatus::Offered if !orders.any(|row| Some(row.id) == turn.order_id) => {
                wrongs.push(format!("the offer to buyer {} is no order of theirs", turn.user_id));
            }
            _ => {}
        }
    }
    wrongs
}

/// Works the line out as the manual says, with none of the product's code.
fn wrong_draw(evidence: &Evidence<'_>) -> Vec<String> {
    let Evidence { sale, state, .. } = *evidence;
    if sale.kind != Kind::Draw {
        return Vec::new();
    }
    let hash = |text: &str| hex::encode(Sha256::digest(text));
    let (digest, mut line) = (hash(&state.numbers), state.numbers.lines().collect::<Vec<_>>());
    let Some(seed) = state.draw["seed"].as_str() else { return vec!["the draw has not been made".to_owned()] };
    if sale.commitment != hash(seed) || state.draw["digest"] != digest || !line.is_sorted_by(|a, b| a < b) {
        return vec!["the published seed or numbers do not fit their hashes".to_owned()];
    }
    line.sort_by_cached_key(|number| hash(&format!("{seed}:{digest}::{number}")));
    let misplaced = evidence.stays().filter_map(|stay| {
        let number = stay.number.as_deref()?;
        let drawn = line.iter().position(|&other| other == number).map(|index| index + 1);
        let given = evidence.first_position(stay.buyer);
        (drawn != given).then(|| format!("number {number} was drawn at {drawn:?}, and put at {given:?}"))
    });
    misplaced.collect()
}

/// Whoever began to join after another was told that they were in stands behind them, unless the draw placed both.
fn joined_ahead(evidence: &Evidence<'_>) -> Vec<String> {
    let drawn = evidence.state.numbers.lines().count();
    let placed: Vec<(&Stay, usize)> =
        evidence.stays().filter_map(|stay| Some((stay, evidence.first_position(stay.buyer)?))).collect();
    let jumped = placed.iter().filter(|&&(_, position)| position > drawn).filter_map(|&(later, position)| {
        let (earlier, _) =
            placed.iter().find(|&&(stay, at)| stay.joining.end < later.joining.start && at > position)?;
        Some(format!("buyer {} came after buyer {}, and stood ahead of them", later.buyer, earlier.buyer))
    });
    jumped.collect()
}

/// Nobody still waits once anybody has heard of an offer to somebody behind them.
fn served_out_of_turn(evidence: &Evidence<'_>) -> Vec<String> {
    let Evidence { state, history, .. } = *evidence;
    let mut first_heard = HashMap::<OrderId, Time>::new();
    for told in history.told.iter().chain(history.feed.values().flatten()) {
        first_heard.entry(told.order).and_modify(|at| *at = told.at.min(*at)).or_insert(told.at);
    }
    let told_waiting =
        evidence.stays().filter_map(|stay| Some((evidence.turns_of(stay.buyer).last()?, stay.waiting.as_ref()?.end)));
    let left_waiting = state.turns.iter().filter(|turn| turn.status == TurnStatus::Waiting);
    let passed =
        told_waiting.chain(left_waiting.map(|turn| (turn, evidence.sale.hours.end))).filter_map(|(waiter, until)| {
            let mut offers =
                state.turns.iter().filter(|turn| turn.position > waiter.position).filter_map(|turn| turn.order_id);
            let offer = offers.find(|offer| first_heard.get(offer).is_some_and(|&heard| heard < until))?;
            Some(format!("offer {offer} was made behind buyer {}, who still waited", waiter.user_id))
        });
    passed.collect()
}

/// Nobody outside the line wins a unit before the draw, or while somebody waits.
fn sold_past(evidence: &Evidence<'_>) -> Vec<String> {
    let before_draw = evidence.sale.draw_time.map(|time| evidence.sale.hours.start..time);
    let mut waits: Vec<Range<Time>> =
        evidence.stays().filter_map(|stay| stay.waiting.clone()).chain(before_draw).collect();
    waits.sort_by_key(|wait| wait.start);
    // Waits that overlap become one.
    waits.dedup_by(|next, last| {
        let overlaps = next.start <= last.end;
        last.end = if overlaps { last.end.max(next.end) } else { last.end };
        overlaps
    });
    let sold = waits.iter().flat_map(|wait| sold_during(evidence, wait));
    sold.map(|order| format!("order {order} was won while people waited, and was given a unit")).collect()
}
