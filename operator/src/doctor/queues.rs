//! The queues: that each answers, has somewhere to put what fails, and has nothing there.

use anyhow::Context;
use aws_sdk_sqs::types::QueueAttributeName::{QueueArn, RedrivePolicy};
use futures::future::join_all;
use platform::{
    App, aws,
    queue::{self, Queue},
    settings::QueueStore,
};
use serde_json::Value;
use types::Result;

use super::Check;

const QUEUES: [(&str, Queue, Queue); 4] = [
    ("order-queue", Queue::Orders, Queue::DeadOrders),
    ("expiry-queue", Queue::Expiries, Queue::DeadExpiries),
    ("notice-queue", Queue::Notices, Queue::DeadNotices),
    ("webhook-queue", Queue::Webhooks, Queue::DeadWebhooks),
];

pub async fn check(app: &App) -> Vec<Check> {
    let advice = match app.settings().queue_store() {
        QueueStore::Sqs => {
            "Check the addresses of the queue and its dead letters, and the right to read their attributes."
        }
        QueueStore::Mysql => "The queue is a table, so mend MySQL and its schema first.",
    };
    join_all(QUEUES.map(async |(name, queue, dead_letters)| {
        check_one(app, name, queue, dead_letters).await.unwrap_or_else(|error| Check::failed(name, error, advice))
    }))
    .await
}

async fn check_one(app: &App, name: &'static str, queue: Queue, dead_letters: Queue) -> Result<Check> {
    if queue == Queue::Webhooks && queue.ensure_configured(app).is_err() {
        return Ok(Check::could_not_check(name, "It is not named.", "Set WEBHOOK_QUEUE_URL if you use webhooks."));
    }
    let waiting = queue.backlog(app).await?;
    if app.settings().queue_store() == QueueStore::Sqs {
        if dead_letters.ensure_configured(app).is_err() && queue != Queue::Orders {
            let advice = "Set its DEAD_LETTER_QUEUE_URL, which `stampede redrive` needs too.";
            return Ok(Check::could_not_check(name, "It answers, but its dead-letter queue is not named.", advice));
        }
        if !redrives_to(app, queue, dead_letters).await? {
            let advice = "Give the queue a redrive policy that names that dead-letter queue, with 5 receives.";
            return Ok(Check::failed(
                name,
                "A message that keeps failing would not reach its dead-letter queue.",
                advice,
            ));
        }
    }
    Ok(match dead_letters.backlog(app).await? {
        0 => Check::ok(name, format!("Messages waiting: {waiting}. It has no dead letters.")),
        dead => {
            let advice = "Find `a message failed` in the log, mend the cause, and run `stampede redrive`.";
            Check::warning(name, format!("Dead letters: {dead}."), advice)
        }
    })
}

async fn redrives_to(app: &App, queue: Queue, dead_letters: Queue) -> Result<bool> {
    let attribute = async |queue: Queue, name: aws_sdk_sqs::types::QueueAttributeName| -> Result<Option<String>> {
        let get = queue::client(app).await.get_queue_attributes().queue_url(queue.url(app)?);
        let answer = get.attribute_names(name.clone()).send().await.map_err(aws::unavailable)?;
        Ok(answer.attributes.unwrap_or_default().remove(&name))
    };
    let Some(policy) = attribute(queue, RedrivePolicy).await? else { return Ok(false) };
    let arn = attribute(dead_letters, QueueArn).await?.context("the dead-letter queue has no ARN")?;
    Ok(serde_json::from_str::<Value>(&policy)?["deadLetterTargetArn"] == arn)
}
