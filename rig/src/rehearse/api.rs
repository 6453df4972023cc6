//! Calling the API as a well-made client does: it tries again, with jitter, when throttled or left without a reply.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use backon::{ExponentialBuilder, Retryable};
use reqwest::{Method, StatusCode};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use types::Code;

const TIMEOUT: Duration = Duration::from_secs(15);

pub struct Api {
    http: reqwest::Client,
    url: String,
}

/// The envelope, and how long the request that got it took.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    /// Absent for a success.
    pub code: Option<Code>,
    error_msg: Option<String>,
    #[serde(default)]
    pub data: Value,
    #[serde(skip)]
    pub took: Duration,
}

impl Answer {
    /// The data of a success.
    pub fn into_data<T: DeserializeOwned>(self) -> Result<T> {
        match self.error_msg {
            Some(message) => bail!("the API refused: {message}"),
            None => Ok(serde_json::from_value(self.data)?),
        }
    }
}

impl Api {
    pub fn new(url: &str) -> Result<Self> {
        let http = reqwest::Client::builder().no_proxy().timeout(TIMEOUT).build()?;
        Ok(Self { http, url: url.trim_end_matches('/').to_owned() })
    }

    pub async fn get(&self, token: &str, path: &str) -> Result<Answer> {
        self.call(Method::GET, token, path, None).await
    }

    pub async fn post(&self, token: &str, path: &str, body: Option<Value>) -> Result<Answer> {
        self.call(Method::POST, token, path, body).await
    }

    pub async fn put(&self, token: &str, path: &str) -> Result<Answer> {
        self.call(Method::PUT, token, path, None).await
    }

    async fn call(&self, method: Method, token: &str, path: &str, body: Option<Value>) -> Result<Answer> {
        let backoff = ExponentialBuilder::new().with_jitter().with_min_delay(Duration::from_millis(100));
        let backoff = backoff.with_max_delay(Duration::from_secs(1)).with_max_times(30);
        let attempt = || self.call_once(method.clone(), token, path, body.as_ref());
        attempt.retry(backoff).await.with_context(|| format!("{method} {}{path} kept failing", self.url))
    }

    async fn call_once(&self, method: Method, token: &str, path: &str, body: Option<&Value>) -> Result<Answer> {
        let request = self.http.request(method, format!("{}{path}", self.url));
        let request = request.header("authorization", token).header("accept-language", "en");
        let started = Instant::now();
        let response = body.into_iter().fold(request, |request, body| request.json(body)).send().await?;
        if response.status() == StatusCode::TOO_MANY_REQUESTS || response.status().is_server_error() {
            bail!("the answer was {}", response.status());
        }
        let answer: Answer = response.json().await?;
        Ok(Answer { took: started.elapsed(), ..answer })
    }
}
