use std::time::Duration;

use futures::{future::join_all, poll};
use harness::{Reply, Site};
use platform::{
    cache::{self, Cache},
    id_filter,
};
use redis::AsyncCommands;
use reqwest::Method;
use serde_json::json;
use tokio::sync::oneshot;
use types::Result;

const MINUTE: Duration = Duration::from_mins(1);
const NUMBERS: Cache<u32, u32> = Cache::new("numbers", Duration::from_mins(10));

async fn number(site: &Site, load: impl Future<Output = Result<u32>>) -> u32 {
    NUMBERS.get(&site.app, 1, load).await.unwrap().parse().unwrap()
}

async fn name_of(site: &Site, shop: u64) -> String {
    site.anonymous().get(&format!("/shop/{shop}")).await.data()["name"].as_str().unwrap().to_owned()
}

/// Runs `meanwhile` while a reader who has loaded `value` has yet to store it.
async fn during_a_slow_read(site: &Site, value: u32, meanwhile: impl Future<Output = ()>) {
    let ((started, has_started), (resume, resumed)) = (oneshot::channel(), oneshot::channel());
    let slow = number(site, async {
        started.send(()).unwrap();
        resumed.await.unwrap();
        Ok(value)
    });
    let other = async {
        has_started.await.unwrap();
        meanwhile.await;
        resume.send(()).unwrap();
    };
    assert_eq!(tokio::join!(slow, other).0, value);
}

#[tokio::test]
async fn five_hundred_readers_of_a_cold_or_expired_shop_cause_one_query() {
    let site = Site::start().await;
    let shop = site.new_shop(json!({})).await;
    id_filter::rebuild(&site.app).await.unwrap();
    let (one, counter) = site.with_query_counter().await;
    let instances = [one.instance(|_| {}).await, one];
    // Cold, fresh, perhaps within its grace, and long expired.
    for (wait, queries) in [(0, 1), (3, 0), (2, 1), (60, 1)] {
        site.advance(MINUTE * wait);
        let readers =
            instances.iter().cycle().take(500).map(async |site| assert_eq!(name_of(site, shop).await, "面馆"));
        assert_eq!(counter.cost_of(join_all(readers)).await.queries, queries, "after {wait} minutes");
    }
}

#[tokio::test]
async fn readers_of_one_moment_share_a_call_that_no_later_reader_joins() {
    let (site, redis) = Site::start_stopped().await.with_redis_proxy().await;
    let read = || number(&site, async { Ok(7) });
    let calls = || redis.heard().lines().filter(|line| line.ends_with("{numbers:1}:entry:")).count();
    read().await;
    calls();

    assert_eq!(join_all((0..50).map(|_| read())).await, [7; 50]);
    assert_eq!(calls(), 1);

    // Polled twice and then left alone, the first reader has sent its call and has no reply yet.
    let mut first = Box::pin(read());
    assert!(poll!(&mut first).is_pending() && poll!(&mut first).is_pending());
    assert_eq!((read().await, first.await), (7, 7));
    assert_eq!(calls(), 2);
}

#[tokio::test]
async fn after_an_update_no_new_reader_gets_the_old_row() {
    let site = Site::start().await;
    let (shop, admin, other) =
        (site.new_shop(json!({"name": "0"})).await, site.admin().await, site.instance(|_| {}).await);
    for round in 1..=20 {
        let update = async { admin.put("/shop", json!({"id": shop, "name": round.to_string()})).await.data() };
        tokio::join!(update, join_all((0..8).map(|_| name_of(&other, shop))));
        assert_eq!(name_of(&other, shop).await, round.to_string());
        assert_eq!(other.anonymous().get("/shop/of/type?typeId=1").await.data()[0]["name"], round.to_string());
    }
}

#[tokio::test]
async fn a_slow_reader_cannot_put_back_what_was_evicted() {
    let site = Site::start().await;
    during_a_slow_read(&site, 1, async {
        NUMBERS.evict(&site.app, 1).await;
        assert_eq!(number(&site, async { Ok(2) }).await, 2);
    })
    .await;
    assert_eq!(number(&site, async { Ok(3) }).await, 2);

    NUMBERS.evict(&site.app, 1).await;
    during_a_slow_read(&site, 4, site.empty_redis()).await;
    assert_eq!(number(&site, async { Ok(5) }).await, 5);
}

#[tokio::test]
async fn others_get_the_stale_value_while_one_reader_loads() {
    let site = Site::start().await;
    let brief = Cache::<u32, u32>::new("numbers", Duration::from_secs(1));
    brief.get(&site.app, 1, async { Ok(1) }).await.unwrap();
    site.advance(Duration::from_secs(1));
    during_a_slow_read(&site, 2, async { assert_eq!(number(&site, async { Ok(3) }).await, 1) }).await;
    assert_eq!(number(&site, async { Ok(3) }).await, 2);
}

#[tokio::test]
async fn nobody_waits_long_for_a_reader_that_is_frozen() {
    let site = Site::start().await;
    let hasty = site.instance(|settings| settings.service_timeout_ms = 500).await;
    during_a_slow_read(&site, 1, async { assert_eq!(number(&hasty, async { Ok(2) }).await, 2) }).await;
}

#[tokio::test]
async fn lifetimes_differ_and_never_exceed_the_stated_one() {
    let site = Site::start().await;
    let mut lifetimes = Vec::new();
    for key in 0..30 {
        NUMBERS.get(&site.app, key, async { Ok(key) }).await.unwrap();
        lifetimes.push(
            site.app.redis().ttl::<_, u64>(platform::cache::entry_key(&site.app, "numbers", key, "")).await.unwrap(),
        );
    }
    let (least, most) = (lifetimes.iter().min().unwrap(), lifetimes.iter().max().unwrap());
    assert!(most - least > 30 && *most <= 660, "{lifetimes:?}");
}

#[tokio::test]
async fn a_missing_shop_is_remembered_until_it_is_created() {
    let site = Site::start().await;
    let next = site.new_shop(json!({})).await + 1;
    let (counted, counter) = site.with_query_counter().await;
    let ask = async || assert_eq!(counted.anonymous().get(&format!("/shop/{next}")).await.refusal(), "店铺不存在！");
    ask().await;
    assert_eq!(counter.cost_of(ask()).await.queries, 0);
    assert_eq!(site.new_shop(json!({"name": "新店"})).await, next);
    assert_eq!(name_of(&counted, next).await, "新店");
}

#[tokio::test]
async fn reads_work_with_redis_down() {
    let site = Site::start().await;
    let shop = site.new_shop(json!({})).await;
    let (cut_off, redis) = site.with_redis_proxy().await;
    let user = site.user().await.on(&cut_off);
    redis.cut();
    for client in [cut_off.anonymous(), user] {
        assert_eq!(client.get(&format!("/shop/{shop}")).await.data()["id"], shop);
        assert_eq!(client.get("/shop/7").await.code(), "not_found");
        assert_eq!(client.get("/shop-type/list").await.data()[0]["id"], 1);
        for list in ["type?typeId=1", "type?typeId=1&x=120.15&y=30.28", "name?name=面"] {
            assert_eq!(client.get(&format!("/shop/of/{list}")).await.data()[0]["id"], shop);
        }
    }
}

#[tokio::test]
async fn with_mysql_down_a_value_is_served_to_the_end_of_its_grace() {
    let site = Site::start().await;
    let shop = site.new_shop(json!({})).await;
    let (instance, mysql) = site.with_mysql_proxy().await;
    let cut_off = instance.instance(|settings| settings.service_timeout_ms = 3000).await;
    site.anonymous().get("/shop/of/type?typeId=1").await.data();
    mysql.cut();
    site.advance(MINUTE);
    assert_eq!(cut_off.anonymous().get("/shop/of/type?typeId=1").await.data()[0]["id"], shop);
    site.advance(MINUTE);
    assert_eq!(cut_off.anonymous().get("/shop/of/type?typeId=1").await.code(), "busy");
}

#[tokio::test]
async fn invalidating_everything_reaches_every_instance() {
    let site = Site::start().await;
    let (shop, other) = (site.new_shop(json!({})).await, site.instance(|_| {}).await);
    for name in ["甲", "乙"] {
        name_of(&other, shop).await;
        sqlx::query("UPDATE shops SET name = ?").bind(name).execute(site.app.db()).await.unwrap();
        assert_ne!(name_of(&other, shop).await, name);
        cache::invalidate_all(&site.app).await.unwrap();
        assert_eq!(name_of(&other, shop).await, name);
    }
}

#[tokio::test]
async fn public_replies_are_the_same_for_everybody_and_can_be_revalidated() {
    let site = Site::start().await;
    let (shop, admin) = (site.new_shop(json!({})).await, site.admin().await);
    let if_none_match = async |path: &str, tag: &str| {
        Reply::to(site.anonymous().request(Method::GET, path).header("if-none-match", tag)).await
    };
    let detail = format!("/shop/{shop}");
    for (path, seconds) in [(&*detail, 0), ("/shop-type/list", 5), ("/shop/of/type?typeId=1", 5), ("/shop/of/name", 5)]
    {
        let (public, mine) = (site.anonymous().get(path).await, admin.get(path).await);
        let tag = public.header("etag");
        assert_eq!((&mine.text, mine.header("etag"), mine.header("set-cookie")), (&public.text, tag, ""));
        let rule = if seconds == 0 { "max-age=0, s-maxage=0" } else { "s-maxage=5, stale-while-revalidate=2" };
        assert_eq!(public.header("cache-control"), format!("public, {rule}"));
        let known = if_none_match(path, &format!("\"other\", W/{tag}")).await;
        assert_eq!((known.status, known.text.as_str(), known.header("etag")), (304, "", tag));
    }
    let old = site.anonymous().get(&detail).await;
    admin.put("/shop", json!({"id": shop, "name": "饭馆"})).await.data();
    assert_eq!(if_none_match(&detail, old.header("etag")).await.data()["name"], "饭馆");
    for personal in ["/user/me", "/shop/7"] {
        assert_eq!(admin.get(personal).await.header("cache-control"), "no-store, stale-if-error=0");
    }
}

#[tokio::test]
async fn a_read_does_not_wait_for_a_redis_that_hangs() {
    let site = Site::start().await;
    let (shop, author) = (site.new_shop(json!({})).await, site.user().await);
    let blog = author.publish(shop).await;
    let (instance, redis) = site.with_redis_proxy().await;
    for (path, id, command) in [("/shop", shop, "MGET"), ("/blog", blog, "EVALSHA")] {
        let read = async || assert_eq!(instance.anonymous().get(&format!("{path}/{id}")).await.data()["id"], id);
        read().await;
        let gate = redis.hold_at(command);
        let (answered, has_answered) = oneshot::channel();
        let reader = async {
            read().await;
            answered.send(()).unwrap();
        };
        // Half of the timeout, which a reader that waits for Redis cannot meet.
        let limit = site.app.settings().service_timeout() / 2;
        gate.interleave(reader, async { tokio::time::timeout(limit, has_answered).await.unwrap().unwrap() }).await;
    }
}
