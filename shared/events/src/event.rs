//! What an event says.

use payments::Method;
use platform::db::{Db, push_list};
use sales::orders::CauseKind;
use serde::Serialize;
use serde_with::skip_serializing_none;
use sqlx::QueryBuilder;
use types::{
    Result,
    ids::{EventCursor, OrderId, ShopId, UserId, VoucherId},
    input::Cents,
    time::Time,
};
use utoipa::ToSchema;

/// An order has got a new status.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    /// The same wherever and however often the event is seen.
    pub id: String,
    pub cursor: EventCursor,
    /// `order.` and the new status.
    #[serde(rename = "type")]
    pub kind: String,
    pub time: Time,
    order_id: OrderId,
    shop_id: ShopId,
    voucher_id: VoucherId,
    sku: Option<String>,
    price: Cents,
    user_id: UserId,
    /// The store's own id of the buyer. It goes when the account is closed, from old events too.
    external_id: Option<String>,
    /// How the order was paid, from `order.paid` on.
    method: Option<Method>,
    /// The store's own name for a payment that was made elsewhere.
    reference: Option<String>,
    /// Why the order was cancelled, or its refund begun.
    cause: Option<CauseKind>,
}

/// Oldest first. Only what never changes is read from other tables, so an event is the same each time.
pub async fn by_cursors(db: &Db, cursors: Vec<EventCursor>) -> Result<Vec<Event>> {
    if cursors.is_empty() {
        return Ok(Vec::new());
    }
    let mut select = QueryBuilder::new(concat!(
        "SELECT STRAIGHT_JOIN CONCAT('evt_', event.order_id, '_', event.status) AS id, event.id AS `cursor`,
                CONCAT('order.', event.status) AS kind, changed_at AS time, event.order_id, event.shop_id,
                orders.voucher_id, IF(old_number IS NULL, sku, old_sku) AS sku, orders.price, orders.user_id,
                external_id, payments.method, payments.reference, step.cause
         FROM order_events AS event
         JOIN orders ON orders.id = event.order_id
         JOIN users ON users.id = orders.user_id
         JOIN vouchers ON vouchers.id = orders.voucher_id",
        sales::terms_join!(),
        "LEFT JOIN payments ON paid_order_id = orders.id AND event.status <> 'unpaid'
         LEFT JOIN order_steps AS step ON step.order_id = orders.id AND step.status = event.status
         WHERE event.id IN "
    ));
    push_list(&mut select, cursors);
    Ok(select.push(" ORDER BY event.id").build_query_as().fetch_all(db).await?)
}
