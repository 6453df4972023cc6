//! The webhooks of a shop, for its owners, and those of the whole site, for admins. `webhook-sender` sends to them.

mod access;
mod address;
mod deliveries;
mod receivers;
mod secrets;

use api::{Routes, routes};
use events::webhooks::WebhookBody;
use utoipa::OpenApi;

/// No route answers with it, but a receiver's code is generated from the same document.
#[derive(OpenApi)]
#[openapi(components(schemas(WebhookBody)))]
struct Sent;

pub fn routes() -> Routes {
    routes![
        receivers::list_webhooks,
        receivers::add_webhook,
        receivers::delete_webhook,
        secrets::roll_webhook_secret,
        deliveries::list_deliveries,
        deliveries::test_webhook,
        deliveries::resend_delivery
    ]
    .merge(Routes::described_by(Sent::openapi))
}
