//! Turns wins into rows. This is where MySQL has the last word on who gets a unit.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use platform::db::{is_duplicate, push_list};
use sqlx::{MySqlConnection, QueryBuilder};
use types::{
    Code, Result,
    ids::{OrderId, UserId, VoucherId},
    time::Time,
};

use super::{bans::Bans, stops::Stops};
use crate::{
    orders::{OrderState, Reservation, Status, record_change, terms::TermsInTime},
    sale::{Sale, SoldBy},
};

/// The row of a win.
#[derive(Clone, Copy, sqlx::FromRow)]
pub struct Granted {
    #[sqlx(flatten)]
    pub order: OrderState,
    voucher_id: VoucherId,
    pub pay_deadline: Option<Time>,
    /// False if a repeated message found it in place.
    #[sqlx(skip)]
    pub is_new: bool,
}

#[derive(Default)]
pub struct Outcome {
    pub rows: Vec<Granted>,
    /// Wins whose id is that of another order, because a failover made Redis count the same number twice.
    pub clashes: Vec<Reservation>,
}

pub async fn store(db: &mut MySqlConnection, sale: &Sale, wins: &[Reservation], now: Time) -> Result<Outcome> {
    let oldest = wins.iter().map(|win| win.order_id.made_at()).min().unwrap_or(now);
    let stops = Stops::of(db, sale, oldest, now).await?;
    let terms = TermsInTime::since(db, sale.id, sale.terms_number, oldest).await?;
    let bans = Bans::of(db, wins).await?;
    let is_void = |win: &Reservation| stops.include(win.order_id) || bans.include(win);
    // Nearly every batch is new. One that is not runs into a unique key, and MySQL undoes that statement alone.
    let outcome = decide(sale, is_void, &[], wins, now);
    match insert(db, sale, &terms, &outcome.rows, now).await {
        Err(error) if is_duplicate(&error) => {
            let outcome = decide(sale, is_void, &rows_that_matter(db, sale.id, wins).await?, wins, now);
            insert(db, sale, &terms, &outcome.rows, now).await?;
            Ok(outcome)
        }
        inserted => Ok(inserted.map(|()| outcome)?),
    }
}

/// The caller knows that the sale has a unit for each, and that none of the buyers holds one.
pub async fn store_offers(
    db: &mut MySqlConnection,
    sale: &Sale,
    offers: Vec<(OrderId, UserId)>,
    now: Time,
) -> Result<Vec<Granted>> {
    let row = |(id, user_id)| {
        let order = OrderState { id, user_id, status: Status::Unpaid };
        Granted { order, voucher_id: sale.id, pay_deadline: pay_deadline(sale, now), is_new: true }
    };
    let rows: Vec<Granted> = offers.into_iter().map(row).collect();
    let terms = TermsInTime::since(db, sale.id, sale.terms_number, now).await?;
    match insert(db, sale, &terms, &rows, now).await {
        // Another offer of this second has one of the ids. The next try picks others.
        Err(error) if is_duplicate(&error) => Err(Code::Busy.into()),
        inserted => Ok(inserted.map(|()| rows)?),
    }
}

fn pay_deadline(sale: &Sale, now: Time) -> Option<Time> {
    sale.pay_within_seconds.map(|seconds| now + Duration::from_secs(seconds.into()))
}

/// The rows that have one of these ids, and the live orders of these buyers.
async fn rows_that_matter(db: &mut MySqlConnection, sale: VoucherId, wins: &[Reservation]) -> Result<Vec<Granted>> {
    const SELECT: &str = "SELECT id, user_id, status, voucher_id, pay_deadline FROM orders WHERE ";
    let mut query = QueryBuilder::new(SELECT);
    push_list(query.push("id IN "), wins.iter().map(|win| win.order_id));
    query.push(" UNION ALL ").push(SELECT).push("voucher_id = ").push_bind(sale);
    push_list(query.push(" AND holder_id IN "), wins.iter().map(|win| win.user_id));
    Ok(query.build_query_as().fetch_all(db).await?)
}

fn decide(
    sale: &Sale,
    is_void: impl Fn(&Reservation) -> bool,
    known: &[Granted],
    wins: &[Reservation],
    now: Time,
) -> Outcome {
    let mut by_id: HashMap<OrderId, Granted> = known.iter().map(|row| (row.order.id, *row)).collect();
    let live = known.iter().filter(|row| row.voucher_id == sale.id && row.order.status.is_live());
    let mut holders: HashSet<UserId> = live.map(|row| row.order.user_id).collect();
    // Only a Redis that has lost data picks a winner while the units belong to the line.
    let is_for_winners = matches!(sale.sold_by, SoldBy::Race | SoldBy::Handover);
    let (mut left, mut outcome) = (if is_for_winners { sale.left() } else { 0 }, Outcome::default());
    for &win @ Reservation { order_id: id, user_id, .. } in wins {
        match by_id.get(&id) {
            Some(row) if (row.order.user_id, row.voucher_id) == (user_id, sale.id) => outcome.rows.push(*row),
            Some(_) => outcome.clashes.push(win),
            None => {
                let accepted = left > 0 && !is_void(&win) && holders.insert(user_id);
                left -= u32::from(accepted);
                let order =
                    OrderState { id, user_id, status: if accepted { Status::Unpaid } else { Status::Rejected } };
                let row = Granted {
                    order,
                    voucher_id: sale.id,
                    pay_deadline: pay_deadline(sale, now).filter(|_| accepted),
                    is_new: false,
                };
                by_id.insert(id, row);
                outcome.rows.push(Granted { is_new: true, ..row });
            }
        }
    }
    outcome
}

async fn insert(
    db: &mut MySqlConnection,
    sale: &Sale,
    terms: &TermsInTime,
    rows: &[Granted],
    now: Time,
) -> sqlx::Result<()> {
    let new = || rows.iter().filter(|row| row.is_new);
    let changed: Vec<_> = new().map(|row| (row.order.id, row.order.status)).collect();
    if changed.is_empty() {
        return Ok(());
    }
    // As JSON, so that batches of every size are one prepared statement.
    let orders = new().map(|Granted { order, pay_deadline, .. }| {
        let millis_to_pay = pay_deadline.map(|deadline| deadline.millis() - now.millis());
        (order.id.0, order.user_id, order.status, terms.number_for(order.id), millis_to_pay)
    });
    let orders = serde_json::json!(orders.collect::<Vec<_>>()).to_string();
    let insert = sqlx::query(
        "INSERT INTO orders (id, user_id, status, made_on_terms, voucher_id, in_sale, price, made_at_commission, created_at,
                             pay_deadline)
         SELECT id, buyer, status, terms, ?, TRUE, ?, ?, ?, CAST(? AS DATETIME(3)) + INTERVAL millis_to_pay * 1000 MICROSECOND
         FROM JSON_TABLE(?, '$[*]' COLUMNS (
             id BIGINT UNSIGNED PATH '$[0]', buyer BIGINT UNSIGNED PATH '$[1]', status VARCHAR(16) PATH '$[2]',
             terms INT UNSIGNED PATH '$[3]', millis_to_pay BIGINT PATH '$[4]')) AS new",
    );
    let insert = insert.bind(sale.id).bind(sale.pay_value).bind(sale.commission_basis_points);
    insert.bind(now).bind(now).bind(orders).execute(&mut *db).await?;
    record_change(db, sale.id, &changed, now).await
}
