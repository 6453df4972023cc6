//! What `notifier` is asked to tell people. It checks the facts again, so a notice may be late or repeated.

use std::time::Duration;

use platform::{App, queue::Queue};
use serde::{Deserialize, Serialize};
use types::{
    Result,
    ids::{OrderId, UserId, VoucherId},
};

/// Keeps the sending for one message well within `notifier`'s timeout.
pub const RECIPIENTS_PER_NOTICE: usize = 10;
/// How long before a sale's start its reminders are due, and how long after it one is still worth sending.
pub const REMIND_AHEAD: Duration = Duration::from_mins(10);
pub const REMIND_UNTIL: Duration = Duration::from_mins(5);

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "about", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Notice {
    Win { orders: Vec<OrderId> },
    Deadline { orders: Vec<OrderId> },
    Cancellation { orders: Vec<OrderId> },
    Shipment { orders: Vec<OrderId> },
    RunningOut { orders: Vec<OrderId> },
    Refund { payment_id: u64 },
    Sale { voucher_id: VoucherId, users: Vec<UserId> },
}

pub async fn send_after(app: &App, delay: Duration, notices: impl IntoIterator<Item = Notice>) -> Result<()> {
    let delayed: Vec<_> = notices.into_iter().map(|notice| (notice, delay)).collect();
    Queue::Notices.send_all(app, &delayed).await
}

pub(crate) async fn tell_winners(app: &App, orders: &[OrderId]) -> Result<()> {
    let wins: Vec<Notice> =
        orders.chunks(RECIPIENTS_PER_NOTICE).map(|orders| Notice::Win { orders: orders.to_vec() }).collect();
    send_after(app, Duration::ZERO, wins).await
}
