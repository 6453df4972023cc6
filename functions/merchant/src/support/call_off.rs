//! Calling off a sale or a plain voucher. The orders are worked through by `payments::call_off`.

use accounts::acts::{Act, Action, Subject};
use api::{Data, Json, Path, Reply, Staff};
use axum::extract::State;
use platform::App;
use sales::{
    inventory::{self, Inventory},
    orders::{Status, tally},
};
use serde::{Deserialize, Serialize};
use types::{Code, Result, ids::VoucherId, input::Reason, text, time::Time};
use utoipa::ToSchema;

use crate::{access::must_manage, controls::END_SALE};

#[derive(Deserialize, ToSchema)]
pub struct CallOffForm {
    /// Its buyers can read it. A repeat does not change it.
    reason: Reason,
}

/// The counts are of all its orders, also those that had ended before.
#[derive(Serialize, ToSchema)]
pub struct CallOff {
    reason: String,
    time: Time,
    /// No order is left to cancel, and no refund to begin.
    finished: bool,
    /// Yet to be cancelled.
    unpaid: u64,
    /// Yet to be refunded. Once it has finished, these are imported orders, which were not paid here.
    paid: u64,
    /// Waiting for Stripe, or for the store that was paid.
    refunding: u64,
    cancelled: u64,
    refunded: u64,
    /// Redeemed or shipped before the call-off. They are left as they are.
    used: u64,
}

/// Call off a sale or a plain voucher: stop selling, cancel every unpaid order and refund every unused one
///
/// From the first call on, none of its orders can be paid or used. Each call works for a few seconds, and the sweeper
/// goes on by itself. To be done sooner, repeat the call until the reply says `finished`.
#[utoipa::path(post, path = "/voucher/{id}/call-off", security(("session" = ["staff"])),
    params(("id" = VoucherId, Path)), request_body = CallOffForm, responses((status = OK, body = CallOff)))]
pub async fn call_off(
    State(app): State<App>,
    staff: Staff,
    Path(id): Path<VoucherId>,
    Json(CallOffForm { reason }): Json<CallOffForm>,
) -> Reply<CallOff> {
    let shop = Some(must_manage(&app, &staff, id).await?);
    let begin = async |inventory: &mut Inventory<'_>| {
        if stop_selling(inventory, id, &reason).await? {
            let (action, subject) = (Action::CallOff, Subject::Voucher(id));
            let act = Act { by: Some(staff.user), action, subject, shop, reason: Some(&reason) };
            act.record(inventory.db, app.now()).await?;
        }
        Ok(())
    };
    inventory::change(&app, app.db(), id, begin).await?;
    if let Err(error) = payments::call_off::advance(&app, id, app.settings().service_timeout()).await {
        tracing::warn!(%error, sale = %id, "a step of a call-off is left to the next");
    }
    progress(&app, id).await.map(Data)
}

/// How far a call-off has got
#[utoipa::path(get, path = "/voucher/{id}/call-off", security(("session" = ["staff"])),
    params(("id" = VoucherId, Path)), responses((status = OK, body = CallOff)))]
pub async fn call_off_progress(State(app): State<App>, staff: Staff, Path(id): Path<VoucherId>) -> Reply<CallOff> {
    must_manage(&app, &staff, id).await?;
    progress(&app, id).await.map(Data)
}

/// False if it was called off before. A sale stays on show, as ended. A plain voucher has no end, and is delisted.
async fn stop_selling(inventory: &mut Inventory<'_>, id: VoucherId, reason: &Reason) -> Result<bool> {
    let (now, is_sale) = (inventory.now(), inventory.sale().is_some());
    let mark = sqlx::query(
        "UPDATE vouchers SET called_off = TRUE, listed = listed AND ?, plain_version = plain_version + 1
         WHERE id = ? AND NOT called_off",
    );
    if mark.bind(is_sale).bind(id).execute(&mut *inventory.db).await?.rows_affected() == 0 {
        return Ok(false);
    }
    sqlx::query(END_SALE).bind(now).bind(id).execute(inventory.edit_terms()).await?;
    let note = sqlx::query("INSERT INTO call_offs (voucher_id, reason, called_at) VALUES (?, ?, ?)");
    note.bind(id).bind(reason).bind(now).execute(&mut *inventory.db).await?;
    Ok(true)
}

async fn progress(app: &App, id: VoucherId) -> Result<CallOff> {
    let row = sqlx::query_as("SELECT reason, called_at, finished_at FROM call_offs WHERE voucher_id = ?");
    let row: Option<(String, Time, Option<Time>)> = row.bind(id).fetch_optional(app.db()).await?;
    let (reason, time, finished_at) =
        row.ok_or_else(|| Code::NotFound.because(text!("活动没有被取消", "This has not been called off")))?;
    let tally = tally::read(app, id).await?;
    let count = |status| tally.count(status);
    Ok(CallOff {
        reason,
        time,
        finished: finished_at.is_some(),
        unpaid: count(Status::Unpaid),
        paid: count(Status::Paid),
        refunding: count(Status::Refunding),
        cancelled: count(Status::Cancelled),
        refunded: count(Status::Refunded),
        used: count(Status::Redeemed) + count(Status::Shipped),
    })
}
