//! What is on sale, with the stock as Redis has it now.

use futures::future::join_all;
use platform::App;
use serde::Serialize;
use serde_with::skip_serializing_none;
use sqlx::FromRow;
use types::{
    Result,
    ids::{ShopId, VoucherId},
    input::{Cents, Page, Version},
    time::Time,
};
use utoipa::ToSchema;

use crate::{
    orders::{Kind, Validity},
    redis_copy::survey::survey,
    sale::{self, SoldBy},
};

pub const PAGE_SIZE: u32 = 20;
/// hm-dianping's list of a shop's vouchers has no pages, so it is cut to the newest.
const MAX_OF_A_SHOP: u32 = 200;

macro_rules! select_vouchers {
    ($rest:literal) => {
        concat!(
            "SELECT vouchers.*, shops.name AS shop_name, sales.voucher_id IS NOT NULL AS is_sale,
                    stock AS total_stock, CAST(stock - taken AS UNSIGNED) AS units_left, begins_at, ends_at, paused,
                    pay_within_seconds, wins_per_second, ticket_key IS NOT NULL AS needs_ticket, settled_at,
                    sold_by, has_line AND draw_at IS NULL AS waiting_list, waiting, draw_at,
                    beacon_round IS NOT NULL AS uses_beacon, IFNULL(needs_phone, FALSE) AS needs_phone, registered_before,
                    IFNULL(sales.version - handovers, plain_version) AS version,
                    IF(pay_within_seconds IS NULL, 0,
                       (SELECT COUNT(*) FROM (SELECT 1 FROM orders WHERE orders.voucher_id = vouchers.id AND status = 'unpaid'
                                              LIMIT 1000) AS holds)) AS held
             FROM vouchers
             JOIN shops ON shops.id = shop_id
             LEFT JOIN sales ON sales.voucher_id = vouchers.id
             LEFT JOIN sale_lines ON sale_lines.voucher_id = vouchers.id
             LEFT JOIN draws ON draws.voucher_id = vouchers.id ",
            $rest
        )
    };
}

/// What vouchers and sales have in common.
#[skip_serializing_none]
#[derive(FromRow, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    pub id: VoucherId,
    pub shop_id: ShopId,
    pub shop_name: String,
    pub kind: Kind,
    pub title: String,
    pub sub_title: Option<String>,
    pub rules: Option<String>,
    /// What the shop's own systems call it.
    pub sku: Option<String>,
    pub description: Option<String>,
    /// Joined by commas.
    pub images: String,
    pub pay_value: Cents,
    /// What the voucher is worth, or the list price of the goods.
    pub actual_value: Cents,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub validity: Validity,
    /// 0 for a plain voucher, 1 for a flash sale.
    #[sqlx(rename = "is_sale")]
    pub r#type: i8,
    pub listed: bool,
    /// Its unpaid orders are cancelled, and its unused ones refunded.
    pub called_off: bool,
    /// Who delisted it so that it cannot be listed: `admin`, or `import` if it would sell without limit at a sale's price.
    pub blocked_by: Option<String>,
    /// The admin's.
    pub block_reason: Option<String>,
    /// Rises when staff change it, its stock, or whether it is paused or listed. Orders do not raise it.
    pub version: Version,
}

#[skip_serializing_none]
#[derive(FromRow, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sale {
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub offer: Offer,
    /// Units on sale now, or to be drawn. While people wait, there are none.
    #[sqlx(rename = "units_left")]
    pub stock: u64,
    pub total_stock: u32,
    /// Orders that may yet expire and give their units back: those in the queue, and up to 1,000 unpaid ones.
    pub held: i64,
    #[sqlx(skip)]
    pub state: SaleState,
    #[sqlx(rename = "begins_at")]
    pub begin_time: Time,
    #[sqlx(rename = "ends_at")]
    pub end_time: Time,
    pub pay_within_seconds: Option<u32>,
    pub wins_per_second: Option<u32>,
    pub needs_ticket: bool,
    /// Whether it is a race with a waiting list.
    pub waiting_list: bool,
    /// Present if it is a draw.
    #[sqlx(rename = "draw_at")]
    pub draw_time: Option<Time>,
    pub uses_beacon: bool,
    /// Whether its draw has yet to be made.
    #[sqlx(skip)]
    pub awaits_draw: bool,
    /// How many people are in its line, if it has one.
    pub waiting: Option<u32>,
    /// Whether only an account with a phone may enter.
    pub needs_phone: bool,
    /// Only an account that is older may enter.
    pub registered_before: Option<Time>,
    #[serde(skip)]
    sold_by: SoldBy,
    #[serde(skip)]
    paused: bool,
    #[serde(skip)]
    settled_at: Option<Time>,
}

#[derive(Clone, Copy, Default, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SaleState {
    #[default]
    Coming,
    Running,
    Paused,
    Ended,
}

/// Only a sale has stock and times.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Voucher {
    Sale(Sale),
    Plain(Offer),
}

impl Sale {
    pub fn is_coming(&self) -> bool {
        matches!(self.state, SaleState::Coming)
    }

    pub fn can_be_bought(&self) -> bool {
        matches!(self.state, SaleState::Running) && self.stock > 0 && !self.awaits_draw
    }

    /// The site's content security policy lets a page show only its own pictures.
    pub fn picture(&self) -> Option<&str> {
        self.offer.images.split(',').find(|image| image.starts_with("/imgs/"))
    }

    /// MySQL does not know of winners who are still queued. It answers only if Redis cannot.
    async fn at_present(mut self, app: &App) -> Self {
        self.state = match app.now() {
            now if now >= self.end_time => SaleState::Ended,
            now if now < self.begin_time => SaleState::Coming,
            _ if self.paused => SaleState::Paused,
            _ => SaleState::Running,
        };
        if self.settled_at.is_none()
            && let Ok(Some(survey)) = survey(app, self.offer.id).await
        {
            self.stock = survey.left.max(0).unsigned_abs();
            self.held += self.pay_within_seconds.map_or(0, |_| survey.reserved.cast_signed());
        }
        match self.sold_by {
            SoldBy::Race => {}
            SoldBy::Draw => self.awaits_draw = true,
            SoldBy::Handover | SoldBy::Line if matches!(self.state, SaleState::Ended) => {}
            SoldBy::Handover | SoldBy::Line => self.stock = 0,
        }
        self
    }
}

async fn vouchers_from(app: &App, rows: Vec<sqlx::mysql::MySqlRow>) -> Result<Vec<Voucher>> {
    let vouchers = rows.into_iter().map(|row| async move {
        let offer = Offer::from_row(&row)?;
        Ok(if offer.r#type == 0 {
            Voucher::Plain(offer)
        } else {
            Voucher::Sale(Sale::from_row(&row)?.at_present(app).await)
        })
    });
    join_all(vouchers).await.into_iter().collect()
}

/// Running and coming sales, the soonest to end first.
pub async fn current_sales(app: &App, page: Option<Page>) -> Result<Vec<Sale>> {
    let current = select_vouchers!("WHERE ends_at > ? AND listed ORDER BY ends_at, sales.voucher_id LIMIT ? OFFSET ?");
    let current = sqlx::query_as(current).bind(app.now()).bind(PAGE_SIZE).bind(Page::offset(page, PAGE_SIZE));
    let sales: Vec<Sale> = current.fetch_all(app.db()).await?;
    Ok(join_all(sales.into_iter().map(|sale| sale.at_present(app))).await)
}

pub async fn find_sale(app: &App, id: VoucherId) -> Result<Sale> {
    one_sale(app, select_vouchers!("WHERE sales.voucher_id = ? AND listed"), id).await
}

/// Also one that is not listed.
pub async fn find_any_sale(app: &App, id: VoucherId) -> Result<Sale> {
    one_sale(app, select_vouchers!("WHERE sales.voucher_id = ?"), id).await
}

/// A plain voucher or a sale, also one that is not listed.
pub async fn find_any_voucher(app: &App, id: VoucherId) -> Result<Voucher> {
    let rows = sqlx::query(select_vouchers!("WHERE vouchers.id = ?")).bind(id).fetch_all(app.db()).await?;
    vouchers_from(app, rows).await?.pop().ok_or_else(sale::not_found)
}

async fn one_sale(app: &App, select: &'static str, id: VoucherId) -> Result<Sale> {
    let sale = sqlx::query_as(select).bind(id);
    let sale: Sale = sale.fetch_optional(app.db()).await?.ok_or_else(sale::not_found)?;
    Ok(sale.at_present(app).await)
}

/// What a shop has on sale, oldest first.
pub async fn listed_of_shop(app: &App, shop: ShopId) -> Result<Vec<Voucher>> {
    let newest = sqlx::query(select_vouchers!(
        "WHERE shop_id = ? AND listed AND IFNULL(valid_until > ?, TRUE) ORDER BY vouchers.id DESC LIMIT ?"
    ));
    let mut rows = newest.bind(shop).bind(app.now()).bind(MAX_OF_A_SHOP).fetch_all(app.db()).await?;
    rows.reverse();
    vouchers_from(app, rows).await
}

/// All that a shop offers or has offered, newest first.
pub async fn all_of_shop(app: &App, shop: ShopId, page: Option<Page>) -> Result<Vec<Voucher>> {
    let rows = sqlx::query(select_vouchers!("WHERE shop_id = ? ORDER BY vouchers.id DESC LIMIT ? OFFSET ?"));
    let rows = rows.bind(shop).bind(PAGE_SIZE).bind(Page::offset(page, PAGE_SIZE));
    vouchers_from(app, rows.fetch_all(app.db()).await?).await
}
