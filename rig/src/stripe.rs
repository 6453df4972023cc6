//! A loopback server with the shapes, idempotency and signatures that Stripe documents, for the calls that we make.
//!
//! With `STRIPE_MOCK_URL`, each request also goes to Stripe's own mock, which checks it against the specification.

use std::{
    collections::HashMap,
    io,
    sync::{Arc, Mutex, MutexGuard},
};

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri},
};
use hmac::{Hmac, KeyInit, Mac};
use platform::settings::Settings;
use serde_json::{Value, json};
use sha2::Sha256;
use tokio::net::TcpListener;
use types::time::Time;

pub const KEY: &str = "sk_test_key";
pub const WEBHOOK_SECRET: &str = "whsec_test";

type Answer = (StatusCode, Value);

#[derive(Clone, Default)]
pub struct Stripe(Arc<Mutex<Account>>);

#[derive(Default)]
pub struct Account {
    pub sessions: Vec<Value>,
    pub refunds: Vec<Value>,
    pub disputes: Vec<Value>,
    /// The webhooks that Stripe would send for completed sessions and for our calls, each a type and its object.
    pub unsent: Vec<(&'static str, Value)>,
    /// The form of the last request that created a session.
    pub last_form: Vec<(String, String)>,
    /// The status of new refunds, if not `succeeded`.
    pub refund_status: Option<&'static str>,
    pub refuses_refunds: bool,
    pub is_over_its_rate: bool,
    /// Requests are carried out, but their answers are lost.
    pub loses_answers: bool,
    pub is_down: bool,
    /// Otherwise a page of events has only one, so that a caller must turn the pages.
    pub has_long_pages: bool,
    answers: HashMap<String, Answer>,
}

/// The body of a webhook, and its `Stripe-Signature`.
pub fn signed_event(secret: &str, now: Time, kind: &str, object: &Value) -> (String, String) {
    let event = json!({"id": "evt_1", "object": "event", "type": kind, "data": {"object": object}});
    let (body, now) = (format!("{event:#}"), now.millis() / 1000);
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length");
    let mac = mac.chain_update(format!("{now}.{body}"));
    (body, format!("t={now},v1={}", hex::encode(mac.finalize().into_bytes())))
}

impl Stripe {
    /// With its address.
    pub async fn listen() -> io::Result<(Self, String)> {
        let (stripe, listener) = (Self::default(), TcpListener::bind("127.0.0.1:0").await?);
        let url = format!("http://{}", listener.local_addr()?);
        tokio::spawn(axum::serve(listener, Router::new().fallback(serve).with_state(stripe.clone())).into_future());
        Ok((stripe, url))
    }

    /// With what makes a site use it.
    pub async fn start() -> (Self, impl FnOnce(&mut Settings)) {
        let (stripe, url) = Self::listen().await.expect("loopback has a free port");
        (stripe, move |settings: &mut Settings| {
            settings.stripe_api_url = url.parse().expect("it is a URL");
            settings.stripe_payment_methods = ["card", "alipay", "wechat_pay"].map(String::from).into();
            settings.stripe_secret_key = Some(KEY.into());
            settings.stripe_webhook_secret = Some(WEBHOOK_SECRET.into());
        })
    }

    pub fn account(&self) -> MutexGuard<'_, Account> {
        self.0.lock().expect("no call has panicked")
    }

    /// The buyer pays on a Checkout page. Returns the session, as an event would carry it.
    pub fn complete(&self, checkout_url: &Value) -> Value {
        self.complete_if_open(checkout_url).expect("the page is open")
    }

    /// The same, for a page that may have been closed meanwhile.
    pub fn complete_if_open(&self, checkout_url: &Value) -> Option<Value> {
        let mut account = self.account();
        let is_it = |session: &&mut Value| session["url"] == *checkout_url && session["status"] == "open";
        let session = account.sessions.iter_mut().find(is_it)?;
        session["payment_intent"] = json!(session["id"].as_str()?.replace("cs_", "pi_"));
        (session["status"], session["payment_status"], session["url"]) =
            (json!("complete"), json!("paid"), Value::Null);
        let session = session.clone();
        account.unsent.push(("checkout.session.completed", session.clone()));
        Some(session)
    }

    /// Somebody refunds some of the first payment in the dashboard.
    pub fn refund_in_dashboard(&self, cents: u64) -> Value {
        let mut account = self.account();
        let (id, intent) = (format!("re_{}", account.refunds.len()), &account.sessions[0]["payment_intent"]);
        let refund =
            json!({"id": id, "object": "refund", "payment_intent": intent, "amount": cents, "status": "succeeded"});
        account.refunds.push(refund.clone());
        refund
    }

    /// The one dispute of the first payment gets this status.
    pub fn dispute(&self, status: &str) -> Value {
        let mut account = self.account();
        let (intent, amount) = (&account.sessions[0]["payment_intent"], &account.sessions[0]["amount_total"]);
        let dispute =
            json!({"id": "du_0", "object": "dispute", "payment_intent": intent, "amount": amount, "status": status});
        account.disputes = vec![dispute.clone()];
        dispute
    }
}

/// Why Stripe's own mock refuses the request, if it runs and does.
async fn mocks_objection(method: &Method, uri: &Uri, headers: &HeaderMap, body: &str) -> Option<String> {
    let url = format!("{}{uri}", std::env::var("STRIPE_MOCK_URL").ok()?);
    let http = reqwest::Client::builder().no_proxy().build().expect("it has no settings that can fail");
    let request = http.request(method.clone(), url).headers(headers.clone()).body(body.to_owned());
    let reply = request.send().await.expect("stripe-mock answers");
    if reply.status() == StatusCode::OK { None } else { Some(reply.text().await.unwrap_or_default()) }
}

async fn serve(
    State(stripe): State<Stripe>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> (StatusCode, Json<Value>) {
    if let Some(objection) = mocks_objection(&method, &uri, &headers, &body).await {
        panic!("stripe-mock refuses {method} {uri}: {objection}");
    }
    let mut account = stripe.account();
    if headers["authorization"] != format!("Bearer {KEY}") {
        return (StatusCode::UNAUTHORIZED, Json(json!({"error": {"type": "invalid_request_error"}})));
    }
    if account.is_down {
        return (StatusCode::SERVICE_UNAVAILABLE, Json(Value::Null));
    }
    if account.is_over_its_rate {
        return (StatusCode::TOO_MANY_REQUESTS, Json(error("rate_limit")));
    }
    if method == Method::POST
        && headers.get("content-type").is_none_or(|kind| kind != "application/x-www-form-urlencoded")
    {
        return (StatusCode::BAD_REQUEST, Json(error_without_code("The request has no valid Content-Type")));
    }
    let key = headers.get("idempotency-key").and_then(|key| key.to_str().ok()).map(str::to_owned);
    let earlier = key.as_ref().and_then(|key| account.answers.get(key).cloned());
    let form = url::form_urlencoded::parse(uri.query().unwrap_or(&body).as_bytes()).into_owned().collect();
    let (status, answer) = earlier.unwrap_or_else(|| account.carry_out(&method, uri.path(), form));
    account.answers.extend(key.map(|key| (key, (status, answer.clone()))));
    if account.loses_answers { (StatusCode::BAD_GATEWAY, Json(Value::Null)) } else { (status, Json(answer)) }
}

impl Account {
    fn carry_out(&mut self, method: &Method, path: &str, form: Vec<(String, String)>) -> Answer {
        let found = |objects: &[Value], id: &str| match objects.iter().find(|object| object["id"] == id) {
            Some(object) => (StatusCode::OK, object.clone()),
            None => (StatusCode::NOT_FOUND, error("resource_missing")),
        };
        match (method.as_str(), path.split('/').collect::<Vec<_>>().as_slice()) {
            ("POST", ["", "v1", "checkout", "sessions"]) => self.create_session(form),
            ("GET", ["", "v1", "checkout", "sessions", id]) => found(&self.sessions, id),
            ("POST", ["", "v1", "checkout", "sessions", id, "expire"]) => self.expire(id),
            ("POST", ["", "v1", "refunds"]) => self.create_refund(&form[0].1),
            ("GET", ["", "v1", "refunds"]) => list(&self.refunds, &form),
            ("GET", ["", "v1", "disputes"]) => list(&self.disputes, &form),
            ("GET", ["", "v1", "events"]) => self.events(&form),
            ("GET", ["", "v1", "refunds", id]) => found(&self.refunds, id),
            _ => panic!("Stripe has no {method} {path}"),
        }
    }

    /// One for each refund and dispute as it stands.
    fn events(&self, query: &[(String, String)]) -> Answer {
        let refunds = self.refunds.iter().rev().map(|refund| ("refund.created", refund));
        let all = refunds.chain(self.disputes.iter().map(|dispute| ("charge.dispute.updated", dispute)));
        let after = query.iter().find(|(name, _)| name == "starting_after");
        let next = after.map_or(0, |(_, id)| id["evt_".len()..].parse::<usize>().expect("it is one of ours") + 1);
        let event = |(index, (kind, object)): (usize, (&str, &Value))| json!({"id": format!("evt_{index}"), "type": kind, "data": {"object": object}});
        let mut rest = all.enumerate().skip(next);
        let page: Vec<Value> = rest.by_ref().take(if self.has_long_pages { 100 } else { 1 }).map(event).collect();
        (StatusCode::OK, json!({"object": "list", "data": page, "has_more": rest.next().is_some()}))
    }

    fn create_session(&mut self, form: Vec<(String, String)>) -> Answer {
        let fields: HashMap<String, String> = form.iter().cloned().collect();
        // As an account does that has Managed Payments on.
        if fields.get("managed_payments[enabled]").is_none_or(|enabled| enabled != "false") {
            return (StatusCode::BAD_REQUEST, error_without_code("Pass managed_payments[enabled]=false"));
        }
        let id = format!("cs_test_{}", self.sessions.len());
        let session = json!({
            "id": id, "object": "checkout.session", "mode": fields["mode"], "status": "open",
            "payment_status": "unpaid", "payment_intent": null, "url": format!("https://checkout.example.com/{id}"),
            "client_reference_id": fields["client_reference_id"],
            "currency": fields["line_items[0][price_data][currency]"],
            "amount_total": fields["line_items[0][price_data][unit_amount]"].parse::<u64>().expect("it is cents"),
        });
        self.last_form = form;
        self.sessions.push(session.clone());
        (StatusCode::OK, session)
    }

    fn expire(&mut self, id: &str) -> Answer {
        match self.sessions.iter_mut().find(|session| session["id"] == id && session["status"] == "open") {
            Some(session) => {
                (session["status"], session["url"]) = (json!("expired"), Value::Null);
                self.unsent.push(("checkout.session.expired", session.clone()));
                (StatusCode::OK, session.clone())
            }
            None => (StatusCode::BAD_REQUEST, json!({"error": {"type": "invalid_request_error"}})),
        }
    }

    fn create_refund(&mut self, intent: &str) -> Answer {
        let paid = self.sessions.iter().find(|session| session["payment_intent"] == intent).expect("somebody paid");
        let earlier =
            self.refunds.iter().filter(|refund| refund["payment_intent"] == intent && refund["status"] != "failed");
        let refunded: u64 = earlier.filter_map(|refund| refund["amount"].as_u64()).sum();
        let amount = paid["amount_total"].as_u64().expect("it is cents") - refunded;
        if amount == 0 {
            return (StatusCode::BAD_REQUEST, error("charge_already_refunded"));
        }
        if self.refuses_refunds {
            return (StatusCode::BAD_REQUEST, error_without_code("This payment can no longer be refunded"));
        }
        let (id, status) = (format!("re_{}", self.refunds.len()), self.refund_status.unwrap_or("succeeded"));
        let refund =
            json!({"id": id, "object": "refund", "payment_intent": intent, "amount": amount, "status": status});
        self.refunds.push(refund.clone());
        self.unsent.push(("refund.created", refund.clone()));
        (StatusCode::OK, refund)
    }
}

/// Newest first.
fn list(objects: &[Value], query: &[(String, String)]) -> Answer {
    let intent = query.iter().find(|(name, _)| name == "payment_intent").map(|(_, intent)| intent);
    let found = objects.iter().rev().filter(|object| intent.is_none_or(|intent| object["payment_intent"] == **intent));
    (StatusCode::OK, json!({"object": "list", "data": found.collect::<Vec<_>>(), "has_more": false}))
}

fn error_without_code(message: &str) -> Value {
    json!({"error": {"type": "invalid_request_error", "message": message}})
}

fn error(code: &str) -> Value {
    json!({"error": {"type": "invalid_request_error", "code": code}})
}
