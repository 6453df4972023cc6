//! Refunds that Stripe keeps refusing, as it does for Alipay after 90 days and for what a lost dispute has left.
//! They ring an alarm, and an admin settles them.

use accounts::acts::{Act, Action, Subject};
use platform::{App, metrics::Metric};
use sales::orders;
use sqlx::MySqlConnection;
use types::{
    Code, Result,
    ids::UserId,
    input::{Cents, OperationId, Reason},
    text,
    time::Time,
};

use crate::{
    credit::{self, Entry},
    ledger,
    payment::{self, Payment, PaymentStatus},
    refunds::{self, Way},
    reversals,
    settle::settle,
};

/// For the sweeper. The alarm rings for as long as any is waiting.
pub async fn report(app: &App) -> Result<()> {
    let count = sqlx::query_scalar(
        "SELECT COUNT(*) FROM payments WHERE status IN ('refunding', 'disputed') AND refund_refused",
    );
    let count: i64 = count.fetch_one(app.db()).await?;
    Metric::RefundsRefused.record(app, count.unsigned_abs());
    Ok(())
}

/// Asks Stripe once more, as after topping up the account there.
pub async fn retry(app: &App, id: u64, by: UserId, reason: Option<&Reason>) -> Result<()> {
    let payment = find(app, id).await?;
    if payment.status == PaymentStatus::Disputed || payment.credited_in_part.0 > 0 {
        return Err(Code::NotRefundable.because(text!(
            "这笔款项曾被拒付，只能退为余额",
            "This payment was disputed, so it can go back only as store credit"
        )));
    }
    let subject = Subject::Order(payment.order_id);
    let act = Act { by: Some(by), action: Action::RetryRefund, subject, shop: None, reason };
    let allow = async |db: &mut MySqlConnection| {
        let allow = sqlx::query("UPDATE payments SET refund_refused = FALSE WHERE id = ? AND refund_refused");
        if allow.bind(id).execute(&mut *db).await?.rows_affected() > 0 {
            act.record(db, app.now()).await?;
        }
        Ok(())
    };
    app.db().transaction(allow).await?;
    settle(app, id).await?;
    if find(app, id).await?.refund_refused {
        return Err(
            Code::NotRefundable.because(text!("Stripe 再次拒绝了这笔退款", "Stripe has refused this refund again"))
        );
    }
    Ok(())
}

/// Gives the buyer store credit for all that has not gone back. Safe to repeat.
pub async fn pay_as_credit(app: &App, id: u64, by: UserId, reason: Option<&Reason>) -> Result<()> {
    // Somebody may have refunded it in the dashboard meanwhile, or a try that seemed to fail may have gone through.
    reversals::reconcile(app, &find(app, id).await?.intent_id.unwrap_or_default()).await?;
    let payment = find(app, id).await?;
    if payment.status == PaymentStatus::Disputed {
        let give = async |db: &mut MySqlConnection| credit_undisputed(db, &payment, by, reason, app.now()).await;
        app.db().transaction(give).await?;
    } else if payment.refund_refused {
        let (owed, operation) =
            (Cents(payment.amount.0 - payment.refunded_in_part.0), OperationId(format!("refund-{id}")));
        refunds::finish_with(
            app,
            &payment,
            Way::AsCredit(owed, Entry::RefusedRefund { operation: &operation, by, reason }),
        )
        .await?;
    }
    let payment = find(app, id).await?;
    if payment.refunded_as_credit || payment.credited_in_part.0 > 0 {
        return Ok(());
    }
    Err(Code::WrongStatus.because(text!(
        "这笔退款没有被 Stripe 拒绝，或已另行退回",
        "Stripe has not refused this refund, or the money has gone back another way"
    )))
}

/// Its order has ended with the dispute, so only the money is left to move.
async fn credit_undisputed(
    db: &mut MySqlConnection,
    payment: &Payment,
    by: UserId,
    reason: Option<&Reason>,
    now: Time,
) -> Result<()> {
    let order = orders::lock(db, payment.order_id).await?;
    let Payment { id, undisputed, .. } = payment::get(&mut *db, payment.id).await?;
    let mark = sqlx::query(
        "UPDATE payments SET credited_in_part = undisputed, refunded_in_part = refunded_in_part + undisputed,
                             undisputed = 0, refund_refused = FALSE
         WHERE id = ? AND status = 'disputed' AND refund_refused",
    );
    if mark.bind(id).execute(&mut *db).await?.rows_affected() == 0 {
        return Ok(());
    }
    let operation = OperationId(format!("undisputed-{id}"));
    credit::post(db, order.user_id, undisputed, Entry::RefusedRefund { operation: &operation, by, reason }, now)
        .await?;
    let (action, subject) = (Action::RefundAsCredit, Subject::Order(order.id));
    Act { by: Some(by), action, subject, shop: None, reason }.record(db, now).await?;
    ledger::update(db, &[order.id], now).await
}

async fn find(app: &App, id: u64) -> Result<Payment> {
    let find = sqlx::query_as(
        "SELECT * FROM payments WHERE id = ? AND (refund_tries > 0 OR refund_refused OR credited_in_part > 0)",
    )
    .bind(id);
    find.fetch_optional(app.db()).await?.ok_or_else(|| Code::NotFound.because(text!("退款不存在", "No such refund")))
}
