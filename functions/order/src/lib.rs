//! A buyer's own orders.

mod attempts;
mod plain;
mod view;

use std::time::{Duration, Instant};

use api::{Caller, Data, Done, Json, Path, Query, Reply, Routes, routes};
use axum::extract::State;
use platform::App;
use sales::{
    inventory::{self, Ending, Inventory},
    orders::{self, AddressChange, Cause, Status},
    reservations::{self, Found},
};
use serde::Deserialize;
use sqlx::MySqlConnection;
use types::{Result, ids::OrderId, whole_number};
use utoipa::IntoParams;

use crate::view::{OrderDetail, OrderView};

/// A waiting request holds an instance, so it waits briefly.
const MAX_WAIT: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(100);

pub fn routes() -> Routes {
    routes![my_orders, plain::buy_voucher, get_order, cancel_order, change_my_address]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Before {
    /// The id of the last order of the previous page.
    before: Option<OrderId>,
}

whole_number!(Seconds(u64), 0..=86_400);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Wait {
    /// Seconds to wait while the order is `reserved`. More than 3 means 3.
    #[param(inline)]
    wait: Option<Seconds>,
}

/// My orders, newest first, 20 at a time
///
/// A win that is still in the queue is `reserved`.
#[utoipa::path(get, path = "/voucher-order", security(("session" = [])), params(Before),
    responses((status = OK, body = Vec<OrderView>)))]
async fn my_orders(State(app): State<App>, Caller(buyer): Caller, Query(page): Query<Before>) -> Reply<Vec<OrderView>> {
    view::page(&app, buyer, page.before).await.map(Data)
}

/// One of my orders, with its history
#[utoipa::path(get, path = "/voucher-order/{id}", security(("session" = [])), params(("id" = OrderId, Path), Wait),
    responses((status = OK, body = OrderDetail)))]
async fn get_order(
    State(app): State<App>,
    Caller(buyer): Caller,
    Path(id): Path<OrderId>,
    Query(Wait { wait }): Query<Wait>,
) -> Reply<OrderDetail> {
    let until = Instant::now() + wait.map_or(Duration::ZERO, |wait| Duration::from_secs(wait.0).min(MAX_WAIT));
    loop {
        match reservations::find_own(&app, buyer, id).await? {
            Found::Stored(_) => return view::stored(&app, buyer, id).await.map(Data),
            _ if Instant::now() + POLL < until => tokio::time::sleep(POLL).await,
            Found::Reserved(reservation) => return view::reserved(&app, reservation).await.map(Data),
            Found::InTransit => return Err(reservations::in_transit()),
        }
    }
}

/// Cancel an unpaid order, which puts its unit back on sale
#[utoipa::path(post, path = "/voucher-order/{id}/cancel", security(("session" = [])), params(("id" = OrderId, Path)),
    responses((status = OK)))]
async fn cancel_order(State(app): State<App>, Caller(buyer): Caller, Path(id): Path<OrderId>) -> Result<Done> {
    let mut order = reservations::store_own(&app, buyer, id).await?;
    // Any other status is final as far as cancelling goes, so a repeat does not take the sale's lock.
    if order.status == Status::Unpaid {
        let cancel = async |inventory: &mut Inventory<'_>| {
            inventory.end(&[id], Ending::Cancel(Cause::Buyer(buyer))).await?;
            orders::lock(inventory.db, id).await
        };
        order = inventory::change(&app, app.db(), order.voucher_id, cancel).await?;
    }
    if order.status != Status::Cancelled {
        return Err(order.status.refusal());
    }
    payments::settle_checkouts(&app, &[id]).await;
    Ok(Done)
}

/// Correct the delivery address of my order of goods, until it is shipped
#[utoipa::path(put, path = "/voucher-order/{id}/address", security(("session" = [])), params(("id" = OrderId, Path)),
    request_body = AddressChange, responses((status = OK)))]
async fn change_my_address(
    State(app): State<App>,
    Caller(buyer): Caller,
    Path(id): Path<OrderId>,
    Json(change): Json<AddressChange>,
) -> Result<Done> {
    reservations::store_own(&app, buyer, id).await?;
    let locked = async |db: &mut MySqlConnection| {
        let order = orders::lock(db, id).await?;
        change.make(db, &order).await
    };
    app.db().transaction(locked).await.map(|_| Done)
}
