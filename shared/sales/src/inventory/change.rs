//! The inventory's one operation: lock the sale, end some orders and grant others, serve its line, move the counter,
//! commit, tell Redis.

use std::time::Duration;

use futures::future::BoxFuture;
use platform::{App, db::Db, metrics::Metric};
use sqlx::MySqlConnection;
use types::{
    Result,
    ids::{OrderId, VoucherId},
    time::Time,
};

use super::{
    grant::{self, Granted, Outcome},
    stops,
};
use crate::{
    deadlines,
    line::untold,
    notices::{self, Notice, RECIPIENTS_PER_NOTICE},
    orders::{
        Cause, OrderState, Reservation, Status,
        steps::{Transition, count_used},
    },
    redis_copy::sync::{OrderFact, may_lower_stock, sync_changes},
    sale::{self, Sale},
};

/// A step by which an order gives its unit up.
#[derive(Clone, Copy, Debug)]
pub enum Ending<'a> {
    Cancel(Cause<'a>),
    Expire,
    /// The unit of an order that was used is gone, so it leaves the stock instead of going back on sale.
    FinishRefund,
}

/// One voucher's units, inside a transaction that holds the lock of its sale.
pub struct Inventory<'a> {
    /// For the caller's own statements, which commit with the change.
    pub db: &'a mut MySqlConnection,
    pub(super) voucher: VoucherId,
    pub(super) now: Time,
    pub(super) changes: &'a mut Changes,
}

/// What has been done so far, and so what Redis and the buyers have to be told.
#[derive(Default)]
pub(super) struct Changes {
    /// Absent for a plain voucher, which has no units.
    pub sale: Option<Sale>,
    pub has_new_terms: bool,
    pub granted: Vec<Granted>,
    /// Those of them that went to the line.
    pub offers: Vec<OrderId>,
    clashes: Vec<Reservation>,
    pub ended: Vec<OrderState>,
    /// Those of them that were cancelled, and not by their buyers.
    cancelled_by_shop: Vec<OrderId>,
    /// Units that leave the stock.
    written_off: u32,
    /// Whether any turn in the line has ended, with an offer or without.
    pub has_moved_line: bool,
}

/// Runs `work` in one transaction, and then does all that follows from it. The caller has no second step.
///
/// Once the orders are committed nothing can fail them, since the sweeper makes up for a lost sync or deadline. New
/// terms that did not reach Redis are an error, so that the merchant tries again.
pub async fn change<T>(
    app: &App,
    db: &Db,
    voucher: VoucherId,
    work: impl AsyncFnOnce(&mut Inventory<'_>) -> Result<T>,
) -> Result<T> {
    let mut changes = Changes::default();
    let locked = async |db: &mut MySqlConnection| {
        changes.sale = sale::lock(db, voucher).await?;
        let before = changes.sale.clone();
        // The time is read under the lock, so that it is not earlier than that of a change which this one waited for.
        let mut inventory = Inventory { db, voucher, now: app.now(), changes: &mut changes };
        let outcome = work(&mut inventory).await?;
        inventory.finish(before).await.map(|()| outcome)
    };
    let outcome = db.transaction(locked).await?;
    changes.announce(app).await.map(|()| outcome)
}

impl<'a> Inventory<'a> {
    /// Absent for a plain voucher.
    pub fn sale(&self) -> Option<&Sale> {
        self.changes.sale.as_ref()
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// Gives each win a row, and a unit if it may have one. One that has a row already changes nothing.
    ///
    /// False if any was turned away, which shows that Redis is wrong about the sale.
    pub async fn grant(&mut self, wins: &[Reservation]) -> Result<bool> {
        let sale = self.changes.sale.as_mut().ok_or_else(sale::not_found)?;
        let Outcome { rows, clashes } = grant::store(self.db, sale, wins, self.now).await?;
        sale.taken += rows.iter().filter(|row| row.is_new && row.order.status.is_live()).count() as u32;
        let all_stand = clashes.is_empty() && rows.iter().all(|row| row.order.status != Status::Rejected);
        let too_late: Vec<OrderId> = rows.iter().filter(|_| sale.called_off).map(|row| row.order.id).collect();
        self.changes.granted.extend(rows);
        self.changes.clashes.extend(clashes);
        // They were won before the call-off, and it may have finished while they were queued.
        self.end(&too_late, Ending::Cancel(Cause::CallOff)).await?;
        Ok(all_stand)
    }

    /// Ends those of the orders that are in the status that the ending starts from, and says how many that was.
    pub async fn end(&mut self, orders: &[OrderId], ending: Ending<'_>) -> Result<usize> {
        if orders.is_empty() {
            return Ok(0);
        }
        let (from, to, cause) = match ending {
            Ending::Cancel(cause) => (Status::Unpaid, Status::Cancelled, Some(cause)),
            Ending::Expire => (Status::Unpaid, Status::Expired, None),
            Ending::FinishRefund => (Status::Refunding, Status::Refunded, None),
        };
        let transition = Transition { from, to, by: cause.and_then(Cause::by), cause, now: self.now };
        let ended = transition.apply(self.db, self.voucher, orders).await?;
        if let Some(sale) = &mut self.changes.sale {
            sale.taken -= ended.len() as u32;
            if to == Status::Refunded {
                self.changes.written_off += count_used(self.db, &ended).await?;
            }
        }
        if cause.is_some_and(|cause| !matches!(cause, Cause::Buyer(_))) {
            self.changes.cancelled_by_shop.extend(ended.iter().map(|order| order.id));
        }
        self.changes.ended.extend(&ended);
        Ok(ended.len())
    }

    /// For statements that change the voucher's row or the sale's: its stock, its hours, whether it is paused or listed.
    pub fn edit_terms(&mut self) -> &mut MySqlConnection {
        self.changes.has_new_terms = true;
        self.db
    }

    fn finish(mut self, before: Option<Sale>) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let Some(before) = before else { return Ok(()) };
            self.update_terms().await?;
            self.serve_line().await?;
            self.save(&before).await
        })
    }

    async fn update_terms(&mut self) -> Result<()> {
        let Some(sale) = &mut self.changes.sale else { return Ok(()) };
        if self.changes.has_new_terms {
            let edited = sale::find(&mut *self.db, self.voucher).await?.ok_or_else(sale::not_found)?;
            *sale = Sale { taken: sale.taken, ..edited };
        }
        // Before the line is served, which must not be offered a unit that is gone.
        sale.stock -= self.changes.written_off;
        Ok(())
    }

    async fn save(self, before: &Sale) -> Result<()> {
        let has_new_terms = self.changes.has_new_terms || self.changes.written_off > 0;
        let Some(sale) = self.changes.sale.as_mut().filter(|sale| has_new_terms || sale.taken != before.taken) else {
            return Ok(());
        };
        sale.version += u64::from(has_new_terms);
        let save = sqlx::query("UPDATE sales SET taken = ?, stock = ?, version = ? WHERE voucher_id = ?");
        save.bind(sale.taken).bind(sale.stock).bind(sale.version).bind(sale.id).execute(&mut *self.db).await?;
        stops::record(self.db, before, sale, self.now).await
    }
}

impl Changes {
    fn announce(self, app: &App) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            let standing: &[Granted] =
                if self.sale.as_ref().is_some_and(|sale| sale.called_off) { &[] } else { &self.granted[..] };
            let cancellations = self.cancelled_by_shop.chunks(RECIPIENTS_PER_NOTICE);
            let cancellations: Vec<Notice> =
                cancellations.map(|orders| Notice::Cancellation { orders: orders.to_vec() }).collect();
            let (synced, followed_up, told) = tokio::join!(
                self.tell_redis(app),
                follow_up(app, standing, &self.offers),
                notices::send_after(app, Duration::ZERO, cancellations)
            );
            // After the sync, which the next step would otherwise find missing.
            let continued = self.ask_for_next_step(app).await;
            for error in
                [&synced, &followed_up, &told, &continued].into_iter().filter_map(|outcome| outcome.as_ref().err())
            {
                let sale = self.sale.as_ref().map(|sale| sale.id.0);
                tracing::warn!(%error, sale, "a change is committed, but Redis or a queue was not told");
            }
            if self.has_new_terms { synced } else { Ok(()) }
        })
    }

    async fn tell_redis(&self, app: &App) -> Result<()> {
        let Some(sale) = &self.sale else { return Ok(()) };
        let rejected = self.granted.iter().filter(|row| row.is_new && row.order.status == Status::Rejected);
        for order_id in rejected.map(|row| row.order.id).chain(self.clashes.iter().map(|win| win.order_id)) {
            tracing::warn!(%order_id, sale = %sale.id, "a win is turned away, because Redis was wrong");
            Metric::RejectedOrders.record(app, 1);
        }
        let stored: Vec<&OrderState> = self.granted.iter().map(|row| &row.order).chain(&self.ended).collect();
        let needs_terms = self.has_new_terms || stored.iter().any(|order| may_lower_stock(order));
        let clashes = self.clashes.iter().map(OrderFact::clash);
        let orders: Vec<OrderFact> = clashes.chain(stored.into_iter().map(OrderFact::from)).collect();
        sync_changes(app, sale.id, needs_terms.then_some(sale), &orders, None).await
    }
}

/// Tells the winners, and starts their time to pay.
async fn follow_up(app: &App, granted: &[Granted], offers: &[OrderId]) -> Result<()> {
    let unpaid = || granted.iter().filter(|row| row.order.status == Status::Unpaid);
    let winners: Vec<OrderId> = unpaid().map(|row| row.order.id).collect();
    let due: Vec<_> = unpaid().filter_map(|row| Some((row.order.id, row.pay_deadline?))).collect();
    let (scheduled, told) = tokio::join!(deadlines::schedule(app, &due), notices::tell_winners(app, &winners));
    told?;
    scheduled.and(untold::forget(app, offers).await)
}
