//! Finishing a refund: its payment is marked, its order ends, and its buyer is told.

use std::{collections::BTreeSet, time::Duration};

use accounts::acts::{Act, Action, Subject};
use futures::future::BoxFuture;
use platform::{App, db::Db};
use sales::{
    inventory::{self, Ending, Inventory},
    notices::{self, Notice},
    orders,
};
use sqlx::MySqlConnection;
use types::{Result, ids::VoucherId, input::Cents, time::Time};

use crate::{
    credit::{self, Entry},
    ledger,
    payment::Payment,
};

/// How a payment has gone back.
pub(crate) enum Way<'a> {
    AtStripe,
    AsCredit(Cents, Entry<'a>),
    /// The act is the store's word for it.
    ByStore(Act<'a>),
}

impl Way<'_> {
    pub(super) fn back_to_credit(payment: &Payment) -> Self {
        Self::AsCredit(payment.amount, Entry::Refund(payment.order_id))
    }
}

/// Does nothing if somebody else got here first.
pub(crate) async fn finish_with(app: &App, payment: &Payment, way: Way<'_>) -> Result<()> {
    finish_all(app, app.db(), payment.voucher(app.db()).await?, vec![(payment, way)]).await
}

/// For payments that were made with store credit, and so need nothing from Stripe.
pub(super) async fn finish_in_credit(app: &App, db: &Db, voucher: VoucherId, payments: &[Payment]) -> Result<()> {
    if payments.is_empty() {
        return Ok(());
    }
    let refunds = payments.iter().map(|paid| (paid, Way::back_to_credit(paid))).collect();
    finish_all(app, db, voucher, refunds).await
}

fn finish_all<'a>(
    app: &'a App,
    db: &'a Db,
    voucher: VoucherId,
    refunds: Vec<(&'a Payment, Way<'a>)>,
) -> BoxFuture<'a, Result<()>> {
    Box::pin(async move {
        let finish = async |inventory: &mut Inventory<'_>| {
            let (mut news, mut orders, mut paid_orders) = (Vec::new(), Vec::new(), Vec::new());
            // Every order before any balance. A plain voucher has no sale whose lock would keep two callers apart.
            for order in refunds.iter().map(|(payment, _)| payment.order_id).collect::<BTreeSet<_>>() {
                orders::lock(inventory.db, order).await?;
            }
            for (payment, way) in refunds {
                if mark_refunded(inventory.db, payment, way, app.now()).await? {
                    news.push(Notice::Refund { payment_id: payment.id });
                    orders.push(payment.order_id);
                    paid_orders.extend(payment.paid_order_id);
                }
            }
            ledger::update(inventory.db, &orders, app.now()).await?;
            inventory.end(&paid_orders, Ending::FinishRefund).await.map(|_| news)
        };
        let news = inventory::change(app, db, voucher, finish).await?;
        if let Err(error) = notices::send_after(app, Duration::ZERO, news).await {
            tracing::warn!(%error, %voucher, "buyers were not told of their refunds");
        }
        Ok(())
    })
}

/// False if the payment has moved on since it was read.
async fn mark_refunded(db: &mut MySqlConnection, payment: &Payment, way: Way<'_>, now: Time) -> Result<bool> {
    let order = orders::lock(db, payment.order_id).await?;
    let mark = sqlx::query(
        "UPDATE payments SET status = 'refunded', refunded_as_credit = ?, refund_refused = FALSE
         WHERE id = ? AND status = 'refunding' AND refund_tries = ? AND refund_refused = ?",
    );
    let as_credit = matches!(way, Way::AsCredit(..));
    let mark = mark.bind(as_credit).bind(payment.id).bind(payment.refund_tries).bind(payment.refund_refused);
    if mark.execute(&mut *db).await?.rows_affected() == 0 {
        return Ok(false);
    }
    if let Way::AsCredit(_, Entry::RefusedRefund { by, reason, .. }) = way {
        let (action, subject) = (Action::RefundAsCredit, Subject::Order(order.id));
        Act { by: Some(by), action, subject, shop: None, reason }.record(db, now).await?;
    }
    match way {
        Way::AtStripe => {}
        Way::AsCredit(amount, entry) => credit::post(db, order.user_id, amount, entry, now).await?,
        Way::ByStore(act) => act.record(db, now).await?,
    }
    Ok(true)
}
