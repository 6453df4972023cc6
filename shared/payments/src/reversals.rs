//! Money that goes back without our asking: a refund in Stripe's dashboard, or a dispute at the buyer's bank.
//!
//! News of these can come in any order, so it only says which payment to ask Stripe about.

use std::time::Duration;

use platform::{App, db::push_list};
use sales::{
    inventory::{self, Ending, Inventory},
    orders::{self, Cause, Status},
};
use sqlx::{MySqlConnection, QueryBuilder};
use types::Result;

use crate::{
    ledger,
    payment::{self, Payment, PaymentStatus},
    refunds,
    stripe::{self, Dispute, Refund},
};

/// How far back each sweep looks for what no webhook has told of.
const LOOK_BACK: Duration = Duration::from_mins(15);

/// Brings a payment in line with its refunds and disputes. One that another site made is left alone.
pub async fn reconcile(app: &App, intent: &str) -> Result<()> {
    let find = sqlx::query_as("SELECT * FROM payments WHERE intent_id = ?").bind(intent);
    let Some(payment): Option<Payment> = find.fetch_optional(app.db()).await? else { return Ok(()) };
    let (refunds, disputes) = tokio::try_join!(stripe::refunds_of(app, intent), stripe::disputes_of(app, intent))?;
    let apply = async |inventory: &mut Inventory<'_>| apply(inventory, &payment, &refunds, &disputes).await;
    let payment = inventory::change(app, app.db(), payment.voucher(app.db()).await?, apply).await?;
    if payment.status == PaymentStatus::Refunding { refunds::advance(app, &payment).await } else { Ok(()) }
}

async fn apply(
    inventory: &mut Inventory<'_>,
    payment: &Payment,
    refunds: &[Refund],
    disputes: &[Dispute],
) -> Result<Payment> {
    use PaymentStatus::{Captured, Disputed, Refunding};
    let (now, order) = (inventory.now(), orders::lock(inventory.db, payment.order_id).await?);
    let payment = payment::get(&mut *inventory.db, payment.id).await?;
    let refunded = refunds.iter().map(|refund| refund.amount.0).sum::<u64>() + payment.credited_in_part.0;
    let taken: u64 = disputes.iter().filter(|dispute| dispute.has_taken_money()).map(|dispute| dispute.amount.0).sum();
    let is_whole = refunded >= payment.amount.0;
    let is_disputed = disputes.iter().any(Dispute::has_taken_money);
    let is_used = payment.paid_order_id.is_some() && order.status.is_used();
    let status = match payment.status {
        Captured | Refunding | Disputed if is_disputed => Disputed,
        Captured if is_whole => Refunding,
        // The shop has won. Money that paid for nothing is still the buyer's.
        Disputed if is_used => Captured,
        Disputed => Refunding,
        Captured | Refunding => payment.status,
        PaymentStatus::Refunded => {
            let refunded_too =
                if payment.refunded_as_credit { refunded.saturating_sub(payment.refunded_in_part.0) } else { 0 };
            note_second_return(inventory.db, &payment, refunded_too + taken).await?;
            let refund = refunds.first().filter(|_| refunded_too > 0).map(|refund| refund.id.as_str());
            ledger::update_for_refund(inventory.db, order.id, refund, now).await?;
            return Ok(payment);
        }
        PaymentStatus::Open | PaymentStatus::Abandoned => return Ok(payment),
    };
    book_parts(inventory, &payment, refunds).await?;
    // A whole refund is followed from here on as if it were our own.
    let (whole, part) =
        if is_whole { (refunds.first().map(|refund| &refund.id), None) } else { (None, Some(refunded)) };
    let undisputed = if is_disputed { payment.amount.0.saturating_sub(refunded + taken) } else { 0 };
    // Stripe refunds nothing of a payment whose dispute is lost, and knows nothing of what went back as credit.
    let awaits_admin = match status {
        Disputed => !is_used && undisputed > 0 && !disputes.iter().any(Dispute::is_open),
        Refunding => payment.credited_in_part.0 > 0 && !is_whole,
        _ => false,
    };
    let save = sqlx::query(
        "UPDATE payments SET status = ?, refunded_in_part = IFNULL(?, refunded_in_part), refund_id = IFNULL(refund_id, ?),
                             refund_refused = ? OR (refund_refused AND refund_id IS NULL AND status = 'refunding'),
                             undisputed = ?, went_back_twice = FALSE, returned_twice = 0
         WHERE id = ?",
    );
    let save = save.bind(status).bind(part).bind(whole).bind(awaits_admin);
    save.bind(undisputed).bind(payment.id).execute(&mut *inventory.db).await?;
    if status != Captured && payment.paid_order_id.is_some() {
        orders::begin_refunds(inventory.db, order.voucher_id, &[order.id], Status::Paid, Cause::Provider, now).await?;
        if status == Disputed {
            inventory.end(&[order.id], Ending::FinishRefund).await?;
        }
    }
    ledger::update(inventory.db, &[order.id], now).await?;
    payment::get(&mut *inventory.db, payment.id).await
}

/// Nothing here can get the money again, so the audit fails until the dispute is won or the refund is undone.
async fn note_second_return(db: &mut MySqlConnection, payment: &Payment, cents: u64) -> Result<()> {
    if cents > 0 {
        tracing::error!(order_id = %payment.order_id, payment = payment.id, "a payment has gone back twice");
    }
    let note = sqlx::query("UPDATE payments SET went_back_twice = ?, returned_twice = ? WHERE id = ?");
    note.bind(cents > 0).bind(cents).bind(payment.id).execute(db).await?;
    Ok(())
}

/// Gives each new refund of a part an entry of its own, as it has at Stripe.
async fn book_parts(inventory: &mut Inventory<'_>, payment: &Payment, refunds: &[Refund]) -> Result<()> {
    let (now, mut so_far) = (inventory.now(), 0);
    for refund in refunds.iter().rev() {
        so_far += refund.amount.0;
        if payment.refunded_in_part.0 < so_far && so_far < payment.amount.0 {
            let note = sqlx::query("UPDATE payments SET refunded_in_part = ? WHERE id = ?");
            note.bind(so_far).bind(payment.id).execute(&mut *inventory.db).await?;
            ledger::update_for_refund(inventory.db, payment.order_id, Some(&refund.id), now).await?;
        }
    }
    Ok(())
}

/// For the sweeper, in case a webhook was lost or is not subscribed to.
pub async fn find_unreported(app: &App) -> Result<()> {
    if !stripe::is_enabled(app) {
        return Ok(());
    }
    let mut unnoticed = QueryBuilder::new(
        "SELECT intent_id FROM payments
         WHERE (status IN ('captured', 'disputed') OR refund_refused OR refunded_as_credit) AND intent_id IN ",
    );
    push_list(&mut unnoticed, stripe::reversed_since(app, app.now() - LOOK_BACK).await?);
    let intents: Vec<String> = unnoticed.build_query_scalar().fetch_all(app.db()).await?;
    let checks = intents.iter().map(|intent| reconcile(app, intent)).collect();
    stripe::each_within(app.settings().service_timeout() * 4, checks).await
}
