//! One pass over a voucher's orders, their payments and the ledger. It trusts no key and no counter.

use std::collections::{BTreeMap, HashSet};

use futures::TryStreamExt;
use sqlx::{FromRow, MySqlConnection, Row, mysql::MySqlRow};
use types::{
    Result,
    ids::{OrderId, UserId, VoucherId},
    time::Time,
};

use super::{
    hours::Hours,
    payment::{Booking, Money, Payment},
};
use crate::orders::{Status, tally::Sums};

#[derive(Default)]
pub struct Findings {
    pub orders: BTreeMap<Status, Sums>,
    pub money: Money,
    pub elsewhere: Money,
    pub has_second_order: bool,
    pub has_overdue_order: bool,
    /// An order's payments do not match it, or the ledger has one of them wrong.
    pub has_wrong_money: bool,
    /// Those in which the ledger has an entry of the voucher.
    pub hours: Hours,
    holders: HashSet<UserId>,
}

#[derive(FromRow)]
struct Order {
    id: OrderId,
    user_id: UserId,
    status: Status,
    price: u64,
    pay_deadline: Option<Time>,
    made_at_commission: u16,
    /// It was imported, and so may have no payment here.
    may_be_paid_before: bool,
    #[sqlx(skip)]
    payments: BTreeMap<u64, Payment>,
}

impl Findings {
    /// An unpaid order is overdue if its deadline was before `long_ago`.
    pub async fn read(db: &mut MySqlConnection, voucher: VoucherId, long_ago: Time) -> Result<Self> {
        let (mut findings, mut current) = (Self::default(), None::<Order>);
        let mut rows = sqlx::query(include_str!("rows.sql")).bind(voucher).fetch(db);
        while let Some(row) = rows.try_next().await? {
            let id: OrderId = row.try_get("id")?;
            if let Some(whole) = current.take_if(|order| order.id != id) {
                findings.check(&whole, long_ago);
            }
            let mut order = current.map_or_else(|| Order::from_row(&row), Ok)?;
            findings.note_payment(&mut order, &row)?;
            current = Some(order);
        }
        if let Some(last) = current {
            findings.check(&last, long_ago);
        }
        Ok(findings)
    }

    fn note_payment(&mut self, order: &mut Order, row: &MySqlRow) -> Result<()> {
        let Some(id) = row.try_get::<Option<u64>, _>("payment_id")? else { return Ok(()) };
        let payment = order.payments.entry(id).or_insert(Payment::from_row(row)?);
        if let Some(time) = row.try_get::<Option<Time>, _>("booked_at")? {
            payment.booked.include(&Booking::from_row(row)?);
            self.hours.include(time);
        }
        Ok(())
    }

    fn check(&mut self, order: &Order, long_ago: Time) {
        let (status, is_used) = (order.status, order.status.is_used());
        self.orders.entry(status).or_default().include(Sums::of(order.id));
        self.has_second_order |= status.is_live() && !self.holders.insert(order.user_id);
        self.has_overdue_order |= status == Status::Unpaid && order.pay_deadline.is_some_and(|due| due < long_ago);

        let was_paid_before = order.may_be_paid_before && !order.payments.values().any(Payment::paid_its_order);
        let due = if (status == Status::Paid || is_used) && !was_paid_before { order.price } else { 0 };
        self.has_wrong_money |=
            order.payments.values().map(|payment| payment.toward_price(is_used)).sum::<u64>() != due;
        for payment in order.payments.values() {
            self.has_wrong_money |= payment.is_stuck() || !payment.is_booked_right(is_used, order.made_at_commission);
            payment.add_to(if payment.is_elsewhere() { &mut self.elsewhere } else { &mut self.money }, is_used);
        }
    }
}
