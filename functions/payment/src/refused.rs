//! An admin's list of the refunds that Stripe keeps refusing, and the two ways to settle one.

use api::{Admin, Data, Done, OptionalJson, Path, Reply, Why};
use axum::extract::State;
use payments::refused;
use platform::App;
use serde::Serialize;
use types::{
    Result,
    ids::{OrderId, UserId},
    input::Cents,
    time::Time,
    whole_number,
};
use utoipa::ToSchema;

whole_number!(pub RefundId(u64), 0..=9_007_199_254_740_991);

#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct RefusedRefund {
    id: RefundId,
    order_id: OrderId,
    user_id: UserId,
    nick_name: String,
    /// What the buyer is still owed.
    amount: Cents,
    /// Stripe's id of the payment, by which its dashboard finds it.
    payment_intent: String,
    pay_time: Time,
}

/// The oldest 100 refunds that Stripe has refused three times, or that a lost dispute has left
#[utoipa::path(get, path = "/payment/refused-refunds", security(("session" = ["admin"])),
    responses((status = OK, body = Vec<RefusedRefund>)))]
pub async fn list_refused_refunds(State(app): State<App>, _: Admin) -> Reply<Vec<RefusedRefund>> {
    let list = sqlx::query_as(
        "SELECT payments.id, order_id, user_id, nick_name,
                CAST(IF(payments.status = 'disputed', undisputed, amount - refunded_in_part) AS UNSIGNED) AS amount,
                CAST(IFNULL(intent_id, '') AS CHAR) AS payment_intent, payments.created_at AS pay_time
         FROM payments JOIN orders ON orders.id = order_id JOIN users ON users.id = user_id
         WHERE payments.status IN ('refunding', 'disputed') AND refund_refused ORDER BY payments.id LIMIT 100",
    );
    Ok(Data(list.fetch_all(app.db()).await?))
}

/// Ask Stripe once more for a refund that it has refused
#[utoipa::path(post, path = "/payment/refused-refunds/{id}/retry", security(("session" = ["admin"])),
    params(("id" = RefundId, Path)), request_body = Option<Why>, responses((status = OK)))]
pub async fn retry_refund(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(id): Path<RefundId>,
    OptionalJson(Why { reason }): OptionalJson<Why>,
) -> Result<Done> {
    refused::retry(&app, id.0, admin, reason.as_ref()).await.map(|()| Done)
}

/// Give the buyer store credit in place of a refund that Stripe has refused. Safe to repeat
#[utoipa::path(post, path = "/payment/refused-refunds/{id}/credit", security(("session" = ["admin"])),
    params(("id" = RefundId, Path)), request_body = Option<Why>, responses((status = OK)))]
pub async fn refund_as_credit(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(id): Path<RefundId>,
    OptionalJson(Why { reason }): OptionalJson<Why>,
) -> Result<Done> {
    refused::pay_as_credit(&app, id.0, admin, reason.as_ref()).await.map(|()| Done)
}
