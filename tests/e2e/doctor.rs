//! `stampede doctor`.

use std::{collections::HashMap, time::Duration};

use axum::{
    Json, Router,
    extract::Path,
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};
use harness::Site;
use operator::doctor::{
    Check, Limits, Report,
    Status::{self, CouldNotCheck, Failed, Warning},
    examine,
};
use platform::{
    queue::Queue,
    settings::{Settings, messaging::SmsProvider},
};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;

/// A site on SQS with its pictures in a folder.
async fn site() -> (Site, TempDir) {
    let pictures = TempDir::new().unwrap();
    (Site::start_with(|settings| settings.picture_dir = Some(pictures.path().into())).await, pictures)
}

async fn report_with(site: &Site, adjust: impl FnOnce(&mut Settings)) -> Report {
    examine(&site.instance(adjust).await.app, Limits::default()).await
}

fn named<'a>(report: &'a Report, name: &str) -> &'a Check {
    report.checks.iter().find(|check| check.name == name).unwrap_or_else(|| panic!("no {name} in\n{report}"))
}

#[track_caller]
fn assert_says(report: &Report, name: &str, status: Status, words: &str) {
    let check = named(report, name);
    assert!(check.status == status && format!("{} {:?}", check.found, check.advice).contains(words), "{report}");
    assert!(status != Failed || !report.ok);
}

async fn serve(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

#[tokio::test]
async fn a_sound_site_passes_and_is_left_as_it_was() {
    let (site, pictures) = site().await;
    let report = report_with(&site, |_| {}).await;
    assert!(report.ok, "{report}");
    for name in ["mysql", "schema", "redis", "redis-eviction", "redis-memory", "order-queue", "pictures"] {
        assert_eq!(named(&report, name).status, Status::Ok, "{report}");
    }
    // The emulator has no SMS sandbox to ask about.
    assert_says(&report, "sms", CouldNotCheck, "console of SNS");
    assert_eq!(json!(report)["checks"][1], json!({"name": "schema", "status": "ok", "found": "It is up to date."}));
    assert_eq!((site.redis_keys().await.len(), pictures.path().read_dir().unwrap().count()), (0, 0));
}

#[tokio::test]
async fn one_server_is_not_asked_about_aws() {
    let (site, _pictures) = site().await;
    let report = report_with(&site, |settings| {
        settings.queue_store = Some(platform::settings::QueueStore::Mysql);
        settings.messaging.sms_provider = Some(SmsProvider::None);
        settings.order_queue_url = None;
    });
    let report = report.await;
    let unwell: Vec<_> = report.checks.iter().filter(|check| check.status != Status::Ok).collect();
    assert!(matches!(unwell[..], [Check { name: "sms", status: Warning, .. }]) && report.ok, "{report}");
}

#[tokio::test]
async fn a_site_from_before_webhooks_passes_without_their_queue() {
    let (site, _pictures) = site().await;
    let report = report_with(&site, |settings| settings.webhook_queue_url = None).await;
    assert_says(&report, "webhook-queue", CouldNotCheck, "WEBHOOK_QUEUE_URL");
    assert!(report.ok, "{report}");
}

#[tokio::test]
async fn the_relay_of_the_beacon_must_give_a_signed_round() {
    const ROUND_1000: &str =
        "b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b19576350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39";
    const ROUND_123: &str =
        "b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92";
    let (site, _pictures) = site().await;
    let round = |signature: &'static str| get(move || async move { Json(json!({"signature": signature})) });
    let relays = Router::new().route("/true/{chain}/public/1000", round(ROUND_1000));
    let relays = serve(relays.route("/lying/{chain}/public/1000", round(ROUND_123))).await;
    let cases = [("true/", Status::Ok, "right signature"), ("lying", Failed, "not drand's"), ("none", Failed, "404")];
    for (relay, status, words) in cases {
        let url = format!("{relays}/{relay}").parse().unwrap();
        assert_says(&report_with(&site, |settings| settings.drand_url = Some(url)).await, "beacon", status, words);
    }
}

#[tokio::test]
async fn a_service_that_is_down_fails_and_what_depends_on_it_is_not_called_well() {
    let (site, _pictures) = site().await;
    let ((without_mysql, mysql), (without_redis, redis)) =
        (site.with_mysql_proxy().await, site.with_redis_proxy().await);
    mysql.cut();
    redis.cut();
    let report = examine(&without_mysql.app, Limits::default()).await;
    assert_says(&report, "mysql", Failed, "DATABASE_URL");
    assert_says(&report, "schema", CouldNotCheck, "MySQL");
    let report = examine(&without_redis.app, Limits::default()).await;
    assert_says(&report, "redis", Failed, "REDIS_URL");
    assert_says(&report, "redis-eviction", CouldNotCheck, "Redis");
    let report = report_with(&site, |settings| settings.picture_bucket = Some("no-such-bucket".into())).await;
    assert_says(&report, "pictures", Failed, "PICTURE_BUCKET");
}

#[tokio::test]
async fn a_schema_that_is_behind_changed_or_half_migrated_fails() {
    let (site, _pictures) = site().await;
    for (damage, words) in [
        ("DELETE FROM _sqlx_migrations WHERE version = 14", "stampede migrate"),
        ("UPDATE _sqlx_migrations SET checksum = 'x' WHERE version = 2", "2 was changed"),
        ("UPDATE _sqlx_migrations SET success = FALSE WHERE version = 3", "3 stopped half way"),
        ("DROP TABLE _sqlx_migrations", "stampede migrate"),
    ] {
        sqlx::query(damage).execute(site.app.db()).await.unwrap();
        assert_says(&report_with(&site, |_| {}).await, "schema", Failed, words);
    }
}

#[tokio::test]
async fn a_queue_must_exist_and_lead_to_its_own_dead_letters() {
    let (site, _pictures) = site().await;
    Queue::DeadNotices.send_all(&site.app, &[("a notice", Duration::ZERO)]).await.unwrap();
    let report = report_with(&site, |settings| {
        settings.order_dead_letter_queue_url = settings.expiry_dead_letter_queue_url.clone();
        settings.expiry_queue_url.as_mut().unwrap().push_str("-gone");
    });
    let report = report.await;
    assert_says(&report, "order-queue", Failed, "redrive policy");
    assert_says(&report, "expiry-queue", Failed, "addresses");
    assert_says(&report, "notice-queue", Warning, "Dead letters: 1");
}

#[tokio::test]
async fn lambda_must_allow_what_the_gateway_lets_through() {
    let (site, _pictures) = site().await;
    for (rate, status, words) in [(100, Status::Ok, "allows 100"), (101, Failed, "allow 11")] {
        let limits = Limits { purchase_instances: Some(10), purchase_rate: Some(rate) };
        assert_says(&examine(&site.app, limits).await, "lambda-quota", status, words);
    }
}

/// SNS and SES, as they answer a new account or one that AWS has approved and whose domain is verified.
fn aws_account(is_new: bool) -> Router {
    let sns = async move |form: String| {
        let (action, result) = if form.contains("GetSMSSandboxAccountStatus") {
            ("GetSMSSandboxAccountStatus", format!("<IsInSandbox>{is_new}</IsInSandbox>"))
        } else {
            let limit = format!("<key>MonthlySpendLimit</key><value>{}</value>", if is_new { 1 } else { 500 });
            ("GetSMSAttributes", format!("<attributes><entry>{limit}</entry></attributes>"))
        };
        format!("<{action}Response><{action}Result>{result}</{action}Result></{action}Response>")
    };
    let account = Json(json!({"SendingEnabled": true, "ProductionAccessEnabled": !is_new}));
    let identity = async move |Path(identity): Path<String>| match identity.as_str() {
        "example.com" if !is_new => Ok(Json(json!({"VerifiedForSendingStatus": true}))),
        _ => Err((StatusCode::NOT_FOUND, [("x-amzn-errortype", "NotFoundException")], "{}")),
    };
    let ses = Router::new().route("/account", get(account)).route("/identities/{identity}", get(identity));
    Router::new().route("/", post(sns)).nest("/v2/email", ses)
}

#[tokio::test]
async fn the_limits_of_a_new_aws_account_fail() {
    let (site, _pictures) = site().await;
    for (is_new, status) in [(true, Failed), (false, Status::Ok)] {
        let aws = serve(aws_account(is_new)).await;
        let report = report_with(&site, |settings| {
            (settings.aws_endpoint_url, settings.mail_from) = (Some(aws), Some("Shop <shop@mail.example.com>".into()));
            settings.messaging.sms_signature = (!is_new).then(|| "好店".into());
        });
        let report = report.await;
        assert_says(&report, "sms", status, "SMS sandbox");
        assert_says(&report, "sms-spending", status, if is_new { "$1 " } else { "$500 " });
        assert_says(&report, "sms-signature", if is_new { Warning } else { status }, "【");
        assert_says(&report, "mail", status, "SES sandbox");
        assert_says(&report, "mail-sender", status, "verified shop@mail.example.com");
    }
}

#[tokio::test]
async fn a_site_whose_people_log_in_by_mail_does_not_fail_for_its_sms() {
    let ((site, _pictures), aws) = (site().await, serve(aws_account(true)).await);
    let by_mail = |provider| {
        let aws = aws.clone();
        report_with(&site, move |settings| {
            (settings.aws_endpoint_url, settings.mail_from) = (Some(aws), Some("shop@example.com".into()));
            settings.login_methods = vec![types::login_method::LoginMethod::Email];
            settings.messaging.sms_provider = Some(provider);
        })
    };
    let report = by_mail(SmsProvider::Sns).await;
    assert_says(&report, "sms", Warning, "SMS sandbox");
    assert_says(&report, "sms-spending", Warning, "$1 ");
    assert_says(&by_mail(SmsProvider::None).await, "sms", Status::Ok, "by mail");
}

/// An account that takes only dollars. Its key `rk` is restricted to Checkout.
fn stripe_account(webhook: Value) -> Router {
    let read = |answer: Value| {
        get(async move |headers: HeaderMap| match headers["authorization"].to_str().unwrap() {
            "Bearer sk" => Ok(Json(answer)),
            "Bearer rk" => Err(StatusCode::FORBIDDEN),
            _ => Err(StatusCode::UNAUTHORIZED),
        })
    };
    let session = || Json(json!({"id": "cs_1", "payment_status": "unpaid"}));
    let create = async move |form: String| {
        let form: HashMap<_, _> = url::form_urlencoded::parse(form.as_bytes()).collect();
        let refusal = json!({"error": {"type": "invalid_request_error", "message": "Invalid currency"}});
        let is_taken = form["line_items[0][price_data][currency]"] == "usd";
        if is_taken { Ok(session()) } else { Err((StatusCode::BAD_REQUEST, Json(refusal))) }
    };
    Router::new()
        .route("/v1/account", read(json!({"charges_enabled": true})))
        .route("/v1/webhook_endpoints", read(json!({"data": [webhook]})))
        .route("/v1/checkout/sessions", post(create))
        .route("/v1/checkout/sessions/cs_1/expire", post(session()))
}

async fn stripe_report(site: &Site, key: &str, currency: &str, host: &str, events: &str) -> Report {
    let url = format!("https://{host}/api/payment/stripe/webhook");
    let stripe = serve(stripe_account(
        json!({"url": url, "status": "enabled", "enabled_events": Vec::from_iter(events.split(' '))}),
    ))
    .await;
    report_with(site, |settings| {
        (settings.stripe_secret_key, settings.stripe_webhook_secret) = (Some(key.into()), Some("whsec".into()));
        (settings.stripe_api_url, settings.currency) = (stripe.parse().unwrap(), currency.into());
        settings.site_url = "https://shop.example.com".parse().unwrap();
    })
    .await
}

#[tokio::test]
async fn stripe_must_take_the_key_and_the_currency_and_send_the_events() {
    let (site, _pictures) = site().await;
    let report = stripe_report(&site, "sk", "usd", "shop.example.com", "*").await;
    for name in ["stripe-key", "stripe-currency", "stripe-webhook"] {
        assert_eq!(named(&report, name).status, Status::Ok, "{report}");
    }
    let report = stripe_report(&site, "sk", "cny", "shop.example.com", "checkout.session.completed").await;
    assert_says(&report, "stripe-currency", Failed, "Invalid currency");
    for event in ["refund.created", "refund.failed", "charge.dispute.created", "charge.dispute.closed"] {
        assert_says(&report, "stripe-webhook", Failed, event);
    }
    let without_reversals = "checkout.session.completed checkout.session.expired checkout.session.async_payment_failed \
                             checkout.session.async_payment_succeeded refund.updated refund.failed";
    let report = stripe_report(&site, "sk", "usd", "shop.example.com", without_reversals).await;
    assert_says(&report, "stripe-webhook", Warning, "charge.dispute.closed");
    let report = stripe_report(&site, "sk", "usd", "other.example.com", "*").await;
    assert_says(&report, "stripe-webhook", Failed, "No enabled webhook goes to https://shop.example.com/api/");
    let report = stripe_report(&site, "rk", "usd", "shop.example.com", "*").await;
    assert_says(&report, "stripe-webhook", CouldNotCheck, "403");
    assert!(report.ok, "{report}");
    let report = stripe_report(&site, "hunter2", "usd", "shop.example.com", "*").await;
    assert_says(&report, "stripe-key", Failed, "refuses the key");
    assert!(!report.to_string().contains("hunter2"));
}
