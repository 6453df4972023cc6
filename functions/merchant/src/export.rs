//! A voucher's orders as a CSV file.

use accounts::acts::{Act, Action, Subject};
use anyhow::Context;
use api::{Path, Query, Staff};
use axum::{extract::State, response::IntoResponse};
use platform::{App, db::Db};
use sales::orders::{Kind, Status};
use serde::Deserialize;
use sqlx::{MySql, QueryBuilder};
use types::{Code, Result, ids::VoucherId, input::Reason, text, text::Language, whole_number};
use utoipa::IntoParams;

use crate::{
    access::must_manage,
    reports::{SHOP_ORDER_COLUMNS, ShopOrder, select_shop_orders},
    spreadsheet::{self, as_money, as_text, as_time},
};

whole_number!(Part(u64), 1..=1_000_000);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Selection {
    status: Option<Status>,
    /// From 1 to the reply's `X-Parts`.
    #[param(inline)]
    part: Option<Part>,
    /// For the log.
    #[param(inline)]
    reason: Option<Reason>,
}

#[derive(sqlx::FromRow)]
struct Line {
    #[sqlx(flatten)]
    order: ShopOrder,
    sku: Option<String>,
}

const SKU_COLUMN: &str = concat!(
    "(SELECT IF(old_number IS NULL, sku, old_sku) FROM vouchers",
    sales::terms_join!(),
    "WHERE vouchers.id = orders.voucher_id) AS sku"
);

/// Even of the longest rows, this many fit in the 6 MB that a Lambda function may answer.
fn rows_per_part(kind: Kind) -> u64 {
    match kind {
        Kind::Voucher => 10_000,
        Kind::Goods => 2_000,
    }
}

/// Export the orders of a voucher or a sale, oldest first
///
/// A big sale comes in parts. The file's name and the header `X-Parts` say how many.
#[utoipa::path(get, path = "/voucher/{id}/orders.csv", security(("session" = ["staff"])),
    params(("id" = VoucherId, Path), Selection), responses((status = OK, body = String, content_type = "text/csv")))]
pub async fn export_orders(
    State(app): State<App>,
    staff: Staff,
    language: Language,
    Path(id): Path<VoucherId>,
    Query(which): Query<Selection>,
) -> Result<impl IntoResponse> {
    let shop = Some(must_manage(&app, &staff, id).await?);
    let (part, status) = (which.part.map_or(1, |part| part.0), which.status);
    let (orders, parts) = app.db().report(async |db| read_part(db, id, status, part).await).await?;
    let (action, subject, detail) = (Action::ExportOrders, Subject::Voucher(id), format!("{part}/{parts}"));
    let act = Act { by: Some(staff.user), action, subject, shop, reason: which.reason.as_ref() };
    app.db().transaction(async |db| act.record_with(db, app.now(), &detail).await).await?;
    let headers = spreadsheet::headers(&format!("orders-{id}-{part}-of-{parts}"));
    Ok((headers, [("x-parts", parts.to_string())], to_csv(&orders, language).context("writing a CSV file")?))
}

/// With the number of parts.
async fn read_part(db: &Db, id: VoucherId, status: Option<Status>, part: u64) -> Result<(Vec<Line>, u64)> {
    let mut size = QueryBuilder::new("SELECT kind, (SELECT COUNT(*)");
    push_selection(&mut size, id, status);
    let size = size.push(") FROM vouchers WHERE id = ").push_bind(id);
    let (kind, count): (Kind, i64) = size.build_query_as().fetch_one(db).await?;
    let rows = rows_per_part(kind);
    let parts = count.unsigned_abs().div_ceil(rows).max(1);
    if part > parts {
        return Err(Code::NotFound.because(text!("导出文件只有 {parts} 份", "The export has only {parts} parts")));
    }

    let mut select = select_shop_orders(&format!("{SHOP_ORDER_COLUMNS}, {SKU_COLUMN}"), id, status);
    push_selection(select.push(" AND orders.id >= (SELECT id"), id, status);
    select.push(" ORDER BY id LIMIT 1 OFFSET ").push_bind((part - 1) * rows);
    let lines = select.push(") ORDER BY orders.id LIMIT ").push_bind(rows).build_query_as().fetch_all(db).await?;
    Ok((lines, parts))
}

fn push_selection(sql: &mut QueryBuilder<MySql>, voucher: VoucherId, status: Option<Status>) {
    sql.push(" FROM orders WHERE voucher_id = ").push_bind(voucher);
    if let Some(status) = status {
        sql.push(" AND status = ").push_bind(status);
    }
}

fn to_csv(lines: &[Line], language: Language) -> anyhow::Result<Vec<u8>> {
    let titles = text!(
        "订单号,用户编号,昵称,状态,金额,下单时间,付款时间,核销或发货时间,收货人,电话,地址,运单号,时区,SKU",
        "Order,Buyer,Nickname,Status,Price,Ordered,Paid,Redeemed or shipped,Recipient,Phone,Address,Tracking,Time zone,SKU",
    );
    let mut file = spreadsheet::begin(titles.in_language(language))?;
    for Line { order, sku } in lines {
        let address = order.shipping.address.as_ref();
        let typed = [address.map(|a| &a.name.0), address.map(|a| &a.phone.0), address.map(|a| &a.line.0)];
        let typed =
            typed.into_iter().chain([order.shipping.tracking.as_ref()]).map(|text| as_text(text.map_or("", |t| t)));
        let times = [Some(order.create_time), order.pay_time, order.use_time].map(as_time);
        let price = as_money(order.price.0.cast_signed());
        let status = status_in(language, order.status).to_owned();
        let facts =
            [as_text(&order.id.to_string()), order.user_id.to_string(), as_text(&order.nick_name), status, price];
        let end = [spreadsheet::zone(), as_text(sku.as_deref().unwrap_or_default())];
        file.write_record(facts.into_iter().chain(times).chain(typed).chain(end))?;
    }
    Ok(file.into_inner()?)
}

/// The words of the console.
fn status_in(language: Language, status: Status) -> &'static str {
    match (language, status) {
        (Language::En, _) => status.into(),
        (_, Status::Reserved) => "确认中",
        (_, Status::Unpaid) => "待付款",
        (_, Status::Paid) => "已付款",
        (_, Status::Redeemed) => "已核销",
        (_, Status::Shipped) => "已发货",
        (_, Status::Refunding) => "退款中",
        (_, Status::Refunded) => "已退款",
        (_, Status::Cancelled) => "已取消",
        (_, Status::Expired) => "已超时",
        (_, Status::Rejected) => "未成立",
    }
}
