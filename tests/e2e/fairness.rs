//! Limits that keep a sale fair.

use std::{num::NonZeroU32, time::Duration};

use accounts::{keys::UserTag, sessions::Limit};
use harness::{Client, Reply, Site, eventually, rush};
use platform::limits::{self, Rate};
use reqwest::Method;
use serde_json::{Value, json};
use types::ids::{OrderId, VoucherId};

const HOUR: Duration = Duration::from_hours(1);

fn number(value: u32) -> NonZeroU32 {
    value.try_into().unwrap()
}

async fn buy_from(buyer: &Client, sale: VoucherId, forwarded_for: &str) -> Reply {
    let request = buyer.request(Method::POST, &format!("/voucher-order/seckill/{sale}"));
    Reply::to(
        request
            .header("x-forwarded-for", forwarded_for)
            .header("cloudfront-viewer-address", format!("{forwarded_for}:1")),
    )
    .await
}

/// Clicks until one is refused, which takes no more than a few even if the machine is slow.
async fn first_throttled(mut click: impl AsyncFnMut(u32) -> Reply) -> (u32, Reply) {
    for clicks in 0..200 {
        let reply = click(clicks).await;
        if reply.status == 429 {
            return (clicks, reply);
        }
    }
    panic!("never throttled");
}

#[tokio::test]
async fn a_bucket_holds_its_burst_exactly_and_says_how_long_to_wait() {
    let site = Site::start().await;
    let key = format!("{}:bucket", site.name());
    let take = || limits::take_token(&site.app, &key, Rate { burst: 10, refill: 10 * HOUR });
    let taken = futures::future::join_all((0..30).map(|_| take())).await;
    assert_eq!(taken.iter().filter(|outcome| outcome.is_ok()).count(), 10);
    let Err(types::Error::Refused(refusal)) = take().await else { panic!("not refused") };
    assert!((HOUR / 2..=HOUR).contains(&refusal.retry_after.unwrap()));
}

#[tokio::test]
async fn a_purchase_and_a_ticket_fill_and_empty_the_buyers_bucket_alike() {
    let site =
        Site::start_with(|settings| (settings.buyer_rate, settings.buyer_burst) = (number(1), number(900))).await;
    let (sale, buyer) = (site.new_sale(json!({"stock": 0})).await, site.user().await);
    let bucket = UserTag::from(buyer.id).key(&site.app, Limit::on_buying(&site.app).bucket);
    for path in [format!("/voucher-order/seckill/{sale}"), format!("/voucher-order/seckill/{sale}/ticket")] {
        // The key lives for the 900 s in which the bucket fills. The first is still empty, however slow the test.
        for (seconds_left, status, spent_after) in [(2000, 429, 900.0..=900.0), (300, 200, 200.0..=301.0)] {
            redis::Cmd::set_ex(&bucket, 900, seconds_left).exec_async(&mut site.app.redis()).await.unwrap();
            assert_eq!(buyer.post(&path, json!({})).await.status, status, "{path}");
            let spent: f64 = redis::Cmd::get(&bucket).query_async(&mut site.app.redis()).await.unwrap();
            assert!(spent_after.contains(&spent), "{path}: {spent}");
        }
    }
}

#[tokio::test]
async fn raising_a_rate_locks_nobody_out() {
    let site = Site::start().await;
    let key = format!("{}:bucket", site.name());
    for refill in [10 * HOUR, HOUR] {
        limits::take_token(&site.app, &key, Rate { burst: 10, refill }).await.unwrap();
    }
}

#[tokio::test]
async fn a_buyer_is_throttled_on_every_instance_and_alone() {
    let site = Site::start_with(|settings| (settings.buyer_rate, settings.buyer_burst) = (number(1), number(5))).await;
    let (sale, users, other_instance) =
        (site.new_sale(json!({"stock": 0})).await, site.users(2).await, site.instance(|_| {}).await);
    let both = [users[0].clone(), users[0].on(&other_instance)];
    let (allowed, refusal) = first_throttled(async |click| both[click as usize % 2].buy(sale).await).await;
    assert!(allowed >= 5);
    assert_eq!((refusal.code().as_str(), refusal.header("retry-after")), ("rate_limited", "1"));
    assert_eq!(users[1].buy(sale).await.code(), "sold_out");
    eventually("the bucket had a token", async || (users[0].buy(sale).await.status == 200).then_some(())).await;
}

#[tokio::test]
async fn an_address_cannot_be_forged_and_a_whole_ipv6_subnet_is_one() {
    let site =
        Site::start_with(|settings| (settings.address_rate, settings.address_burst) = (number(1), number(5))).await;
    let (sale, buyer) = (site.new_sale(json!({"stock": 0})).await, site.user().await);
    first_throttled(async |click| buy_from(&buyer, sale, &format!("192.0.2.{click}")).await).await;

    let behind_proxy = site.instance(|settings| settings.trusted_proxies = vec!["127.0.0.1/32".parse().unwrap()]).await;
    let buyer = buyer.on(&behind_proxy);
    first_throttled(async |click| buy_from(&buyer, sale, &format!("192.0.2.{click}, 2001:db8:0:1::{click}")).await)
        .await;
    assert_eq!(buy_from(&buyer, sale, "2001:db8:0:2::1").await.code(), "sold_out");
}

#[tokio::test]
async fn wins_are_capped_for_each_second() {
    let site = Site::start_stopped().await;
    let (sale, users) = (site.new_sale(json!({"stock": 50, "winsPerSecond": 4})).await, site.users(20).await);
    for crowd in users.chunks(10) {
        let replies = rush(crowd, sale).await;
        let count = |status| replies.iter().filter(|reply| reply.status == status).count();
        assert_eq!((count(200), count(429)), (4, 6));
        site.advance(Duration::from_secs(1));
    }
}

#[tokio::test]
async fn a_ticket_comes_only_after_the_start_and_fits_one_buyer_and_one_sale() {
    let site = Site::start().await;
    let terms = json!({"stock": 5, "needsTicket": true, "beginTime": site.app.now() + HOUR});
    let (sale, other_sale, users) =
        (site.new_sale(terms.clone()).await, site.new_sale(terms).await, site.users(2).await);
    let ask = async || users[0].post(&format!("/voucher-order/seckill/{sale}/ticket"), Value::Null).await;
    assert_eq!(ask().await.code(), "not_started");

    site.advance(HOUR);
    let ticket = ask().await.data();
    let show = async |buyer: &Client, sale: VoucherId| {
        buyer
            .post(&format!("/voucher-order/seckill/{sale}?ticket={}", ticket.as_str().unwrap()), Value::Null)
            .await
            .code()
    };
    assert_eq!(users[0].buy(sale).await.code(), "ticket_required");
    assert_eq!(show(&users[1], sale).await, "ticket_required");
    assert_eq!(show(&users[0], other_sale).await, "ticket_required");
    site.empty_redis().await;
    assert_eq!(show(&site.log_in_as(users[0].id).await, sale).await, "ok");
}

#[tokio::test]
async fn paying_and_refunding_are_throttled_too() {
    let site = Site::start_with(|settings| (settings.buyer_rate, settings.buyer_burst) = (number(1), number(5))).await;
    let (payer, refunder) = (site.user().await, site.user().await);
    assert!(first_throttled(async |_| payer.pay(OrderId(1)).await).await.0 >= 5);
    assert!(first_throttled(async |_| refunder.refund(OrderId(1)).await).await.0 >= 5);
}

#[tokio::test]
async fn neither_a_stranger_nor_a_throttled_buyer_uses_up_a_shared_address() {
    let site = Site::start_with(|settings| {
        (settings.buyer_rate, settings.buyer_burst) = (number(1), number(1));
        (settings.address_rate, settings.address_burst) = (number(1), number(10));
    });
    let site = site.await;
    let (sale, users) = (site.new_sale(json!({"stock": 5})).await, site.users(7).await);
    users[5].post("/user/logout", Value::Null).await.data();
    for _ in 0..30 {
        assert_eq!(users[5].buy(sale).await.status, 401);
        users[6].pay(OrderId(1)).await;
    }
    for neighbour in &users[..5] {
        neighbour.win(sale).await;
    }
}

#[tokio::test]
async fn clicks_before_the_start_are_not_charged_to_the_first_buyer_after_it() {
    let site = Site::start_stopped().await;
    let now = site.app.now();
    let sale = site.new_sale(json!({"beginTime": now + HOUR, "endTime": now + 2 * HOUR})).await;
    let slow = site.instance(|settings| settings.address_rate = number(1)).await;
    let users = site.users(11).await;
    for early in &users[1..] {
        assert_eq!(early.on(&slow).buy(sale).await.code(), "not_started");
    }
    let bucket = accounts::address_limit::bucket_key(&site.app, std::net::IpAddr::from([127, 0, 0, 1]).into());
    redis::Cmd::del(&bucket).exec_async(&mut site.app.redis()).await.unwrap();
    site.advance(HOUR);
    users[0].on(&slow).win(sale).await;
    assert_eq!(redis::Cmd::get(&bucket).query_async(&mut site.app.redis()).await, Ok(1));
}
