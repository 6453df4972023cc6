//! Webhooks: what is sent, and who decides it.

mod failures;
mod receiver;

use std::time::Duration;

use harness::{Client, Reply, Site, eventually};
use platform::queue::Queue;
use serde_json::{Value, json};

use self::receiver::Receiver;
use crate::events::new_orders;

struct Shop {
    site: Site,
    id: u64,
    owner: Client,
}

struct Hook {
    path: String,
    secret: String,
    receiver: Receiver,
}

impl Shop {
    async fn open() -> Self {
        let site = Site::start_stopped().await;
        let id = site.new_shop(json!({})).await;
        Self { owner: site.appointed("owner", id).await, site, id }
    }

    async fn hook(&self) -> Hook {
        Hook::of(&self.owner).await
    }

    async fn order(&self, count: usize) {
        new_orders(&self.site, self.id, count).await;
    }

    async fn send(&self) {
        webhook_sender::send_due(&self.site.app).await.unwrap();
    }

    async fn send_after(&self, time: Duration) {
        self.site.advance(time);
        self.send().await;
    }

    async fn ask(&self, hook: &Hook, what: &str, body: Value) -> Reply {
        self.owner.post(&format!("{}/{what}", hook.path), body).await
    }

    async fn newest_delivery(&self, hook: &Hook) -> Value {
        self.owner.get(&format!("{}/deliveries", hook.path)).await.data()[0].clone()
    }

    async fn listed(&self) -> Value {
        self.owner.get("/merchant/webhooks").await.data()
    }
}

impl Hook {
    async fn of(maker: &Client) -> Self {
        let receiver = Receiver::start().await;
        let added = maker.post("/merchant/webhooks", json!({"url": receiver.url})).await.data();
        let secret = added["secret"].as_str().unwrap().to_owned();
        Self { path: format!("/merchant/webhooks/{}", added["id"]), secret, receiver }
    }
}

#[tokio::test]
async fn each_new_event_of_its_feed_is_sent_once_and_passes_the_standards_own_library() {
    let shop = Shop::open().await;
    shop.order(1).await;
    let (own, of_site) = (shop.hook().await, Hook::of(&shop.site.admin().await).await);
    shop.order(1).await;
    new_orders(&shop.site, shop.site.new_shop(json!({})).await, 1).await;
    shop.site.drain(Queue::Webhooks).await;
    shop.send_after(Duration::from_hours(1)).await;

    let (request, event) = (own.receiver.only_request(), shop.owner.get("/merchant/events").await.data()[1].take());
    assert!(request.verifies(&own.secret) && !request.verifies(&of_site.secret));
    assert_eq!(request.body(), json!({"type": "order.unpaid", "timestamp": event["time"], "data": event}));
    assert_eq!(event["id"], request.header("webhook-id"));
    assert_eq!(request.header("content-type"), "application/json");
    assert_eq!(of_site.receiver.requests().len(), 2);
    let delivery = shop.newest_delivery(&own).await;
    assert_eq!((&delivery["outcome"], &delivery["orderId"]), (&json!("delivered"), &event["orderId"]));
    assert!(!shop.listed().await.to_string().contains(&own.secret));
}

#[tokio::test]
async fn the_sweeper_wakes_the_sender_only_while_there_is_a_webhook() {
    let site = Site::start_with(|settings| settings.queue_store = Some(platform::settings::QueueStore::Mysql)).await;
    let wake_ups = async || {
        let take = sqlx::query("DELETE FROM queue_messages WHERE queue = 'webhooks'");
        take.execute(site.app.db()).await.unwrap().rows_affected()
    };
    let (shop, admin) = (site.new_shop(json!({})).await, site.admin().await);
    new_orders(&site, shop, 1).await;
    site.sweep().await;
    assert_eq!(wake_ups().await, 0);

    let hook = Hook::of(&admin).await;
    assert_eq!(wake_ups().await, 60);
    new_orders(&site, shop, 1).await;
    assert_eq!(wake_ups().await, 0, "an order does nothing for a webhook");
    site.sweep().await;
    site.drain(Queue::Webhooks).await;
    assert!(hook.receiver.only_request().verifies(&hook.secret));
    wake_ups().await;
    site.advance(Duration::from_mins(11));
    site.sweep().await;
    assert_eq!(wake_ups().await, 12, "the site is quiet");

    admin.delete(&hook.path).await.data();
    site.sweep().await;
    assert_eq!(wake_ups().await, 0);
}

#[tokio::test]
async fn a_test_is_tried_once_and_a_delivery_can_be_sent_again() {
    let shop = Shop::open().await;
    let hook = shop.hook().await;
    hook.receiver.answer(500);
    let test = shop.ask(&hook, "test", Value::Null).await.data();
    assert_eq!(shop.ask(&hook, "test", Value::Null).await.data(), test, "a second press");
    shop.send().await;
    shop.send_after(Duration::from_mins(1)).await;
    let request = hook.receiver.only_request();
    assert!(request.verifies(&hook.secret) && request.body()["type"] == "webhook.test");

    hook.receiver.answer(200);
    shop.order(1).await;
    shop.send().await;
    let (first, delivery) = (hook.receiver.only_request(), shop.newest_delivery(&hook).await["id"].take());
    shop.ask(&hook, &format!("deliveries/{delivery}/resend"), Value::Null).await.data();
    shop.send().await;
    let again = hook.receiver.only_request();
    assert_eq!((again.header("webhook-id"), &again.text), (first.header("webhook-id"), &first.text));
    assert_eq!(shop.newest_delivery(&hook).await["attempts"], 2);

    let failed = shop.owner.get(&format!("{}/deliveries?undelivered=true", hook.path)).await;
    assert_eq!(failed.data().as_array().unwrap().len(), 1);
    assert_eq!((&failed.data()[0]["id"], &failed.data()[0]["httpStatus"]), (&test, &json!(500)));
    assert!(!failed.text.contains("own words"));
    let other = shop.hook().await;
    assert_eq!(shop.ask(&other, &format!("deliveries/{delivery}/resend"), Value::Null).await.code(), "not_found");
}

#[tokio::test]
async fn older_secrets_sign_until_their_overlap_ends() {
    let shop = Shop::open().await;
    let hook = shop.hook().await;
    let roll = async |body| shop.ask(&hook, "secret", body).await.data()["secret"].as_str().unwrap().to_owned();
    let next_request = async || {
        shop.ask(&hook, "test", Value::Null).await.data();
        shop.send().await;
        hook.receiver.only_request()
    };
    let (lost, second) = (roll(Value::Null).await, roll(Value::Null).await);
    let request = next_request().await;
    assert!([&hook.secret, &lost, &second].iter().all(|secret| request.verifies(secret)));
    assert_eq!(shop.listed().await[0]["overlapUntil"], json!(shop.site.app.now() + Duration::from_hours(24)));

    let third = roll(json!({"overlapHours": 0})).await;
    let request = next_request().await;
    assert!(request.verifies(&third) && !request.verifies(&second) && !request.verifies(&hook.secret));

    for _ in 0..4 {
        roll(Value::Null).await;
    }
    assert!(shop.ask(&hook, "secret", Value::Null).await.refusal().contains('5'));
    shop.site.advance(Duration::from_hours(24));
    assert_eq!(next_request().await.header("webhook-signature").split(' ').count(), 1);
}

#[tokio::test]
async fn a_webhook_is_suspended_when_its_maker_loses_access_and_misses_nothing() {
    let shop = Shop::open().await;
    let (leaver, key) =
        (shop.site.appointed("owner", shop.id).await, shop.owner.new_key(json!({"shopId": shop.id})).await);
    let hooks = [Hook::of(&leaver).await, Hook::of(&key).await];
    shop.order(1).await;
    shop.send().await;
    assert!(hooks.iter().all(|hook| hook.receiver.requests().len() == 1));

    shop.owner.put(&format!("/merchant/shops/{}/staff/{}", shop.id, leaver.id), json!({"role": "staff"})).await.data();
    shop.owner.delete(&format!("/merchant/keys/{}", key.id)).await.data();
    shop.order(1).await;
    shop.send().await;
    for (index, hook) in hooks.iter().rev().enumerate() {
        assert!(hook.receiver.requests().is_empty());
        assert_eq!(shop.listed().await[index]["suspended"], true);
        shop.ask(hook, "secret", Value::Null).await.data();
        shop.send_after(Duration::from_mins(1)).await;
        assert_eq!(hook.receiver.only_request().body()["data"]["cursor"], 2);
    }
}

#[tokio::test]
async fn a_shop_has_five_webhooks_at_most_and_one_for_each_url() {
    let (shop, receiver) = (Shop::open().await, Receiver::start().await);
    let add = async |url: String| shop.owner.post("/merchant/webhooks", json!({"url": url})).await;
    let first = add(receiver.url.clone()).await.data()["id"].take();
    let repeat = add(format!(" {}#top\n", receiver.url.replace("http", "HTTP"))).await;
    assert_eq!((repeat.code(), &repeat.body()["data"]), ("conflict".to_owned(), &first));
    let replies = futures::future::join_all((0..6).map(|n| add(format!("{}/{n}", receiver.url)))).await;
    assert_eq!(replies.iter().filter(|reply| reply.code() == "too_many_webhooks").count(), 2);

    for _repeat in 0..2 {
        shop.owner.delete(&format!("/merchant/webhooks/{first}")).await.data();
    }
    shop.order(1).await;
    shop.send().await;
    assert_eq!(receiver.requests().len(), 4);
    let acts = shop.owner.get(&format!("/merchant/shops/{}/acts", shop.id)).await.text;
    assert_eq!(["add_webhook", "delete_webhook"].map(|action| acts.matches(action).count()), [5, 1]);
}

#[tokio::test]
async fn loopback_is_refused_when_it_is_given_and_when_it_is_sent_to_unless_the_setting_allows_it() {
    let (shop, receiver) = (Shop::open().await, Receiver::start().await);
    let strict = shop.site.instance(|settings| settings.webhook_allowed_networks.clear()).await;
    let by_name = receiver.url.replace("127.0.0.1", "localhost");
    let urls = [receiver.url.clone(), by_name.clone(), by_name.replace("http", "https")];
    let mut paths = Vec::new();
    for url in &urls {
        let refused = shop.owner.on(&strict).post("/merchant/webhooks", json!({"url": url})).await;
        assert!(refused.refusal().contains("HTTPS"), "{url}");
        let added = shop.owner.post("/merchant/webhooks", json!({"url": url})).await.data();
        paths.push(format!("/merchant/webhooks/{}/deliveries", added["id"]));
    }
    for wrong in ["hook".to_owned(), by_name.replace("http", "ftp"), by_name.replace("//", "//me:word@")] {
        assert_eq!(shop.owner.post("/merchant/webhooks", json!({"url": wrong})).await.body()["field"], "url");
    }

    shop.order(1).await;
    webhook_sender::send_due(&strict.app).await.unwrap();
    for path in &paths {
        assert_eq!(shop.owner.get(path).await.data()[0]["outcome"], "not_allowed");
    }
    assert!(receiver.requests().is_empty());
    shop.send_after(Duration::from_mins(1)).await;
    assert_eq!(receiver.requests().len(), 2);
    assert_eq!(shop.owner.get(&paths[2]).await.data()[0]["outcome"], "unreachable", "the receiver speaks no TLS");
}

#[tokio::test]
async fn a_slow_receiver_holds_up_no_other() {
    let shop = Shop::open().await;
    let (slow, quick) = (shop.hook().await, shop.hook().await);
    slow.receiver.hang();
    shop.order(1).await;
    let meanwhile = async {
        eventually("the slow one is asked", async || slow.receiver.requests().pop()).await;
        shop.order(1).await;
        let is_second = |request: &receiver::Request| request.body()["data"]["cursor"] == 2;
        eventually("the quick one has both", async || quick.receiver.requests().into_iter().find(is_second)).await;
        assert_eq!(shop.newest_delivery(&slow).await, Value::Null, "its first request is still waiting");
        slow.receiver.answer(200);
    };
    tokio::join!(shop.send(), meanwhile);
    shop.send().await;
    assert_eq!(slow.receiver.only_request().body()["data"]["cursor"], 2);
}
