//! Somebody's place, without counting the people ahead.
//!
//! A position never changes, and a place is the position less the turns that have ended before it. Those are summed
//! in a Fenwick tree, so that reading a place and ending a turn each touch at most 32 rows, however long the line is.

use std::{collections::BTreeMap, iter::successors};

use platform::db::{Db, push_list};
use sqlx::{MySqlConnection, QueryBuilder};
use types::{Result, ids::VoucherId};

/// The place of a turn that is waiting. The head of the line has place 1.
pub async fn place_of(db: &Db, sale: VoucherId, position: u32) -> Result<u32> {
    let mut gone = QueryBuilder::new("SELECT turns FROM line_departures WHERE voucher_id = ");
    push_list(gone.push_bind(sale).push(" AND node IN "), nodes_through(position - 1));
    let gone: Vec<u32> = gone.build_query_scalar().fetch_all(db).await?;
    Ok(position - gone.iter().sum::<u32>())
}

pub(super) async fn record(db: &mut MySqlConnection, sale: VoucherId, positions: Vec<u32>) -> Result<()> {
    let mut turns = BTreeMap::<u32, u32>::new();
    positions.into_iter().flat_map(nodes_counting).for_each(|node| *turns.entry(node).or_default() += 1);
    let mut add = QueryBuilder::new("INSERT INTO line_departures (voucher_id, node, turns) ");
    add.push_values(turns, |mut row, (node, turns)| {
        row.push_bind(sale).push_bind(node).push_bind(turns);
    });
    add.push(" AS new ON DUPLICATE KEY UPDATE turns = line_departures.turns + new.turns");
    add.build().execute(db).await?;
    Ok(())
}

/// A node counts as many positions as its lowest bit says, ending with its own number.
fn span(node: u32) -> u32 {
    node & node.wrapping_neg()
}

fn nodes_counting(position: u32) -> impl Iterator<Item = u32> {
    successors(Some(position), |&node| node.checked_add(span(node)))
}

/// Together these count each position up to this one, once.
fn nodes_through(position: u32) -> impl Iterator<Item = u32> {
    successors(Some(position), |&node| Some(node - span(node))).take_while(|&node| node > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_departure_is_counted_once_by_those_behind_it_and_by_nobody_ahead() {
        let positions = || (1..70).chain([999_999, 1_000_000, 1 << 20, u32::MAX]);
        for (gone, reader) in positions().flat_map(|gone| positions().map(move |reader| (gone, reader))) {
            let counted = nodes_through(reader - 1).filter(|&node| nodes_counting(gone).any(|other| other == node));
            assert_eq!(counted.count(), usize::from(gone < reader), "{gone} and {reader}");
        }
    }
}
