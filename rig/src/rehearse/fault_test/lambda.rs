//! A small Lambda: each instance is a process of the deployable binary, which handles one event at a time and reaches
//! every service through proxies of its own.

use std::{
    cell::RefCell,
    collections::VecDeque,
    fs::File,
    path::PathBuf,
    process::Stdio,
    rc::Rc,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail};
use axum::{Router, routing::post};
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    process::{Child, Command},
    sync::Semaphore,
    time::sleep,
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    injector::{Injector, Target},
    services::Services,
    sqs::{self, Sqs},
    traffic::{relay_mysql, relay_redis},
};
use crate::{runtime_api::RuntimeApi, stripe};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_INSTANCES: usize = 6;

/// What all instances are made from.
pub struct Platform {
    pub services: Services,
    pub injector: Arc<Injector>,
    pub binaries: PathBuf,
    pub log: File,
    pub http: reqwest::Client,
    pub aws_endpoint: String,
    pub stripe_url: String,
}

pub struct Function {
    name: &'static str,
    is_exempt: bool,
    platform: Rc<Platform>,
    idle: RefCell<VecDeque<Instance>>,
    places: Semaphore,
}

struct Instance {
    process: Child,
    api: RuntimeApi,
    retires_at: Option<Instant>,
    _proxies: DropGuard,
}

impl Function {
    /// The instances of a function that `is_exempt` meet outages, but no breakpoint.
    pub fn new(platform: &Rc<Platform>, name: &'static str, is_exempt: bool) -> Self {
        let places = Semaphore::new(MAX_INSTANCES);
        Self { name, is_exempt, platform: platform.clone(), idle: RefCell::default(), places }
    }

    /// Fails if the instance dies or runs out of time, and with a `types::Error` if the function fails or panics.
    pub async fn invoke<T: DeserializeOwned>(&self, event: &impl Serialize) -> Result<T> {
        let _place = self.places.acquire().await?;
        self.idle.borrow_mut().retain(|instance| instance.retires_at.is_none_or(|time| Instant::now() < time));
        let warm = self.idle.borrow_mut().pop_front();
        let mut instance = if let Some(instance) = warm { instance } else { self.start(None).await? };
        let outcome = tokio::select! {
            outcome = instance.api.invoke(serde_json::to_vec(event)?) => outcome?,
            ended = instance.process.wait() => bail!("{} ended: {}", self.name, ended?),
            () = sleep(TIMEOUT) => bail!("{} ran out of time", self.name),
        };
        self.idle.borrow_mut().push_back(instance);
        let answer = outcome.map_err(|error| types::Error::Internal(anyhow!("{}", error.escape_ascii())))?;
        Ok(serde_json::from_slice(&answer)?)
    }

    /// For a while, one more instance takes its turn, with a clock that is wrong by `seconds`.
    pub async fn add_skewed_instance(&self, seconds: i32, lifetime: Duration) -> Result<()> {
        let instance = self.start(Some(seconds)).await?;
        self.idle.borrow_mut().push_front(Instance { retires_at: Some(Instant::now() + lifetime), ..instance });
        Ok(())
    }

    async fn start(&self, skew: Option<i32>) -> Result<Instance> {
        let Platform { services, injector, binaries, log, http, aws_endpoint, stripe_url } = &*self.platform;
        let function = (!self.is_exempt).then_some(self.name);
        let target = Arc::new(Target { function, pid: OnceLock::new(), injector: injector.clone() });
        let end = CancellationToken::new();
        let sqs = Sqs { target: target.clone(), http: http.clone(), endpoint: aws_endpoint.clone() };
        let api = RuntimeApi::start(Router::new().route("/", post(sqs::relay).with_state(sqs))).await?;
        let url = format!("http://{}", api.address);

        let mut command = Command::new(binaries.join(self.name));
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).kill_on_drop(true);
        command.env("DATABASE_URL", relay_mysql(services, &target, &end).await?);
        command.env("REDIS_URL", relay_redis(services, &target, &end).await?);
        command.env("STRIPE_API_URL", stripe_url).env("STRIPE_SECRET_KEY", stripe::KEY);
        command.env("STRIPE_WEBHOOK_SECRET", stripe::WEBHOOK_SECRET);
        command.env("AWS_ENDPOINT_URL", &url).env("AWS_LAMBDA_RUNTIME_API", &url);
        command.env("AWS_LAMBDA_FUNCTION_NAME", self.name).env("AWS_LAMBDA_FUNCTION_VERSION", "1");
        command.env("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "128");
        if let Some((seconds, library)) = skew.zip(services.description.clock_library.as_ref()) {
            command.env("LD_PRELOAD", library).env("FAKETIME", format!("{seconds:+}")).env("DONT_FAKE_MONOTONIC", "1");
        }
        let process =
            command.spawn().with_context(|| format!("cannot start {} in {}", self.name, binaries.display()))?;
        target.pid.get_or_init(|| process.id().expect("nothing has waited for it yet"));
        Ok(Instance { process, api, retires_at: None, _proxies: end.drop_guard() })
    }
}
