//! Putting the entries in line. Sorting them takes seconds and 40 bytes each, so an instance that takes the work up
//! sorts them again, and only the writing is resumed.

use std::time::{Duration, Instant};

use draws::{
    beacon,
    rule::{Lot, Lots},
};
use platform::{App, db::Db};
use sales::line::draw::Draw;
use sqlx::MySqlConnection;
use types::{
    Result,
    ids::{UserId, VoucherId},
};

use super::Next;

const ENTRIES_PER_READ: u32 = 25_000;
const TURNS_PER_WRITE: usize = 10_000;
/// However long the sorting took, so that a slow instance does not sort again for each write.
const WRITE_AT_LEAST: Duration = Duration::from_secs(5);

pub async fn in_line(app: &App, draw: &Draw, digest: &str, last_start: Instant) -> Result<Next> {
    let db = app.db().with_long_timeout();
    let beacon = draw.beacon_signature.as_deref().map(beacon::randomness).transpose()?;
    let line = sorted(&db, draw, &Lots::new(&draw.seed, digest, beacon.as_deref())).await?;
    let (mut placed, last_write) = (draw.placed, last_start.max(Instant::now() + WRITE_AT_LEAST));
    for next in line[placed as usize..].chunks(TURNS_PER_WRITE) {
        let people: Vec<UserId> = next.iter().map(|&(_, user)| user).collect();
        if !db.transaction(async |db| write_turns(db, draw.sale, placed, &people).await).await? {
            return Ok(Next::Stop);
        }
        placed += people.len() as u32;
        if Instant::now() >= last_write {
            break;
        }
    }
    Ok(Next::GoOn)
}

async fn sorted(db: &Db, draw: &Draw, lots: &Lots) -> Result<Vec<(Lot, UserId)>> {
    let (mut line, mut after) = (Vec::with_capacity(draw.entries.unwrap_or(0) as usize), String::new());
    loop {
        let page = sqlx::query_as(
            "SELECT number, user_id FROM draw_entries WHERE voucher_id = ? AND number > ? ORDER BY number LIMIT ?",
        );
        let mut page: Vec<(String, UserId)> =
            page.bind(draw.sale).bind(after).bind(ENTRIES_PER_READ).fetch_all(db).await?;
        line.extend(page.iter().map(|(number, user)| (lots.of(number), *user)));
        let Some((last, _)) = page.pop() else { break };
        after = last;
    }
    line.sort_unstable();
    Ok(line)
}

/// Gives these people the positions after `placed`. False if another instance has, which will also do the rest.
async fn write_turns(db: &mut MySqlConnection, sale: VoucherId, placed: u32, people: &[UserId]) -> Result<bool> {
    let claim = sqlx::query("UPDATE draws SET placed = placed + ? WHERE voucher_id = ? AND placed = ?");
    if claim.bind(people.len() as u32).bind(sale).bind(placed).execute(&mut *db).await?.rows_affected() == 0 {
        return Ok(false);
    }
    // They have all waited since the sale began, since nobody could buy in between.
    let insert = sqlx::query(
        "INSERT INTO line_turns (voucher_id, position, user_id, joined_at)
         SELECT voucher_id, ? + nth, person, begins_at
         FROM sales, JSON_TABLE(?, '$[*]' COLUMNS (nth FOR ORDINALITY, person BIGINT UNSIGNED PATH '$')) AS people
         WHERE voucher_id = ?",
    );
    insert.bind(placed).bind(serde_json::to_string(people)?).bind(sale).execute(db).await?;
    Ok(true)
}
