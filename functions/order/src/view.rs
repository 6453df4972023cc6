//! An order as its buyer sees it.

use payments::OrderPayment;
use platform::App;
use sales::orders::{self, Kind, OrderEvent, RedeemCode, Reservation, Shipping, Status, Terms};
use serde::Serialize;
use serde_with::skip_serializing_none;
use sqlx::{FromRow, Row};
use types::{
    Result,
    ids::{OrderId, ShopId, UserId, VoucherId},
    input::Cents,
    time::Time,
};
use utoipa::ToSchema;

use crate::attempts::{self, TriesInSale};

const PAGE_SIZE: u32 = 20;

macro_rules! select_orders {
    ($condition:literal) => {
        concat!(
            "SELECT orders.id, voucher_id, shop_id, shops.name AS shop_name, kind, vouchers.images, status, price,
                    orders.created_at, pay_deadline, IF(status IN ('paid', 'redeemed'), redeem_code, NULL) AS redeem_code,
                    EXISTS (SELECT 1 FROM payments WHERE payments.order_id = orders.id AND payments.status = 'open')
                        AS has_open_checkout,
                    deliveries.name, phone, line, tracking,",
            sales::terms_columns!(),
            "FROM orders
             STRAIGHT_JOIN vouchers ON vouchers.id = voucher_id
             STRAIGHT_JOIN shops ON shops.id = shop_id
             LEFT JOIN deliveries ON order_id = orders.id",
            sales::terms_join!(),
            $condition
        )
    };
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
#[schema(as = Order)]
pub struct OrderView {
    id: OrderId,
    voucher_id: VoucherId,
    shop_id: ShopId,
    shop_name: String,
    kind: Kind,
    #[serde(flatten)]
    #[sqlx(flatten)]
    terms: Terms,
    images: String,
    status: Status,
    price: Cents,
    #[sqlx(rename = "created_at")]
    create_time: Time,
    /// Absent if the order never expires.
    pay_deadline: Option<Time>,
    /// The buyer has been sent to Stripe's page, and may have paid there without our having heard yet.
    has_open_checkout: bool,
    /// What to show at the till, once a voucher is paid for.
    redeem_code: Option<RedeemCode>,
    #[serde(flatten)]
    #[sqlx(flatten)]
    shipping: Shipping,
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct OrderDetail {
    #[serde(flatten)]
    order: OrderView,
    /// Oldest first.
    history: Vec<OrderEvent>,
    /// Oldest first.
    payments: Vec<OrderPayment>,
    /// Absent for a plain voucher.
    sale: Option<TriesInSale>,
    server_time: Time,
}

pub async fn page(app: &App, buyer: UserId, before: Option<OrderId>) -> Result<Vec<OrderView>> {
    let page = sqlx::query_as(select_orders!("WHERE user_id = ? AND orders.id < ? ORDER BY orders.id DESC LIMIT ?"));
    Ok(page.bind(buyer).bind(before.unwrap_or(OrderId(u64::MAX))).bind(PAGE_SIZE).fetch_all(app.db()).await?)
}

pub async fn stored(app: &App, buyer: UserId, id: OrderId) -> Result<OrderDetail> {
    let order = sqlx::query_as(select_orders!("WHERE orders.id = ?")).bind(id).fetch_optional(app.db()).await?;
    let order: OrderView = order.ok_or_else(orders::not_found)?;
    let history = orders::history(app.db(), id, OrderEvent::first(order.status, order.create_time)).await?;
    let history = history.into_iter().map(OrderEvent::for_buyer).collect();
    let payments = payments::payments_of(app.db(), id).await?;
    let sale = attempts::tries(app.db(), buyer, order.voucher_id, id, order.status).await?;
    Ok(OrderDetail { order, history, payments, sale, server_time: app.now() })
}

/// An order that has no row yet is described from its voucher.
pub async fn reserved(app: &App, reservation: Reservation) -> Result<OrderDetail> {
    let (id, voucher_id) = (reservation.order_id, reservation.voucher_id);
    let voucher =
        sqlx::query("SELECT vouchers.*, name FROM vouchers JOIN shops ON shops.id = shop_id WHERE vouchers.id = ?");
    let voucher = voucher.bind(voucher_id).fetch_one(app.db()).await?;
    let (status, create_time) = (Status::Reserved, id.made_at());
    let order = OrderView {
        id,
        voucher_id,
        shop_id: voucher.try_get("shop_id")?,
        shop_name: voucher.try_get("name")?,
        kind: voucher.try_get("kind")?,
        terms: Terms::from_row(&voucher)?,
        images: voucher.try_get("images")?,
        status,
        price: voucher.try_get("pay_value")?,
        create_time,
        pay_deadline: None,
        has_open_checkout: false,
        redeem_code: None,
        shipping: Shipping::default(),
    };
    let history = vec![OrderEvent::first(status, create_time)];
    let sale = attempts::tries(app.db(), reservation.user_id, voucher_id, id, status).await?;
    Ok(OrderDetail { order, history, payments: Vec::new(), sale, server_time: app.now() })
}
