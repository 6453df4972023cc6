//! Every function with its trigger, for whatever needs them all at once.

use api::Routes;
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use futures::future::BoxFuture;
use platform::{App, queue::Queue};

/// Each function's name and routes.
pub fn http() -> Vec<(&'static str, Routes)> {
    vec![
        // One function a line.
        ("admin", admin::routes()),
        ("blog", blog::routes()),
        ("code", code::routes()),
        ("entry", entry::routes()),
        ("follow", follow::routes()),
        ("like", like::routes()),
        ("login", login::routes()),
        ("merchant", merchant::routes()),
        ("order", order::routes()),
        ("payment", payment::routes()),
        ("seckill", seckill::routes()),
        ("shop", shop::routes()),
        ("user", user::routes()),
        ("upload", upload::routes()),
        ("voucher", voucher::routes()),
    ]
}

/// The whole API.
pub fn all_routes() -> Routes {
    http().into_iter().fold(Routes::default(), |all, (_, routes)| all.merge(routes))
}

/// A function that SQS triggers.
pub struct Consumer {
    pub name: &'static str,
    pub queue: Queue,
    pub handle: fn(&App, SqsEvent) -> BoxFuture<'_, SqsBatchResponse>,
}

pub const CONSUMERS: &[Consumer] = &[
    Consumer {
        name: "order-writer",
        queue: Queue::Orders,
        handle: |app, event| Box::pin(order_writer::handle(app, event)),
    },
    Consumer {
        name: "order-expiry",
        queue: Queue::Expiries,
        handle: |app, event| Box::pin(order_expiry::handle(app, event)),
    },
    Consumer { name: "notifier", queue: Queue::Notices, handle: |app, event| Box::pin(notifier::handle(app, event)) },
    Consumer {
        name: "webhook-sender",
        queue: Queue::Webhooks,
        handle: |app, event| Box::pin(webhook_sender::handle(app, event)),
    },
];

/// A function that the scheduler triggers.
pub struct Job {
    pub name: &'static str,
    pub run: fn(&App) -> BoxFuture<'_, types::Result<()>>,
}

pub const EVERY_MINUTE: &[Job] = &[Job { name: "sweeper", run: |app| Box::pin(sweeper::sweep(app)) }];
