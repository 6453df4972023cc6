//! The sums of an account.

use api::{Admin, Data, Path, Query, Reply, Staff};
use axum::extract::State;
use payments::{
    Method,
    ledger::{self, Amounts, MethodAmounts, Period},
};
use platform::App;
use sales::orders::BasisPoints;
use serde::{Deserialize, Serialize};
use sqlx::MySqlConnection;
use types::{Result, ids::ShopId};
use utoipa::{IntoParams, ToSchema};

use super::period::Bounds;

const SHOPS_PER_PAGE: u32 = 20;

/// By how much each figure changed in a period, in cents. `held` is below zero if more was used than was bought.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Movements {
    #[serde(flatten)]
    total: Amounts,
    paid_out: i64,
    /// The same for each way to pay that has any.
    methods: Vec<MethodAmounts>,
    /// What was paid at a store's own checkout. The site never held it, so it is in none of the other figures.
    elsewhere: Amounts,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    #[serde(flatten)]
    movements: Movements,
    /// At the period's end: all that the shop has earned, less all that it was sent and the commission on what was paid
    /// elsewhere.
    due: i64,
    /// The commission on orders that are made now.
    basis_points: BasisPoints,
}

#[derive(Serialize, ToSchema)]
pub struct ShopAccount {
    id: ShopId,
    name: String,
    #[serde(flatten)]
    account: Account,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The id of the last shop of the previous page.
    after: Option<ShopId>,
}

/// A shop's account, for a period or for all time
#[utoipa::path(get, path = "/merchant/shops/{id}/account", security(("session" = ["owner"])),
    params(("id" = ShopId, Path), Bounds), responses((status = OK, body = Account)))]
pub async fn shop_account(
    State(app): State<App>,
    staff: Staff,
    Path(shop): Path<ShopId>,
    Query(bounds): Query<Bounds>,
) -> Reply<Account> {
    staff.must_own(shop)?;
    let period = bounds.period()?;
    let read = async |db: &mut MySqlConnection| {
        let rate = sqlx::query_scalar("SELECT commission_basis_points FROM shops WHERE id = ?").bind(shop);
        let basis_points = rate.fetch_optional(&mut *db).await?.ok_or_else(shops::not_found)?;
        let due = Movements::of(db, shop, Period { to: period.to, ..Period::ALWAYS }).await?.due();
        Ok(Account { movements: Movements::of(db, shop, period).await?, due, basis_points })
    };
    app.db().report(async |db| db.snapshot(read).await).await.map(Data)
}

/// The account for all time of each shop that has had a payment or a payout, 20 at a time
#[utoipa::path(get, path = "/merchant/accounts", security(("session" = ["admin"])), params(Paging),
    responses((status = OK, body = Vec<ShopAccount>)))]
pub async fn list_accounts(State(app): State<App>, _: Admin, Query(paging): Query<Paging>) -> Reply<Vec<ShopAccount>> {
    let read = async |db: &mut MySqlConnection| {
        let page = sqlx::query_as(
            "SELECT id, name, commission_basis_points
             FROM shops
             WHERE id > ? AND COALESCE((SELECT TRUE FROM ledger WHERE shop_id = shops.id LIMIT 1),
                                       (SELECT TRUE FROM payouts WHERE shop_id = shops.id LIMIT 1))
             ORDER BY id LIMIT ?",
        );
        let page = page.bind(paging.after.unwrap_or(ShopId(0))).bind(SHOPS_PER_PAGE);
        let page: Vec<(ShopId, String, BasisPoints)> = page.fetch_all(&mut *db).await?;
        let mut accounts = Vec::new();
        for (id, name, basis_points) in page {
            let movements = Movements::of(db, id, Period::ALWAYS).await?;
            accounts.push(ShopAccount { id, name, account: Account { due: movements.due(), movements, basis_points } });
        }
        Ok(accounts)
    };
    app.db().report(async |db| db.snapshot(read).await).await.map(Data)
}

impl Movements {
    pub(super) async fn of(db: &mut MySqlConnection, shop: ShopId, period: Period) -> Result<Self> {
        let (elsewhere, methods): (Vec<_>, Vec<_>) =
            ledger::totals(db, shop, period).await?.into_iter().partition(|way| way.method == Method::Elsewhere);
        let sum = |ways: &[MethodAmounts]| ways.iter().fold(Amounts::default(), |sum, way| sum + way.amounts);
        let (total, elsewhere) = (sum(&methods), sum(&elsewhere));
        // A payout is taken off in the period in which it was voided, so that an earlier period stays as it was read.
        let paid_out = sqlx::query_scalar(
            "SELECT CAST(IFNULL(SUM(IF(recorded_at >= ? AND recorded_at < ?, amount, 0))
                                - SUM(IF(voided_at >= ? AND voided_at < ?, amount, 0)), 0) AS SIGNED)
             FROM payouts WHERE shop_id = ?",
        );
        let paid_out = paid_out.bind(period.from).bind(period.to).bind(period.from).bind(period.to).bind(shop);
        Ok(Self { total, paid_out: paid_out.fetch_one(db).await?, methods, elsewhere })
    }

    pub(super) fn due(&self) -> i64 {
        self.total.earned - self.elsewhere.commission - self.paid_out
    }
}
