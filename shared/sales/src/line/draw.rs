//! A draw as MySQL has it. The crate `draws` has its rule, and `order-expiry` makes it.

use platform::db::Db;
use sqlx::{Executor, MySql, MySqlConnection};
use types::{Result, ids::VoucherId, time::Time};

use super::turns::Line;

/// The numbers are published in parts of this many, which is 825 kB.
pub const NUMBERS_PER_PART: u32 = 25_000;
/// An instance sorts this many within a function's time and memory, also with a minute's more on top.
pub const MAX_ENTRIES: u32 = 2_000_000;
pub const EXACT_ENTRIES: u32 = 10_000;

/// Not `Debug`, since the seed is a secret until the draw is made.
#[derive(sqlx::FromRow)]
pub struct Draw {
    #[sqlx(rename = "voucher_id")]
    pub sale: VoucherId,
    pub draw_at: Time,
    pub seed: String,
    pub beacon_round: Option<u64>,
    /// Absent until they are frozen.
    pub entries: Option<u32>,
    pub digest: Option<String>,
    pub beacon_signature: Option<String>,
    /// How many of the entries have their turn in the line.
    pub placed: u32,
    pub drawn_at: Option<Time>,
}

/// An empty list is one empty part.
pub fn parts_for(entries: u32) -> u32 {
    entries.div_ceil(NUMBERS_PER_PART).max(1)
}

pub async fn find(db: impl Executor<'_, Database = MySql>, sale: VoucherId) -> Result<Option<Draw>> {
    Ok(sqlx::query_as("SELECT * FROM draws WHERE voucher_id = ?").bind(sale).fetch_optional(db).await?)
}

pub async fn part(db: &Db, sale: VoucherId, part: u32) -> Result<Option<String>> {
    let numbers = sqlx::query_scalar("SELECT numbers FROM draw_parts WHERE voucher_id = ? AND part = ?");
    Ok(numbers.bind(sale).bind(part).fetch_optional(db).await?)
}

/// Ends the entering, if nobody has yet, and says how many entries there are.
///
/// An entry is made or taken back under a shared lock on the draw's row. So those that are under way commit before
/// this has its lock and are counted, and any later one finds the draw frozen.
pub async fn freeze(db: &Db, sale: VoucherId) -> Result<u32> {
    let freeze = async |db: &mut MySqlConnection| {
        let lock = sqlx::query_scalar("SELECT entries FROM draws WHERE voucher_id = ? FOR UPDATE").bind(sale);
        let frozen: Option<u32> = lock.fetch_one(&mut *db).await?;
        if let Some(entries) = frozen {
            return Ok(entries);
        }
        let entries = count_entries(&mut *db, sale).await?;
        let note = sqlx::query("UPDATE draws SET entries = ? WHERE voucher_id = ?");
        note.bind(entries).bind(sale).execute(&mut *db).await?;
        Line::lock(db, sale).await?.keep_for_draw(db, entries).await.map(|()| entries)
    };
    db.with_long_timeout().transaction(freeze).await
}

pub async fn count_entries(db: impl Executor<'_, Database = MySql>, sale: VoucherId) -> Result<u32> {
    let count = sqlx::query_scalar("SELECT CAST(COUNT(*) AS UNSIGNED) FROM draw_entries WHERE voucher_id = ?");
    Ok(count.bind(sale).fetch_one(db).await?)
}

/// For a display, at the same cost for any number. Exact below [`EXACT_ENTRIES`], and above it mostly within 2%.
pub async fn estimate_entries(db: &Db, sale: VoucherId) -> Result<u32> {
    // The numbers are random, so the last of the lowest few shows what share of all those are.
    let lowest = sqlx::query_as(
        "SELECT COUNT(*), CAST(CONV(LEFT(IFNULL(MAX(number), '0'), 12), 16, 10) AS UNSIGNED)
         FROM (SELECT number FROM draw_entries WHERE voucher_id = ? ORDER BY number LIMIT ?) AS lowest",
    );
    let (count, last): (i64, u64) = lowest.bind(sale).bind(EXACT_ENTRIES).fetch_one(db).await?;
    let entries = if count < i64::from(EXACT_ENTRIES) { count } else { (count << 48) / (last.cast_signed() + 1) };
    Ok(u32::try_from(entries).unwrap_or(u32::MAX))
}

/// For the sweeper: a draw that has `limit` entries takes no more.
pub async fn mark_full(db: &Db, limit: u32, now: Time) -> Result<()> {
    let open =
        sqlx::query_scalar("SELECT voucher_id FROM draws WHERE drawn_at IS NULL AND draw_at > ? AND NOT is_full");
    let open: Vec<VoucherId> = open.bind(now).fetch_all(db).await?;
    for sale in open {
        if count_entries(&db.with_long_timeout(), sale).await? >= limit {
            sqlx::query("UPDATE draws SET is_full = TRUE WHERE voucher_id = ?").bind(sale).execute(db).await?;
        }
    }
    Ok(())
}
