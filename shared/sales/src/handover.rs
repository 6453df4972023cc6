//! Passing a sale between Redis, which picks the winners of a race, and MySQL, which makes the offers to a line.
//!
//! ```text
//! race ─ somebody joins ─▶ handover ─ the outbox is empty ─▶ line ◀─ it is made ─ draw
//!   ▲                                                          │
//!   └──────── nobody waits, and Redis knows of every offer ────┘
//! ```
//!
//! Neither gives out a unit until it knows of all that the other has given. So a change of hands rejects no order.

use std::time::Duration;

use futures::future::BoxFuture;
use platform::App;
use types::{Code, Result, ids::VoucherId};

use crate::{
    inventory,
    line::LineDue,
    redis_copy::{
        outbox,
        repair::sync_all,
        survey::{Survey, survey},
        sync::sync_changes,
    },
    reservations::write,
    sale::{self, Sale, SoldBy},
};

/// As many as the writer takes at once.
const WINS_PER_STEP: isize = 320;
const WAIT_FOR_WRITERS: Duration = Duration::from_secs(1);

/// Somebody is told that they wait only once nobody can buy past them. So the first to join takes the sale's lock too.
pub async fn stop_the_race(app: &App, id: VoucherId) -> Result<()> {
    let sold_by = sqlx::query_scalar(
        "SELECT sold_by FROM sales JOIN sale_lines USING (voucher_id) WHERE voucher_id = ? AND waiting > 0",
    );
    let sold_by: Option<SoldBy> = sold_by.bind(id).fetch_optional(app.db()).await?;
    if !matches!(sold_by, Some(SoldBy::Race | SoldBy::Handover)) {
        return Ok(());
    }
    if sold_by == Some(SoldBy::Race) {
        inventory::look_at_line(app, app.db(), id).await?;
    }
    // Another request may have stopped it in MySQL, and died or not yet told Redis.
    let sale = sale::find(app.db(), id).await?;
    sync_changes(app, id, sale.as_ref(), &[], None).await
}

/// One step for a line: a batch of offers, or a change of hands. If more is left to do, a message asks for it.
pub fn serve_line(app: &App, id: VoucherId) -> BoxFuture<'_, Result<()>> {
    Box::pin(async move {
        let db = app.db().with_long_timeout();
        let found_waiting = inventory::look_at_line(app, &db, id).await?;
        let Some(sale) = sale::find(&db, id).await?.filter(|sale| app.now() < sale.ends_at) else { return Ok(()) };
        match sale.sold_by {
            SoldBy::Handover => store_queued_wins(app, id).await?,
            // Whoever has joined since that look is served by the change below.
            SoldBy::Line if sale.left() > 0 && !found_waiting => {}
            _ => return Ok(()),
        }
        let redis = informed_survey(app, &sale).await?;
        inventory::change(app, &db, id, async |inventory| inventory.hand_over(redis).await).await
    })
}

/// The line need not wait for the queue, nor for a win whose message was never sent.
async fn store_queued_wins(app: &App, id: VoucherId) -> Result<()> {
    let wins = outbox::oldest(app, id, WINS_PER_STEP).await?;
    if wins.is_empty() {
        return Ok(());
    }
    write(app, &app.db().with_long_timeout(), id, &wins).await?;
    // There may be more.
    LineDue::schedule(app, id, app.now() + WAIT_FOR_WRITERS).await
}

/// A survey of Redis, after making up for any sync that it has missed.
async fn informed_survey(app: &App, sale: &Sale) -> Result<Survey> {
    if let Some(redis) = survey(app, sale.id).await?.filter(|redis| redis.keeps_up_with(sale)) {
        return Ok(redis);
    }
    sync_all(app, sale.id).await?;
    Ok(survey(app, sale.id).await?.ok_or(Code::Busy)?)
}
