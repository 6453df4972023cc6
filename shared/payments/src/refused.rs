//! Refunds that Stripe keeps refusing, as it does for Alipay after 90 days. They ring an alarm, and an admin settles them.

use accounts::acts::{Act, Action, Subject};
use platform::{App, metrics::Metric};
use sqlx::MySqlConnection;
use types::{
    Code, Result,
    ids::UserId,
    input::{Cents, OperationId, Reason},
    text,
};

use crate::{
    credit::Entry,
    payment::Payment,
    refunds::{self, Way},
    reversals,
    settle::settle,
};

/// For the sweeper. The alarm rings for as long as any is waiting.
pub async fn report(app: &App) -> Result<()> {
    let count = sqlx::query_scalar("SELECT COUNT(*) FROM payments WHERE status = 'refunding' AND refund_refused");
    let count: i64 = count.fetch_one(app.db()).await?;
    Metric::RefundsRefused.record(app, count.unsigned_abs());
    Ok(())
}

/// Asks Stripe once more, as after topping up the account there.
pub async fn retry(app: &App, id: u64, by: UserId, reason: Option<&Reason>) -> Result<()> {
    let subject = Subject::Order(find(app, id).await?.order_id);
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
    if payment.refund_refused {
        let (owed, operation) =
            (Cents(payment.amount.0 - payment.refunded_in_part.0), OperationId(format!("refund-{id}")));
        refunds::finish_with(
            app,
            &payment,
            Way::AsCredit(owed, Entry::RefusedRefund { operation: &operation, by, reason }),
        )
        .await?;
    }
    if find(app, id).await?.refunded_as_credit {
        return Ok(());
    }
    Err(Code::WrongStatus.because(text!(
        "这笔退款没有被 Stripe 拒绝，或已另行退回",
        "Stripe has not refused this refund, or the money has gone back another way"
    )))
}

async fn find(app: &App, id: u64) -> Result<Payment> {
    let find = sqlx::query_as("SELECT * FROM payments WHERE id = ? AND refund_tries > 0").bind(id);
    find.fetch_optional(app.db()).await?.ok_or_else(|| Code::NotFound.because(text!("退款不存在", "No such refund")))
}
