//! The work that no request asks for: each queue's pollers, and the schedule.

use std::{
    num::{NonZeroU8, NonZeroU32},
    time::Duration,
};

use anyhow::Result;
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use futures::future::join_all;
use platform::App;
use tokio::time::{MissedTickBehavior, interval, sleep};
use tokio_util::sync::CancellationToken;

use crate::{
    functions::{CONSUMERS, Consumer, EVERY_MINUTE, Job},
    sqs_trigger::deliver_batch,
};

/// Short, because stopping waits for it: a poll that is abandoned can still take messages, and hide them for a while.
const LONG_POLL: Duration = Duration::from_secs(2);
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(1);

/// Where the triggers find the functions.
pub trait Runtime {
    fn consume(
        &self,
        app: &App,
        consumer: &Consumer,
        event: SqsEvent,
    ) -> impl Future<Output = Result<SqsBatchResponse>>;

    fn run(&self, app: &App, job: &Job) -> impl Future<Output = Result<()>>;
}

/// Calls each handler in a task of its own, so that a panic fails one invocation, as on Lambda.
pub struct InProcess;

impl Runtime for InProcess {
    async fn consume(&self, app: &App, consumer: &Consumer, event: SqsEvent) -> Result<SqsBatchResponse> {
        let (app, handle) = (app.clone(), consumer.handle);
        Ok(tokio::spawn(async move { handle(&app, event).await }).await?)
    }

    async fn run(&self, app: &App, job: &Job) -> Result<()> {
        let (app, run) = (app.clone(), job.run);
        Ok(tokio::spawn(async move { run(&app).await }).await??)
    }
}

#[derive(clap::Args)]
pub struct Triggers {
    /// Batches of each queue that are handled at once
    #[arg(long, env = "QUEUE_POLLERS", default_value = "2")]
    pollers: NonZeroU8,
}

impl Triggers {
    /// The connections to MySQL with which nothing waits for another: one for each poller, and one to spare.
    pub fn connections(&self) -> NonZeroU32 {
        NonZeroU32::MIN.saturating_add(CONSUMERS.len() as u32 * u32::from(self.pollers.get()))
    }

    /// Returns after `stop`, when the work in hand is done. Errors are logged, and the work is tried again.
    pub async fn run(&self, app: &App, runtime: impl Runtime, stop: &CancellationToken) {
        let consumers = CONSUMERS.iter().filter(|consumer| {
            let found = consumer.queue.ensure_configured(app);
            found.inspect_err(|error| tracing::warn!(%error, consumer.name, "this function will not run")).is_ok()
        });
        let pollers = consumers.flat_map(|consumer| std::iter::repeat_n(consumer, self.pollers.get().into()));
        let pollers = join_all(pollers.map(|consumer| poll(app, &runtime, consumer, stop)));
        let jobs = join_all(EVERY_MINUTE.iter().map(|job| schedule(app, &runtime, job, stop)));
        tokio::join!(pollers, jobs);
    }
}

async fn poll(app: &App, runtime: &impl Runtime, consumer: &Consumer, stop: &CancellationToken) {
    while !stop.is_cancelled() {
        let consume = |event| runtime.consume(app, consumer, event);
        if let Err(error) = deliver_batch(app, consumer.queue, LONG_POLL, consume).await {
            tracing::error!(error = format!("{error:#}"), consumer.name, "a batch was not delivered");
            stop.run_until_cancelled(sleep(PAUSE_AFTER_ERROR)).await;
        }
    }
}

/// The first run is at once, for whatever was left when the process last stopped.
async fn schedule(app: &App, runtime: &impl Runtime, job: &Job, stop: &CancellationToken) {
    let mut minutes = interval(Duration::from_mins(1));
    minutes.set_missed_tick_behavior(MissedTickBehavior::Delay);
    while stop.run_until_cancelled(minutes.tick()).await.is_some() {
        if let Err(error) = runtime.run(app, job).await {
            tracing::error!(error = format!("{error:#}"), job.name, "a scheduled run failed");
        }
    }
}
