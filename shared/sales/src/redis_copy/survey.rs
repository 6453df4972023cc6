//! Reading a sale's figures from Redis, and comparing them with MySQL's.

use std::time::Duration;

use platform::{App, script};
use serde::Serialize;
use sqlx::AssertSqlSafe;
use types::{Result, ids::VoucherId, time::Time};
use utoipa::ToSchema;

use crate::{keys::SaleKeys, orders::Status, sale::Sale};

script!(SURVEY, "survey.lua");

const LOOKS: usize = 3;
const BETWEEN_LOOKS: Duration = Duration::from_millis(200);

/// A sale as Redis has it.
#[derive(Clone, Copy, Debug)]
pub struct Survey {
    /// Below zero if Redis once lost winners and has sold their units again.
    pub left: i64,
    /// Orders in the outbox.
    pub reserved: u64,
    pub oldest_reserved: Option<Time>,
    stored: Digest,
}

impl Survey {
    /// Whether Redis has these very terms, and counts no unit as free that MySQL has given out.
    pub(crate) fn keeps_up_with(&self, sale: &Sale) -> bool {
        self.stored.version == sale.version && self.left <= i64::from(sale.left())
    }
}

/// What both sides can say cheaply about the orders that have a row. With a key missing, Redis's sums can be negative.
#[derive(Clone, Copy, Debug, PartialEq, sqlx::FromRow)]
struct Digest {
    version: u64,
    live: i64,
    checksum: i64,
    ended: u64,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Agreement {
    Agreed,
    /// They differ, but orders are being written, and Redis is told just after each commit.
    Changing,
    Drifted,
    /// Redis has no copy, and will load one when it needs it.
    NotLoaded,
}

/// `None` unless the sale is loaded.
pub async fn survey(app: &App, id: VoucherId) -> Result<Option<Survey>> {
    type Row = (u64, i64, i64, i64, u64, u64, Option<i64>);
    let row: Option<Row> = SURVEY.key(SaleKeys::of(app, id)).invoke_async(&mut app.redis()).await?;
    Ok(row.map(|(version, left, live, checksum, ended, reserved, oldest)| Survey {
        left,
        reserved,
        oldest_reserved: oldest.map(Time::from_millis),
        stored: Digest { version, live, checksum, ended },
    }))
}

pub async fn compare(app: &App, id: VoucherId) -> Result<Agreement> {
    let mut differences = Vec::new();
    while differences.len() < LOOKS {
        if !differences.is_empty() {
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
        let Some(Survey { stored: redis, .. }) = survey(app, id).await? else { return Ok(Agreement::NotLoaded) };
        let mysql = digest_in_mysql(app, id).await?;
        // A spare tombstone does no harm.
        if (Digest { ended: redis.ended.min(mysql.ended), ..redis }) == mysql {
            return Ok(Agreement::Agreed);
        }
        differences.push((redis, mysql));
    }
    differences.dedup();
    Ok(if differences.len() == 1 { Agreement::Drifted } else { Agreement::Changing })
}

/// The checksum is that of `sync.lua`: the sum of the last nine digits of each id.
async fn digest_in_mysql(app: &App, id: VoucherId) -> Result<Digest> {
    let live = Status::LIVE_IN_SQL;
    let digest = sqlx::query_as(AssertSqlSafe(format!(
        "SELECT (SELECT version FROM sales WHERE voucher_id = ?) AS version,
                CAST(IFNULL(SUM(is_live), 0) AS SIGNED) AS live,
                CAST(IFNULL(SUM(is_live * (id % 1000000000)), 0) AS SIGNED) AS checksum,
                CAST(IFNULL(SUM(NOT is_live), 0) AS UNSIGNED) AS ended
         FROM (SELECT id, status IN {live} AS is_live FROM orders WHERE voucher_id = ?) AS of_sale",
    )));
    Ok(digest.bind(id).bind(id).fetch_one(&app.db().with_long_timeout()).await?)
}
