//! The race for a sale's units. MySQL is not on this path.
//!
//! A crowd meets three buffers in turn: the instance's memory, Redis, and the queue. A loser costs one round trip to
//! Redis. A winner costs two, and one message.

mod admit;
mod memory;
mod reserve;
mod sender;

use api::{Buyer, Credential, Data, Path, Peer, Query, Reply, Routes, routes};
use axum::extract::State;
use platform::{App, metrics::Metric};
use sales::orders::Reservation;
use serde::Deserialize;
use types::{
    Code, Error,
    ids::{OrderId, VoucherId},
};
use utoipa::IntoParams;

use crate::{admit::admit, memory::Memory, reserve::Outcome};

pub fn routes() -> Routes {
    routes![buy_in_sale, get_ticket]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Purchase {
    /// For a sale that needs one.
    ticket: Option<String>,
}

/// Try for a unit of a flash sale
///
/// Safe to repeat: a buyer who already has an order gets `already_ordered`, with its id as `data`.
#[utoipa::path(post, path = "/voucher-order/seckill/{id}", security(("session" = [])),
    params(("id" = VoucherId, Path), Purchase), responses((status = OK, body = OrderId)))]
async fn buy_in_sale(
    State(app): State<App>,
    Credential(token): Credential,
    Peer(address): Peer,
    Path(sale): Path<VoucherId>,
    Query(purchase): Query<Purchase>,
) -> Reply<OrderId> {
    let memory = app.state::<Memory>();
    let wanted = admit(&app, token, address, sale, memory.recall(sale, app.now())).await?;
    let outcome = reserve::reserve(&app, wanted, purchase.ticket.as_deref().unwrap_or_default()).await?;
    memory.note(sale, &outcome, app.now());
    match outcome {
        Outcome::Won => {
            Metric::Wins.record(&app, 1);
            enqueue(&app, wanted).await.map(Data)
        }
        Outcome::AlreadyReserved(order_id) => {
            Err(already_ordered(enqueue(&app, Reservation { order_id, ..wanted }).await?))
        }
        Outcome::AlreadyStored(order) => Err(already_ordered(order)),
        Outcome::Closed(closed) => Err(closed.into()),
        Outcome::Refused(code) => Err(code.into()),
    }
}

/// A buyer learns an id only once the queue has it. If the send fails, the unit stays held in the outbox, and the buyer's
/// next try or the sweeper sends it.
async fn enqueue(app: &App, reservation: Reservation) -> types::Result<OrderId> {
    sender::send_order(app, reservation).await.map(|()| reservation.order_id)
}

fn already_ordered(order: OrderId) -> Error {
    Error::from(Code::AlreadyOrdered).with_data(order)
}

/// Get my purchase ticket for a sale that has begun
#[utoipa::path(post, path = "/voucher-order/seckill/{id}/ticket", security(("session" = [])),
    params(("id" = VoucherId, Path)), responses((status = OK, body = String)))]
async fn get_ticket(State(app): State<App>, Buyer(buyer): Buyer, Path(sale): Path<VoucherId>) -> Reply<String> {
    reserve::ticket(&app, sale, buyer).await.map(Data)
}
