//! How a sale or a plain voucher is going, for its merchant.

use std::time::Duration;

use api::{Data, Path, Query, Reply, Staff};
use axum::extract::State;
use platform::{App, queue::Queue};
use sales::{
    Sale, Statement,
    orders::{
        Shipping, Status,
        tally::{self, Tally},
    },
};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use sqlx::{MySql, QueryBuilder};
use types::{
    Result,
    ids::{OrderId, UserId, VoucherId},
    input::Cents,
    time::Time,
};
use utoipa::{IntoParams, ToSchema};

use crate::access::must_manage;

pub const PAGE_SIZE: u32 = 50;

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    /// This and the next two are 0 for a plain voucher, which has no stock.
    stock: u32,
    left: u64,
    /// Won, and not yet in MySQL.
    reserved: u64,
    unpaid: u64,
    /// The same as `unpaid`.
    #[schema(deprecated)]
    held: u64,
    /// Paid, and not yet redeemed or shipped.
    paid: u64,
    /// Redeemed or shipped.
    redeemed: u64,
    /// Messages in the order queue, of all sales. Absent if SQS did not answer.
    backlog: Option<u64>,
    /// The length of each period of the timeline.
    period_seconds: u64,
    /// Orders made in each period that had any, oldest first.
    timeline: Vec<Period>,
    server_time: Time,
}

#[derive(Serialize, ToSchema)]
struct Period {
    time: Time,
    orders: u64,
}

/// An order as the shop sees it: without the redeem code, which only the buyer may know.
#[skip_serializing_none]
#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct ShopOrder {
    pub id: OrderId,
    pub user_id: UserId,
    pub nick_name: String,
    pub status: Status,
    pub price: Cents,
    #[sqlx(rename = "created_at")]
    pub create_time: Time,
    pub pay_time: Option<Time>,
    /// When it was redeemed or shipped.
    pub use_time: Option<Time>,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub shipping: Shipping,
}

/// For a query that has `orders`, `users` and `deliveries`.
pub const SHOP_ORDER_COLUMNS: &str = "
    orders.id, user_id, nick_name, status, price, orders.created_at, deliveries.name, deliveries.phone, line, tracking,
    (SELECT taken_at FROM order_steps AS step WHERE step.order_id = orders.id AND step.status = 'paid') AS pay_time,
    (SELECT MAX(taken_at) FROM order_steps AS step
     WHERE step.order_id = orders.id AND step.status IN ('redeemed', 'shipped')) AS use_time";

/// A query of a voucher's orders, to which conditions may be added.
pub fn select_shop_orders(columns: &str, voucher: VoucherId, status: Option<Status>) -> QueryBuilder<MySql> {
    // Both are in the order of ids. Left to itself, MySQL may take another index and sort the whole sale for one page.
    let index = if status.is_some() { "by_status" } else { "of_sale" };
    let mut select = QueryBuilder::new(format!(
        "SELECT {columns}
         FROM orders FORCE INDEX ({index})
         STRAIGHT_JOIN users ON users.id = user_id
         LEFT JOIN deliveries ON order_id = orders.id
         WHERE voucher_id = "
    ));
    select.push_bind(voucher);
    if let Some(status) = status {
        select.push(" AND status = ").push_bind(status);
    }
    select
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OrderFilter {
    status: Option<Status>,
    /// The id of the last order of the previous page.
    before: Option<OrderId>,
}

/// The live figures of a sale or a plain voucher
#[utoipa::path(get, path = "/voucher/{id}/figures", security(("session" = ["staff"])),
    params(("id" = VoucherId, Path)), responses((status = OK, body = Figures)))]
pub async fn sale_figures(State(app): State<App>, staff: Staff, Path(id): Path<VoucherId>) -> Reply<Figures> {
    must_manage(&app, &staff, id).await?;
    let sale = sales::find(app.db(), id).await?;
    let (stock, taken) = sale.as_ref().map_or((0, 0), |sale| (sale.stock, sale.taken));
    let (survey, backlog) = tokio::join!(sales::survey(&app, id), Queue::Orders.backlog(&app));
    let (survey, tally) = (survey?, tally::read(&app, id).await?);
    let count = |status| tally.count(status);
    let (period_seconds, timeline) = timeline(&app, id, sale.as_ref(), &tally).await?;
    Ok(Data(Figures {
        stock,
        left: survey.map_or((stock - taken).into(), |survey| survey.left.max(0).unsigned_abs()),
        reserved: survey.map_or(0, |survey| survey.reserved),
        unpaid: count(Status::Unpaid),
        held: count(Status::Unpaid),
        paid: count(Status::Paid),
        redeemed: count(Status::Redeemed) + count(Status::Shipped),
        backlog: backlog.ok(),
        period_seconds,
        timeline,
        server_time: app.now(),
    }))
}

async fn timeline(app: &App, id: VoucherId, sale: Option<&Sale>, tally: &Tally) -> Result<(u64, Vec<Period>)> {
    let (start, end) = match sale {
        Some(sale) => (sale.begins_at, app.now().min(sale.ends_at)),
        None => {
            let created = sqlx::query_scalar("SELECT created_at FROM vouchers WHERE id = ?").bind(id);
            (created.fetch_one(app.db()).await?, app.now())
        }
    };
    let (seconds, periods) = tally.timeline(end.since(start).as_secs());
    let period = |(after, orders)| Period { time: start + Duration::from_secs(after), orders };
    Ok((seconds, periods.into_iter().map(period).collect()))
}

/// The statement of a sale or a plain voucher: its units, its money, and whether each promise holds
#[utoipa::path(get, path = "/voucher/{id}/statement", security(("session" = ["staff"])),
    params(("id" = VoucherId, Path)), responses((status = OK, body = Statement)))]
pub async fn sale_statement(State(app): State<App>, staff: Staff, Path(id): Path<VoucherId>) -> Reply<Statement> {
    must_manage(&app, &staff, id).await?;
    sales::statement(&app, id).await.map(Data)
}

/// The orders of a voucher or a sale, newest first, 50 at a time
#[utoipa::path(get, path = "/voucher/{id}/orders", security(("session" = ["staff"])),
    params(("id" = VoucherId, Path), OrderFilter), responses((status = OK, body = Vec<ShopOrder>)))]
pub async fn orders_of_voucher(
    State(app): State<App>,
    staff: Staff,
    Path(id): Path<VoucherId>,
    Query(filter): Query<OrderFilter>,
) -> Reply<Vec<ShopOrder>> {
    must_manage(&app, &staff, id).await?;
    let mut page = select_shop_orders(SHOP_ORDER_COLUMNS, id, filter.status);
    page.push(" AND orders.id < ").push_bind(filter.before.unwrap_or(OrderId(u64::MAX)));
    page.push(" ORDER BY orders.id DESC LIMIT ").push_bind(PAGE_SIZE);
    Ok(Data(page.build_query_as().fetch_all(app.db()).await?))
}
