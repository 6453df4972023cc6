//! Writing the frozen numbers out, a part at a time, and then their digest.

use draws::rule::ListDigest;
use platform::{
    App,
    db::{Db, is_duplicate},
};
use sales::line::draw::{self, NUMBERS_PER_PART};
use types::{Result, ids::VoucherId};

use super::Next;

pub async fn next_part(app: &App, sale: VoucherId, entries: u32) -> Result<Next> {
    let db = app.db().with_long_timeout();
    // The last number of a part is the 32 digits before its final line feed.
    let last = sqlx::query_as(
        "SELECT part, SUBSTRING(numbers, -33, 32) FROM draw_parts WHERE voucher_id = ? ORDER BY part DESC LIMIT 1",
    );
    let (written, last_number): (u32, String) = last.bind(sale).fetch_optional(&db).await?.unwrap_or_default();
    if written == draw::parts_for(entries) {
        return store_digest(&db, sale, written).await.map(|()| Next::GoOn);
    }
    let numbers = sqlx::query_scalar(
        "SELECT number FROM draw_entries WHERE voucher_id = ? AND number > ? ORDER BY number LIMIT ?",
    );
    let numbers: Vec<String> = numbers.bind(sale).bind(last_number).bind(NUMBERS_PER_PART).fetch_all(&db).await?;
    let text: String = numbers.iter().flat_map(|number| [number.as_str(), "\n"]).collect();
    let insert = sqlx::query("INSERT INTO draw_parts (voucher_id, part, numbers) VALUES (?, ?, ?)");
    match insert.bind(sale).bind(written + 1).bind(text).execute(&db).await {
        Err(error) if !is_duplicate(&error) => Err(error.into()),
        _ => Ok(Next::GoOn),
    }
}

/// From the parts as they are served.
async fn store_digest(db: &Db, sale: VoucherId, parts: u32) -> Result<()> {
    let mut digest = ListDigest::default();
    for part in 1..=parts {
        digest.add(&draw::part(db, sale, part).await?.ok_or_else(sales::not_found)?);
    }
    sqlx::query("UPDATE draws SET digest = ? WHERE voucher_id = ?")
        .bind(digest.finish())
        .bind(sale)
        .execute(db)
        .await?;
    Ok(())
}
