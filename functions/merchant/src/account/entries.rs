//! The lines of an account.

use api::{Data, Path, Query, Reply, Staff};
use axum::extract::State;
use payments::{
    Method,
    ledger::{Amounts, Movement, Period},
};
use platform::{App, db::Db};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use sqlx::QueryBuilder;
use types::{
    Result,
    ids::{EntryId, OrderId, ShopId},
    time::Time,
};
use utoipa::{IntoParams, ToSchema};

use super::period::Bounds;

const PAGE_SIZE: u32 = 50;

#[skip_serializing_none]
#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct AccountEntry {
    pub id: EntryId,
    #[sqlx(rename = "booked_at")]
    pub time: Time,
    #[sqlx(flatten)]
    pub movement: Movement,
    pub shop_id: ShopId,
    pub order_id: OrderId,
    pub title: String,
    pub sku: Option<String>,
    pub method: Method,
    /// The store's id of a payment that was made elsewhere.
    pub reference: Option<String>,
    /// Stripe's id of the payment.
    #[sqlx(rename = "intent_id")]
    pub payment_intent: Option<String>,
    /// Stripe's id of the refund.
    pub refund_id: Option<String>,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub amounts: Amounts,
}

#[derive(Clone, Copy)]
pub enum Direction {
    OldestFirst,
    NewestFirst,
}

/// Some entries, in the order of their times.
pub struct Page {
    /// Absent for all shops.
    pub shop: Option<ShopId>,
    pub period: Period,
    pub direction: Direction,
    /// The last entry of the previous page.
    pub last_seen: Option<EntryId>,
    pub size: u32,
}

impl Page {
    pub async fn read(self, db: &Db) -> Result<Vec<AccountEntry>> {
        let index = if self.shop.is_some() { "of_shop" } else { "by_time" };
        let (beyond, order) = match self.direction {
            Direction::OldestFirst => (">", "ASC"),
            Direction::NewestFirst => ("<", "DESC"),
        };
        let mut select = QueryBuilder::new(format!(
            "SELECT ledger.*, order_id, intent_id, reference, IFNULL(old_title, title) AS title,
                    IF(old_number IS NULL, sku, old_sku) AS sku
             FROM ledger FORCE INDEX ({index})
             STRAIGHT_JOIN payments ON payments.id = payment_id
             STRAIGHT_JOIN orders ON orders.id = order_id
             STRAIGHT_JOIN vouchers ON vouchers.id = voucher_id {}
             WHERE booked_at >= ",
            sales::terms_join!()
        ));
        select.push_bind(self.period.from).push(" AND booked_at < ").push_bind(self.period.to);
        if let Some(shop) = self.shop {
            select.push(" AND ledger.shop_id = ").push_bind(shop);
        }
        if let Some(id) = self.last_seen {
            let time = sqlx::query_scalar("SELECT booked_at FROM ledger WHERE id = ?").bind(id);
            let time: Option<Time> = time.fetch_optional(db).await?;
            // Spelled out, since MySQL makes no range of a comparison of rows.
            select.push(format!(" AND (booked_at {beyond} ")).push_bind(time).push(" OR (booked_at = ").push_bind(time);
            select.push(format!(" AND ledger.id {beyond} ")).push_bind(id).push("))");
        }
        select.push(format!(" ORDER BY booked_at {order}, ledger.id {order} LIMIT ")).push_bind(self.size);
        Ok(select.build_query_as().fetch_all(db).await?)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The id of the last entry of the previous page.
    before: Option<EntryId>,
}

/// The entries of a shop's account, newest first, 50 at a time
#[utoipa::path(get, path = "/merchant/shops/{id}/account/entries", security(("session" = ["owner"])),
    params(("id" = ShopId, Path), Bounds, Paging), responses((status = OK, body = Vec<AccountEntry>)))]
pub async fn list_entries(
    State(app): State<App>,
    staff: Staff,
    Path(shop): Path<ShopId>,
    Query(bounds): Query<Bounds>,
    Query(paging): Query<Paging>,
) -> Reply<Vec<AccountEntry>> {
    staff.must_own(shop)?;
    let (period, direction) = (bounds.period()?, Direction::NewestFirst);
    let page = Page { shop: Some(shop), period, direction, last_seen: paging.before, size: PAGE_SIZE };
    page.read(app.db()).await.map(Data)
}
