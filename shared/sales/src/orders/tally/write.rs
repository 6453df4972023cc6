//! Writing the tallies.

use platform::{App, db::Db};
use sqlx::{AssertSqlSafe, MySqlConnection, QueryBuilder};
use tokio::{
    sync::Mutex,
    time::{Instant, timeout},
};
use types::{
    Result,
    ids::{OrderId, VoucherId},
};

use super::{COLUMNS, select_untallied};

/// Few, since a payment of one of them waits for the transaction.
const ORDERS_PER_TRANSACTION: usize = 250;
/// In service timeouts. It leaves a very long backlog, as after an upgrade or an import, to the next sweep.
const TIMEOUTS_PER_SWEEP: u32 = 20;

/// One request of a process adds up at a time, so that many of them open one connection.
#[derive(Default)]
struct Turn(Mutex<()>);

/// For the sweeper.
pub async fn add_up_all(app: &App) -> Result<()> {
    let until = Instant::now() + app.settings().service_timeout() * TIMEOUTS_PER_SWEEP;
    add_batches(&app.db().with_long_timeout(), None, until).await.map(drop)
}

/// False if one service timeout was too short.
pub(crate) async fn add_up(app: &App, voucher: VoucherId) -> Result<bool> {
    add_batches(&app.db().with_long_timeout(), Some(voucher), Instant::now() + app.settings().service_timeout()).await
}

/// The same for a request. It takes neither a connection from buyers nor a place from reports.
pub(super) async fn add_up_apart(app: &App, voucher: VoucherId) -> Result<bool> {
    let turn = app.state::<Turn>();
    let Ok(_turn) = timeout(app.settings().service_timeout(), turn.0.lock()).await else { return Ok(false) };
    let own = app.with_own_pool(1);
    let is_done = add_up(&own, voucher).await;
    own.db().close().await;
    is_done
}

/// Whether it came to the end in time.
async fn add_batches(db: &Db, voucher: Option<VoucherId>, until: Instant) -> Result<bool> {
    while db.transaction(async |db| add_some(db, voucher).await).await? == ORDERS_PER_TRANSACTION {
        if Instant::now() >= until {
            return Ok(false);
        }
    }
    Ok(true)
}

/// It never waits for an order, and takes no lock of a sale, so it has no place in the order of locks.
async fn add_some(db: &mut MySqlConnection, voucher: Option<VoucherId>) -> Result<usize> {
    let mut take = QueryBuilder::new("SELECT id FROM orders FORCE INDEX (untallied) WHERE is_tallied = FALSE");
    if let Some(voucher) = voucher {
        take.push(" AND voucher_id = ").push_bind(voucher);
    }
    // The newest vouchers are those that are being sold and watched.
    take.push(format_args!(" ORDER BY voucher_id DESC LIMIT {ORDERS_PER_TRANSACTION} FOR UPDATE SKIP LOCKED"));
    let orders: Vec<OrderId> = take.build_query_scalar().fetch_all(&mut *db).await?;
    if orders.is_empty() {
        return Ok(0);
    }
    let ids = orders.iter().map(OrderId::to_string).collect::<Vec<_>>().join(", ");
    let add = add_to_tallies(&select_untallied("PRIMARY", &format!("orders.id IN ({ids})")));
    sqlx::raw_sql(AssertSqlSafe(add)).execute(&mut *db).await?;
    let mark = format!("UPDATE orders FORCE INDEX (PRIMARY) SET tallied_as = status WHERE id IN ({ids})");
    sqlx::raw_sql(AssertSqlSafe(mark)).execute(db).await?;
    Ok(orders.len())
}

/// In the order of the key, so that two of these cannot deadlock.
fn add_to_tallies(changes: &str) -> String {
    format!(
        "INSERT INTO order_tallies ({COLUMNS})
         SELECT * FROM (SELECT voucher_id, made_after, status, SUM(orders) AS orders, SUM(checksum) AS checksum,
                               SUM(offers) AS offers, SUM(buyers) AS buyers
                        FROM ({changes}) AS changes GROUP BY voucher_id, made_after, status) AS new
         ORDER BY voucher_id, made_after, status
         ON DUPLICATE KEY UPDATE orders = order_tallies.orders + new.orders, checksum = order_tallies.checksum + new.checksum,
                                 offers = order_tallies.offers + new.offers, buyers = order_tallies.buyers + new.buyers"
    )
}

/// Counts a voucher's orders anew, for tallies that were edited or whose orders were deleted by hand.
pub async fn repair(app: &App, voucher: VoucherId) -> Result<()> {
    app.db().with_long_timeout().transaction(async |db| forget(db, voucher).await).await?;
    add_up_all(app).await
}

async fn forget(db: &mut MySqlConnection, voucher: VoucherId) -> Result<()> {
    // A new order needs this row. One that was stored and tallied between the next two statements would be lost.
    sqlx::query("SELECT id FROM vouchers WHERE id = ? FOR UPDATE").bind(voucher).execute(&mut *db).await?;
    sqlx::query("UPDATE orders SET tallied_as = NULL WHERE voucher_id = ?").bind(voucher).execute(&mut *db).await?;
    sqlx::query("DELETE FROM order_tallies WHERE voucher_id = ?").bind(voucher).execute(db).await?;
    Ok(())
}
