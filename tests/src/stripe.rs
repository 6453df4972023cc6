//! A site that takes payments at the stand-in for Stripe.

use axum::http::Method;
pub use rig::stripe::Stripe;
use rig::stripe::{WEBHOOK_SECRET, signed_event};
use serde_json::Value;

use crate::{Reply, Site};

impl Site {
    pub async fn start_with_stripe() -> (Self, Stripe) {
        let (stripe, use_stripe) = Stripe::start().await;
        (Self::start_with(use_stripe).await, stripe)
    }

    /// Sends a signed event.
    pub async fn webhook(&self, kind: &str, object: &Value) -> Reply {
        self.webhook_signed_with(WEBHOOK_SECRET, kind, object).await
    }

    pub async fn webhook_signed_with(&self, secret: &str, kind: &str, object: &Value) -> Reply {
        let (body, signature) = signed_event(secret, self.app.now(), kind, object);
        let request = self.anonymous().request(Method::POST, "/payment/stripe/webhook");
        Reply::to(request.header("stripe-signature", signature).body(body)).await
    }
}
