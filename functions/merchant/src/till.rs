//! The till, where a voucher is checked and redeemed.

use std::time::Duration;

use accounts::{
    acts::{Act, Action, Subject},
    sessions::Limit,
};
use api::{Data, Json, Reply, Staff};
use axum::extract::State;
use payments::ledger;
use platform::{App, limits::Rate};
use sales::orders::{self, Order, RedeemCode, Status, Step, Terms};
use serde::{Deserialize, Serialize};
use sqlx::MySqlConnection;
use types::{
    Code, Result,
    ids::{OrderId, ShopId, VoucherId},
    text,
    time::Time,
};
use utoipa::ToSchema;

/// Faster than any till, and far too slow for guessing.
const TRIES: Limit = Limit { bucket: "redeem", rate: Rate { burst: 120, refill: Duration::from_mins(1) } };

#[derive(Deserialize, ToSchema)]
pub struct Redeem {
    code: RedeemCode,
}

/// A voucher on the terms of its order.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TillVoucher {
    order_id: OrderId,
    voucher_id: VoucherId,
    #[serde(flatten)]
    terms: Terms,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Redemption {
    #[serde(flatten)]
    voucher: TillVoucher,
    redeem_time: Time,
}

/// Check a voucher by its code, without using it
///
/// It is refused as a redemption would be.
#[utoipa::path(post, path = "/merchant/redeem/check", security(("session" = ["cashier"])), request_body = Redeem,
    responses((status = OK, body = TillVoucher)))]
pub async fn check_voucher(State(app): State<App>, staff: Staff, Json(form): Json<Redeem>) -> Reply<TillVoucher> {
    let id = order_with_code(&app, &staff, form.code).await?;
    let check = async |db: &mut MySqlConnection| {
        let order = orders::find(&mut *db, id).await?.ok_or_else(orders::not_found)?;
        usable(db, &order, app.now()).await
    };
    app.db().snapshot(check).await.map(Data)
}

/// Redeem a voucher by its code
///
/// A second try is refused with `already_redeemed`, and the first redemption as `data`. Outside its validity a voucher
/// is refused with `not_valid_yet` or `run_out`, and is itself the `data`.
#[utoipa::path(post, path = "/merchant/redeem", security(("session" = ["cashier"])), request_body = Redeem,
    responses((status = OK, body = Redemption)))]
pub async fn redeem_voucher(State(app): State<App>, staff: Staff, Json(form): Json<Redeem>) -> Reply<Redemption> {
    let id = order_with_code(&app, &staff, form.code).await?;
    let redeem = async |db: &mut MySqlConnection| {
        let (order, now) = (orders::lock(db, id).await?, app.now());
        let voucher = usable(db, &order, now).await?;
        Step::Redeem.take(db, &order, Some(staff.user), now).await?;
        let (action, subject) = (Action::RedeemOrder, Subject::Order(id));
        Act { by: Some(staff.user), action, subject, shop: Some(order.shop_id), reason: None }.record(db, now).await?;
        ledger::update(db, &[id], now).await?;
        Ok(Redemption { voucher, redeem_time: now })
    };
    app.db().transaction(redeem).await.map(Data)
}

async fn order_with_code(app: &App, staff: &Staff, code: RedeemCode) -> Result<OrderId> {
    TRIES.charge(app, staff.person).await?;
    let found = "SELECT orders.id, shop_id FROM orders JOIN vouchers ON vouchers.id = voucher_id WHERE redeem_code = ?";
    let found: Option<(OrderId, ShopId)> = sqlx::query_as(found).bind(code).fetch_optional(app.db()).await?;
    // Another shop's code gets the answer of a wrong one, so that staff cannot find out that it is good.
    let order = found.filter(|&(_, shop)| staff.works_at(shop)).map(|(order, _)| order);
    order.ok_or_else(|| Code::NotFound.because(text!("本店没有这个券码", "This shop has no voucher with that code")))
}

/// The voucher, or why it cannot be redeemed now.
async fn usable(db: &mut MySqlConnection, order: &Order, now: Time) -> Result<TillVoucher> {
    let voucher = TillVoucher { order_id: order.id, voucher_id: order.voucher_id, terms: order.terms.clone() };
    if order.status == Status::Paid {
        order.must_not_be_called_off()?;
        order.terms.validity.must_include(now).map_err(|refusal| refusal.with_data(&voucher))?;
        return Ok(voucher);
    }
    let earlier = sqlx::query_scalar("SELECT taken_at FROM order_steps WHERE order_id = ? AND status = 'redeemed'");
    let redeem_time: Time = earlier.bind(order.id).fetch_optional(db).await?.ok_or_else(|| order.status.refusal())?;
    let when = redeem_time.to_the_second();
    let refusal = Code::AlreadyRedeemed.because(text!("该券已于 {when} 使用", "This voucher was used at {when}"));
    Err(refusal.with_data(Redemption { voucher, redeem_time }))
}
