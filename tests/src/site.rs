use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicI64, Ordering},
    },
    time::Duration,
};

use aws_sdk_sqs::types::QueueAttributeName;
use clap::{CommandFactory, FromArgMatches};
use platform::{App, queue, settings::Settings};
use redis::AsyncCommands;
use serde_json::json;
use types::time::Time;

use crate::{
    behind_gateway, database,
    services::{service_url, unique_name},
};

/// One instance of the API. Nothing reads its queues or sweeps until the test says so.
pub struct Site {
    pub app: App,
    pub url: String,
    clock: Arc<Clock>,
    database: String,
}

/// The time of all the instances of a site.
#[derive(Default)]
struct Clock {
    millis_ahead: AtomicI64,
    stopped_at: OnceLock<Time>,
}

impl Clock {
    fn now(&self) -> Time {
        let base = self.stopped_at.get().copied().unwrap_or_else(Time::now);
        Time::from_millis(base.millis() + self.millis_ahead.load(Ordering::Relaxed))
    }
}

impl Site {
    /// A site whose clock moves only when the test moves it.
    pub async fn start_stopped() -> Self {
        let site = Self::start().await;
        site.clock.stopped_at.get_or_init(Time::now);
        site
    }

    /// The same, at another time.
    pub async fn start_at(now: Time, adjust: impl FnOnce(&mut Settings)) -> Self {
        let site = Self::start_with(adjust).await;
        site.clock.stopped_at.get_or_init(|| now);
        site
    }

    pub async fn start() -> Self {
        Self::start_with(|_| {}).await
    }

    pub async fn start_with(adjust: impl FnOnce(&mut Settings)) -> Self {
        Self::start_on(database::migrated().await, adjust).await
    }

    /// A site on the migrated rows of a dump, whose clock stands at `now` until the test moves it.
    pub async fn upgrade(dump: &str, now: Time, adjust: impl FnOnce(&mut Settings)) -> Self {
        let site = Self::start_on(database::from_dump(dump).await, adjust).await;
        site.clock.stopped_at.get_or_init(|| now);
        site
    }

    async fn start_on(database: String, adjust: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = settings(&database);
        let bare = App::new(settings.clone()).unwrap();
        migrate::run(&bare).await.unwrap();
        let (orders, dead_orders) = create_queue(&bare, "orders").await;
        (settings.order_queue_url, settings.order_dead_letter_queue_url) = (Some(orders), Some(dead_orders));
        let (expiries, dead_expiries) = create_queue(&bare, "expiries").await;
        (settings.expiry_queue_url, settings.expiry_dead_letter_queue_url) = (Some(expiries), Some(dead_expiries));
        let (notices, dead_notices) = create_queue(&bare, "notices").await;
        (settings.notice_queue_url, settings.notice_dead_letter_queue_url) = (Some(notices), Some(dead_notices));
        let (webhooks, dead_webhooks) = create_queue(&bare, "webhooks").await;
        (settings.webhook_queue_url, settings.webhook_dead_letter_queue_url) = (Some(webhooks), Some(dead_webhooks));
        bare.db().pool().close().await;
        adjust(&mut settings);
        Self::serve(settings, Arc::default(), database).await
    }

    /// Another instance on the same data and clock, with a memory and connections of its own.
    pub async fn instance(&self, adjust: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = self.app.settings().clone();
        adjust(&mut settings);
        Self::serve(settings, self.clock.clone(), self.database.clone()).await
    }

    async fn serve(settings: Settings, clock: Arc<Clock>, database: String) -> Self {
        let shared_clock = clock.clone();
        let app = App::with_clock(settings, move || shared_clock.now()).unwrap();
        let url = behind_gateway(app.clone(), server::functions::all_routes()).await;
        Self { app, url, clock, database }
    }

    /// Moves the product's clock. The TTLs of Redis and the delays of SQS keep to the real one.
    pub fn advance(&self, time: Duration) {
        self.clock.millis_ahead.fetch_add(time.as_millis() as i64, Ordering::Relaxed);
    }

    /// Of this site alone: its Redis prefix, and the start of its queues' names.
    pub fn name(&self) -> &str {
        &self.app.settings().redis_prefix
    }

    /// Other tests have had it before, and will have it afterwards.
    pub fn database_name(&self) -> &str {
        &self.database
    }

    pub async fn redis_keys(&self) -> Vec<String> {
        self.app.redis().keys(format!("{}:*", self.app.settings().redis_prefix)).await.unwrap()
    }

    /// Deletes everything that this site has in Redis.
    pub async fn empty_redis(&self) {
        let keys = self.redis_keys().await;
        if !keys.is_empty() {
            self.app.redis().del::<_, ()>(keys).await.unwrap();
        }
    }
}

/// The defaults, whatever the environment says, but with limits and timeouts out of the way.
fn settings(database: &str) -> Settings {
    let flags = [
        format!("--database-url={}/{database}", service_url("TEST_DATABASE_URL").trim_end_matches('/')),
        format!("--redis-url={}", service_url("TEST_REDIS_URL")),
        format!("--aws-endpoint-url={}", service_url("AWS_ENDPOINT_URL")),
        format!("--redis-prefix={}", unique_name()),
    ];
    let fixed = "--redis-cluster=true --database-pool-size=8 --service-timeout-ms=20000 --allowed-countries=CN,US \
                 --buyer-rate=1000000 --buyer-burst=1000000 --address-rate=1000000 --address-burst=1000000 \
                 --writes-per-minute=1000000 --writes-per-address-per-minute=1000000 \
                 --webhook-allowed-networks=127.0.0.1 --sms-notice-parts-per-second=1000000";
    let command = Settings::command().no_binary_name(true).mut_args(|flag| flag.env(None));
    let flags = flags.iter().map(String::as_str).chain(fixed.split_whitespace());
    Settings::from_arg_matches(&command.get_matches_from(flags)).unwrap()
}

/// The URLs of a new queue and of its dead-letter queue.
async fn create_queue(app: &App, purpose: &str) -> (String, String) {
    let (sqs, name) = (queue::client(app).await, format!("{}-{purpose}", app.settings().redis_prefix));
    let dead = sqs.create_queue().queue_name(format!("{name}-dead")).send().await.unwrap().queue_url.unwrap();
    let arn = sqs.get_queue_attributes().queue_url(&dead).attribute_names(QueueAttributeName::QueueArn);
    let arn = &arn.send().await.unwrap().attributes.unwrap()[&QueueAttributeName::QueueArn];
    let redrive = json!({"deadLetterTargetArn": arn, "maxReceiveCount": 5}).to_string();
    let queue = sqs.create_queue().queue_name(name).attributes(QueueAttributeName::RedrivePolicy, redrive);
    (queue.send().await.unwrap().queue_url.unwrap(), dead)
}
