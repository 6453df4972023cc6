//! Offers whose notice may never have been queued.
//!
//! The winner of a race has the reply to their click. The owner of an offer has only the notice, and would lose their
//! turn without it. So an offer is noted in its own transaction, and forgotten once the queue has its notice.

use std::time::Duration;

use platform::{App, db::push_list};
use sqlx::{MySqlConnection, QueryBuilder};
use types::{Result, ids::OrderId};

use crate::notices;

/// By then whoever made an offer has either queued its notice or died.
const TELL_WITHIN: Duration = Duration::from_secs(15);
const MAX_PER_SWEEP: u32 = 5000;

pub(crate) async fn note(db: &mut MySqlConnection, offers: &[OrderId]) -> Result<()> {
    if offers.is_empty() {
        return Ok(());
    }
    let mut note = QueryBuilder::new("INSERT INTO untold_offers (order_id) ");
    note.push_values(offers, |mut row, offer| {
        row.push_bind(*offer);
    });
    note.build().execute(db).await?;
    Ok(())
}

pub(crate) async fn forget(app: &App, offers: &[OrderId]) -> Result<()> {
    if offers.is_empty() {
        return Ok(());
    }
    let mut forget = QueryBuilder::new("DELETE FROM untold_offers WHERE order_id IN ");
    push_list(&mut forget, offers.iter().copied());
    forget.build().execute(app.db()).await?;
    Ok(())
}

/// For the sweeper. An id begins with its time.
pub async fn tell(app: &App) -> Result<()> {
    let stale = sqlx::query_scalar("SELECT order_id FROM untold_offers WHERE order_id < ? ORDER BY order_id LIMIT ?");
    let stale = stale.bind(OrderId::first_at(app.now() - TELL_WITHIN)).bind(MAX_PER_SWEEP);
    let stale: Vec<OrderId> = stale.fetch_all(app.db()).await?;
    notices::tell_winners(app, &stale).await?;
    forget(app, &stale).await
}
