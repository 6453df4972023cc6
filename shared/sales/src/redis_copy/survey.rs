//! Reading a sale's figures from Redis.

use platform::{App, script};
use types::{Result, ids::VoucherId, time::Time};

use crate::{keys::SaleKeys, sale::Sale};

script!(SURVEY, "survey.lua");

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

    /// A spare tombstone does no harm.
    pub(super) fn agrees_with(&self, mysql: Digest) -> bool {
        mysql == Digest { ended: self.stored.ended.min(mysql.ended), ..self.stored }
    }
}

/// What both sides can say cheaply about the orders that have a row. With a key missing, Redis's sums can be negative.
///
/// An order is stored once and ends once, so MySQL never has the same digest again after a change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Digest {
    pub(super) version: u64,
    pub(super) live: i64,
    pub(super) checksum: i64,
    pub(super) ended: i64,
}

/// `None` unless the sale is loaded.
pub async fn survey(app: &App, id: VoucherId) -> Result<Option<Survey>> {
    type Row = (u64, i64, i64, i64, i64, u64, Option<i64>);
    let row: Option<Row> = SURVEY.key(SaleKeys::of(app, id)).invoke_async(&mut app.redis()).await?;
    Ok(row.map(|(version, left, live, checksum, ended, reserved, oldest)| Survey {
        left,
        reserved,
        oldest_reserved: oldest.map(Time::from_millis),
        stored: Digest { version, live, checksum, ended },
    }))
}
