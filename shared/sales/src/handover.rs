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
    },
    reservations::write,
    sale::{self, Sale, SoldBy},
};

/// As many as the writer takes at once.
const WINS_PER_STEP: isize = 320;
const WAIT_FOR_WRITERS: Duration = Duration::from_secs(1);

/// One step for a line: a batch of offers, or a change of hands. If more is left to do, a message asks for it.
pub fn serve_line(app: &App, id: VoucherId) -> BoxFuture<'_, Result<()>> {
    Box::pin(async move {
        let db = app.db().with_long_timeout();
        inventory::look_at_line(app, &db, id).await?;
        let Some(sale) = sale::find(&db, id).await?.filter(|sale| app.now() < sale.ends_at) else { return Ok(()) };
        match sale.sold_by {
            SoldBy::Handover => store_queued_wins(app, id).await?,
            SoldBy::Line if sale.left() > 0 && !has_waiting(app, id).await? => {}
            _ => return Ok(()),
        }
        let redis = informed_survey(app, &sale).await?;
        inventory::change(app, &db, id, async |inventory| inventory.hand_over(redis).await).await
    })
}

async fn has_waiting(app: &App, id: VoucherId) -> Result<bool> {
    let waiting = sqlx::query_scalar("SELECT waiting > 0 FROM sale_lines WHERE voucher_id = ?");
    Ok(waiting.bind(id).fetch_one(app.db()).await?)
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
