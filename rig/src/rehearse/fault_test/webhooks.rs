//! Carries the webhooks of the stand-in for Stripe to `payment`: on time, or late, repeated or never.

use std::{mem::take, time::Duration};

use futures::{StreamExt, stream};
use serde_json::Value;
use tokio::time::sleep;
use types::time::Time;

use super::{
    deployment::{Deployment, TRIES},
    injector::{Action, Point},
};
use crate::stripe::{WEBHOOK_SECRET, signed_event};

const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
const RESEND_AFTER: Duration = Duration::from_secs(2);

/// Never returns.
pub async fn carry(deployment: &Deployment) {
    let batches = stream::repeat(()).then(|()| async move {
        sleep(BETWEEN_LOOKS).await;
        let unsent = take(&mut deployment.stripe.account().unsent);
        stream::iter(unsent)
    });
    batches.flatten().for_each_concurrent(None, |(kind, object)| carry_one(deployment, kind, object)).await;
}

async fn carry_one(deployment: &Deployment, kind: &str, object: Value) {
    let deliver = async |delay: Duration| {
        sleep(delay).await;
        for _ in 0..TRIES {
            let (body, signature) = signed_event(WEBHOOK_SECRET, Time::now(), kind, &object);
            let (payment, header) = (deployment.function("payment"), ("stripe-signature", signature.as_str()));
            if deployment.send(payment, "POST /payment/stripe/webhook", header, Some(&body)).await.succeeded() {
                break;
            }
            sleep(RESEND_AFTER).await;
        }
    };
    match deployment.platform.injector.hit(Some("payment"), Point::Webhook).await {
        None => deliver(Duration::ZERO).await,
        Some(Action::Delay(delay)) => deliver(delay).await,
        Some(Action::Repeat) => {
            tokio::join!(deliver(Duration::ZERO), deliver(Duration::ZERO), deliver(RESEND_AFTER));
        }
        Some(_) => {}
    }
}
