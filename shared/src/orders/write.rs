//! Turns reservations into rows. This is where MySQL has the last word on who holds a unit.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use sqlx::{MySqlConnection, QueryBuilder};

use super::{Standing, Status, deadlines, for_log};
use crate::{
    App, Result,
    db::{Db, is_duplicate, push_list},
    ids::{OrderId, UserId, VoucherId},
    metrics::Metric,
    notices::{self, Notice, RECIPIENTS_PER_NOTICE},
    sales::{self, Sale},
    time::Time,
};

/// A win, on its way to MySQL.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reservation {
    pub order_id: OrderId,
    pub user_id: UserId,
    pub voucher_id: VoucherId,
}

#[derive(Clone, Copy, sqlx::FromRow)]
struct Row {
    #[sqlx(flatten)]
    order: Standing,
    voucher_id: VoucherId,
    pay_deadline: Option<Time>,
}

/// Stores reservations of one sale in one transaction. One that is stored already changes nothing, and one that
/// comes after the sale's end is still honoured. Returns how each stands.
pub async fn write(app: &App, db: &Db, sale: VoucherId, reservations: &[Reservation]) -> Result<Vec<Standing>> {
    let now = app.now();
    let order_ids = for_log(reservations.iter().map(|reservation| reservation.order_id));
    let stored = db.transaction(async |db| store(db, sale, reservations, now).await).await;
    let (new, repeated) =
        stored.inspect_err(|error| tracing::warn!(%error, order_ids, %sale, "orders were not stored"))?;
    tracing::info!(order_ids, %sale, "orders are stored");
    for Row { order, .. } in new.iter().filter(|row| row.order.status == Status::Rejected) {
        tracing::warn!(order_id = %order.id, %sale, "an order is rejected, because Redis had lost data");
        Metric::RejectedOrders.record(app, 1);
    }
    let rows = [new, repeated].concat();

    let orders: Vec<Standing> = rows.iter().map(|row| row.order).collect();
    let unpaid = || rows.iter().filter(|row| row.order.status == Status::Unpaid);
    let winners: Vec<OrderId> = unpaid().map(|row| row.order.id).collect();
    let wins = winners.chunks(RECIPIENTS_PER_NOTICE).map(|orders| Notice::Win { orders: orders.to_vec() });
    let due: Vec<_> = unpaid().filter_map(|row| Some((row.order.id, row.pay_deadline?))).collect();
    // The rows are safe, so nothing from here on fails the batch: the sweeper makes up for a lost sync or deadline.
    let follow_ups = tokio::join!(
        sales::sync_orders(app, sale, &orders),
        deadlines::schedule(app, &due),
        notices::send_after(app, Duration::ZERO, wins.collect::<Vec<_>>()),
    );
    for error in <[Result<()>; 3]>::from(follow_ups).into_iter().filter_map(Result::err) {
        tracing::warn!(%error, %sale, "orders are stored, but a follow-up failed");
    }
    Ok(orders)
}

/// The rows that it inserted, and those that it found in place.
async fn store(
    db: &mut MySqlConnection,
    id: VoucherId,
    reservations: &[Reservation],
    now: Time,
) -> Result<(Vec<Row>, Vec<Row>)> {
    let sale = sales::lock(db, id).await?.ok_or_else(sales::not_found)?;
    let pay_deadline = sale.pay_within_seconds.map(|seconds| now + Duration::from_secs(seconds.into()));
    // Nearly every batch is new. One that is not runs into a unique key, and MySQL undoes that statement alone.
    let (mut new, mut repeated) = decide(&sale, &[], reservations, pay_deadline)?;
    match insert(db, &sale, &new, now).await {
        Err(error) if is_duplicate(&error) => {
            let known = rows_that_matter(db, id, reservations).await?;
            (new, repeated) = decide(&sale, &known, reservations, pay_deadline)?;
            insert(db, &sale, &new, now).await?;
        }
        inserted => inserted?,
    }
    Ok((new, repeated))
}

/// The rows that have one of these ids, and the live orders of these buyers.
async fn rows_that_matter(db: &mut MySqlConnection, sale: VoucherId, reservations: &[Reservation]) -> Result<Vec<Row>> {
    const SELECT: &str = "SELECT id, user_id, status, voucher_id, pay_deadline FROM orders WHERE ";
    let mut query = QueryBuilder::new(SELECT);
    push_list(query.push("id IN "), reservations.iter().map(|reservation| reservation.order_id));
    query.push(" UNION ALL ").push(SELECT).push("voucher_id = ").push_bind(sale);
    push_list(query.push(" AND holder_id IN "), reservations.iter().map(|reservation| reservation.user_id));
    Ok(query.build_query_as().fetch_all(db).await?)
}

/// The rows to insert, and those that a repeated message found in place.
fn decide(
    sale: &Sale,
    known: &[Row],
    reservations: &[Reservation],
    pay_deadline: Option<Time>,
) -> Result<(Vec<Row>, Vec<Row>)> {
    let mut by_id: HashMap<OrderId, Row> = known.iter().map(|row| (row.order.id, *row)).collect();
    let live = known.iter().filter(|row| row.voucher_id == sale.id && row.order.status.is_live());
    let mut holders: HashSet<UserId> = live.map(|row| row.order.user_id).collect();
    let mut left = sale.stock - sale.taken;
    let (mut new, mut repeated) = (Vec::new(), Vec::new());
    for &Reservation { order_id: id, user_id, .. } in reservations {
        match by_id.get(&id) {
            Some(row) if (row.order.user_id, row.voucher_id) == (user_id, sale.id) => repeated.push(*row),
            Some(_) => return Err(anyhow::anyhow!("order id {id} belongs to another buyer or sale").into()),
            None => {
                let accepted = left > 0 && holders.insert(user_id);
                left -= u32::from(accepted);
                let order = Standing { id, user_id, status: if accepted { Status::Unpaid } else { Status::Rejected } };
                let row = Row { order, voucher_id: sale.id, pay_deadline: pay_deadline.filter(|_| accepted) };
                by_id.insert(id, row);
                new.push(row);
            }
        }
    }
    Ok((new, repeated))
}

async fn insert(db: &mut MySqlConnection, sale: &Sale, rows: &[Row], now: Time) -> sqlx::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let mut insert = QueryBuilder::new(
        "INSERT INTO orders (id, user_id, voucher_id, in_sale, status, price, created_at, pay_deadline) ",
    );
    insert.push_values(rows, |mut values, Row { order, pay_deadline, .. }| {
        values.push_bind(order.id).push_bind(order.user_id).push_bind(sale.id).push("TRUE").push_bind(order.status);
        values.push_bind(sale.pay_value).push_bind(now).push_bind(pay_deadline);
    });
    insert.build().execute(&mut *db).await?;

    let accepted = rows.iter().filter(|row| row.order.status.is_live()).count() as u64;
    sqlx::query("UPDATE sales SET taken = taken + ? WHERE voucher_id = ?")
        .bind(accepted)
        .bind(sale.id)
        .execute(db)
        .await?;
    Ok(())
}
