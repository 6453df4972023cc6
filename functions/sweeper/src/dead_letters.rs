//! During an outage of MySQL, good orders use up their retries. They come back from the dead-letter queue here.

use std::{collections::HashSet, time::Duration};

use platform::{
    App,
    queue::{Delivery, Queue},
};
use sales::reservations;
use types::Result;

const MAX_BATCHES: usize = 500;
/// Long enough that one sweep sees a message that cannot be written only once.
const HIDDEN_FOR: Duration = Duration::from_secs(45);

/// Writes them directly. Sent back to the order queue, a message that can never be written would go round for ever,
/// out of sight of the alarm.
pub async fn recover(app: &App) -> Result<()> {
    // Receiving has to wait to be sure that there is none.
    if Queue::DeadOrders.backlog(app).await? == 0 {
        return Ok(());
    }
    for _ in 0..MAX_BATCHES {
        let messages = Queue::DeadOrders.receive(app, Duration::from_secs(1), Some(HIDDEN_FOR)).await?;
        if messages.is_empty() {
            break;
        }
        let readable = messages.iter().filter_map(|message| {
            Some(Delivery { message: serde_json::from_str(&message.body).ok()?, id: message.id.clone() })
        });
        let deliveries: Vec<_> = readable.collect();
        let mut written: HashSet<String> = deliveries.iter().map(|delivery| delivery.id.clone()).collect();
        for (id, error) in reservations::write_deliveries(app, deliveries).await {
            if matches!(error, types::Error::Unavailable(_)) {
                return Err(error);
            }
            written.remove(&id);
        }
        if !written.is_empty() {
            tracing::warn!(messages = written.len(), "orders came back from the dead-letter queue");
        }
        let done = messages.iter().filter(|message| written.contains(&message.id));
        Queue::DeadOrders.delete(app, &done.collect::<Vec<_>>()).await?;
    }
    Ok(())
}
