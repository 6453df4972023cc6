//! Who wanted a sale's units: those in its line, and those who were turned away.

use api::{Data, Path, Reply, Staff};
use axum::extract::State;
use platform::{App, db::Db};
use sales::{SoldBy, demand, line::draw, orders::tally};
use serde::Serialize;
use serde_with::skip_serializing_none;
use types::{Result, ids::VoucherId};
use utoipa::ToSchema;

use crate::access::must_manage;

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Demand {
    /// About how many different people tried to buy, or entered.
    people: u64,
    /// About how many of them never had an order. Before a draw, how many cannot have one.
    turned_away: u64,
    /// What those would have paid, in cents.
    would_have_paid: u64,
    /// Absent for a plain race.
    line: Option<LineFigures>,
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct LineFigures {
    /// Entries in the draw. Until they are frozen, more than 10,000 are an estimate. Absent for a waiting list.
    entries: Option<u32>,
    /// People in the line now. Once the sale has ended, those who missed it.
    waiting: u32,
    /// Offers that were made, whatever became of them.
    offers: u64,
}

/// The demand for a sale, with its entries and its line
#[utoipa::path(get, path = "/voucher/{id}/demand", security(("session" = ["staff"])),
    params(("id" = VoucherId, Path)), responses((status = OK, body = Demand)))]
pub async fn sale_demand(State(app): State<App>, staff: Staff, Path(id): Path<VoucherId>) -> Reply<Demand> {
    must_manage(&app, &staff, id).await?;
    let sale = sales::find(app.db(), id).await?.ok_or_else(sales::not_found)?;
    let (asked, tally) = (demand::people_who_asked(&app, id).await?, tally::read(&app, id).await?);
    let line = line_figures(app.db(), id, tally.offers()).await?;
    // With the winners who are still queued.
    let buyers = tally.buyers() + sales::survey(&app, id).await?.map_or(0, |survey| survey.reserved);
    // MySQL knows of these, even if Redis has lost its count.
    let entered = line.as_ref().map_or(0, |line| line.waiting.max(line.entries.unwrap_or(0)));
    let people = asked.max(buyers).max(entered.into());
    let awaits_draw = sale.sold_by == SoldBy::Draw && app.now() < sale.ends_at;
    let served = if awaits_draw { sale.stock.into() } else { buyers };
    let turned_away = people.saturating_sub(served);
    Ok(Data(Demand { people, turned_away, would_have_paid: turned_away.saturating_mul(sale.pay_value.0), line }))
}

async fn line_figures(db: &Db, sale: VoucherId, offers: u64) -> Result<Option<LineFigures>> {
    let waiting = sqlx::query_scalar("SELECT waiting FROM sale_lines WHERE voucher_id = ?").bind(sale);
    let Some(waiting): Option<u32> = waiting.fetch_optional(db).await? else { return Ok(None) };
    let entries = match draw::find(db, sale).await?.map(|draw| draw.entries) {
        Some(None) => Some(draw::estimate_entries(db, sale).await?),
        frozen => frozen.flatten(),
    };
    Ok(Some(LineFigures { entries, waiting, offers }))
}
