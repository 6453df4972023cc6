//! An order as its buyer sees it.

use std::cmp::Reverse;

use payments::OrderPayment;
use platform::App;
use sales::{
    orders::{self, Kind, OrderEvent, RedeemCode, Reservation, Shipping, Status, Terms},
    reservations,
};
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

const PAGE_SIZE: usize = 20;

macro_rules! select_orders {
    ($orders:literal, $condition:literal) => {
        concat!(
            "SELECT orders.id, voucher_id, shop_id, shops.name AS shop_name, kind, vouchers.images, status, price,
                    orders.created_at, pay_deadline, IF(status IN ('paid', 'redeemed'), redeem_code, NULL) AS redeem_code,
                    EXISTS (SELECT 1 FROM payments WHERE payments.order_id = orders.id AND payments.status = 'open')
                        AS has_open_checkout,
                    deliveries.name, phone, line, tracking,",
            sales::terms_columns!(),
            $orders,
            " STRAIGHT_JOIN vouchers ON vouchers.id = voucher_id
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

/// It stores nothing, since that would take a sale's lock from the writer.
pub async fn page(app: &App, buyer: UserId, before: Option<OrderId>) -> Result<Vec<OrderView>> {
    let before = before.unwrap_or(OrderId(u64::MAX));
    // Redis first: a win leaves the outbox only once it has a row.
    let mut wins = reservations::of_buyer(app, buyer).await?;
    let mut page = stored_page(app, buyer, before).await?;
    wins.retain(|win| win.order_id < before && page.iter().all(|order| order.id != win.order_id));
    reservations::queue_again(app, &wins).await?;
    for win in wins {
        page.push(OrderView::of_win(app, win).await?);
    }
    page.sort_by_key(|order| Reverse(order.id));
    page.truncate(PAGE_SIZE);
    Ok(page)
}

async fn stored_page(app: &App, buyer: UserId, before: OrderId) -> Result<Vec<OrderView>> {
    // The page is cut before the joins. MySQL might otherwise join all of the buyer's orders, and then sort them.
    let page = sqlx::query_as(select_orders!(
        "FROM (SELECT id AS page_id FROM orders FORCE INDEX (of_buyer) WHERE user_id = ? AND id < ?
               ORDER BY id DESC LIMIT ?) AS page
         STRAIGHT_JOIN orders ON orders.id = page_id",
        ""
    ));
    Ok(page.bind(buyer).bind(before).bind(PAGE_SIZE as u64).fetch_all(app.db()).await?)
}

pub async fn stored(app: &App, buyer: UserId, id: OrderId) -> Result<OrderDetail> {
    let order =
        sqlx::query_as(select_orders!("FROM orders", "WHERE orders.id = ?")).bind(id).fetch_optional(app.db()).await?;
    let order: OrderView = order.ok_or_else(orders::not_found)?;
    let history = orders::history(app.db(), id, OrderEvent::first(order.status, order.create_time)).await?;
    let history = history.into_iter().map(OrderEvent::for_buyer).collect();
    let payments = payments::payments_of(app.db(), id).await?;
    let sale = attempts::tries(app.db(), buyer, order.voucher_id, id, order.status).await?;
    Ok(OrderDetail { order, history, payments, sale, server_time: app.now() })
}

pub async fn reserved(app: &App, win: Reservation) -> Result<OrderDetail> {
    let order = OrderView::of_win(app, win).await?;
    let history = vec![OrderEvent::first(order.status, order.create_time)];
    let sale = attempts::tries(app.db(), win.user_id, win.voucher_id, order.id, order.status).await?;
    Ok(OrderDetail { order, history, payments: Vec::new(), sale, server_time: app.now() })
}

impl OrderView {
    /// An order that has no row yet is described from its voucher.
    async fn of_win(app: &App, win: Reservation) -> Result<Self> {
        let (id, voucher_id) = (win.order_id, win.voucher_id);
        let voucher =
            sqlx::query("SELECT vouchers.*, name FROM vouchers JOIN shops ON shops.id = shop_id WHERE vouchers.id = ?");
        let voucher = voucher.bind(voucher_id).fetch_one(app.db()).await?;
        Ok(Self {
            id,
            voucher_id,
            shop_id: voucher.try_get("shop_id")?,
            shop_name: voucher.try_get("name")?,
            kind: voucher.try_get("kind")?,
            terms: Terms::from_row(&voucher)?,
            images: voucher.try_get("images")?,
            status: Status::Reserved,
            price: voucher.try_get("pay_value")?,
            create_time: id.made_at(),
            pay_deadline: None,
            has_open_checkout: false,
            redeem_code: None,
            shipping: Shipping::default(),
        })
    }
}
