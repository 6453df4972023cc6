//! Giving cursors to the changes that have committed.
//!
//! It is done under one lock, which no transaction of an order takes. So cursors become visible in their own order. Two
//! changes of one order keep theirs too: the second could only be noted when the first had committed.

use std::{collections::BTreeMap, time::Duration};

use futures::future::BoxFuture;
use platform::{App, db::push_list};
use sales::orders::Status;
use sqlx::{MySqlConnection, QueryBuilder};
use tokio::time::Instant;
use types::{
    Result,
    ids::{EventCursor, OrderId, ShopId},
    time::Time,
};

use crate::feed::Feed;

const CHANGES_PER_TRANSACTION: u32 = 200;
/// A transaction takes no further change once it has this many.
const EVENTS_PER_TRANSACTION: usize = 2000;
const ROWS_PER_INSERT: usize = 500;

#[derive(sqlx::FromRow)]
struct Change {
    id: u64,
    shop_id: ShopId,
    orders: String,
    changed_at: Time,
}

/// Numbers the oldest changes, and says whether more may be waiting.
pub fn number_some(app: &App) -> BoxFuture<'_, Result<bool>> {
    Box::pin(async move {
        let any: bool = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM order_changes)").fetch_one(app.db()).await?;
        if !any {
            return Ok(false);
        }
        app.db().with_long_timeout().transaction(async |db: &mut MySqlConnection| number(db).await).await
    })
}

/// Begins no transaction after `within`. The sweeper calls it too, so that changes do not pile up while nobody reads.
pub async fn number_all(app: &App, within: Duration) -> Result<()> {
    let deadline = Instant::now() + within;
    while number_some(app).await? && Instant::now() < deadline {}
    Ok(())
}

/// The newest cursor. No other is given until the transaction ends.
pub async fn lock_cursors(db: &mut MySqlConnection) -> Result<EventCursor> {
    let lock = sqlx::query_scalar("SELECT newest_cursor FROM feeds WHERE shop_id = ? FOR UPDATE");
    Ok(lock.bind(Feed::SITE).fetch_one(db).await?)
}

async fn number(db: &mut MySqlConnection) -> Result<bool> {
    let EventCursor(mut newest) = lock_cursors(db).await?;
    // A plain read, which passes over what has not committed and does not wait for it.
    let changes = sqlx::query_as(
        "SELECT STRAIGHT_JOIN order_changes.id, shop_id, orders, changed_at
         FROM order_changes JOIN vouchers ON vouchers.id = voucher_id ORDER BY order_changes.id LIMIT ?",
    );
    let changes: Vec<Change> = changes.bind(CHANGES_PER_TRANSACTION).fetch_all(&mut *db).await?;
    let (mut events, mut numbered, mut ends) = (Vec::new(), Vec::new(), BTreeMap::<Feed, u64>::new());
    for Change { id, shop_id, orders, changed_at } in changes {
        for (order, status) in serde_json::from_str::<Vec<(OrderId, Status)>>(&orders)? {
            newest += 1;
            events.push((newest, shop_id, order, status, changed_at));
        }
        ends.extend([(Feed::SITE, newest), (Feed::of(shop_id), newest)]);
        numbered.push(id);
        if events.len() >= EVENTS_PER_TRANSACTION {
            break;
        }
    }
    if numbered.is_empty() {
        return Ok(false);
    }

    for events in events.chunks(ROWS_PER_INSERT) {
        let mut insert = QueryBuilder::new("INSERT INTO order_events (id, shop_id, order_id, status, changed_at) ");
        insert.push_values(events, |mut row, &(cursor, shop, order, status, time)| {
            row.push_bind(cursor).push_bind(shop).push_bind(order).push_bind(status).push_bind(time);
        });
        insert.build().execute(&mut *db).await?;
    }
    let mut advance = QueryBuilder::new("INSERT INTO feeds (shop_id, newest_cursor) ");
    advance.push_values(ends, |mut row, (feed, cursor)| {
        row.push_bind(feed).push_bind(cursor);
    });
    advance.push(" AS new ON DUPLICATE KEY UPDATE newest_cursor = new.newest_cursor").build().execute(&mut *db).await?;

    // Without the index, MySQL would scan so small a table, and wait for each row that has not committed.
    let mut delete = QueryBuilder::new("DELETE order_changes FROM order_changes FORCE INDEX (PRIMARY) WHERE id IN ");
    push_list(&mut delete, numbered.iter().copied());
    delete.build().execute(db).await?;
    Ok(numbered.len() == CHANGES_PER_TRANSACTION as usize || events.len() >= EVENTS_PER_TRANSACTION)
}
