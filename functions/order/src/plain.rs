//! Buying a plain voucher. It has no stock to race for, so its order goes straight to MySQL.

use std::time::Duration;

use accounts::barred;
use api::{Buyer, Data, Json, Reply};
use axum::extract::State;
use platform::{App, db::is_duplicate};
use sales::{
    deadlines,
    orders::{self, Status},
};
use serde::Deserialize;
use sqlx::MySqlConnection;
use types::{
    Code, Result,
    ids::{OrderId, UserId, VoucherId},
    input::OperationId,
    text,
    time::Time,
};
use utoipa::ToSchema;

const TIME_TO_PAY: Duration = Duration::from_mins(15);
/// Each unpaid order costs messages and a warning, and nothing else would limit them.
const MAX_UNPAID: i64 = 20;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlainPurchase {
    voucher_id: VoucherId,
    /// A repeat with the same id returns the same order.
    operation_id: Option<OperationId>,
}

/// Order a plain voucher, to be paid within 15 minutes
///
/// A buyer with 20 such orders unpaid is refused with `too_many_unpaid`.
#[utoipa::path(post, path = "/voucher-order", security(("session" = [])), request_body = PlainPurchase,
    responses((status = OK, body = OrderId)))]
pub async fn buy_voucher(
    State(app): State<App>,
    Buyer(buyer): Buyer,
    Json(purchase): Json<PlainPurchase>,
) -> Reply<OrderId> {
    let (id, now) = (orders::new_id(&app, buyer).await?, app.now());
    let place = async |db: &mut MySqlConnection| {
        // One buyer's purchases take turns, so that presses at the same moment see each other.
        barred::lock_unbarred(db, buyer).await?;
        match purchase.earlier_order(db, buyer).await? {
            Some(earlier) => Ok(earlier),
            None if unpaid_orders(db, buyer, now).await? >= MAX_UNPAID => Err(Code::TooManyUnpaid.into()),
            None => purchase.insert(db, id, buyer, now).await.map(|()| id),
        }
    };
    let order = app.db().transaction(place).await?;
    if order == id
        && let Err(error) = deadlines::schedule(&app, &[(order, now + TIME_TO_PAY)]).await
    {
        tracing::warn!(%error, order_id = %order, "the expiry is left to the sweeper");
    }
    Ok(Data(order))
}

async fn unpaid_orders(db: &mut MySqlConnection, buyer: UserId, now: Time) -> Result<i64> {
    // Ids begin with their time, so this reads only the buyer's latest orders.
    let count = sqlx::query_scalar(
        "SELECT COUNT(*) FROM orders FORCE INDEX (of_buyer) WHERE user_id = ? AND id >= ? AND status = 'unpaid' AND NOT in_sale",
    );
    Ok(count.bind(buyer).bind(OrderId::new(now - TIME_TO_PAY, 0, 0)).fetch_one(db).await?)
}

impl PlainPurchase {
    async fn earlier_order(&self, db: &mut MySqlConnection, buyer: UserId) -> Result<Option<OrderId>> {
        let earlier = sqlx::query_as("SELECT id, voucher_id FROM orders WHERE operation_id = ? AND user_id = ?");
        match earlier.bind(&self.operation_id).bind(buyer).fetch_optional(db).await? {
            Some((order, voucher)) if self.voucher_id.eq(&voucher) => Ok(Some(order)),
            Some(_) => Err(Code::OperationReused.into()),
            None => Ok(None),
        }
    }

    async fn insert(&self, db: &mut MySqlConnection, id: OrderId, buyer: UserId, now: Time) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO orders (id, user_id, voucher_id, in_sale, status, price, made_on_terms, created_at, pay_deadline,
                                 operation_id, made_at_commission)
             SELECT ?, ?, id, FALSE, 'unpaid', pay_value, terms_number, ?, ?, ?,
                    (SELECT commission_basis_points FROM shops WHERE shops.id = shop_id)
             FROM vouchers
             WHERE id = ? AND listed AND NOT called_off AND IFNULL(valid_until > ?, TRUE)
               AND NOT EXISTS (SELECT * FROM sales WHERE sales.voucher_id = vouchers.id)",
        );
        let insert = insert.bind(id).bind(buyer).bind(now).bind(now + TIME_TO_PAY).bind(&self.operation_id);
        match insert.bind(self.voucher_id).bind(now).execute(&mut *db).await {
            Ok(done) if done.rows_affected() == 0 => {
                Err(Code::NotFound.because(text!("代金券不存在、已下架或只能秒杀", "No such plain voucher is on sale")))
            }
            // The order's id clashed. A new attempt has a new one.
            Err(error) if is_duplicate(&error) => Err(Code::Busy.into()),
            Err(error) => Err(error.into()),
            Ok(_) => Ok(orders::record_change(db, self.voucher_id, &[(id, Status::Unpaid)], now).await?),
        }
    }
}
