//! A signed POST to a program of the operator's own, which can hand the SMS to any provider.

use platform::{App, settings::required};
use reqwest::StatusCode;
use serde_json::json;
use types::{phone::Phone, webhook};
use uuid::Uuid;

use super::http;
use crate::{Message, credentials, unsent::Unsent};

const HOOK: &str = "The SMS hook";

pub async fn send(app: &App, to: &Phone, message: &Message, text: &str) -> Result<(), Unsent> {
    let (settings, now) = (&app.settings().messaging, app.now());
    let url = required(&settings.sms_hook_url, "SMS_HOOK_URL").map_err(Unsent::before(HOOK))?;
    let key = credentials::hook(app).await.map_err(Unsent::before(HOOK))?;
    let data = json!({
        "to": to.e164(),
        "text": text,
        "signature": settings.signature(),
        "template": message.template.name(),
        "language": <&str>::from(message.language),
        "values": message.values,
    });
    let body = json!({"type": "sms.send", "timestamp": now, "data": data}).to_string();
    let mut headers = Vec::from(webhook::headers(&[key], &format!("msg_{}", Uuid::new_v4().simple()), now, &body));
    headers.push(("content-type", "application/json".to_owned()));
    match http::post(app, HOOK, url.clone(), headers, body).await?.status() {
        status if status.is_success() => Ok(()),
        status @ StatusCode::UNPROCESSABLE_ENTITY => Err(Unsent::Undeliverable(HOOK, status.to_string())),
        status => Err(Unsent::Failed(HOOK, status.to_string())),
    }
}
