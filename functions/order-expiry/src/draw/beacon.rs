//! Fetching a draw's round from a relay of drand. One that is away, or lies, delays the draw and changes nothing else.

use std::time::Duration;

use draws::beacon;
use platform::{App, settings::required};
use reqwest::Client;
use serde::Deserialize;
use types::{Result, ids::VoucherId};

use super::Next;

const RETRY_AFTER: Duration = Duration::from_secs(2);
/// From then on, each sweep has it tried once.
const RETRY_FOR: Duration = Duration::from_mins(2);

#[derive(Deserialize)]
struct Round {
    signature: String,
}

pub async fn fetch(app: &App, sale: VoucherId, round: u64) -> Result<Next> {
    let due = beacon::time_of(round);
    if app.now() < due {
        return Ok(Next::At(due));
    }
    match verified_signature(app, round).await {
        Ok(signature) => {
            let store = sqlx::query("UPDATE draws SET beacon_signature = ? WHERE voucher_id = ?");
            store.bind(signature).bind(sale).execute(app.db()).await?;
            Ok(Next::GoOn)
        }
        Err(error) => {
            tracing::warn!(error = format!("{error:#}"), %sale, round, "a draw waits for its beacon");
            Ok(if app.now() < due + RETRY_FOR { Next::At(app.now() + RETRY_AFTER) } else { Next::Stop })
        }
    }
}

async fn verified_signature(app: &App, round: u64) -> anyhow::Result<String> {
    let relay = required(&app.settings().drand_url, "DRAND_URL")?.as_str().trim_end_matches('/');
    let client = Client::builder().timeout(app.settings().service_timeout() * 2).build()?;
    let reply = client.get(format!("{relay}/{}/public/{round}", beacon::CHAIN)).send().await?;
    let Round { signature } = reply.error_for_status()?.json().await?;
    beacon::verify(round, &signature).map(|()| signature.to_lowercase())
}
