//! Deleting old events, and with them their deliveries.

use std::{collections::BTreeMap, time::Duration};

use platform::App;
use sqlx::{MySqlConnection, QueryBuilder};
use tokio::time::Instant;
use types::{Result, ids::EventCursor, time::Time};

use crate::{feed::Feed, numbering::lock_cursors};

pub const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
const ROWS_AT_ONCE: u32 = 1000;

/// For the sweeper.
pub async fn delete_old(app: &App, within: Duration) -> Result<()> {
    let (deadline, before, db) = (Instant::now() + within, app.now() - KEPT_FOR, app.db().with_long_timeout());
    let tests = sqlx::query("DELETE FROM webhook_deliveries WHERE event_id IS NULL AND created_at < ? LIMIT ?");
    tests.bind(before).bind(ROWS_AT_ONCE).execute(&db).await?;
    while Instant::now() < deadline {
        let oldest = sqlx::query_scalar("SELECT changed_at FROM order_events ORDER BY id LIMIT 1");
        let oldest: Option<Time> = oldest.fetch_optional(&db).await?;
        if oldest.is_none_or(|time| time >= before) {
            break;
        }
        db.transaction(async |db| delete_some(db, before).await).await?;
    }
    Ok(())
}

async fn delete_some(db: &mut MySqlConnection, before: Time) -> Result<()> {
    lock_cursors(db).await?;
    let oldest = sqlx::query_as("SELECT id, shop_id, changed_at FROM order_events ORDER BY id LIMIT ?");
    let oldest: Vec<(EventCursor, Feed, Time)> = oldest.bind(ROWS_AT_ONCE).fetch_all(&mut *db).await?;
    let mut expired = BTreeMap::<Feed, EventCursor>::new();
    for (cursor, feed, _) in oldest.into_iter().take_while(|&(.., time)| time < before) {
        expired.extend([(Feed::SITE, cursor), (feed, cursor)]);
    }
    let Some(&last) = expired.get(&Feed::SITE) else { return Ok(()) };
    sqlx::query("DELETE FROM order_events WHERE id <= ?").bind(last).execute(&mut *db).await?;
    let mut mark = QueryBuilder::new("INSERT INTO feeds (shop_id, expired_cursor) ");
    mark.push_values(expired, |mut row, (feed, cursor)| {
        row.push_bind(feed).push_bind(cursor);
    });
    mark.push(" AS new ON DUPLICATE KEY UPDATE expired_cursor = new.expired_cursor").build().execute(db).await?;
    Ok(())
}
