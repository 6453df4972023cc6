//! Queues, in SQS or in a table of MySQL. Both deliver a message at least once, and in no fixed order.

mod batch;
mod sqs;
mod table;

use std::time::Duration;

use futures::future::BoxFuture;
use serde::Serialize;
use types::Result;

pub use self::{
    batch::{Delivery, parse_batch, report_failure},
    sqs::client,
};
use crate::{App, settings::QueueStore};

/// The longest that SQS can hold a message back. The table keeps to it too.
pub const MAX_DELAY: Duration = Duration::from_secs(900);
/// The most messages that one call to SQS can carry, and so the most that a consumer is given at once.
const BATCH_SIZE: usize = 10;

/// The table stores these names.
#[derive(Clone, Copy, Debug, Eq, PartialEq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Queue {
    Orders,
    DeadOrders,
    Expiries,
    DeadExpiries,
    Notices,
    DeadNotices,
    Webhooks,
    DeadWebhooks,
}

/// A message that was received. It comes again unless it is deleted.
#[derive(Debug)]
pub struct Message {
    pub id: String,
    pub body: String,
    /// What SQS wants in order to delete it.
    pub receipt: Option<String>,
}

struct Outgoing {
    body: String,
    delay: Duration,
}

impl Queue {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Where a message goes when it has used up its retries.
    pub fn dead_letters(self) -> Option<Self> {
        match self {
            Self::Orders => Some(Self::DeadOrders),
            Self::Expiries => Some(Self::DeadExpiries),
            Self::Notices => Some(Self::DeadNotices),
            Self::Webhooks => Some(Self::DeadWebhooks),
            Self::DeadOrders | Self::DeadExpiries | Self::DeadNotices | Self::DeadWebhooks => None,
        }
    }

    /// Fails with the name of the setting that is missing. It calls no service.
    pub fn ensure_configured(self, app: &App) -> Result<()> {
        match app.settings().queue_store() {
            QueueStore::Sqs => self.url(app).map(drop),
            QueueStore::Mysql => Ok(()),
        }
    }

    /// Sends each message with its delay, of at most [`MAX_DELAY`]. After an error, some may have been sent.
    pub async fn send_all<M: Serialize>(self, app: &App, messages: &[(M, Duration)]) -> Result<()> {
        let mut outgoing = Vec::with_capacity(messages.len());
        for (message, delay) in messages {
            outgoing.push(Outgoing { body: serde_json::to_string(message)?, delay: MAX_DELAY.min(*delay) });
        }
        self.send(app, outgoing).await
    }

    /// Sends the bodies of messages that were received, unchanged, as new messages.
    pub async fn send_copies(self, app: &App, messages: &[Message]) -> Result<()> {
        let copy = |message: &Message| Outgoing { body: message.body.clone(), delay: Duration::ZERO };
        self.send(app, messages.iter().map(copy).collect()).await
    }

    fn send(self, app: &App, messages: Vec<Outgoing>) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            match app.settings().queue_store() {
                QueueStore::Sqs => sqs::send(app, self, &messages).await,
                QueueStore::Mysql => table::send(app, self, &messages).await,
            }
        })
    }

    /// Up to a batch of messages, which are then hidden for the queue's usual time unless another is given.
    ///
    /// With no `wait`, SQS asks only some of its servers, and may miss the few messages that there are.
    pub fn receive(
        self,
        app: &App,
        wait: Duration,
        hidden_for: Option<Duration>,
    ) -> BoxFuture<'_, Result<Vec<Message>>> {
        Box::pin(async move {
            match app.settings().queue_store() {
                QueueStore::Sqs => sqs::receive(app, self, wait, hidden_for).await,
                QueueStore::Mysql => table::receive(app, self, wait, hidden_for).await,
            }
        })
    }

    /// Deletes up to a batch of messages that were received. After an error, some may have been deleted.
    pub fn delete<'a>(self, app: &'a App, messages: &'a [&'a Message]) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            match app.settings().queue_store() {
                _ if messages.is_empty() => Ok(()),
                QueueStore::Sqs => sqs::delete(app, self, messages).await,
                QueueStore::Mysql => table::delete(app, messages).await,
            }
        })
    }

    /// About how many messages are waiting or being handled. Those that are still delayed do not count.
    pub fn backlog(self, app: &App) -> BoxFuture<'_, Result<u64>> {
        Box::pin(async move {
            match app.settings().queue_store() {
                QueueStore::Sqs => sqs::backlog(app, self).await,
                QueueStore::Mysql => table::backlog(app, self).await,
            }
        })
    }
}
