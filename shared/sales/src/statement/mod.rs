//! The statement of a sale or a plain voucher. It is always worked out afresh, never stored.

mod line;

use std::{collections::BTreeMap, time::Duration};

use platform::{App, queue::Queue};
use serde::Serialize;
use serde_with::skip_serializing_none;
use sqlx::{AssertSqlSafe, FromRow, MySqlConnection, Row};
use types::{Result, ids::VoucherId, time::Time};
use utoipa::ToSchema;

use crate::{
    orders::{self, Status},
    redis_copy::{
        load::may_have_unseen_wins,
        survey::{Agreement, compare, survey},
    },
    sale::{self, Sale},
};

/// What the sweeper puts right within a minute or two counts as broken after this long.
const GRACE: Duration = Duration::from_mins(5);

#[skip_serializing_none]
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Statement {
    pub voucher_id: VoucherId,
    /// All the units, sold or not. A plain voucher has none.
    pub stock: u32,
    /// Units on sale now.
    pub left: u64,
    /// Orders that are won but not yet known to be in MySQL: the outbox.
    pub reserved: u64,
    /// Orders in MySQL that hold a unit.
    pub live: u64,
    /// Orders in MySQL, by status.
    #[schema(value_type = BTreeMap<String, u64>)]
    pub orders: BTreeMap<Status, u64>,
    /// What was paid on this site.
    pub money: Money,
    /// What was paid at a store's own checkout. None of it is in `money`.
    pub elsewhere: Money,
    /// Messages in the order queue, of all sales. Absent if SQS did not answer.
    pub queue_backlog: Option<u64>,
    pub dead_letters: Option<u64>,
    /// Whether Redis agrees with MySQL.
    pub redis: Agreement,
    pub promises: Vec<Promise>,
    /// Whether every promise is known to hold.
    pub ok: bool,
}

impl Statement {
    pub fn has_broken_promise(&self) -> bool {
        self.promises.iter().any(|promise| promise.verdict == Verdict::Broken)
    }
}

/// In cents.
#[derive(Debug, Default, Serialize, ToSchema, sqlx::FromRow)]
pub struct Money {
    /// All that buyers have paid.
    pub paid: u64,
    pub refunded: u64,
    /// Refunds that are due to buyers and not yet made.
    pub owed: u64,
    /// Taken back by buyers' banks.
    pub disputed: u64,
    /// What stays with the shop.
    pub kept: u64,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Promise {
    pub name: &'static str,
    /// True only if the verdict is `holds`.
    pub holds: bool,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Holds,
    Broken,
    /// Nothing shows that it is broken, but what would show it cannot be seen now.
    Unknown,
}

/// MySQL's side, from one snapshot.
struct Records {
    /// Absent for a plain voucher.
    sale: Option<Sale>,
    orders: BTreeMap<Status, u64>,
    money: Money,
    elsewhere: Money,
    faults: Faults,
    /// Payments that the ledger has wrong, and hours whose sums differ from it.
    misbooked: i64,
    passed_anybody_over: bool,
}

/// Counted from the rows themselves, without trusting the keys and counters that should prevent them.
#[derive(sqlx::FromRow)]
struct Faults {
    second_orders: i64,
    overdue: i64,
    unmatched_money: i64,
}

pub async fn statement(app: &App, id: VoucherId) -> Result<Statement> {
    let (redis, survey) = (compare(app, id).await?, survey(app, id).await?);
    let (queue_backlog, dead_letters) = tokio::join!(Queue::Orders.backlog(app), Queue::DeadOrders.backlog(app));
    let (queue_backlog, dead_letters) = (queue_backlog.ok(), dead_letters.ok());
    let long_ago = app.now() - GRACE;
    let records = app.db().with_long_timeout().snapshot(async |db| read_records(db, id, long_ago).await).await?;
    let live = records.orders.iter().filter(|(status, _)| status.is_live()).map(|(_, count)| count).sum();
    // A dead letter may be of this sale. So may a message in the queue, whose age only the outbox would tell.
    let is_queue_empty = queue_backlog == Some(0);
    let outbox_is_whole = survey.is_some() && !may_have_unseen_wins(app, id, is_queue_empty).await?;
    let sees_every_win = dead_letters == Some(0) && (outbox_is_whole || is_queue_empty);
    let stuck_in_outbox = survey.and_then(|survey| survey.oldest_reserved).is_some_and(|oldest| oldest < long_ago);
    let no_order_vanishes = if stuck_in_outbox { Some(false) } else { sees_every_win.then_some(true) };
    let promises = check_promises(&records, live, no_order_vanishes, redis);
    let stock = records.sale.as_ref().map_or(0, |sale| sale.stock);
    let left = survey.map_or(i64::from(stock) - live as i64, |survey| survey.left);
    Ok(Statement {
        voucher_id: id,
        stock,
        left: left.max(0).unsigned_abs(),
        reserved: survey.map_or(0, |survey| survey.reserved),
        live,
        orders: records.orders,
        money: records.money,
        elsewhere: records.elsewhere,
        queue_backlog,
        dead_letters,
        redis,
        ok: promises.iter().all(|promise| promise.holds),
        promises,
    })
}

fn check_promises(records: &Records, live: u64, no_order_vanishes: Option<bool>, redis: Agreement) -> Vec<Promise> {
    let Records { sale, faults, misbooked, .. } = records;
    let money = ("money_follows_the_order", Some(faults.unmatched_money == 0 && *misbooked == 0));
    let checks = match sale {
        // The other promises are about units, and about the race for them.
        None => vec![money],
        Some(sale) => vec![
            ("never_oversold", Some(live <= u64::from(sale.stock))),
            ("one_live_order_per_buyer", Some(faults.second_orders == 0)),
            ("no_order_vanishes", no_order_vanishes),
            ("no_unit_stranded", Some(live == u64::from(sale.taken) && faults.overdue == 0)),
            money,
            ("redis_follows_mysql", (redis != Agreement::Changing).then_some(redis != Agreement::Drifted)),
            ("nobody_passed_over", Some(!records.passed_anybody_over)),
        ],
    };
    let verdict = |holds| match holds {
        Some(true) => Verdict::Holds,
        Some(false) => Verdict::Broken,
        None => Verdict::Unknown,
    };
    checks
        .into_iter()
        .map(|(name, holds)| Promise { name, holds: holds == Some(true), verdict: verdict(holds) })
        .collect()
}

async fn read_records(db: &mut MySqlConnection, id: VoucherId, long_ago: Time) -> Result<Records> {
    let voucher = sqlx::query("SELECT 1 FROM vouchers WHERE id = ?").bind(id);
    voucher.fetch_optional(&mut *db).await?.ok_or_else(sale::not_found)?;
    let sale = sale::find(&mut *db, id).await?;
    let orders = orders::count_by_status(&mut *db, id).await?;
    let (money, elsewhere) = read_money(db, id).await?;
    let misbooked = sqlx::query_scalar(include_str!("ledger.sql")).bind(id).fetch_one(&mut *db).await?;
    let faults = AssertSqlSafe(format!(include_str!("faults.sql"), live = Status::LIVE_IN_SQL));
    let faults = sqlx::query_as(faults).bind(id).bind(long_ago).fetch_one(&mut *db).await?;
    let passed_anybody_over = line::passed_anybody_over(db, sale.as_ref()).await?;
    Ok(Records { sale, orders, money, elsewhere, faults, misbooked, passed_anybody_over })
}

/// What was paid here, and what elsewhere.
async fn read_money(db: &mut MySqlConnection, id: VoucherId) -> Result<(Money, Money)> {
    let (mut here, mut elsewhere) = (Money::default(), Money::default());
    for row in sqlx::query(include_str!("money.sql")).bind(id).fetch_all(db).await? {
        let sums = if row.try_get::<bool, _>("is_elsewhere")? { &mut elsewhere } else { &mut here };
        *sums = Money::from_row(&row)?;
    }
    Ok((here, elsewhere))
}
