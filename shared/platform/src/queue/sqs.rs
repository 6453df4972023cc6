//! The queues in SQS, where retries and dead letters are attributes of each queue.

use std::time::Duration;

use anyhow::anyhow;
use aws_sdk_sqs::{
    Client,
    config::timeout::TimeoutConfig,
    types::{DeleteMessageBatchRequestEntry, QueueAttributeName, SendMessageBatchRequestEntry},
};
use futures::{StreamExt, TryStreamExt, stream};
use types::{Error, Result};

use super::{BATCH_SIZE, Message, Outgoing, Queue};
use crate::{App, aws, settings::required};

const CALLS_AT_ONCE: usize = 8;

impl Queue {
    /// Its address in SQS.
    pub fn url(self, app: &App) -> Result<&str> {
        let settings = app.settings();
        Ok(match self {
            Self::Orders => required(&settings.order_queue_url, "ORDER_QUEUE_URL")?,
            Self::DeadOrders => required(&settings.order_dead_letter_queue_url, "ORDER_DEAD_LETTER_QUEUE_URL")?,
            Self::Expiries => required(&settings.expiry_queue_url, "EXPIRY_QUEUE_URL")?,
            Self::DeadExpiries => required(&settings.expiry_dead_letter_queue_url, "EXPIRY_DEAD_LETTER_QUEUE_URL")?,
            Self::DeadNotices => required(&settings.notice_dead_letter_queue_url, "NOTICE_DEAD_LETTER_QUEUE_URL")?,
            Self::Notices => required(&settings.notice_queue_url, "NOTICE_QUEUE_URL")?,
            Self::Webhooks => required(&settings.webhook_queue_url, "WEBHOOK_QUEUE_URL")?,
            Self::DeadWebhooks => required(&settings.webhook_dead_letter_queue_url, "WEBHOOK_DEAD_LETTER_QUEUE_URL")?,
        })
    }
}

pub async fn client(app: &App) -> Client {
    app.aws_client(Client::new).await
}

pub(super) async fn send(app: &App, queue: Queue, messages: &[Outgoing]) -> Result<()> {
    let mut batches = Vec::new();
    for batch in messages.chunks(BATCH_SIZE) {
        batches.push(send_batch(app, queue, batch));
    }
    stream::iter(batches).buffer_unordered(CALLS_AT_ONCE).try_collect().await
}

async fn send_batch(app: &App, queue: Queue, messages: &[Outgoing]) -> Result<()> {
    let url = queue.url(app)?;
    let mut send = client(app).await.send_message_batch().queue_url(url);
    for (index, Outgoing { body, delay }) in messages.iter().enumerate() {
        let entry = SendMessageBatchRequestEntry::builder().id(index.to_string()).message_body(body);
        let entry = entry.delay_seconds(delay.as_millis().div_ceil(1000) as i32).build();
        send = send.entries(entry.map_err(anyhow::Error::new)?);
    }
    // SQS answers 200 even when it has refused some of the entries.
    match send.send().await.map_err(aws::unavailable)?.failed() {
        [] => Ok(()),
        [first, ..] => Err(Error::Unavailable(anyhow!("SQS refused a message: {}", first.code()))),
    }
}

pub(super) async fn receive(
    app: &App,
    queue: Queue,
    wait: Duration,
    hidden_for: Option<Duration>,
) -> Result<Vec<Message>> {
    let url = queue.url(app)?;
    let timeouts = TimeoutConfig::builder().operation_timeout(wait + app.settings().service_timeout()).build();
    let receive = (client(app).await.receive_message())
        .queue_url(url)
        .max_number_of_messages(BATCH_SIZE as i32)
        .wait_time_seconds(wait.as_secs() as i32)
        .set_visibility_timeout(hidden_for.map(|time| time.as_secs() as i32))
        .customize()
        .config_override(aws_sdk_sqs::Config::builder().timeout_config(timeouts));
    let messages = receive.send().await.map_err(aws::unavailable)?.messages.unwrap_or_default();
    let messages = messages.into_iter().map(|message| Message {
        id: message.message_id.unwrap_or_default(),
        body: message.body.unwrap_or_default(),
        receipt: message.receipt_handle,
    });
    Ok(messages.collect())
}

pub(super) async fn delete(app: &App, queue: Queue, messages: &[&Message]) -> Result<()> {
    let url = queue.url(app)?;
    let mut delete = client(app).await.delete_message_batch().queue_url(url);
    for (index, message) in messages.iter().enumerate() {
        let entry = DeleteMessageBatchRequestEntry::builder().id(index.to_string());
        let entry = entry.set_receipt_handle(message.receipt.clone()).build();
        delete = delete.entries(entry.map_err(anyhow::Error::new)?);
    }
    match delete.send().await.map_err(aws::unavailable)?.failed() {
        [] => Ok(()),
        [first, ..] => Err(Error::Unavailable(anyhow!("SQS did not delete a message: {}", first.code()))),
    }
}

pub(super) async fn backlog(app: &App, queue: Queue) -> Result<u64> {
    let url = queue.url(app)?;
    let counts = (client(app).await.get_queue_attributes())
        .queue_url(url)
        .attribute_names(QueueAttributeName::ApproximateNumberOfMessages)
        .attribute_names(QueueAttributeName::ApproximateNumberOfMessagesNotVisible);
    let counts = counts.send().await.map_err(aws::unavailable)?.attributes.unwrap_or_default();
    Ok(counts.values().filter_map(|count| count.parse::<u64>().ok()).sum())
}
