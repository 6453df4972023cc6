//! Staff cancel or refund one order.

use accounts::acts::{Act, Action, Subject};
use api::{Data, Done, Json, Path, Reply, Staff};
use axum::extract::State;
use payments::refunds;
use platform::App;
use sales::{
    inventory::{self, Ending, Inventory},
    orders::{self, Cause, Order, Status},
    reservations,
};
use serde::{Deserialize, Serialize};
use sqlx::MySqlConnection;
use types::{Code, Result, ids::OrderId, input::Reason, text};
use utoipa::ToSchema;

#[derive(Deserialize, ToSchema)]
pub struct Cancellation {
    /// The buyer can read it.
    reason: Reason,
}

#[derive(Deserialize, ToSchema)]
pub struct StaffRefund {
    /// The buyer can read it.
    reason: Reason,
    /// The status that the caller last saw. If the order has been used since, the refusal is `conflict`.
    seen: Option<Status>,
}

#[derive(Serialize, ToSchema)]
pub struct StaffRefundOutcome {
    /// `refunded`, or `refunding` until Stripe has made the refund, or the store that was paid has confirmed it.
    status: Status,
}

/// Cancel an unpaid order, and tell its buyer. Safe to repeat
#[utoipa::path(post, path = "/merchant/orders/{id}/cancel", security(("session" = ["staff"])),
    params(("id" = OrderId, Path)), request_body = Cancellation, responses((status = OK)))]
pub async fn cancel_for_buyer(
    State(app): State<App>,
    staff: Staff,
    Path(id): Path<OrderId>,
    Json(Cancellation { reason }): Json<Cancellation>,
) -> Result<Done> {
    reservations::store_by_id(&app, id).await?;
    let order = orders::find(app.db(), id).await?.ok_or_else(orders::not_found)?;
    staff.must_manage(order.shop_id)?;
    let cancel = async |inventory: &mut Inventory<'_>| {
        if inventory.end(&[id], Ending::Cancel(Cause::Staff(staff.user, &reason))).await? > 0 {
            act(&staff, Action::CancelOrder, &order, &reason).record(inventory.db, app.now()).await?;
        }
        orders::lock(inventory.db, id).await
    };
    let status = inventory::change(&app, app.db(), order.voucher_id, cancel).await?.status;
    if status != Status::Cancelled {
        return Err(status.refusal());
    }
    payments::settle_checkouts(&app, &[id]).await;
    Ok(Done)
}

/// Refund an order in full, and tell its buyer. Safe to repeat
///
/// An order that was redeemed or shipped can be refunded too. Its unit does not go back on sale: the stock falls by one.
#[utoipa::path(post, path = "/merchant/orders/{id}/refund", security(("session" = ["staff"])),
    params(("id" = OrderId, Path)), request_body = StaffRefund, responses((status = OK, body = StaffRefundOutcome)))]
pub async fn refund_for_buyer(
    State(app): State<App>,
    staff: Staff,
    Path(id): Path<OrderId>,
    Json(StaffRefund { reason, seen }): Json<StaffRefund>,
) -> Reply<StaffRefundOutcome> {
    let begin = async |db: &mut MySqlConnection| {
        let order = orders::lock(db, id).await?;
        staff.must_manage(order.shop_id)?;
        if order.status.is_used() && seen.is_some_and(|seen| seen != order.status) {
            return Err(Code::Conflict.because(text!(
                "该订单刚才已被使用或发货，没有退款。请查看后再决定",
                "Meanwhile this order was redeemed or shipped, so it was not refunded. Look at it again"
            )));
        }
        let payment = refunds::begin(db, &order, Cause::Staff(staff.user, &reason), app.now()).await?;
        if !order.status.is_refund_begun() {
            act(&staff, Action::RefundOrder, &order, &reason).record(db, app.now()).await?;
        }
        Ok(payment)
    };
    let payment = app.db().transaction(begin).await?;
    Ok(Data(StaffRefundOutcome { status: refunds::complete(&app, &payment).await? }))
}

fn act<'a>(staff: &Staff, action: Action, order: &Order, reason: &'a Reason) -> Act<'a> {
    let subject = Subject::Order(order.id);
    Act { by: Some(staff.user), action, subject, shop: Some(order.shop_id), reason: Some(reason) }
}
