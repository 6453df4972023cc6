//! Checking a receiver's URL when it is given, so that a mistake is told at once. The sender judges it again each time.

use events::webhooks::reach::{Reach, literal_address};
use platform::App;
use tokio::time::timeout;
use types::{Code, Result, bounded_text, text, text::Text};
use url::Url;

bounded_text!(pub WebhookUrl, 1..=1024);

pub async fn check(app: &App, typed: &WebhookUrl) -> Result<Url> {
    let refuse = |text: Text| Code::InvalidInput.because(text).at_field("url");
    let url = Url::parse(&typed.0).ok().filter(|url| matches!(url.scheme(), "https" | "http"));
    let mut url = url
        .ok_or_else(|| refuse(text!("须为以 https:// 开头的网址", "The URL must be one that starts with https://")))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(refuse(text!("网址中不能带用户名或密码", "The URL must not hold a user name or a password")));
    }
    url.set_fragment(None);
    let reach = Reach::of(&url, app.settings());
    let is_in_reach = match (literal_address(&url), url.host_str()) {
        (Some(address), _) => reach.includes(address),
        (None, name) => {
            match timeout(app.settings().service_timeout(), reach.resolve(name.unwrap_or_default())).await {
                Ok(Ok(addresses)) => !addresses.is_empty(),
                // A name may be set up later.
                _ => reach.is_https,
            }
        }
    };
    if !is_in_reach {
        return Err(refuse(text!("接收方须为公网上的 HTTPS 地址", "The receiver must be a public HTTPS address")));
    }
    Ok(url)
}
