//! The note that each change of orders leaves in its own transaction. The `events` crate makes events of it later.

use serde_json::json;
use sqlx::MySqlConnection;
use types::{
    ids::{OrderId, VoucherId},
    time::Time,
};

use super::status::Status;

/// One row for any number of orders, and no lock that another transaction could wait for.
pub async fn record_change(
    db: &mut MySqlConnection,
    voucher: VoucherId,
    orders: &[(OrderId, Status)],
    now: Time,
) -> sqlx::Result<()> {
    let insert = sqlx::query("INSERT INTO order_changes (voucher_id, orders, changed_at) VALUES (?, ?, ?)");
    insert.bind(voucher).bind(json!(orders).to_string()).bind(now).execute(db).await.map(drop)
}
