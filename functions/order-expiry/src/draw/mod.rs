//! Making a draw: freeze the entries, publish them, wait for the beacon, put them in line, and open the line.
//!
//! Each step stores what it has done, and follows from what is stored alone. So a draw can die at any point, or be made
//! by two instances at once, and still comes out the same.

mod beacon;
mod place;
mod publish;

use std::time::Instant;

use platform::App;
use sales::{
    inventory::{self, Inventory},
    line::{
        LineDue,
        draw::{self, Draw},
    },
};
use types::{Result, ids::VoucherId, time::Time};

/// What a step leaves to do.
enum Next {
    GoOn,
    /// A message takes the draw up at this time.
    At(Time),
    /// Nothing here. It is done, or another instance or the sweeper sees to it.
    Stop,
}

/// Takes steps until one has to wait, or until it is too late to start another.
pub async fn advance(app: &App, mut draw: Draw, last_start: Instant) -> Result<()> {
    let sale = draw.sale;
    loop {
        let next = if Instant::now() < last_start { step(app, &draw, last_start).await? } else { Next::At(app.now()) };
        match next {
            Next::GoOn => draw = draw::find(app.db(), sale).await?.ok_or_else(sales::not_found)?,
            Next::At(time) => return LineDue::schedule(app, sale, time).await,
            Next::Stop => return Ok(()),
        }
    }
}

async fn step(app: &App, draw: &Draw, last_start: Instant) -> Result<Next> {
    match *draw {
        Draw { entries: None, .. } => freeze(app, draw).await,
        Draw { entries: Some(entries), digest: None, .. } => publish::next_part(app, draw.sale, entries).await,
        Draw { beacon_round: Some(round), beacon_signature: None, .. } => beacon::fetch(app, draw.sale, round).await,
        Draw { entries: Some(entries), digest: Some(ref digest), placed, .. } if placed < entries => {
            place::in_line(app, draw, digest, last_start).await
        }
        _ => open_line(app, draw.sale).await,
    }
}

async fn freeze(app: &App, draw: &Draw) -> Result<Next> {
    let sale = sales::find(app.db(), draw.sale).await?.ok_or_else(sales::not_found)?;
    if sale.ends_at <= draw.draw_at {
        return Ok(Next::Stop);
    }
    if app.now() < draw.draw_at {
        return Ok(Next::At(draw.draw_at));
    }
    draw::freeze(app.db(), sale.id).await.map(|_| Next::GoOn)
}

/// This reveals the seed, and the inventory makes the first offers in the same transaction.
async fn open_line(app: &App, sale: VoucherId) -> Result<Next> {
    let open = async |inventory: &mut Inventory<'_>| {
        let mark = sqlx::query("UPDATE draws SET drawn_at = ? WHERE voucher_id = ? AND drawn_at IS NULL");
        mark.bind(inventory.now()).bind(sale).execute(&mut *inventory.db).await?;
        inventory.open_drawn_line().await
    };
    inventory::change(app, &app.db().with_long_timeout(), sale, open).await?;
    tracing::info!(%sale, "a draw is made");
    Ok(Next::Stop)
}
