//! The demo's waiting list and its draws.

use std::time::Duration;

use anyhow::{Result, bail};
use futures::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use types::ids::VoucherId;

use super::{Demo, api::Account, catalog::Sale};

/// A draw that is due this soon is waited for.
const SOON_IN_SECONDS: u64 = 60;
const POLLS: u32 = 600;
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    order_id: Option<String>,
}

impl Sale {
    pub(super) fn is_drawn_soon(&self) -> bool {
        self.draw_in_seconds.is_some_and(|seconds| seconds <= SOON_IN_SECONDS)
    }
}

impl Demo<'_> {
    pub(super) async fn fill_line(&self, id: VoucherId, sale: &Sale) -> Result<()> {
        let path = format!("/sales/{id}/entry");
        try_join_all(self.entrants(sale).map(|entrant| entrant.put(&path, json!({})))).await.map(drop)
    }

    /// Waits until the draw is made. Its winners pay, so that the line stays as it is.
    pub(super) async fn finish_draw(&self, id: VoucherId, sale: &Sale) -> Result<()> {
        self.wait_for_draw(id).await?;
        let path = format!("/sales/{id}/entry");
        let entries = try_join_all(self.entrants(sale).map(|entrant| entrant.get::<Entry>(&path))).await?;
        for (entrant, entry) in self.entrants(sale).zip(entries) {
            if let Some(offer) = entry.order_id {
                self.pay(entrant, &offer, id, sale).await?;
            }
        }
        Ok(())
    }

    /// The shopper is in the draw that is done, so as to have a number to check, and can still enter the others.
    fn entrants(&self, sale: &Sale) -> impl Iterator<Item = &Account> {
        let shopper = sale.is_drawn_soon().then_some(&self.people.shopper);
        shopper.into_iter().chain(&self.people.crowd[sale.sold..][..sale.entrants])
    }

    async fn wait_for_draw(&self, id: VoucherId) -> Result<()> {
        for _ in 0..POLLS {
            if self.people.admin.get::<Value>(&format!("/sales/{id}/draw")).await?["seed"].is_string() {
                return Ok(());
            }
            tokio::time::sleep(PAUSE).await;
        }
        bail!("the draw of sale {id} was not made")
    }
}
