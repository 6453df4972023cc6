//! The relay of drand. While it cannot be reached, a draw with a beacon waits, and no alarm rings.

use anyhow::Result;
use draws::beacon;
use platform::App;
use reqwest::{Client, Url};
use serde::Deserialize;

use super::Check;

const NAME: &str = "beacon";
/// Any round that is long past will do.
const ROUND: u64 = 1000;

#[derive(Deserialize)]
struct Round {
    signature: String,
}

pub async fn check(app: &App) -> Vec<Check> {
    let Some(relay) = &app.settings().drand_url else { return Vec::new() };
    let advice = "DRAND_URL must be a relay that has quicknet. On AWS, the functions need a way to the internet.";
    vec![match verify_a_round(app, relay).await {
        Ok(()) => Check::ok(NAME, "The relay gave a round of quicknet, with the right signature."),
        Err(error) => Check::failed(NAME, format!("{error:#}"), advice),
    }]
}

async fn verify_a_round(app: &App, relay: &Url) -> Result<()> {
    let url = format!("{}/{}/public/{ROUND}", relay.as_str().trim_end_matches('/'), beacon::CHAIN);
    let reply = Client::builder().timeout(app.settings().service_timeout() * 2).build()?.get(url).send().await?;
    let Round { signature } = reply.error_for_status()?.json().await?;
    beacon::verify(ROUND, &signature)
}
