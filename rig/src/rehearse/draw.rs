//! A rehearsal whose sale is a draw: entering it, and hearing of an offer.

use std::{collections::HashSet, time::Duration};

use anyhow::{Result, bail, ensure};
use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};
use platform::App;
use sales::SoldBy;
use serde::Deserialize;
use types::{
    ids::{OrderId, UserId},
    time::Time,
};

use super::{buyer::Buyer, test_sale::TestSale};

const POLL: Duration = Duration::from_millis(100);
/// Long enough for the sweeper to make up for a lost message.
const MAX_LATENESS: Duration = Duration::from_mins(3);
const READERS_AT_ONCE: usize = 16;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    number: Option<String>,
    order_id: Option<OrderId>,
}

impl Buyer {
    /// Presses several times at once. Returns how long each answer took.
    pub async fn enter(&mut self, sale: &TestSale, clicks: u8) -> Result<Vec<Duration>> {
        let path = format!("/sales/{}/entry", sale.id);
        let answers = try_join_all((0..clicks).map(|_| sale.api.put(&self.token, &path))).await?;
        let (times, mut numbers) = (answers.iter().map(|answer| answer.took).collect(), HashSet::new());
        for answer in answers {
            numbers.extend(answer.into_data::<Entry>()?.number);
        }
        ensure!(numbers.len() <= 1, "buyer {} was given more than one number", self.id);
        self.took_part = !numbers.is_empty();
        Ok(times)
    }

    async fn read_offer(&mut self, sale: &TestSale) -> Result<()> {
        let entry: Entry = sale.api.get(&self.token, &format!("/sales/{}/entry", sale.id)).await?.into_data()?;
        let Some(offer) = entry.order_id else { bail!("buyer {} has an offer, and is not shown it", self.id) };
        self.told.insert(offer);
        self.wins += 1;
        Ok(())
    }
}

/// Until the draw is made, and each unit is offered or nobody waits.
pub async fn wait_for_offers(app: &App, sale: &TestSale, draw_time: Time) -> Result<()> {
    while app.now() < draw_time + MAX_LATENESS {
        match sales::find(app.db(), sale.id).await?.map(|sale| (sale.sold_by, sale.left())) {
            Some((SoldBy::Line, 0) | (SoldBy::Race, _)) => return Ok(()),
            _ => tokio::time::sleep(POLL).await,
        }
    }
    bail!("the draw was not made, or its offers were not")
}

/// These buyers have no phone, so this stands in for the notice on which each looks at their entry. Returns the new ones.
pub async fn tell_of_offers<'a>(app: &App, sale: &TestSale, buyers: &'a mut [Buyer]) -> Result<Vec<&'a mut Buyer>> {
    let offered = sqlx::query_scalar("SELECT user_id FROM orders WHERE voucher_id = ?").bind(sale.id);
    let offered: Vec<UserId> = offered.fetch_all(&app.db().with_long_timeout()).await?;
    let offered: HashSet<UserId> = offered.into_iter().collect();
    let new = buyers.iter_mut().filter(|buyer| buyer.told.is_empty() && offered.contains(&buyer.id));
    let reading = stream::iter(new).map(|buyer| async move { buyer.read_offer(sale).await.map(|()| buyer) });
    reading.buffer_unordered(READERS_AT_ONCE).try_collect().await
}
