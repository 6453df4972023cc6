//! Every cent, from the books of those who took it to the shops' accounts.

use std::collections::{BTreeMap, HashSet};

use sales::orders::Status;
use types::time::Time;

use crate::rehearse::fault_test::{
    history::History,
    sale::Sale,
    snapshot::{Flow, Row, Snapshot},
};

const FIGURES: [&str; 6] = ["paid", "held", "refunded", "owed", "commission", "earned"];

pub(super) fn astray(history: &History, snapshot: &Snapshot) -> Vec<String> {
    let mut wrongs = Vec::new();
    // For each shop, the figures of what was paid here, and of what was paid elsewhere.
    let mut accounts: BTreeMap<_, _> = snapshot.accounts.keys().map(|&shop| (shop, [[0_i64; 6]; 2])).collect();
    for row in snapshot.orders.values() {
        let sale = &history.sales[&row.voucher_id];
        let flows = flows_of(row, history, snapshot);
        wrongs.extend(
            fault_of(row, sale, flows, history).map(|fault| format!("order {} is {:?}, {fault}", row.id, row.status)),
        );
        for (account, flow) in accounts.entry(sale.shop.id).or_default().iter_mut().zip(flows) {
            account.iter_mut().zip(figures_of(row, sale, flow)).for_each(|(sum, cents)| *sum += cents);
        }
    }
    for (shop, shown) in &snapshot.accounts {
        let shown = [shown, &shown["elsewhere"]].map(|part| FIGURES.map(|figure| part[figure].as_i64().unwrap_or(-1)));
        if shown != accounts[shop] {
            wrongs.push(format!("shop {shop} has {shown:?} as {FIGURES:?}, and should have {:?}", accounts[shop]));
        }
    }
    wrongs.extend(wrong_redemptions(history, snapshot));
    wrongs.extend(
        snapshot.wrong_balances.iter().map(|user| format!("the balance of {user} is not the sum of its entries")),
    );
    wrongs
}

/// Here, which is store credit and Stripe, and elsewhere.
fn flows_of(row: &Row, history: &History, snapshot: &Snapshot) -> [Flow; 2] {
    let at_stripe = snapshot.at_stripe.get(&row.id).copied().unwrap_or_default();
    let [paid, refunded] = [&history.paid_elsewhere, &history.refunded_elsewhere]
        .map(|orders| row.price * i64::from(orders.contains(&row.id)));
    [Flow { paid: row.debited + at_stripe.paid, refunded: row.credited + at_stripe.refunded }, Flow { paid, refunded }]
}

fn fault_of(row: &Row, sale: &Sale, flows: [Flow; 2], history: &History) -> Option<String> {
    let due = if row.status == Status::Paid || row.status.is_used() { sale.price } else { 0 };
    let (paid, refunded) = (flows[0].paid + flows[1].paid, flows[0].refunded + flows[1].refunded);
    let was_asked_for = |status: Status| history.asked_for.contains(&(row.id, status));
    let is_void = sale.is_called_off || sale.has_run_out(Time::now());
    Some(match row.status {
        _ if row.price != sale.price => format!("at a price of {} in place of {}", row.price, sale.price),
        _ if (paid - refunded, row.captured) != (due, due) => {
            format!("with {paid} cents paid, {refunded} refunded and {} captured", row.captured)
        }
        _ if paid > 0 && !was_asked_for(Status::Paid) => "and was charged unasked".into(),
        Status::Refunding => "and its refund never ends".into(),
        Status::Paid if is_void => "though it was called off or has run out".into(),
        Status::Refunded if !is_void && !was_asked_for(Status::Refunding) => "though nobody asked for that".into(),
        Status::Redeemed | Status::Shipped if !was_asked_for(row.status) => "though nobody asked for that".into(),
        _ => return None,
    })
}

/// In the order of [`FIGURES`]. Once all has settled, nothing is owed.
fn figures_of(row: &Row, sale: &Sale, Flow { paid, refunded }: Flow) -> [i64; 6] {
    let (held, used) = if row.status.is_used() { (0, paid - refunded) } else { (paid - refunded, 0) };
    let commission = used * sale.shop.commission_basis_points / 10_000;
    [paid, held, refunded, 0, commission, used - commission]
}

fn wrong_redemptions(history: &History, snapshot: &Snapshot) -> Vec<String> {
    let (mut redeemed, mut wrongs) = (HashSet::new(), Vec::new());
    for &(order, asked) in &history.redeemed {
        if !redeemed.insert(order) {
            wrongs.push(format!("order {order} was redeemed twice"));
        }
        if snapshot.orders.get(&order).is_some_and(|row| history.sales[&row.voucher_id].has_run_out(asked)) {
            wrongs.push(format!("order {order} was redeemed after it had run out"));
        }
    }
    wrongs
}
