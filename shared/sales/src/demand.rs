//! About how many different people have asked for a unit of a sale.
//!
//! Each lane of buyers has a HyperLogLog for each sale. A purchase adds to it in the script that reads the buyer's
//! session, so counting costs no round trip and nothing in the sale's slot. A buyer is in one lane, so the lanes add up.

use std::{collections::HashMap, time::Duration};

use accounts::keys::UserTag;
use futures::{StreamExt, TryStreamExt, stream};
use platform::{App, db::push_list, script};
use redis::AsyncCommands;
use sqlx::QueryBuilder;
use types::{
    Result,
    ids::{OrderId, UserId, VoucherId},
};

script!(COUNT_DEMAND, "count_demand.lua");

/// The life of a count that no sweep has seen. Anybody can start one, for an id that is no sale.
pub const UNSEEN_FOR: Duration = Duration::from_mins(10);
/// The life of a count after its last new person.
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);
const LANES_AT_ONCE: usize = 64;
/// For each lane and sweep. The rest waits in Redis for the next.
const MAX_SALES: usize = 100;
const STORED_AT_ONCE: usize = 1000;

struct Count {
    sale: VoucherId,
    lane: u32,
    people: u32,
}

/// The keys that a script needs in order to count a buyer.
pub fn keys(app: &App, sale: VoucherId, buyer: UserTag) -> [String; 2] {
    [people_key(app, sale, buyer.lane()), unstored_key(app, buyer.lane())]
}

/// For somebody who enters a line, and so may never try to buy. That is not worth failing their request for.
pub async fn count(app: &App, sale: VoucherId, user: UserId) {
    let mut call = COUNT_DEMAND.key(&keys(app, sale, user.into()));
    call.arg(user).arg(sale).arg(UNSEEN_FOR.as_secs());
    if let Err(error) = call.invoke_async::<()>(&mut app.redis()).await {
        tracing::warn!(%error, %sale, "an entry was not counted as demand");
    }
}

/// Whether or not they got one.
pub async fn people_who_asked(app: &App, sale: VoucherId) -> Result<u64> {
    let stored = sqlx::query_as("SELECT lane, people FROM sale_demand WHERE voucher_id = ?").bind(sale);
    let stored: HashMap<u32, u32> = stored.fetch_all(app.db()).await?.into_iter().collect();
    let counts = stream::iter(0..OrderId::LANES).map(|lane| read(app, sale, lane));
    let counts: Vec<Count> = counts.buffer_unordered(LANES_AT_ONCE).try_collect().await?;
    Ok(counts.iter().map(|count| u64::from(count.people.max(stored.get(&count.lane).copied().unwrap_or(0)))).sum())
}

/// For the sweeper: copies the counts that have changed to MySQL. One that it drops is copied with its next change.
pub async fn store(app: &App) -> Result<()> {
    let changed = stream::iter(0..OrderId::LANES).map(|lane| take_changed(app, lane));
    let mut changed: Vec<(VoucherId, u32)> = changed.buffer_unordered(LANES_AT_ONCE).try_concat().await?;
    // Two sweeps that overlap then lock rows in the same order.
    changed.sort();
    for batch in changed.chunks(STORED_AT_ONCE) {
        store_batch(app, batch.to_vec()).await?;
    }
    Ok(())
}

async fn take_changed(app: &App, lane: u32) -> Result<Vec<(VoucherId, u32)>> {
    let mut take = redis::cmd("SPOP");
    let sales: Vec<VoucherId> = take.arg(unstored_key(app, lane)).arg(MAX_SALES).query_async(&mut app.redis()).await?;
    Ok(sales.into_iter().map(|sale| (sale, lane)).collect())
}

async fn store_batch(app: &App, mut changed: Vec<(VoucherId, u32)>) -> Result<()> {
    let db = app.db().with_long_timeout();
    let mut known = QueryBuilder::new("SELECT voucher_id FROM sales WHERE settled_at IS NULL AND voucher_id IN ");
    push_list(&mut known, changed.iter().map(|&(sale, _)| sale));
    let known: Vec<VoucherId> = known.build_query_scalar().persistent(false).fetch_all(&db).await?;
    changed.retain(|(sale, _)| known.contains(sale));
    let counts = stream::iter(changed).map(|(sale, lane)| keep_and_read(app, sale, lane));
    let counts: Vec<Count> = counts.buffered(LANES_AT_ONCE).try_collect().await?;
    if counts.is_empty() {
        return Ok(());
    }
    let mut insert = QueryBuilder::new("INSERT INTO sale_demand (voucher_id, lane, people) ");
    insert.push_values(counts, |mut row, count| {
        row.push_bind(count.sale).push_bind(count.lane).push_bind(count.people);
    });
    // After a loss of Redis, a count starts again from nothing.
    insert.push(" AS new ON DUPLICATE KEY UPDATE people = GREATEST(sale_demand.people, new.people)");
    insert.build().persistent(false).execute(&db).await?;
    Ok(())
}

async fn keep_and_read(app: &App, sale: VoucherId, lane: u32) -> Result<Count> {
    app.redis().expire::<_, ()>(people_key(app, sale, lane), KEPT_FOR.as_secs().cast_signed()).await?;
    read(app, sale, lane).await
}

async fn read(app: &App, sale: VoucherId, lane: u32) -> Result<Count> {
    Ok(Count { sale, lane, people: app.redis().pfcount(people_key(app, sale, lane)).await? })
}

/// HyperLogLog: the lane's buyers who have asked.
fn people_key(app: &App, sale: VoucherId, lane: u32) -> String {
    app.key(format_args!("{{lane:{lane}}}:demand:{sale}"))
}

/// Set: the sales whose count in this lane has changed since MySQL was given it.
fn unstored_key(app: &App, lane: u32) -> String {
    app.key(format_args!("{{lane:{lane}}}:demand:unstored"))
}
