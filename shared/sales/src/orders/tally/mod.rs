//! How many orders a voucher has, without reading them.
//!
//! It works as the ledger's sums do: orders are added up afterwards, and a reader takes those sums with the few orders
//! that they lack. So a tally is exact whoever wrote the orders, and no purchase or payment does anything for it.

mod write;

use std::collections::BTreeMap;

use futures::future::BoxFuture;
use platform::App;
use sqlx::{AssertSqlSafe, Executor, MySql};
use types::{
    Result,
    ids::{OrderId, VoucherId},
};

pub(crate) use self::write::add_up;
pub use self::write::{add_up_all, repair};
use super::status::Status;

/// A reader takes up to this many orders one by one. More are added up first.
const MAX_UNTALLIED: u32 = 500;
/// As many as `made_after` tells apart.
const MAX_PERIODS: u64 = 64;
const COLUMNS: &str = "voucher_id, made_after, status, orders, checksum, offers, buyers";

/// The orders of one voucher, as of one instant.
pub struct Tally(Vec<Group>);

#[derive(sqlx::FromRow)]
struct Group {
    made_after: u64,
    status: Status,
    #[sqlx(flatten)]
    sums: Sums,
    buyers: i64,
}

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, sqlx::FromRow)]
pub(crate) struct Sums {
    pub orders: i64,
    /// That of `sync.lua`: the sum of the last nine digits of each id.
    pub checksum: i64,
    offers: i64,
}

impl Sums {
    pub(crate) fn of(order: OrderId) -> Self {
        Self {
            orders: 1,
            checksum: (order.0 % 1_000_000_000).cast_signed(),
            offers: i64::from((order.0 >> 30) & 3 == 1),
        }
    }

    pub(crate) fn include(&mut self, other: Self) {
        self.orders += other.orders;
        self.checksum += other.checksum;
        self.offers += other.offers;
    }
}

/// For a request. Its cost follows the changes since the last look, and not the voucher's size.
pub fn read(app: &App, voucher: VoucherId) -> BoxFuture<'_, Result<Tally>> {
    Box::pin(async move {
        let too_many = sqlx::query(
            "SELECT 1 FROM orders FORCE INDEX (untallied) WHERE is_tallied = FALSE AND voucher_id = ? LIMIT 1 OFFSET ?",
        );
        let has_few = too_many.bind(voucher).bind(MAX_UNTALLIED).fetch_optional(app.db()).await?.is_none();
        if has_few || write::add_up_apart(app, voucher).await? {
            return Tally::of(app.db(), voucher).await;
        }
        app.db().report(async |db| Tally::of(db, voucher).await).await
    })
}

/// A query of [`COLUMNS`].
fn select_untallied(index: &str, which: &str) -> String {
    format!(include_str!("untallied.sql"), index = index, which = which)
}

impl Tally {
    /// One statement, which sees each order either before it is added up or after.
    pub(crate) async fn of(db: impl Executor<'_, Database = MySql>, voucher: VoucherId) -> Result<Self> {
        let untallied = select_untallied("untallied", "is_tallied = FALSE AND orders.voucher_id = ?");
        let groups = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT made_after, status, CAST(SUM(orders) AS SIGNED) AS orders, CAST(SUM(checksum) AS SIGNED) AS checksum,
                    CAST(SUM(offers) AS SIGNED) AS offers, CAST(SUM(buyers) AS SIGNED) AS buyers
             FROM (SELECT {COLUMNS} FROM order_tallies WHERE voucher_id = ? UNION ALL {untallied}) AS parts
             GROUP BY made_after, status"
        )));
        Ok(Self(groups.bind(voucher).bind(voucher).fetch_all(db).await?))
    }

    pub fn count(&self, status: Status) -> u64 {
        at_least_zero(self.sums(|other| other == status).orders)
    }

    /// Orders that were made for the head of the line, whatever became of them.
    pub fn offers(&self) -> u64 {
        at_least_zero(self.sums(|_| true).offers)
    }

    /// About how many people have or had an order of a sale. One whose orders were stored out of turn may count twice.
    pub fn buyers(&self) -> u64 {
        at_least_zero(self.0.iter().map(|group| group.buyers).sum())
    }

    /// Divides the first `seconds` since the start into periods. Gives their length in seconds, and the orders that
    /// were made in each that had any, by its start.
    pub fn timeline(&self, seconds: u64) -> (u64, BTreeMap<u64, u64>) {
        let (length, mut periods) = ((seconds / MAX_PERIODS + 1).next_power_of_two(), BTreeMap::<u64, i64>::new());
        for group in self.0.iter().filter(|group| group.status != Status::Rejected) {
            *periods.entry(group.made_after / length * length).or_default() += group.sums.orders;
        }
        let with_orders = periods.into_iter().filter(|&(_, orders)| orders > 0);
        (length, with_orders.map(|(start, orders)| (start, orders.unsigned_abs())).collect())
    }

    pub(crate) fn sums(&self, is_wanted: impl Fn(Status) -> bool) -> Sums {
        let mut sums = Sums::default();
        for group in self.0.iter().filter(|group| is_wanted(group.status)) {
            sums.include(group.sums);
        }
        sums
    }
}

fn at_least_zero(count: i64) -> u64 {
    count.max(0).unsigned_abs()
}
