//! Whether anybody was passed over, from the rows of a sale's turns and orders.

use std::{ops::Range, time::Duration};

use sqlx::MySqlConnection;
use types::{
    Result,
    ids::{OrderId, VoucherId},
    time::Time,
};

use crate::sale::{Sale, SoldBy};

/// Time for Redis to hear that somebody has joined, and for the clocks of two instances to differ.
const GRACE: Duration = Duration::from_secs(10);

pub async fn passed_anybody_over(db: &mut MySqlConnection, sale: Option<&Sale>) -> Result<bool> {
    let Some(sale) = sale.filter(|sale| sale.has_line) else { return Ok(false) };
    let mut has = offered_out_of_turn(db, sale.id).await?;
    for wait in waits(db, sale).await? {
        has = has || sold_openly(db, sale.id, wait.start + GRACE..wait.end - GRACE).await?;
    }
    Ok(has)
}

async fn offered_out_of_turn(db: &mut MySqlConnection, sale: VoucherId) -> Result<bool> {
    let out_of_turn = sqlx::query_scalar(
        "SELECT IFNULL(MIN(IF(status = 'waiting', position, NULL)) < MAX(IF(status = 'offered', position, NULL)), FALSE)
         FROM line_turns WHERE voucher_id = ?",
    );
    Ok(out_of_turn.bind(sale).fetch_one(db).await?)
}

/// The periods during which somebody waited, for the draw or in the line. None overlaps another.
async fn waits(db: &mut MySqlConnection, sale: &Sale) -> Result<Vec<Range<Time>>> {
    let turns = sqlx::query_as(
        "SELECT MIN(joined_at) AS first, MAX(IFNULL(ended_at, CAST(? AS DATETIME(3)))) FROM line_turns WHERE voucher_id = ?
         GROUP BY TO_SECONDS(joined_at) ORDER BY first",
    );
    let turns: Vec<(Time, Time)> = turns.bind(sale.ends_at).bind(sale.id).fetch_all(db).await?;
    let mut waits = Vec::from_iter((sale.sold_by == SoldBy::Draw).then_some(sale.begins_at..sale.ends_at));
    for (joined, ended) in turns {
        match waits.last_mut() {
            Some(last) if joined <= last.end => last.end = last.end.max(ended),
            _ => waits.push(joined..ended),
        }
    }
    Ok(waits)
}

/// Whether an order that is no offer was won in this period, and given a unit. Its id says when it was won.
async fn sold_openly(db: &mut MySqlConnection, sale: VoucherId, period: Range<Time>) -> Result<bool> {
    if period.is_empty() {
        return Ok(false);
    }
    let sold = sqlx::query_scalar(
        "SELECT EXISTS (SELECT * FROM orders WHERE voucher_id = ? AND id >= ? AND id < ? AND status <> 'rejected'
                        AND id NOT IN (SELECT order_id FROM line_turns WHERE voucher_id = ? AND status = 'offered'))",
    );
    let sold = sold.bind(sale).bind(OrderId::first_at(period.start)).bind(OrderId::first_at(period.end)).bind(sale);
    Ok(sold.fetch_one(db).await?)
}
