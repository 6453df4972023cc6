//! What somebody who watches a sale costs, and that what the page is told of them stays right.

use std::time::Duration;

use harness::{Client, Site};
use platform::queue::Queue;
use redis::AsyncCommands;
use serde_json::{Value, json};
use types::ids::VoucherId;

const HOUR: Duration = Duration::from_hours(1);

async fn viewer(person: &Client, sale: VoucherId) -> Value {
    person.get(&format!("/user/viewer?sale={sale}")).await.data()
}

async fn order_shown(person: &Client, sale: VoucherId) -> Value {
    viewer(person, sale).await["sale"]["orderId"].take()
}

async fn coming_sale(site: &Site) -> VoucherId {
    site.new_sale(json!({"stock": 1, "beginTime": site.app.now() + HOUR, "endTime": site.app.now() + 2 * HOUR})).await
}

/// A copy of Redis, to roll it back to.
struct Snapshot(Vec<(String, Vec<u8>)>);

impl Snapshot {
    async fn of(site: &Site) -> Self {
        let mut values = Vec::new();
        for key in site.redis_keys().await {
            let value: Option<Vec<u8>> = redis::cmd("DUMP").arg(&key).query_async(&mut site.app.redis()).await.unwrap();
            values.extend(value.map(|value| (key, value)));
        }
        Self(values)
    }

    async fn restore(&self, site: &Site) {
        site.empty_redis().await;
        for (key, value) in &self.0 {
            let mut restore = redis::cmd("RESTORE");
            restore.arg(key).arg(0).arg(value).arg("REPLACE").exec_async(&mut site.app.redis()).await.unwrap();
        }
    }
}

#[tokio::test]
async fn a_loser_costs_mysql_one_query_and_then_nothing() {
    let site = Site::start_stopped().await;
    let sale = site.new_waiting_list(json!({"needsTicket": true})).await;
    let (winner, (instance, counter)) = (site.user().await, site.with_query_counter().await);
    let press = async |person: &Client| {
        let ticket = person.post(&format!("/voucher-order/seckill/{sale}/ticket"), Value::Null).await.data();
        person.post(&format!("/voucher-order/seckill/{sale}?ticket={}", ticket.as_str().unwrap()), Value::Null).await
    };
    press(&winner).await.data();
    let loser = site.user().await.on(&instance);
    let visit = async || {
        let standing = json!({"id": sale, "hasReminder": false, "hasEntered": false});
        assert_eq!(viewer(&loser, sale).await, json!({"id": loser.id, "isStaff": false, "sale": standing}));
        assert_eq!(press(&loser).await.code(), "sold_out");
    };
    assert_eq!(counter.cost_of(visit()).await.queries, 1);
    assert_eq!(counter.cost_of(visit()).await.queries, 0);
}

#[tokio::test]
async fn a_known_viewer_costs_three_round_trips() {
    let site = Site::start_stopped().await;
    let (sale, (instance, redis)) = (site.new_sale(json!({})).await, site.with_redis_proxy().await);
    let person = site.user().await.on(&instance);
    viewer(&person, sale).await;
    redis.heard();
    viewer(&person, sale).await;
    let heard = redis.heard();
    assert_eq!((heard.matches("EVALSHA").count(), heard.matches("MGET").count()), (2, 1));
}

#[tokio::test]
async fn a_reminder_a_role_and_an_entry_show_at_once() {
    let site = Site::start().await;
    let (sale, draw, person) = (coming_sale(&site).await, site.new_draw(json!({})).await, site.user().await);
    let flags = async || {
        let (of_sale, of_draw) = (viewer(&person, sale).await, viewer(&person, draw).await);
        assert_eq!(of_draw["sale"]["hasReminder"], false);
        json!([of_sale["sale"]["hasReminder"], of_draw["sale"]["hasEntered"]])
    };
    assert_eq!(flags().await, json!([false, false]));
    person.ask_for_reminder(sale).await.data();
    assert_eq!(flags().await, json!([true, false]));
    person.enter(draw).await.data();
    assert_eq!(flags().await, json!([true, true]));
    person.delete(&format!("/sales/{sale}/reminder")).await.data();
    assert_eq!(flags().await, json!([false, true]));
    person.leave(draw).await.data();
    assert_eq!(flags().await, json!([false, false]));

    let (shop, admin) = (site.new_shop(json!({})).await, site.admin().await);
    let staff = site.staff_of(shop).await;
    for person in [&admin, &staff] {
        assert_eq!(person.get("/user/viewer").await.data(), json!({"id": person.id, "isStaff": true}));
    }
    admin.delete(&format!("/merchant/shops/{shop}/staff/{}", staff.id)).await.data();
    assert_eq!(staff.get("/user/viewer").await.data()["isStaff"], false);
}

#[tokio::test]
async fn a_reminder_outlasts_a_loss_of_redis_and_shows_within_six_minutes_of_a_rollback() {
    let site = Site::start_stopped().await;
    let (sale, person) = (coming_sale(&site).await, site.user().await);
    viewer(&person, sale).await;
    let before = Snapshot::of(&site).await;
    person.ask_for_reminder(sale).await.data();
    site.empty_redis().await;
    assert_eq!(viewer(&site.log_in_as(person.id).await, sale).await["sale"]["hasReminder"], true);
    before.restore(&site).await;
    site.advance(Duration::from_mins(6));
    assert_eq!(viewer(&person, sale).await["sale"]["hasReminder"], true);
}

#[tokio::test]
async fn a_winner_finds_the_order_on_another_device_whatever_happens_to_redis() {
    let site = Site::start_stopped().await;
    let (sale, winner) = (site.new_sale(json!({})).await, site.user().await);
    let elsewhere = site.log_in_as(winner.id).await;
    assert_eq!(order_shown(&elsewhere, sale).await, Value::Null);
    let before = Snapshot::of(&site).await;
    let order = winner.win(sale).await;
    assert_eq!(order_shown(&elsewhere, sale).await, json!(order));
    site.drain(Queue::Orders).await;
    assert_eq!(order_shown(&elsewhere, sale).await, json!(order));

    site.empty_redis().await;
    assert_eq!(order_shown(&site.log_in_as(winner.id).await, sale).await, json!(order));
    before.restore(&site).await;
    site.sweep().await;
    assert_eq!(order_shown(&elsewhere, sale).await, json!(order));
    winner.cancel(order).await.data();
    assert_eq!(order_shown(&elsewhere, sale).await, Value::Null);
}

#[tokio::test]
async fn an_offer_from_the_line_is_found_too() {
    let it = crate::waiting_list::SoldOut::with_line_of(1).await;
    let standing = viewer(&it.line[0], it.sale).await["sale"].take();
    assert_eq!((&standing["hasEntered"], &standing["orderId"]), (&json!(true), &Value::Null));
    it.holder.cancel(it.order).await.data();
    assert_eq!(order_shown(&it.line[0], it.sale).await, json!(it.line[0].offer(it.sale).await));
}

#[tokio::test]
async fn an_id_that_is_no_sale_leaves_nothing_in_the_cache() {
    let site = Site::start().await;
    assert_eq!(order_shown(&site.user().await, VoucherId(404)).await, Value::Null);
    assert!(!site.redis_keys().await.iter().any(|key| key.contains("viewer")));
}

#[tokio::test]
async fn a_win_is_listed_under_the_sales_lock_and_only_once_the_queue_has_it() {
    let site = Site::start_stopped().await;
    let (sale, (instance, sqs)) = (site.new_sale(json!({})).await, site.with_aws_proxy().await);
    let winner = site.user().await;
    let order = winner.win(sale).await;
    // As if its send had failed.
    site.intercept_orders().await;
    sqs.cut();
    for path in ["/voucher-order".to_owned(), format!("/user/viewer?sale={sale}")] {
        assert_eq!(winner.on(&instance).get(&path).await.code(), "busy");
    }
    let as_the_writer = async |_: &mut sales::inventory::Inventory<'_>| Ok(winner.get("/voucher-order").await.data());
    let listed = sales::inventory::change(&site.app, site.app.db(), sale, as_the_writer).await.unwrap();
    assert_eq!((&listed[0]["id"], &listed[0]["status"]), (&json!(order), &json!("reserved")));
    site.drain(Queue::Orders).await;

    // Redis is told just after the commit, and in between the order is in both places.
    site.app.redis().zadd::<_, _, _, ()>(sales::SaleKeys::of(&site.app, sale).outbox, order, 0).await.unwrap();
    let listed = winner.get("/voucher-order").await.data();
    assert_eq!((listed.as_array().unwrap().len(), &listed[0]["status"]), (1, &json!("unpaid")));
}

#[tokio::test]
async fn each_page_of_ten_thousand_orders_reads_a_page() {
    let (site, counter) = Site::start().await.with_query_counter().await;
    let (sale, buyer) = (site.new_sale(json!({})).await, site.user().await);
    let orders = sqlx::query(
        "INSERT INTO orders (id, user_id, voucher_id, in_sale, status, price, made_on_terms, created_at)
         WITH RECURSIVE hundred (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM hundred WHERE n < 99)
         SELECT 1 + 100 * high.n + low.n, ?, ?, TRUE, 'cancelled', 1, 1, NOW() FROM hundred AS high, hundred AS low",
    );
    orders.bind(buyer.id).bind(sale).execute(site.app.db()).await.unwrap();
    for (query, newest) in [("", "10000"), ("?before=5000", "4999"), ("?before=21", "20")] {
        let read = async { assert_eq!(buyer.get(&format!("/voucher-order{query}")).await.data()[0]["id"], newest) };
        let cost = counter.cost_of(read).await;
        assert!(cost.queries == 1 && cost.rows_read < 200, "{query}: {cost:?}");
    }
}
