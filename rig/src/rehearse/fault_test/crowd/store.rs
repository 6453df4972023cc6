//! A store's program, which reads the feed and gives back the money that was paid at its own checkout.

use std::time::Duration;

use anyhow::{Context, Result};
use sales::orders::Status;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::sleep;
use types::{
    ids::{OrderId, UserId},
    time::Time,
};

use super::Crowd;
use crate::rehearse::fault_test::history::Told;

const BETWEEN_READS: Duration = Duration::from_millis(300);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    cursor: u64,
    r#type: String,
    order_id: OrderId,
    user_id: UserId,
    method: Option<String>,
}

impl Crowd<'_> {
    /// Returns only with an error. It never reads an event twice, so one that its cursor skips is missed for good.
    pub async fn read_feed(&self) -> Result<()> {
        let (deployment, staff, mut cursor) = (self.deployment, &self.merchant.person, 0);
        loop {
            sleep(BETWEEN_READS).await;
            let request = format!("GET /merchant/events?after={cursor}");
            let page: Vec<Event> = deployment.ask_for_data(staff, "merchant", &request, &Value::Null).await?;
            for Event { cursor: next, r#type, order_id: order, user_id: buyer, method } in page {
                let status: Option<Status> = r#type.strip_prefix("order.").and_then(|status| status.parse().ok());
                let status = status.with_context(|| format!("the feed has an event of the type {}", r#type))?;
                let told = Told { buyer, order, status, at: Time::now() };
                deployment.history().feed.entry(order).or_default().push(told);
                if status == Status::Refunding && method.as_deref() == Some("elsewhere") {
                    deployment.history().refunded_elsewhere.insert(order);
                    let request = format!("POST /merchant/orders/{order}/refunded");
                    deployment.ask_until_answered(staff, "merchant", &request, &Value::Null).await?;
                }
                cursor = next;
            }
        }
    }
}
