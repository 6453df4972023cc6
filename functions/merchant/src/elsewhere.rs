//! A store's own checkout: it says that an order was paid, and that a refund was made.

use api::{Data, Done, Json, Path, Reply, Staff};
use axum::extract::State;
use payments::elsewhere::{self, PaidElsewhere};
use platform::App;
use sales::{
    orders::{self, Status},
    reservations,
};
use serde::Serialize;
use types::{Result, ids::OrderId};
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct PaidOutcome {
    /// `paid`, or for a repeat whatever the order has become since.
    status: Status,
}

/// Say that an order was paid elsewhere, at its price. Safe to repeat with the same reference
///
/// If the order cannot take the money, because it has ended or another payment has paid it, the refusal is
/// `give_money_back` and its `data` is the order's status. Nothing is recorded then, so no event will ask for that refund.
#[utoipa::path(post, path = "/merchant/orders/{id}/paid", security(("session" = ["staff"])),
    params(("id" = OrderId, Path)), request_body = PaidElsewhere, responses((status = OK, body = PaidOutcome)))]
pub async fn mark_paid(
    State(app): State<App>,
    staff: Staff,
    Path(id): Path<OrderId>,
    Json(paid): Json<PaidElsewhere>,
) -> Reply<PaidOutcome> {
    staff.must_manage(reservations::store_any(&app, id).await?.shop_id)?;
    Ok(Data(PaidOutcome { status: elsewhere::pay(&app, id, &paid, staff.user).await? }))
}

/// Confirm that the money for an order that was paid elsewhere has been given back. Safe to repeat
///
/// Such an order stays `refunding` until then, whoever began the refund.
#[utoipa::path(post, path = "/merchant/orders/{id}/refunded", security(("session" = ["staff"])),
    params(("id" = OrderId, Path)), responses((status = OK)))]
pub async fn confirm_refund(State(app): State<App>, staff: Staff, Path(id): Path<OrderId>) -> Result<Done> {
    let order = orders::find(app.db(), id).await?.ok_or_else(orders::not_found)?;
    staff.must_manage(order.shop_id)?;
    elsewhere::confirm_refund(&app, &order, staff.user).await.map(|()| Done)
}
