//! Writing entries.

use std::time::Duration;

use platform::{App, db::push_list};
use sales::orders::{self, BasisPoints, Status};
use sqlx::{MySql, MySqlConnection, QueryBuilder};
use types::{
    Result,
    ids::{OrderId, ShopId, VoucherId},
    time::Time,
};

use super::amounts::Amounts;
use crate::payment::Payment;

const PAYMENTS_PER_SWEEP: u64 = 2000;

/// A payment, and what the ledger has of it.
#[derive(sqlx::FromRow)]
struct Booked {
    #[sqlx(flatten)]
    payment: Payment,
    shop_id: ShopId,
    order_status: Status,
    made_at_commission: BasisPoints,
    #[sqlx(flatten)]
    so_far: Amounts,
}

impl Booked {
    fn select_where() -> QueryBuilder<MySql> {
        QueryBuilder::new(format!(
            "SELECT payments.*, shop_id, orders.status AS order_status, made_at_commission, so_far.*
             FROM payments JOIN orders ON orders.id = order_id JOIN vouchers ON vouchers.id = voucher_id,
                  LATERAL (SELECT {} FROM ledger WHERE payment_id = payments.id) AS so_far
             WHERE ",
            Amounts::sums()
        ))
    }

    fn difference(&self) -> Amounts {
        Amounts::of(&self.payment, self.order_status, self.made_at_commission) - self.so_far
    }

    fn is_behind(&self) -> bool {
        self.difference() != Amounts::default()
    }
}

/// Call it in each transaction that changes the payments of locked orders, or redeems or ships one, after that change.
pub async fn update(db: &mut MySqlConnection, orders: &[OrderId], now: Time) -> Result<()> {
    book(db, orders, None, now).await
}

/// As [`update`], after news of a refund at Stripe that the payment's row does not name.
pub(crate) async fn update_for_refund(
    db: &mut MySqlConnection,
    order: OrderId,
    refund: Option<&str>,
    now: Time,
) -> Result<()> {
    book(db, &[order], refund, now).await
}

async fn book(db: &mut MySqlConnection, orders: &[OrderId], refund: Option<&str>, now: Time) -> Result<()> {
    let mut select = Booked::select_where();
    push_list(select.push("order_id IN "), orders.iter().copied());
    let mut behind: Vec<Booked> = select.build_query_as().fetch_all(&mut *db).await?;
    behind.retain(Booked::is_behind);
    if behind.is_empty() {
        return Ok(());
    }
    let columns = Amounts::COLUMNS.join(", ");
    let mut insert = QueryBuilder::new(format!(
        "INSERT INTO ledger (shop_id, payment_id, method, booked_at, refund_id, {columns}) "
    ));
    insert.push_values(&behind, |mut row, booked| {
        let (payment, moved) = (&booked.payment, booked.difference());
        let is_refund = moved.refunded != moved.disputed + moved.credited;
        let refund =
            if is_refund { refund.or(payment.refund_id.as_deref()) } else { refund.filter(|_| moved.lost > 0) };
        row.push_bind(booked.shop_id).push_bind(payment.id).push_bind(payment.method).push_bind(now).push_bind(refund);
        for cents in moved.values() {
            row.push_bind(cents);
        }
    });
    insert.build().execute(db).await?;
    Ok(())
}

/// For the sweeper: books what an older release did while it ran beside this one. Each sweep looks at another slice
/// of the payments.
pub async fn catch_up(app: &App) -> Result<()> {
    let ids = sqlx::query_as("SELECT MIN(id), MAX(id) FROM payments").fetch_one(app.db()).await?;
    let (Some(first), Some(last)): (Option<u64>, Option<u64>) = ids else { return Ok(()) };
    let slices = (last - first) / PAYMENTS_PER_SWEEP + 1;
    let start = first + app.now().period(Duration::from_mins(1)) as u64 % slices * PAYMENTS_PER_SWEEP;
    let mut slice = Booked::select_where();
    slice.push("payments.id >= ").push_bind(start).push(" AND payments.id < ").push_bind(start + PAYMENTS_PER_SWEEP);
    book_late(app, slice).await
}

/// Does the same for all the payments of one voucher.
pub async fn repair(app: &App, voucher: VoucherId) -> Result<()> {
    let mut all = Booked::select_where();
    all.push("voucher_id = ").push_bind(voucher);
    book_late(app, all).await
}

async fn book_late(app: &App, mut select: QueryBuilder<MySql>) -> Result<()> {
    let payments: Vec<Booked> = select.build_query_as().fetch_all(&app.db().with_long_timeout()).await?;
    let behind: Vec<OrderId> = payments.iter().filter(|it| it.is_behind()).map(|it| it.payment.order_id).collect();
    for order in behind {
        tracing::warn!(order_id = %order, "a payment is booked late");
        let locked = async |db: &mut MySqlConnection| {
            orders::lock(db, order).await?;
            update(db, &[order], app.now()).await
        };
        app.db().transaction(locked).await?;
    }
    Ok(())
}
