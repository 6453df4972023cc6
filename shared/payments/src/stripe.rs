//! The calls that we make to Stripe, and as much of its answers as we read.

use std::time::Duration;

use anyhow::anyhow;
use futures::{StreamExt, stream};
use platform::{App, settings::required};
use reqwest::{Client, Method, RequestBuilder, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::sync::OnceCell;
use types::{Code, Error, Result, input::Cents, time::Time};

const API_VERSION: &str = "2025-11-17.clover";
/// Stripe lets an old key overlap with its successor, so looking again this often is enough to follow a rotation.
const KEYS_FRESH_FOR: Duration = Duration::from_mins(1);
/// Well below Stripe's rate limit.
const CALLS_AT_ONCE: usize = 4;
const MAX_PAGES: usize = 20;
const REVERSAL_EVENTS: [&str; 4] =
    ["refund.created", "charge.dispute.created", "charge.dispute.updated", "charge.dispute.closed"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredKeys {
    secret_key: String,
    webhook_secret: String,
}

pub struct Keys {
    secret_key: SecretString,
    pub webhook_secret: SecretString,
}

#[derive(Debug, Deserialize)]
pub struct Session {
    pub id: String,
    pub url: Option<String>,
    /// `open`, `complete` or `expired`.
    pub status: Option<String>,
    /// `paid`, `unpaid` or `no_payment_required`. A session can be complete and still unpaid.
    pub payment_status: String,
    pub payment_intent: Option<String>,
    pub client_reference_id: Option<String>,
    pub amount_total: Option<Cents>,
    pub currency: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Refund {
    pub id: String,
    pub amount: Cents,
    /// `pending`, `requires_action`, `succeeded`, `failed` or `canceled`.
    pub status: Option<String>,
}

impl Refund {
    pub fn has_failed(&self) -> bool {
        matches!(self.status.as_deref(), Some("failed" | "canceled"))
    }
}

#[derive(Debug, Deserialize)]
pub struct Dispute {
    /// It may be only a part of the payment.
    pub amount: Cents,
    status: String,
}

impl Dispute {
    /// An inquiry, whose statuses begin with `warning_`, takes none.
    pub fn has_taken_money(&self) -> bool {
        matches!(self.status.as_str(), "needs_response" | "under_review" | "lost" | "prevented")
    }

    pub fn is_open(&self) -> bool {
        matches!(self.status.as_str(), "needs_response" | "under_review")
    }
}

/// A refund, a dispute or a charge, as far as it names its payment.
#[derive(Debug, Deserialize)]
pub struct OfIntent {
    pub payment_intent: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct List<T> {
    pub data: Vec<T>,
    #[serde(default)]
    has_more: bool,
}

#[derive(Debug, Deserialize)]
pub struct Event<T> {
    #[serde(default)]
    id: String,
    pub r#type: String,
    pub data: EventData<T>,
}

#[derive(Debug, Deserialize)]
pub struct EventData<T> {
    pub object: T,
}

/// Stripe answered, and said no. It gives the same answer to a repeat with the same idempotency key.
#[derive(Debug, Default, Deserialize)]
pub struct Declined {
    pub code: Option<String>,
    /// Many refusals have no code, and only these say what is wrong.
    param: Option<String>,
    pub message: Option<String>,
}

/// The outer error means that it is not known what Stripe did.
pub type Answer<T> = Result<Result<T, Declined>>;

pub struct NewSession<'a> {
    pub reference: &'a str,
    pub title: &'a str,
    pub amount: Cents,
    pub return_url: &'a str,
}

pub fn is_enabled(app: &App) -> bool {
    let settings = app.settings();
    settings.stripe_secret_arn.is_some()
        || (settings.stripe_secret_key.is_some() && settings.stripe_webhook_secret.is_some())
}

pub async fn keys(app: &App) -> Result<Keys> {
    let Some(arn) = &app.settings().stripe_secret_arn else {
        return Ok(Keys {
            secret_key: required(&app.settings().stripe_secret_key, "STRIPE_SECRET_KEY")?.clone(),
            webhook_secret: required(&app.settings().stripe_webhook_secret, "STRIPE_WEBHOOK_SECRET")?.clone(),
        });
    };
    let stored = app.secret::<StoredKeys>(arn).no_older_than(KEYS_FRESH_FOR).await.map_err(Error::Unavailable)?;
    Ok(Keys { secret_key: stored.secret_key.trim().into(), webhook_secret: stored.webhook_secret.trim().into() })
}

pub async fn create_session(app: &App, session: NewSession<'_>) -> Answer<Session> {
    let (settings, amount) = (app.settings(), session.amount.to_string());
    let mut form = vec![
        ("mode", "payment"),
        // Some accounts have it on, which makes Stripe the seller, adds tax to the price and refuses these sessions.
        ("managed_payments[enabled]", "false"),
        ("client_reference_id", session.reference),
        ("success_url", session.return_url),
        ("cancel_url", session.return_url),
        ("line_items[0][quantity]", "1"),
        ("line_items[0][price_data][currency]", &settings.currency),
        ("line_items[0][price_data][unit_amount]", &amount),
        ("line_items[0][price_data][product_data][name]", session.title),
    ];
    for method in &settings.stripe_payment_methods {
        form.push(("payment_method_types[]", method));
        form.extend((method == "wechat_pay").then_some(("payment_method_options[wechat_pay][client]", "web")));
    }
    let create = request(app, Method::POST, "checkout/sessions").await?;
    send(create.header("idempotency-key", format!("checkout-{}", session.reference)).form(&form)).await
}

pub async fn get_session(app: &App, id: &str) -> Answer<Session> {
    send(request(app, Method::GET, &format!("checkout/sessions/{id}")).await?).await
}

/// Declined unless the session is open.
pub async fn expire_session(app: &App, id: &str) -> Answer<Session> {
    let expire = request(app, Method::POST, &format!("checkout/sessions/{id}/expire")).await?;
    // An empty form, since a POST must say what type its body has.
    send(expire.form(&[] as &[(&str, &str)])).await
}

/// Refunds all that is left of a payment, so that two refunds cannot both succeed.
pub async fn create_refund(app: &App, payment_intent: &str, idempotency_key: &str) -> Answer<Refund> {
    let create = request(app, Method::POST, "refunds").await?.header("idempotency-key", idempotency_key);
    send(create.form(&[("payment_intent", payment_intent)])).await
}

pub async fn get_refund(app: &App, id: &str) -> Answer<Refund> {
    send(request(app, Method::GET, &format!("refunds/{id}")).await?).await
}

/// Those that have not failed, newest first.
pub async fn refunds_of(app: &App, intent: &str) -> Result<Vec<Refund>> {
    let refunds: Vec<Refund> = list(app, "refunds", &[("payment_intent", intent)]).await?.data;
    Ok(refunds.into_iter().filter(|refund| !refund.has_failed()).collect())
}

pub async fn disputes_of(app: &App, intent: &str) -> Result<Vec<Dispute>> {
    Ok(list(app, "disputes", &[("payment_intent", intent)]).await?.data)
}

/// The payments that were refunded since then, or whose disputes moved. By events, since a dispute lasts for months.
pub async fn reversed_since(app: &App, since: Time) -> Result<Vec<String>> {
    let since = (since.millis() / 1000).to_string();
    let mut events: Vec<Event<OfIntent>> = Vec::new();
    for _ in 0..MAX_PAGES {
        let mut filter = REVERSAL_EVENTS.map(|kind| ("types[]", kind)).to_vec();
        filter.push(("created[gte]", &since));
        filter.extend(events.last().map(|event| ("starting_after", event.id.as_str())));
        let page = list(app, "events", &filter).await?;
        events.extend(page.data);
        if !page.has_more {
            break;
        }
    }
    Ok(events.into_iter().filter_map(|event| event.data.object.payment_intent).collect())
}

/// A hundred, which is Stripe's longest page, newest first.
async fn list<T: DeserializeOwned>(app: &App, path: &str, filter: &[(&str, &str)]) -> Result<List<T>> {
    let page = send(request(app, Method::GET, path).await?.query(filter).query(&[("limit", "100")])).await?;
    page.map_err(|_| Error::Unavailable(anyhow!("Stripe does not list its {path}")))
}

/// Any other read, for `stampede doctor`, which wants the answer's status too.
pub async fn get(app: &App, path: &str) -> Result<reqwest::Response> {
    let sent = request(app, Method::GET, path).await?.send().await;
    sent.map_err(|error| Error::Unavailable(anyhow::Error::new(error).context("Stripe")))
}

/// Begins none after `within`, so that a slow Stripe holds nothing else up for long.
pub(crate) async fn each_within(within: Duration, checks: Vec<impl Future<Output = Result<()>>>) -> Result<()> {
    several_within(CALLS_AT_ONCE, within, checks).await
}

pub(crate) async fn several_within(
    at_once: usize,
    within: Duration,
    checks: Vec<impl Future<Output = Result<()>>>,
) -> Result<()> {
    let in_time = stream::iter(checks).take_until(tokio::time::sleep(within));
    in_time.buffer_unordered(at_once).fold(Ok(()), async |all, one| all.and(one)).await
}

async fn request(app: &App, method: Method, path: &str) -> Result<RequestBuilder> {
    let settings = app.settings();
    let key = keys(app).await?.secret_key;
    let url = format!("{}/v1/{path}", settings.stripe_api_url.as_str().trim_end_matches('/'));
    let client = app.state::<OnceCell<Client>>();
    let client = client.get_or_try_init(|| async { Client::builder().build() }).await.map_err(anyhow::Error::new)?;
    let request = client.request(method, url).timeout(settings.service_timeout() * 4);
    Ok(request.bearer_auth(key.expose_secret()).header("stripe-version", API_VERSION))
}

async fn send<T: DeserializeOwned>(request: RequestBuilder) -> Answer<T> {
    #[derive(Default, Deserialize)]
    struct Failure {
        error: Declined,
    }
    let unavailable = |error| Error::Unavailable(anyhow::Error::new(error).context("Stripe"));
    let response = request.send().await.map_err(unavailable)?;
    let status = response.status();
    if status.is_success() {
        return Ok(Ok(response.json().await.map_err(unavailable)?));
    }
    let declined = response.json::<Failure>().await.unwrap_or_default().error;
    // The message about a wrong key quotes a part of it.
    let cause = declined.message.as_deref().filter(|_| status != StatusCode::UNAUTHORIZED);
    tracing::warn!(status = status.as_u16(), code = declined.code, param = declined.param, cause, "Stripe said no");
    match status.as_u16() {
        // Stripe keeps the result of a 500 under the idempotency key, as it does a refusal.
        400 | 402 | 404 | 500 => Ok(Err(declined)),
        429 => Err(Code::RateLimited.into()),
        _ => Err(Error::Unavailable(anyhow!("Stripe answered {status}"))),
    }
}
