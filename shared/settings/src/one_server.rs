//! What follows from the settings when the product runs without AWS.

use crate::Settings;

#[derive(Clone, Copy, Debug, Eq, PartialEq, clap::ValueEnum)]
pub enum QueueStore {
    Sqs,
    Mysql,
}

impl Settings {
    /// Missing addresses alone do not show it: an operator may have left them out, and must not be shown the empty
    /// table as if it were the deployment's queues.
    pub fn is_one_server(&self) -> bool {
        let addresses = [
            &self.order_queue_url,
            &self.order_dead_letter_queue_url,
            &self.expiry_queue_url,
            &self.expiry_dead_letter_queue_url,
            &self.notice_queue_url,
            &self.notice_dead_letter_queue_url,
            &self.webhook_queue_url,
            &self.webhook_dead_letter_queue_url,
        ];
        self.picture_dir.is_some() && addresses.into_iter().all(Option::is_none)
    }

    /// Whether a service of AWS may be used although no setting names it.
    pub fn has_aws(&self) -> bool {
        !self.is_one_server() || self.aws_endpoint_url.is_some()
    }

    pub fn queue_store(&self) -> QueueStore {
        self.queue_store.unwrap_or_else(|| if self.is_one_server() { QueueStore::Mysql } else { QueueStore::Sqs })
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn the_table_is_used_only_on_one_server_or_when_it_is_named() {
        let store = |flags: &str| {
            let flags = ["", "--database-url=", "--redis-url="].into_iter().chain(flags.split_whitespace());
            Settings::try_parse_from(flags).unwrap().queue_store()
        };
        for flags in ["--picture-dir=p", "--queue-store=MySQL", "--queue-store=mysql --order-queue-url=u"] {
            assert_eq!(store(flags), QueueStore::Mysql, "{flags}");
        }
        for flags in ["", "--picture-dir=p --notice-queue-url=u", "--picture-dir=p --queue-store=sqs"] {
            assert_eq!(store(flags), QueueStore::Sqs, "{flags}");
        }
    }
}
