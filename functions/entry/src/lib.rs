//! Entering a sale's draw or its waiting list, seeing where one stands, and leaving.
//!
//! This is the one crowd that reaches MySQL, so the function has a concurrency limit of its own.

mod conditions;
mod draw;
mod entry;
mod line;

use api::{Buyer, Caller, Data, Done, Path, Reply, Routes, routes};
use axum::{extract::State, response::Response};
use platform::App;
use sales::{Sale, SoldBy, demand};
use types::{Code, Result, ids::VoucherId};

use crate::entry::Entry;

pub fn routes() -> Routes {
    routes![get_entry, enter_sale, leave_sale]
}

/// Where I stand in a sale's draw or line
///
/// There is no `data` if I have not entered, or have left.
#[utoipa::path(get, path = "/sales/{id}/entry", security(("session" = [])), params(("id" = VoucherId, Path)),
    responses((status = OK, body = Option<Entry>)))]
async fn get_entry(State(app): State<App>, Caller(user): Caller, Path(id): Path<VoucherId>) -> Result<Response> {
    Ok(Data(Entry::find(&app, &find_sale(&app, id).await?, user).await?).if_any())
}

/// Enter a sale's draw, or join the end of its line
///
/// Safe to repeat: an entry that stands is given back as it is. After the draw's time, or once a race is sold out, the
/// state is `waiting`.
#[utoipa::path(put, path = "/sales/{id}/entry", security(("session" = [])), params(("id" = VoucherId, Path)),
    responses((status = OK, body = Entry)))]
async fn enter_sale(State(app): State<App>, Buyer(user): Buyer, Path(id): Path<VoucherId>) -> Reply<Entry> {
    let sale = find_sale(&app, id).await?;
    if !Entry::find(&app, &sale, user).await?.is_some_and(|entry| entry.stands()) {
        conditions::check(&app, &sale, user).await?;
        if sale.sold_by != SoldBy::Draw || !draw::enter(&app, id, user).await? {
            line::join(&app, &sale, user).await?;
        }
        demand::count(&app, id, user).await;
    }
    // Also for a repeat, whose first try may have died before this.
    sales::viewer::forget(&app, user).await;
    sales::stop_the_race(&app, id).await?;
    Ok(Data(Entry::find(&app, &sale, user).await?.ok_or(Code::Busy)?))
}

/// Take my entry back, or leave the line
///
/// Safe to repeat. An offer that I have not paid is cancelled, and goes to the next in line.
#[utoipa::path(delete, path = "/sales/{id}/entry", security(("session" = [])), params(("id" = VoucherId, Path)),
    responses((status = OK)))]
async fn leave_sale(State(app): State<App>, Caller(user): Caller, Path(id): Path<VoucherId>) -> Result<Done> {
    let sale = find_sale(&app, id).await?;
    // A sale that has ended may never be drawn, so nobody is told to wait for that.
    if sale.sold_by == SoldBy::Draw && app.now() < sale.ends_at {
        draw::leave(&app, id, user).await?;
        sales::viewer::forget(&app, user).await;
    }
    if sale.has_line {
        line::leave(&app, id, user).await?;
    }
    Ok(Done)
}

async fn find_sale(app: &App, id: VoucherId) -> Result<Sale> {
    sales::find(app.db(), id).await?.ok_or_else(sales::not_found)
}
