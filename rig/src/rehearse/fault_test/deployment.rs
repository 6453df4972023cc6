//! The deployment under test: its functions, their triggers, and the way that people call them.

use std::{
    cell::{RefCell, RefMut},
    collections::HashMap,
    ops::Range,
    rc::Rc,
    time::{Duration, Instant},
};

use accounts::sessions::Token;
use anyhow::{Result, bail};
use aws_lambda_events::sqs::SqsBatchResponse;
use futures::future::join_all;
use platform::{App, queue::Queue};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use server::sqs_trigger::deliver_batch;
use tokio::time::sleep;
use types::{Code, ids::UserId, time::Time};

use super::{
    history::History,
    lambda::{Function, Platform},
    promise::Promise,
    queue_table,
};
use crate::stripe::Stripe;

const FUNCTIONS: [&str; 11] = [
    "seckill",
    "entry",
    "order",
    "payment",
    "merchant",
    "shop",
    "voucher",
    "login",
    "order-writer",
    "order-expiry",
    "sweeper",
];
/// People give up. Whatever they leave behind, the product must finish without their help.
pub const TRIES: usize = 3;
const POLLERS: [(&str, Queue); 4] = [
    ("order-writer", Queue::Orders),
    ("order-writer", Queue::Orders),
    ("order-writer", Queue::Orders),
    ("order-expiry", Queue::Expiries),
];
pub const RETRY_AFTER: Duration = Duration::from_millis(250);
/// For whatever must happen in the end, however busy the machine is.
pub const MAX_WAIT: Duration = Duration::from_mins(2);

pub struct Deployment {
    /// The fault test's own way to the services, which meets no breakpoint.
    pub app: App,
    pub platform: Rc<Platform>,
    pub stripe: Stripe,
    functions: HashMap<&'static str, Function>,
    history: RefCell<History>,
}

pub struct Person {
    pub id: UserId,
    pub token: String,
}

/// A request whose instance died counts as `busy`, since a client does the same about both.
#[derive(Debug)]
pub struct Reply {
    /// Absent for a success.
    pub code: Option<Code>,
    /// The envelope's, or the text of a reply that has no envelope.
    pub data: Value,
    /// From the request until the reply.
    pub during: Range<Time>,
}

#[derive(Deserialize)]
struct Envelope {
    code: Option<Code>,
    #[serde(default)]
    data: Value,
}

impl Person {
    pub fn new((id, token): (UserId, Token)) -> Self {
        Self { id, token: token.to_string() }
    }
}

impl Reply {
    pub fn succeeded(&self) -> bool {
        self.code.is_none()
    }

    pub fn calls_for_retry(&self) -> bool {
        matches!(self.code, Some(Code::Busy | Code::RateLimited | Code::Internal))
    }
}

impl Deployment {
    pub fn new(app: App, platform: Platform, stripe: Stripe) -> Self {
        let platform = Rc::new(platform);
        let functions = FUNCTIONS.map(|name| (name, Function::new(&platform, name, false))).into();
        Self { app, platform, stripe, functions, history: History::new().into() }
    }

    pub fn function(&self, name: &str) -> &Function {
        &self.functions[name]
    }

    pub fn history(&self) -> RefMut<'_, History> {
        self.history.borrow_mut()
    }

    pub fn breach(&self, promise: Promise, what: String) {
        self.history().breaches.insert((promise, what));
    }

    /// Makes a request such as `GET /credit`, for somebody who has logged in and never out.
    pub async fn ask(&self, who: &Person, function: &Function, request: &str, body: &Value) -> Reply {
        let body = (!body.is_null()).then(|| body.to_string());
        let reply = self.send(function, request, ("authorization", &who.token), body.as_deref()).await;
        if reply.code == Some(Code::Unauthorized) {
            self.breach(Promise::SessionsLast, format!("user {} was logged out", who.id));
        }
        reply
    }

    /// Asks again after a failure, but not for long.
    pub async fn try_for(&self, who: &Person, function: &str, request: &str, body: &Value) -> Reply {
        let ask = async || self.ask(who, self.function(function), request, body).await;
        for _ in 1..TRIES {
            match ask().await {
                reply if reply.calls_for_retry() => sleep(RETRY_AFTER).await,
                reply => return reply,
            }
        }
        ask().await
    }

    /// Asks until there is an answer.
    pub async fn ask_until_answered(&self, who: &Person, function: &str, request: &str, body: &Value) -> Result<Reply> {
        let answered = async || {
            Some(self.ask(who, self.function(function), request, body).await).filter(|reply| !reply.calls_for_retry())
        };
        eventually(&format!("an answer to {request}"), answered).await
    }

    /// Asks until there is an answer, which must be a success.
    pub async fn ask_for_data<T: DeserializeOwned>(
        &self,
        who: &Person,
        function: &str,
        request: &str,
        body: &Value,
    ) -> Result<T> {
        match self.ask_until_answered(who, function, request, body).await? {
            Reply { code: None, data, .. } => Ok(serde_json::from_value(data)?),
            refusal => bail!("{request} was refused: {refusal:?}"),
        }
    }

    /// Whether a request with this token is refused for want of a session.
    pub async fn refuses(&self, token: &str, function: &str, request: &str) -> bool {
        let reply = self.send(self.function(function), request, ("authorization", token), None).await;
        reply.code == Some(Code::Unauthorized)
    }

    pub async fn send(&self, function: &Function, request: &str, header: (&str, &str), body: Option<&str>) -> Reply {
        let asked = Time::now();
        let Envelope { code, data } = match function.invoke::<Value>(&gateway_event(request, header, body)).await {
            Ok(response) => envelope_of(&response),
            Err(error) if error.is::<types::Error>() => Envelope { code: Some(Code::Internal), data: Value::Null },
            // An instance that the fault test killed is not the product's fault.
            Err(_) => Envelope { code: Some(Code::Busy), data: Value::Null },
        };
        match code {
            // All but the first would leave a step untested.
            Some(
                code
                @ (Code::Internal | Code::UnknownRoute | Code::InvalidInput | Code::Forbidden | Code::BadSignature),
            ) => {
                self.breach(Promise::FailsCleanly, format!("{request} was answered with {code:?}"));
            }
            Some(Code::Busy) => self.history().this_second().failed += 1,
            _ => self.history().this_second().answered += 1,
        }
        Reply { code, data, during: asked..Time::now() }
    }

    /// Polls the queues and runs the sweeper, for ever. A failure is tried again, as on AWS.
    pub async fn run_triggers(&self, sweep_every: Duration) {
        let poll = async |(name, queue)| loop {
            let consume = async |event| {
                let passes = queue_table::passes(&self.app, &self.platform.injector, queue, &event).await?;
                if passes { self.function(name).invoke(&event).await } else { Ok(SqsBatchResponse::default()) }
            };
            let is_paused = queue == Queue::Orders && self.platform.injector.writers_paused.is_on();
            if is_paused || deliver_batch(&self.app, queue, Duration::from_secs(1), consume).await.is_err() {
                sleep(RETRY_AFTER).await;
            }
        };
        let sweep = async {
            loop {
                sleep(sweep_every).await;
                if !self.platform.injector.sweeps_paused.is_on() {
                    drop(self.function("sweeper").invoke::<Value>(&json!({})).await);
                }
            }
        };
        tokio::join!(join_all(POLLERS.map(poll)), sweep);
    }
}

/// Looks again and again until there is something, and gives up after [`MAX_WAIT`].
pub async fn eventually<T>(what: &str, look: impl AsyncFn() -> Option<T>) -> Result<T> {
    let deadline = Instant::now() + MAX_WAIT;
    while Instant::now() < deadline {
        match look().await {
            Some(found) => return Ok(found),
            None => sleep(RETRY_AFTER).await,
        }
    }
    bail!("waited {MAX_WAIT:?} in vain for {what}")
}

fn envelope_of(response: &Value) -> Envelope {
    let body = response["body"].as_str().unwrap_or_default();
    let code = (response["statusCode"] != 200).then_some(Code::Internal);
    serde_json::from_str(body).unwrap_or_else(|_| Envelope { code, data: body.into() })
}

fn gateway_event(request: &str, (name, value): (&str, &str), body: Option<&str>) -> Value {
    let (method, path) = request.split_once(' ').expect("a request has a method and a path");
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    json!({
        "version": "2.0",
        "rawPath": path,
        "rawQueryString": query,
        "headers": {"host": "localhost", "content-type": "application/json", name: value},
        "requestContext": {"stage": "$default", "timeEpoch": 0, "http": {"method": method, "path": path, "sourceIp": "127.0.0.1"}},
        "body": body,
        "isBase64Encoded": false,
    })
}
