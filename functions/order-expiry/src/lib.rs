//! Does what is due at a certain time, when its delayed message arrives: it ends the orders that were not paid in
//! time, makes draws, and serves lines.

mod draw;

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use platform::{
    App,
    queue::{self, Delivery},
};
use sales::{
    deadlines::{self, Due},
    line::LineDue,
};
use serde::Deserialize;
use types::{
    Result,
    ids::{OrderId, VoucherId},
};

/// Leaves the last step of a draw time to finish within the function's 30 s. A new message takes the draw up.
const START_WITHIN: Duration = Duration::from_secs(12);

#[derive(Deserialize)]
#[serde(untagged)]
enum Message {
    Orders(Due),
    Line(LineDue),
}

/// All the orders are handled as one, so that a batch waits for a slow Stripe only once. So are the messages of a line.
pub async fn handle(app: &App, event: SqsEvent) -> SqsBatchResponse {
    let last_start = Instant::now() + START_WITHIN;
    let (deliveries, mut response) = queue::parse_batch::<Message>(event);
    let (mut orders, mut of_orders) = (Vec::new(), Vec::new());
    let mut of_lines = BTreeMap::<VoucherId, Vec<String>>::new();
    for Delivery { id, message } in deliveries {
        match message {
            Message::Orders(due) => {
                orders.extend(due.orders);
                of_orders.push(id);
            }
            Message::Line(due) => of_lines.entry(due.line).or_default().push(id),
        }
    }
    let mut report = |messages: Vec<String>, outcome: Result<()>| {
        if let Err(error) = outcome {
            messages.into_iter().for_each(|id| queue::report_failure(&mut response, id, &error));
        }
    };
    if !orders.is_empty() {
        report(of_orders, expire(app, &orders).await);
    }
    for (sale, messages) in of_lines {
        report(messages, work_on_line(app, sale, last_start).await);
    }
    response
}

async fn expire(app: &App, orders: &[OrderId]) -> Result<()> {
    // If this instance's clock is behind the sender's, the message goes round once more.
    let early = payments::expire_overdue(app, orders).await?;
    deadlines::schedule(app, &early).await
}

async fn work_on_line(app: &App, sale: VoucherId, last_start: Instant) -> Result<()> {
    match sales::line::draw::find(app.db(), sale).await? {
        Some(undrawn) if undrawn.drawn_at.is_none() => draw::advance(app, undrawn, last_start).await,
        _ => sales::serve_line(app, sale).await,
    }
}
