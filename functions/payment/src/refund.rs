//! A buyer's request for their money back.

use api::{Buyer, Data, Path, Reply};
use axum::extract::State;
use payments::refunds;
use platform::App;
use sales::{
    orders::{Cause, Status},
    reservations,
};
use serde::Serialize;
use types::ids::OrderId;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct RefundOutcome {
    /// `refunded`, or `refunding` until Stripe has made the refund, or the store that was paid has confirmed it.
    status: Status,
}

/// Get the money back for a paid order that is not yet redeemed or shipped
#[utoipa::path(post, path = "/voucher-order/{id}/refund", security(("session" = [])), params(("id" = OrderId, Path)),
    responses((status = OK, body = RefundOutcome)))]
pub async fn refund_order(
    State(app): State<App>,
    Buyer(buyer): Buyer,
    Path(id): Path<OrderId>,
) -> Reply<RefundOutcome> {
    reservations::store_own(&app, buyer, id).await?;
    Ok(Data(RefundOutcome { status: refunds::refund(&app, id, Cause::Buyer(buyer)).await? }))
}
