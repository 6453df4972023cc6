//! Whether Redis's copy of a sale agrees with MySQL.
//!
//! Redis hears of each change just after its commit. So one look that finds a difference proves nothing.

use std::time::Duration;

use platform::{App, db::Db};
use serde::Serialize;
use sqlx::{Executor, MySql, MySqlConnection};
use tokio::time::{Instant, sleep};
use types::{Result, ids::VoucherId};
use utoipa::ToSchema;

use super::survey::{Digest, survey};
use crate::{
    orders::{
        Status,
        tally::{self, Tally},
    },
    sale::{self, Sale},
};

/// By then, Redis has heard of what MySQL had at a look, unless it never will.
pub const SYNC_WITHIN: Duration = Duration::from_millis(400);
const LOOKS: u32 = 3;
const POLL: Duration = Duration::from_millis(5);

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

pub enum Look {
    Same,
    /// With what MySQL had.
    Different(Digest),
    NotLoaded,
}

pub async fn look(app: &App, id: VoucherId) -> Result<Look> {
    look_through(app, &app.db().with_long_timeout(), id).await
}

/// Holds nobody up, and so cannot always tell for a busy sale.
pub async fn compare(app: &App, id: VoucherId) -> Result<Agreement> {
    compare_through(app, &app.db().with_long_timeout(), id).await
}

pub(crate) async fn compare_through(app: &App, db: &Db, id: VoucherId) -> Result<Agreement> {
    let mut seen = Vec::new();
    for _ in 0..LOOKS {
        if !seen.is_empty() {
            sleep(SYNC_WITHIN / (LOOKS - 1)).await;
        }
        match look_through(app, db, id).await? {
            Look::Same => return Ok(Agreement::Agreed),
            Look::NotLoaded => return Ok(Agreement::NotLoaded),
            Look::Different(mysql) => seen.push(mysql),
        }
    }
    Ok(if seen.first() == seen.last() { Agreement::Drifted } else { Agreement::Changing })
}

/// Can tell for a busy sale too. Redis must have had the time to hear of all that MySQL had `earlier`.
pub async fn has_drifted(app: &App, id: VoucherId, earlier: Digest) -> Result<bool> {
    match look(app, id).await? {
        Look::Same | Look::NotLoaded => Ok(false),
        Look::Different(mysql) if mysql == earlier => Ok(true),
        Look::Different(_) => {
            // With much to read under the lock, the writer would wait. The next sweep looks again.
            if !tally::add_up(app, id).await? {
                return Ok(false);
            }
            app.db().with_long_timeout().transaction(async |db| differs_under_lock(app, db, id).await).await
        }
    }
}

/// Under the sale's lock no unit moves, so a healthy copy agrees as soon as the syncs that are under way have arrived.
/// Purchases and payments go on meanwhile, as they take no such lock.
async fn differs_under_lock(app: &App, db: &mut MySqlConnection, id: VoucherId) -> Result<bool> {
    let sale = sale::lock(db, id).await?.ok_or_else(sale::not_found)?;
    let mysql = digest(db, &sale).await?;
    let until = Instant::now() + app.settings().service_timeout() / 4;
    while survey(app, id).await?.is_some_and(|redis| !redis.agrees_with(mysql)) {
        if Instant::now() >= until {
            return Ok(true);
        }
        sleep(POLL).await;
    }
    Ok(false)
}

async fn look_through(app: &App, db: &Db, id: VoucherId) -> Result<Look> {
    let Some(redis) = survey(app, id).await? else { return Ok(Look::NotLoaded) };
    let mysql = digest_in_mysql(db, id).await?;
    Ok(if redis.agrees_with(mysql) { Look::Same } else { Look::Different(mysql) })
}

pub(super) async fn digest_in_mysql(db: &Db, id: VoucherId) -> Result<Digest> {
    let sale = sale::find(db, id).await?.ok_or_else(sale::not_found)?;
    digest(db, &sale).await
}

async fn digest(db: impl Executor<'_, Database = MySql>, sale: &Sale) -> Result<Digest> {
    let tally = Tally::of(db, sale.id).await?;
    let (live, ended) = (tally.sums(Status::is_live), tally.sums(|status| !status.is_live()));
    Ok(Digest { version: sale.version, live: live.orders, checksum: live.checksum, ended: ended.orders })
}
