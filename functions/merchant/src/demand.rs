//! Who wanted a sale's units: those in its line, and those who were turned away.

use api::{Data, Path, Reply, Staff};
use axum::extract::State;
use platform::{App, db::Db};
use sales::{Sale, SoldBy, demand, line::draw};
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
#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
struct LineFigures {
    /// Entries in the draw. Absent for a waiting list.
    #[sqlx(skip)]
    entries: Option<u32>,
    /// People in the line now. Once the sale has ended, those who missed it.
    waiting: u32,
    /// Offers that were made, whatever became of them.
    offers: i64,
}

/// The demand for a sale, with its entries and its line
///
/// It takes longer than the live figures, so ask for it every ten seconds or so.
#[utoipa::path(get, path = "/voucher/{id}/demand", security(("session" = ["staff"])),
    params(("id" = VoucherId, Path)), responses((status = OK, body = Demand)))]
pub async fn sale_demand(State(app): State<App>, staff: Staff, Path(id): Path<VoucherId>) -> Reply<Demand> {
    must_manage(&app, &staff, id).await?;
    let db = app.db().with_long_timeout();
    let sale = sales::find(&db, id).await?.ok_or_else(sales::not_found)?;
    let (asked, line) = (demand::people_who_asked(&app, id).await?, line_figures(&db, id).await?);
    let buyers = buyers(&app, &db, &sale).await?;
    // MySQL knows of these, even if Redis has lost its count.
    let entered = line.as_ref().map_or(0, |line| line.waiting.max(line.entries.unwrap_or(0)));
    let people = asked.max(buyers).max(entered.into());
    let served = if sale.sold_by == SoldBy::Draw { sale.stock.into() } else { buyers };
    let turned_away = people.saturating_sub(served);
    Ok(Data(Demand { people, turned_away, would_have_paid: turned_away.saturating_mul(sale.pay_value.0), line }))
}

/// The people who have or had an order, with the winners who are still queued.
async fn buyers(app: &App, db: &Db, sale: &Sale) -> Result<u64> {
    let stored = sqlx::query_scalar(
        "SELECT CAST(COUNT(DISTINCT user_id) AS UNSIGNED) FROM orders WHERE voucher_id = ? AND status <> 'rejected'",
    );
    let stored: u64 = stored.bind(sale.id).fetch_one(db).await?;
    Ok(stored + sales::survey(app, sale.id).await?.map_or(0, |survey| survey.reserved))
}

async fn line_figures(db: &Db, sale: VoucherId) -> Result<Option<LineFigures>> {
    let line = sqlx::query_as(
        "SELECT waiting,
                (SELECT COUNT(*) FROM line_turns AS turns
                 WHERE turns.voucher_id = sale_lines.voucher_id AND position <= served_through AND status = 'offered') AS offers
         FROM sale_lines WHERE voucher_id = ?",
    );
    let Some(line): Option<LineFigures> = line.bind(sale).fetch_optional(db).await? else { return Ok(None) };
    let entries = match draw::find(db, sale).await?.map(|draw| draw.entries) {
        Some(None) => Some(draw::count_entries(db, sale).await?),
        frozen => frozen.flatten(),
    };
    Ok(Some(LineFigures { entries, ..line }))
}
