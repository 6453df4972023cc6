//! Sending money back. A payment stays `refunding`, until the money has gone, and is tried again a few times.

use futures::future::BoxFuture;
use platform::App;
use sales::orders;
use sqlx::MySqlConnection;
use types::Result;

use super::finish::{Way, finish_with};
use crate::{
    ledger,
    payment::{CHECK_AFTER, Method, Payment},
    stripe::{self, Refund},
};

/// After this many, the refund waits for an admin.
const MAX_TRIES: u32 = 3;

pub(crate) fn advance<'a>(app: &'a App, payment: &'a Payment) -> BoxFuture<'a, Result<()>> {
    Box::pin(async move {
        match payment.method {
            Method::Balance => return finish_with(app, payment, Way::back_to_credit(payment)).await,
            Method::Stripe if !payment.refund_refused => {}
            // It waits for an admin, or for the store.
            Method::Stripe | Method::Elsewhere => return Ok(()),
        }
        let Some(id) = refund_of(app, payment).await? else { return try_again_later(app, payment).await };
        // Asked for only once the id is on record, so that a failure shows either here or in a webhook that is heeded.
        match stripe::get_refund(app, &id).await? {
            Ok(refund) => record(app, payment, &refund).await,
            Err(_) => Err(anyhow::anyhow!("Stripe does not show the refund of payment {}", payment.id).into()),
        }
    })
}

/// The id of this try's refund, which is made if need be. `None` if Stripe will not make one.
async fn refund_of(app: &App, payment: &Payment) -> Result<Option<String>> {
    if payment.refund_id.is_some() {
        return Ok(payment.refund_id.clone());
    }
    let intent = payment.intent_id.as_deref().unwrap_or_default();
    let key = format!("refund-{}-{}", payment.reference(), payment.refund_tries);
    let refund = match stripe::create_refund(app, intent, &key).await? {
        Ok(refund) => Some(refund),
        // Somebody refunded it in Stripe's dashboard, or an earlier try went through after all.
        Err(declined) if declined.code.as_deref() == Some("charge_already_refunded") => {
            stripe::refunds_of(app, intent).await?.into_iter().next()
        }
        Err(_) => None,
    };
    let Some(Refund { id, .. }) = refund else { return Ok(None) };
    let note = sqlx::query("UPDATE payments SET refund_id = ? WHERE id = ? AND refund_tries = ?");
    note.bind(&id).bind(payment.id).bind(payment.refund_tries).execute(app.db()).await?;
    Ok(Some(id))
}

/// Acts on a refund as Stripe has described it. Even one that succeeded can fail later, as when a card was closed.
pub async fn record(app: &App, payment: &Payment, refund: &Refund) -> Result<()> {
    if refund.has_failed() {
        return try_again_later(app, payment).await;
    }
    if refund.status.as_deref() == Some("succeeded") { finish_with(app, payment, Way::AtStripe).await } else { Ok(()) }
}

/// The next try has a new idempotency key, since the old one would only bring the old answer.
async fn try_again_later(app: &App, payment: &Payment) -> Result<()> {
    tracing::error!(order_id = %payment.order_id, payment = payment.id, "Stripe did not make a refund");
    let retry = sqlx::query(
        "UPDATE payments SET status = 'refunding', refund_id = NULL, refund_tries = refund_tries + 1, refund_refused = ?,
                             check_at = GREATEST(check_at, ?)
         WHERE id = ? AND refund_tries = ? AND (status = 'refunding' OR (status = 'refunded' AND refund_id = ?))",
    );
    let retry = retry
        .bind(payment.refund_tries + 1 >= MAX_TRIES)
        .bind(app.now() + CHECK_AFTER)
        .bind(payment.id)
        .bind(payment.refund_tries)
        .bind(&payment.refund_id);
    let owe_again = async |db: &mut MySqlConnection| {
        orders::lock(db, payment.order_id).await?;
        retry.execute(&mut *db).await?;
        ledger::update_for_refund(db, payment.order_id, payment.refund_id.as_deref(), app.now()).await
    };
    app.db().transaction(owe_again).await
}
