//! What was sent to a webhook, and asking for a test or a repeat.

use api::{Data, Done, Path, Query, Reply, Staff};
use axum::extract::State;
use events::webhooks::{AT_ONCE, AttemptOutcome, TEST_TYPE, schedule};
use platform::App;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use sqlx::{MySqlConnection, QueryBuilder};
use types::{
    Code, Result,
    ids::{DeliveryId, OrderId, WebhookId},
    time::Time,
};
use utoipa::{IntoParams, ToSchema};

use super::access;

const PAGE_SIZE: u32 = 20;

/// An event that was sent to a webhook, or a test.
#[skip_serializing_none]
#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct WebhookDelivery {
    id: DeliveryId,
    #[serde(rename = "type")]
    kind: String,
    order_id: Option<OrderId>,
    attempts: u32,
    /// Of the last attempt, as are `outcome` and `httpStatus`.
    attempt_time: Option<Time>,
    outcome: Option<AttemptOutcome>,
    http_status: Option<u16>,
    /// The earliest time of the next attempt, if there will be one.
    retry_time: Option<Time>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// The id of the last delivery seen.
    before: Option<DeliveryId>,
    /// Only those that the receiver has not taken.
    undelivered: Option<bool>,
}

/// A webhook's deliveries, newest first, 20 a page
#[utoipa::path(get, path = "/merchant/webhooks/{id}/deliveries", security(("session" = ["owner"])),
    params(("id" = WebhookId, Path), Filter), responses((status = OK, body = Vec<WebhookDelivery>)))]
pub async fn list_deliveries(
    State(app): State<App>,
    staff: Staff,
    Path(id): Path<WebhookId>,
    Query(filter): Query<Filter>,
) -> Reply<Vec<WebhookDelivery>> {
    let feed = sqlx::query_scalar("SELECT shop_id FROM webhooks WHERE id = ?").bind(id);
    access::must_own(&staff, feed.fetch_optional(app.db()).await?)?;
    let (index, only) =
        if filter.undelivered == Some(true) { ("undelivered", "AND is_delivered = FALSE") } else { ("of_webhook", "") };
    let mut select = QueryBuilder::new(format!(
        "SELECT delivery.id, IFNULL(CONCAT('order.', event.status), '{TEST_TYPE}') AS kind, order_id, attempts,
                attempted_at AS attempt_time, outcome, http_status, due_at AS retry_time
         FROM webhook_deliveries AS delivery FORCE INDEX ({index}) LEFT JOIN order_events AS event ON event.id = event_id
         WHERE webhook_id = "
    ));
    select.push_bind(id).push(" AND delivery.id < ").push_bind(filter.before.map_or(u64::MAX, u64::from));
    select.push(format!(" {only} ORDER BY delivery.id DESC LIMIT {PAGE_SIZE}"));
    let mut deliveries: Vec<WebhookDelivery> = select.build_query_as().fetch_all(app.db()).await?;
    for delivery in &mut deliveries {
        delivery.retry_time = delivery.retry_time.map(|due| due.max(app.now()));
    }
    Ok(Data(deliveries))
}

/// Send a webhook a test, once
///
/// It gives the id of the delivery, which shows the outcome a moment later.
#[utoipa::path(post, path = "/merchant/webhooks/{id}/test", security(("session" = ["owner"])),
    params(("id" = WebhookId, Path)), responses((status = OK, body = DeliveryId)))]
pub async fn test_webhook(State(app): State<App>, staff: Staff, Path(id): Path<WebhookId>) -> Reply<DeliveryId> {
    let add = async |db: &mut MySqlConnection| {
        hurry(db, &staff, id).await?;
        // A second press finds the test that is still to be sent.
        let waiting = "SELECT id FROM webhook_deliveries WHERE webhook_id = ? AND due_at = ? AND event_id IS NULL";
        let waiting: Option<DeliveryId> =
            sqlx::query_scalar(waiting).bind(id).bind(AT_ONCE).fetch_optional(&mut *db).await?;
        if let Some(waiting) = waiting {
            return Ok(waiting);
        }
        let insert = sqlx::query("INSERT INTO webhook_deliveries (webhook_id, created_at, due_at) VALUES (?, ?, ?)");
        Ok(DeliveryId(insert.bind(id).bind(app.now()).bind(AT_ONCE).execute(db).await?.last_insert_id()))
    };
    let delivery = app.db().transaction(add).await?;
    schedule::look_now(&app).await.map(|()| Data(delivery))
}

/// Send a delivery again, with the same id and body
#[utoipa::path(post, path = "/merchant/webhooks/{id}/deliveries/{deliveryId}/resend", security(("session" = ["owner"])),
    params(("id" = WebhookId, Path), ("deliveryId" = DeliveryId, Path)), responses((status = OK)))]
pub async fn resend_delivery(
    State(app): State<App>,
    staff: Staff,
    Path((id, delivery)): Path<(WebhookId, DeliveryId)>,
) -> Result<Done> {
    let resend = async |db: &mut MySqlConnection| -> Result<()> {
        hurry(db, &staff, id).await?;
        let update = sqlx::query("UPDATE webhook_deliveries SET due_at = ? WHERE id = ? AND webhook_id = ?");
        let found = update.bind(AT_ONCE).bind(delivery).bind(id).execute(db).await?.rows_affected();
        if found == 0 { Err(Code::NotFound.into()) } else { Ok(()) }
    };
    app.db().transaction(resend).await?;
    schedule::look_now(&app).await.map(|()| Done)
}

/// Locks a webhook, and makes it due.
async fn hurry(db: &mut MySqlConnection, staff: &Staff, id: WebhookId) -> Result<()> {
    access::lock(db, staff, id).await?;
    sqlx::query("UPDATE webhooks SET retry_at = ? WHERE id = ?").bind(AT_ONCE).bind(id).execute(db).await?;
    Ok(())
}
