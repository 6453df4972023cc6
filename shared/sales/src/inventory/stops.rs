//! When a sale was not on open sale. Redis picks winners by its own copy of the terms, which may be out of date.

use std::{ops::Range, time::Duration};

use sqlx::MySqlConnection;
use types::{Result, ids::OrderId, time::Time};

use crate::sale::Sale;

/// Time for a stop to reach Redis, and for the clocks of two instances to differ.
const GRACE: Duration = Duration::from_secs(3);
const EVER: Range<Time> = Time::from_millis(0)..Time::from_millis(i64::MAX / 2);

pub struct Stops(Vec<Range<Time>>);

impl Stops {
    /// The stops that can concern wins from `oldest` on.
    pub async fn of(db: &mut MySqlConnection, sale: &Sale, oldest: Time, now: Time) -> Result<Self> {
        // Terms that never changed cannot be out of date.
        if sale.version == 1 {
            return Ok(Self(Vec::new()));
        }
        let recorded = sqlx::query_as(
            "SELECT stopped_at, resumed_at FROM sale_stops WHERE voucher_id = ? AND (resumed_at > ? OR resumed_at IS NULL)",
        );
        let recorded: Vec<(Time, Option<Time>)> = recorded.bind(sale.id).bind(oldest).fetch_all(&mut *db).await?;
        // An older release stops a sale without recording it, and resumes one without closing its stop.
        if sale.is_stopped() && recorded.iter().all(|(_, until)| until.is_some()) {
            begin(db, sale, now).await?;
        }
        let still = (!sale.is_racing()).then_some(EVER.end);
        let recorded = recorded.into_iter().filter_map(|(from, until)| Some(from..until.or(still)?));
        Ok(Self(recorded.chain([EVER.start..sale.begins_at, sale.ends_at..EVER.end]).collect()))
    }

    /// Whether the order was won during one of them. Its id says when that was.
    pub fn include(&self, order: OrderId) -> bool {
        self.0.iter().any(|stop| (stop.start + GRACE..stop.end - GRACE).contains(&order.made_at()))
    }
}

/// Notes that a change of the terms has stopped the race or resumed it, if it has.
pub async fn record(db: &mut MySqlConnection, before: &Sale, after: &Sale, now: Time) -> Result<()> {
    if before.is_racing() == after.is_racing() {
        return Ok(());
    }
    let close = "UPDATE sale_stops SET resumed_at = IF(?, stopped_at, ?) WHERE voucher_id = ? AND resumed_at IS NULL";
    sqlx::query(close).bind(!after.is_racing()).bind(now).bind(after.id).execute(&mut *db).await?;
    if after.is_racing() { Ok(()) } else { begin(db, after, now).await }
}

async fn begin(db: &mut MySqlConnection, sale: &Sale, now: Time) -> Result<()> {
    let insert = sqlx::query("INSERT INTO sale_stops (voucher_id, stopped_at) VALUES (?, ?)");
    insert.bind(sale.id).bind(now).execute(db).await?;
    Ok(())
}
