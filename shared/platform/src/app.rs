use std::{
    any::{Any, TypeId},
    collections::BTreeMap,
    fmt::{self, Write},
    sync::{Arc, PoisonError, RwLock},
};

use aws_config::SdkConfig;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;
use types::time::{self, Time};

use crate::{aws::Aws, db::Db, redis_client::Redis, secrets::Secret, settings::Settings};

const USUAL_KEY_LENGTH: usize = 48;

/// The settings, the clock, MySQL and Redis of one instance. Cheap to clone.
///
/// Nothing connects until it is used. Any other client belongs to the code that calls it, which keeps it with
/// [`App::state`], so that a function links only the services that it needs.
#[derive(Clone)]
pub struct App(Arc<Instance>);

#[derive(Clone)]
struct Instance {
    settings: Settings,
    clock: Arc<dyn Fn() -> Time + Send + Sync>,
    db: Db,
    redis: Redis,
    aws: Arc<Aws>,
    states: Arc<RwLock<States>>,
}

type States = BTreeMap<TypeId, Arc<dyn Any + Send + Sync>>;

impl App {
    pub fn new(settings: Settings) -> anyhow::Result<Self> {
        Self::with_clock(settings, Time::now)
    }

    pub fn with_clock(settings: Settings, clock: impl Fn() -> Time + Send + Sync + 'static) -> anyhow::Result<Self> {
        settings.check()?;
        // Fails only if a provider is already installed, which is as good.
        let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        time::set_zone(&settings.time_zone);
        let aws = Arc::new(Aws::new(&settings));
        Ok(Self(Arc::new(Instance {
            clock: Arc::new(clock),
            db: Db::new(&settings, &aws)?,
            redis: Redis::new(&settings, &aws)?,
            aws,
            states: Arc::default(),
            settings,
        })))
    }

    /// The same instance, with connections to MySQL that no other work waits for. See [`Db::close`].
    pub fn with_own_pool(&self, connections: u32) -> Self {
        Self(Arc::new(Instance { db: self.db().with_own_pool(connections), ..Instance::clone(&self.0) }))
    }

    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub fn now(&self) -> Time {
        (self.0.clock)()
    }

    pub fn db(&self) -> &Db {
        &self.0.db
    }

    pub fn redis(&self) -> Redis {
        self.0.redis.clone()
    }

    /// A Redis key of this deployment. Keys that one script touches share a `{hash tag}`, which puts them in one slot
    /// of a cluster.
    pub fn key(&self, name: fmt::Arguments<'_>) -> String {
        let prefix = &self.settings().redis_prefix;
        // With room from the start: a purchase names a dozen keys, and `format!` would grow each of them several times.
        let mut key = String::with_capacity(prefix.len() + USUAL_KEY_LENGTH) + prefix + ":";
        key.write_fmt(name).expect("a string takes any text");
        key
    }

    /// This instance's one `T`, which it keeps from one request to the next.
    pub fn state<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        self.state_or(T::default)
    }

    fn state_or<T: Send + Sync + 'static>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let (states, id) = (&self.0.states, TypeId::of::<T>());
        let known = states.read().unwrap_or_else(PoisonError::into_inner).get(&id).cloned();
        let state = known.unwrap_or_else(|| {
            states.write().unwrap_or_else(PoisonError::into_inner).entry(id).or_insert_with(|| Arc::new(make())).clone()
        });
        state.downcast().expect("a state is kept under its own type")
    }

    pub async fn aws(&self) -> &SdkConfig {
        self.0.aws.config().await
    }

    /// This instance's one client of an AWS service, as in `app.aws_client(aws_sdk_sns::Client::new)`.
    pub async fn aws_client<C: Clone + Send + Sync + 'static>(&self, new: impl FnOnce(&SdkConfig) -> C) -> C {
        self.state::<OnceCell<C>>().get_or_init(|| async { new(self.aws().await) }).await.clone()
    }

    /// This instance's one secret of the shape `T`.
    pub fn secret<T: DeserializeOwned + Send + Sync + 'static>(&self, arn: &str) -> Arc<Secret<T>> {
        self.state_or(|| Secret::new(&self.0.aws, arn))
    }
}
