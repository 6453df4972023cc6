//! The webhooks of a shop, for its owners, and those of the whole site, for admins. `webhook-sender` sends to them.

mod access;
mod address;
mod deliveries;
mod receivers;
mod secrets;

use api::Routes;
use events::webhooks::WebhookBody;
use utoipa::OpenApi;
use utoipa_axum::routes;

/// No route answers with it, but a receiver's code is generated from the same document.
#[derive(OpenApi)]
#[openapi(components(schemas(WebhookBody)))]
struct Sent;

pub fn routes() -> Routes {
    Routes::with_openapi(Sent::openapi())
        .routes(routes!(receivers::list_webhooks, receivers::add_webhook))
        .routes(routes!(receivers::delete_webhook))
        .routes(routes!(secrets::roll_webhook_secret))
        .routes(routes!(deliveries::list_deliveries))
        .routes(routes!(deliveries::test_webhook))
        .routes(routes!(deliveries::resend_delivery))
}
