//! A draw, as its entrants see it and as anybody checks it.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{Json, Router, http::StatusCode, routing::get};
use clap::Parser;
use harness::{Client, ENTERING, Site, merged, new_phone, standings};
use operator::verify_draw;
use platform::queue::Queue;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use types::{ids::VoucherId, time::Time};

/// As drand has published it.
const ROUND_1000_AT: Time = Time::from_millis(1_692_806_364_000);
const ROUND_1000: &str =
    "b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b19576350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39";
const RANDOMNESS_1000: &str = "fe290beca10872ef2fb164d2aa4442de4566183ec51c56ff3cd603d930e54fdd";
const ROUND_123: &str =
    "b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92";

pub fn hash(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

pub async fn published(site: &Site, sale: VoucherId) -> Value {
    site.anonymous().get(&format!("/sales/{sale}/draw")).await.data()
}

pub async fn frozen_text(site: &Site, sale: VoucherId) -> String {
    let (anybody, path) = (site.anonymous(), format!("/sales/{sale}/draw/numbers"));
    let first = anybody.get(&path).await;
    let mut text = first.text.clone();
    for part in 2..=first.header("x-parts").parse::<u32>().unwrap() {
        text += &anybody.get(&format!("{path}?part={part}")).await.text;
    }
    text
}

/// The line by the published rule, without the product's code.
pub async fn line_by_the_rule(site: &Site, sale: VoucherId) -> Vec<String> {
    let (draw, text) = (published(site, sale).await, frozen_text(site, sale).await);
    let [commitment, seed, digest, beacon] =
        ["commitment", "seed", "digest", "beacon"].map(|field| draw[field].as_str().unwrap_or_default());
    let mut numbers: Vec<String> = text.lines().map(str::to_owned).collect();
    assert!(numbers.is_sorted() && draw["entries"] == numbers.len());
    assert_eq!((hash(seed).as_str(), hash(&text).as_str()), (commitment, digest));
    numbers.sort_by_cached_key(|number| hash(&format!("{seed}:{digest}:{beacon}:{number}")));
    numbers
}

/// Puts entrants in the order that the rule gives them, and asserts that each is told so.
pub async fn in_drawn_order(site: &Site, sale: VoucherId, entrants: &[Client]) -> Vec<Client> {
    let (line, mut placed) = (line_by_the_rule(site, sale).await, Vec::new());
    for entrant in entrants {
        let entry = entrant.entry(sale).await;
        let index = line.iter().position(|number| entry["number"] == *number).unwrap();
        assert_eq!(entry["drawnPlace"], index + 1);
        placed.push((index, entrant.clone()));
    }
    placed.sort_by_key(|(index, _)| *index);
    placed.into_iter().map(|(_, entrant)| entrant).collect()
}

async fn verify(arguments: &[&str]) -> (bool, String) {
    let (args, mut out) = (verify_draw::Args::parse_from([&["verify-draw"][..], arguments].concat()), Vec::new());
    match verify_draw::run(args, &mut out).await {
        Ok(is_right) => (is_right, String::from_utf8(out).unwrap()),
        Err(error) => (false, error.to_string()),
    }
}

async fn run_the_manuals_shell(sale_url: &str) -> Vec<String> {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/fair-sales.md")).unwrap();
    let script = manual.split("```sh\n").find(|block| block.starts_with("SALE=")).unwrap();
    let (script, folder) =
        (script.split_once('\n').unwrap().1.split_once("```").unwrap().0, tempfile::tempdir().unwrap());
    let mut shell = tokio::process::Command::new("sh");
    shell.args(["-c", script]).env("SALE", sale_url).env("no_proxy", "127.0.0.1").current_dir(&folder);
    String::from_utf8(shell.output().await.unwrap().stdout).unwrap().lines().map(str::to_owned).collect()
}

#[tokio::test]
async fn a_draw_orders_its_entrants_by_the_published_rule() {
    let site = Site::start_stopped().await;
    let sale = site.new_draw(json!({"stock": 2})).await;
    let (mut entrants, latecomer) = (site.entrants(sale, 6).await, site.user().await);
    let entry = entrants[0].entry(sale).await;
    assert_eq!((entry["state"].as_str(), entry["number"].as_str().unwrap().len()), (Some("entered"), 32));
    assert_eq!(entrants[0].enter(sale).await.data(), entry);
    entrants.pop().unwrap().leave(sale).await.data();
    assert_eq!(latecomer.buy(sale).await.code(), "draw_only");

    assert!(site.step_line(sale).await, "a message that comes early does nothing");
    let before = published(&site, sale).await;
    assert_eq!(before.as_object().unwrap().len(), 2, "only its time and its commitment: {before}");
    assert_eq!(latecomer.get(&format!("/sales/{sale}/draw/numbers")).await.code(), "not_found");

    site.make_draw(sale).await;
    assert_eq!(published(&site, sale).await["commitment"], before["commitment"]);
    assert_eq!(standings(&in_drawn_order(&site, sale, &entrants).await, sale).await, "offered offered 1 2 3");
    assert_eq!(latecomer.buy(sale).await.code(), "sold_out");
    assert_eq!(latecomer.enter(sale).await.data(), json!({"state": "waiting", "place": 4}));
    site.clean_statement(sale).await;
}

#[tokio::test]
async fn the_command_and_the_manuals_shell_check_a_draw_and_notice_cheating() {
    let site = Site::start_stopped().await;
    let sale = site.new_draw(json!({})).await;
    let url = format!("{}/sales/{sale}", site.url);
    site.entrants(sale, 5).await;
    assert!(verify(&[&url]).await.1.contains("has not been made"));
    site.make_draw(sale).await;

    let line = line_by_the_rule(&site, sale).await;
    assert_eq!(run_the_manuals_shell(&url).await, line);
    let (is_right, report) = verify(&[&format!("{url}/draw/"), "--number", &line[3].to_uppercase()]).await;
    assert!(is_right && report.contains(&format!("1  {}", line[0])) && report.contains("drew place 4"), "{report}");
    assert!(!verify(&[&url, "--number", "0"]).await.0);

    sqlx::query("UPDATE draw_parts SET numbers = SUBSTRING(numbers, 34)").execute(site.app.db()).await.unwrap();
    let (is_right, report) = verify(&[&url]).await;
    assert!(!is_right && report.contains("WRONG"), "{report}");
    assert!(run_the_manuals_shell(&url).await.is_empty());
}

#[tokio::test]
async fn a_draw_is_made_by_its_own_message_or_by_the_sweeper_and_spare_units_go_on_sale() {
    let site = Site::start_stopped().await;
    let soon = site.new_draw(json!({"drawTime": site.app.now() + Duration::from_secs(1)})).await;
    let later = site.new_draw(json!({"stock": 2})).await;
    let entrant = site.entrants(later, 1).await.remove(0);
    site.advance(ENTERING);
    harness::eventually("the message came", async || {
        site.drain(Queue::Expiries).await;
        published(&site, soon).await["seed"].is_string().then_some(())
    })
    .await;
    assert!(line_by_the_rule(&site, soon).await.is_empty());

    assert_eq!(entrant.standing(later).await, "entered");
    site.sweep().await;
    site.drain(Queue::Expiries).await;
    entrant.offer(later).await;
    site.user().await.win(later).await;
}

#[tokio::test]
async fn a_beacon_that_is_away_or_wrong_delays_the_draw() {
    let signature = Arc::new(Mutex::new(None::<&str>));
    let served = signature.clone();
    let round = move || {
        let signature = *served.lock().unwrap();
        async move { signature.map(|it| Json(json!({"round": 1000, "signature": it}))).ok_or(StatusCode::BAD_GATEWAY) }
    };
    let path = "/52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971/public/1000";
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let relay = format!("http://{}", listener.local_addr().unwrap()).parse().ok();
    tokio::spawn(axum::serve(listener, Router::new().route(path, get(round))).into_future());

    let minute = Duration::from_mins(1);
    let site = Site::start_at(ROUND_1000_AT - minute - ENTERING, |settings| settings.drand_url = relay).await;
    let sale = site.new_draw(json!({"usesBeacon": true})).await;
    let (entrants, latecomer) = (site.entrants(sale, 3).await, site.user().await);
    assert_eq!(published(&site, sale).await["beaconRound"], 1000);
    site.make_draw(sale).await;
    assert_eq!(published(&site, sale).await["digest"], hash(&frozen_text(&site, sale).await));
    assert_eq!(latecomer.enter(sale).await.data()["place"], 4);
    assert_eq!(entrants[0].leave(sale).await.code(), "drawing");

    site.advance(minute);
    for answer in [None, Some(ROUND_123), Some(ROUND_1000)] {
        assert_eq!(published(&site, sale).await["seed"], Value::Null);
        *signature.lock().unwrap() = answer;
        assert!(site.step_line(sale).await);
    }
    assert_eq!(published(&site, sale).await["beacon"], RANDOMNESS_1000);
    assert_eq!(standings(&in_drawn_order(&site, sale, &entrants).await, sale).await, "offered 1 2");
    assert_eq!(latecomer.standing(sale).await, "3");
    let url = format!("{}/sales/{sale}", site.url);
    let (is_right, report) = verify(&[&url]).await;
    assert!(is_right && report.contains("round 1000"), "{report}");
    assert_eq!(run_the_manuals_shell(&url).await, line_by_the_rule(&site, sale).await);
}

#[tokio::test]
async fn a_sale_can_ask_for_a_phone_and_an_older_account() {
    let site = Site::start_stopped().await;
    let (old, without_phone) = (site.log_in_by_sms(&new_phone()).await, site.user().await);
    site.advance(Duration::from_secs(1));
    let sale = site.new_draw(json!({"needsPhone": true, "registeredBefore": site.app.now()})).await;
    assert_eq!(site.log_in_by_sms(&new_phone()).await.enter(sale).await.code(), "account_too_new");
    assert_eq!(without_phone.enter(sale).await.code(), "phone_required");
    old.enter(sale).await.data();

    let db = site.app.db();
    let phone = sqlx::query_scalar("SELECT phone FROM users WHERE id = ?").bind(old.id);
    let phone: String = phone.fetch_one(db).await.unwrap();
    for (phone, user) in [(None, &old), (Some(phone), &without_phone)] {
        sqlx::query("UPDATE users SET phone = ? WHERE id = ?").bind(phone).bind(user.id).execute(db).await.unwrap();
    }
    assert_eq!(without_phone.enter(sale).await.refusal(), "这个手机号已用另一个账号报名");
}

#[tokio::test]
async fn a_merchant_can_edit_a_draw_only_before_it_begins_and_never_gets_a_new_seed() {
    let site = Site::start_stopped().await;
    let (admin, shop, begins) = (site.admin().await, site.new_shop(json!({})).await, site.app.now() + ENTERING / 2);
    let sale = site.new_draw(json!({"shopId": shop, "beginTime": begins})).await;
    let commitment = published(&site, sale).await["commitment"].take();
    let moved = json!({"beginTime": begins, "drawTime": begins + ENTERING, "payWithinSeconds": 60});
    let (path, moved) = (format!("/voucher/{sale}"), merged(site.sale_form(shop), moved));
    admin.put(&path, moved.clone()).await.data();
    assert_eq!(published(&site, sale).await, json!({"commitment": commitment, "drawTime": moved["drawTime"]}));

    site.advance(ENTERING / 2);
    let entrant = site.entrants(sale, 1).await.remove(0);
    assert_eq!(admin.put(&path, moved).await.code(), "already_started");
    admin.post(&format!("{path}/end"), Value::Null).await.data();
    site.make_draw(sale).await;
    assert_eq!(published(&site, sale).await["seed"], Value::Null);
    assert_eq!(entrant.standing(sale).await, "missed");
}
