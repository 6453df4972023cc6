//! The statement of a sale or a plain voucher. It is always worked out afresh, never stored.

mod findings;
mod hours;
mod line;
mod payment;

use std::{collections::BTreeMap, time::Duration};

use futures::future::BoxFuture;
use platform::{App, db::Db, queue::Queue};
use serde::Serialize;
use serde_with::skip_serializing_none;
use sqlx::MySqlConnection;
use strum::VariantArray;
use types::{
    Result,
    ids::{ShopId, VoucherId},
    time::Time,
};
use utoipa::ToSchema;

use self::findings::Findings;
pub use self::payment::Money;
use crate::{
    orders::{Status, tally::Tally},
    redis_copy::{
        compare::{Agreement, compare_through},
        load::may_have_unseen_wins,
        survey::survey,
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
    /// Whether the live figures count the orders as the statement does.
    pub figures_agree: bool,
    /// Whether they do, and every promise is known to hold.
    pub ok: bool,
}

impl Statement {
    pub fn has_broken_promise(&self) -> bool {
        self.promises.iter().any(|promise| promise.verdict == Verdict::Broken)
    }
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
    findings: Findings,
    are_hours_right: bool,
    is_tally_right: bool,
    passed_anybody_over: bool,
}

/// It reads every order, so it is a [report](Db::report).
pub fn statement(app: &App, id: VoucherId) -> BoxFuture<'_, Result<Statement>> {
    Box::pin(async move { app.db().report(async |db| work_out(app, db, id).await).await })
}

async fn work_out(app: &App, db: &Db, id: VoucherId) -> Result<Statement> {
    let (redis, survey) = (compare_through(app, db, id).await?, survey(app, id).await?);
    let (queue_backlog, dead_letters) = tokio::join!(Queue::Orders.backlog(app), Queue::DeadOrders.backlog(app));
    let (queue_backlog, dead_letters) = (queue_backlog.ok(), dead_letters.ok());
    let long_ago = app.now() - GRACE;
    let records = db.snapshot(async |db| read_records(db, id, long_ago).await).await?;
    let orders: BTreeMap<Status, u64> =
        records.findings.orders.iter().map(|(&status, sums)| (status, sums.orders.unsigned_abs())).collect();
    let live = orders.iter().filter(|(status, _)| status.is_live()).map(|(_, count)| count).sum();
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
        orders,
        money: records.findings.money,
        elsewhere: records.findings.elsewhere,
        queue_backlog,
        dead_letters,
        redis,
        figures_agree: records.is_tally_right,
        ok: records.is_tally_right && promises.iter().all(|promise| promise.holds),
        promises,
    })
}

fn check_promises(records: &Records, live: u64, no_order_vanishes: Option<bool>, redis: Agreement) -> Vec<Promise> {
    let Records { sale, findings, .. } = records;
    let money = ("money_follows_the_order", Some(!findings.has_wrong_money && records.are_hours_right));
    let checks = match sale {
        // The other promises are about units, and about the race for them.
        None => vec![money],
        Some(sale) => vec![
            ("never_oversold", Some(live <= u64::from(sale.stock))),
            ("one_live_order_per_buyer", Some(!findings.has_second_order)),
            ("no_order_vanishes", no_order_vanishes),
            ("no_unit_stranded", Some(live == u64::from(sale.taken) && !findings.has_overdue_order)),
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
    let shop = sqlx::query_scalar("SELECT shop_id FROM vouchers WHERE id = ?").bind(id);
    let shop: ShopId = shop.fetch_optional(&mut *db).await?.ok_or_else(sale::not_found)?;
    let sale = sale::find(&mut *db, id).await?;
    let findings = Findings::read(db, id, long_ago).await?;
    let are_hours_right = findings.hours.are_summed_right(db, shop).await?;
    let tally = Tally::of(&mut *db, id).await?;
    let is_tally_right = Status::VARIANTS
        .iter()
        .all(|status| tally.sums(|other| other == *status) == findings.orders.get(status).copied().unwrap_or_default());
    let passed_anybody_over = line::passed_anybody_over(db, sale.as_ref()).await?;
    Ok(Records { sale, findings, are_hours_right, is_tally_right, passed_anybody_over })
}
