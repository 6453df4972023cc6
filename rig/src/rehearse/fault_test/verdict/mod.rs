//! Holds the history against the snapshot, with one check for each promise.

mod line;
mod money;
mod orders;
#[cfg(test)]
mod tests;
mod units;

use super::{
    history::History,
    promise::{Breaches, Promise},
    sale::Sale,
    snapshot::{SaleState, Snapshot},
};

/// All that is known of one sale.
struct Evidence<'a> {
    sale: &'a Sale,
    state: &'a SaleState,
    history: &'a History,
    snapshot: &'a Snapshot,
}

pub fn check(history: &History, snapshot: &Snapshot) -> Breaches {
    let of_each_sale = |check: fn(&Evidence<'_>) -> Vec<String>| -> Vec<String> {
        let of_sale = |sale: &Sale| {
            let wrongs = check(&Evidence { sale, state: &snapshot.sales[&sale.id], history, snapshot });
            wrongs.into_iter().map(|wrong| format!("sale {} ({}): {wrong}", sale.id, sale.kind)).collect::<Vec<_>>()
        };
        history.sales.values().flat_map(of_sale).collect()
    };
    let revived = (snapshot.revived_sessions > 0).then(|| "a session that was ended works again".to_owned());
    let found = [
        (Promise::NeverOversold, of_each_sale(units::oversold)),
        (Promise::OneOrderEach, of_each_sale(units::second_orders)),
        (Promise::NoOrderVanishes, orders::vanished(history, snapshot)),
        (Promise::NoUnitStranded, of_each_sale(units::stranded)),
        (Promise::MoneyFollows, money::astray(history, snapshot)),
        (Promise::RedisConverges, of_each_sale(units::drift)),
        (Promise::NobodyPassedOver, of_each_sale(line::passed_over)),
        (Promise::StopsHold, of_each_sale(units::sold_while_stopped)),
        (Promise::FeedIsWhole, orders::wrong_events(history, snapshot)),
        (Promise::SessionsLast, Vec::from_iter(revived)),
    ];
    found.into_iter().flat_map(|(promise, wrongs)| wrongs.into_iter().map(move |wrong| (promise, wrong))).collect()
}
