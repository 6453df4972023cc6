//! The feed of events.

use std::{collections::BTreeMap, time::Duration};

use futures::future::join_all;
use harness::{Client, PRICE, Site};
use platform::queue::Queue;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use sales::orders::{self, Cause, Reservation, Status, Step};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, MySql, Transaction};
use types::ids::{OrderId, VoucherId};

/// Follows a feed as a program would.
struct Reader {
    client: Client,
    cursor: u64,
    seen: Vec<Value>,
}

impl Reader {
    fn new(client: &Client) -> Self {
        Self { client: client.clone(), cursor: 0, seen: Vec::new() }
    }

    async fn read(&mut self, limit: u32) -> Vec<Value> {
        let page = self.client.get(&format!("/merchant/events?after={}&limit={limit}", self.cursor)).await.data();
        let page = page.as_array().unwrap().clone();
        for event in &page {
            assert!(event["cursor"].as_u64().unwrap() > self.cursor, "{event}");
            self.cursor = event["cursor"].as_u64().unwrap();
        }
        self.seen.extend(page.clone());
        page
    }

    async fn ids(&mut self) -> Vec<String> {
        self.read(500).await.iter().map(|event| event["id"].as_str().unwrap().to_owned()).collect()
    }
}

fn stories(events: &[Value]) -> BTreeMap<OrderId, Vec<String>> {
    let mut stories = BTreeMap::<_, Vec<_>>::new();
    for event in events {
        let status = event["type"].as_str().unwrap().strip_prefix("order.").unwrap();
        stories.entry(serde_json::from_value(event["orderId"].clone()).unwrap()).or_default().push(status.to_owned());
    }
    stories
}

/// Unpaid orders of a new plain voucher, 20 at most.
pub async fn new_orders(site: &Site, shop: u64, count: usize) -> Vec<OrderId> {
    let voucher = json!({"shopId": shop, "title": "券", "payValue": 1, "actualValue": 2});
    let (voucher, buyer) = (site.admin().await.post("/voucher", voucher).await.data(), site.user().await);
    let mut orders = Vec::new();
    for _ in 0..count {
        let order = buyer.post("/voucher-order", json!({"voucherId": voucher})).await.data();
        orders.push(serde_json::from_value(order).unwrap());
    }
    orders
}

/// Repeats a shop's only event, as a great sale would.
pub async fn pile_up(site: &Site, shop: u64, thousands: u32) {
    events::number_some(&site.app).await.unwrap();
    let script = format!(
        "SELECT newest_cursor INTO @newest FROM feeds WHERE shop_id = 0;
         INSERT INTO order_events (id, shop_id, order_id, status, changed_at)
         WITH RECURSIVE n (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM n WHERE n < 999)
         SELECT @newest + 1 + high.n * 1000 + low.n, shop_id, order_id, status, changed_at
         FROM order_events, n AS high, n AS low WHERE shop_id = {shop} AND high.n < {thousands};
         UPDATE feeds SET newest_cursor = @newest + {thousands} * 1000 WHERE shop_id IN (0, {shop})"
    );
    sqlx::raw_sql(AssertSqlSafe(script)).execute(site.app.db()).await.unwrap();
}

/// Takes an order's next step, and leaves the transaction open.
async fn begin_step(site: &Site, id: OrderId) -> (Transaction<'static, MySql>, &'static str) {
    let (mut db, now) = (site.app.db().pool().begin().await.unwrap(), site.app.now());
    let order = orders::lock(&mut db, id).await.unwrap();
    let (is_taken, status) = match order.status {
        Status::Unpaid => (Step::Pay.take(&mut db, &order, None, now).await.unwrap(), "paid"),
        Status::Paid => (Step::Redeem.take(&mut db, &order, None, now).await.unwrap(), "redeemed"),
        from => {
            let begun = orders::begin_refunds(&mut db, order.voucher_id, &[id], from, Cause::Provider, now).await;
            (begun.unwrap() == [id], "refunding")
        }
    };
    assert!(is_taken);
    (db, status)
}

#[tokio::test]
async fn every_change_of_an_order_is_one_event() {
    let site = Site::start().await;
    let sale = site.new_sale(json!({"stock": 3, "payWithinSeconds": 60, "waitingList": true})).await;
    let (admin, payer, others) = (site.admin().await, site.user_with_credit(PRICE).await, site.users(4).await);
    let (paid, cancelled, expired) = (payer.win(sale).await, others[0].win(sale).await, others[1].win(sale).await);
    let mut wins = site.intercept_orders().await;
    let rejected = OrderId::new(site.app.now(), 1, 1);
    wins.push(Reservation { order_id: rejected, user_id: others[2].id, voucher_id: sale });
    wins.sort_by_key(|win| win.order_id == rejected);
    for _repeat in 0..2 {
        assert!(site.deliver(Queue::Orders, &[&wins]).await.is_empty());
    }
    let notes: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM order_changes").fetch_one(site.app.db()).await.unwrap();
    assert_eq!(notes, 1, "a batch costs the writer one row");

    others[3].enter(sale).await.data();
    payer.pay(paid).await.data();
    admin.redeem(&payer.order(paid).await["redeemCode"]).await.data();
    admin.post(&format!("/merchant/orders/{paid}/refund"), json!({"reason": "坏了"})).await.data();
    others[0].cancel(cancelled).await.data();
    site.step_line(sale).await;
    let offer = others[3].offer(sale).await;
    site.advance(Duration::from_mins(2));
    site.deliver_expiry(expired).await;

    let told = stories(&Reader::new(&admin).read(100).await);
    let told: BTreeMap<_, _> = told.iter().map(|(order, story)| (*order, story.join(" "))).collect();
    let wanted = [
        (paid, "unpaid paid redeemed refunding refunded"),
        (cancelled, "unpaid cancelled"),
        (expired, "unpaid expired"),
        (rejected, "rejected"),
        (offer, "unpaid"),
    ];
    assert_eq!(told, BTreeMap::from(wanted.map(|(order, story)| (order, story.to_owned()))));
}

#[tokio::test]
async fn an_event_says_what_was_true_then_whatever_happens_later() {
    let site = Site::start_stopped().await;
    let shop = site.new_shop(json!({})).await;
    let store = site.admin().await.new_key(json!({})).await;
    let form = |sku| json!({"shopId": shop, "title": "茶", "payValue": 990, "actualValue": 1200, "sku": sku});
    let voucher: VoucherId = serde_json::from_value(store.post("/voucher", form("TEA-1")).await.data()).unwrap();
    let buyer = store.customer("c-17").await;
    let order = buyer.post("/voucher-order", json!({"voucherId": voucher})).await.data();
    let (id, mut reader) = (order.as_str().unwrap(), Reader::new(&store));
    reader.read(100).await;
    store.post(&format!("/merchant/orders/{id}/paid"), json!({"reference": "ch_1"})).await.data();
    let paid = json!({"id": format!("evt_{id}_paid"), "cursor": 2, "type": "order.paid", "time": site.app.now(),
        "orderId": id, "shopId": shop, "voucherId": voucher, "sku": "TEA-1", "price": 990, "userId": buyer.id,
        "externalId": "c-17", "method": "elsewhere", "reference": "ch_1"});
    assert_eq!(reader.read(100).await, [paid]);

    site.advance(Duration::from_mins(1));
    store.put(&format!("/voucher/{voucher}"), form("TEA-2")).await.data();
    store.post(&format!("/merchant/orders/{id}/refund"), json!({"reason": "缺货"})).await.data();
    let refunding = reader.read(100).await.remove(0);
    assert_eq!([&refunding["cause"], &refunding["reference"], &refunding["sku"]], ["staff", "ch_1", "TEA-1"]);
    assert_eq!(Reader::new(&store).read(100).await, reader.seen);
}

#[tokio::test]
async fn a_change_that_commits_late_is_neither_skipped_nor_waited_for() {
    let site = Site::start().await;
    let orders = new_orders(&site, site.new_shop(json!({})).await, 3).await;
    let mut reader = Reader::new(&site.admin().await);
    assert_eq!(reader.ids().await.len(), 3);
    let (early, _) = begin_step(&site, orders[0]).await;
    let (undone, _) = begin_step(&site, orders[1]).await;
    begin_step(&site, orders[2]).await.0.commit().await.unwrap();
    assert_eq!(reader.ids().await, [format!("evt_{}_paid", orders[2])]);
    early.commit().await.unwrap();
    undone.rollback().await.unwrap();
    assert_eq!(reader.ids().await, [format!("evt_{}_paid", orders[0])]);
}

#[tokio::test]
async fn whatever_the_order_of_commits_each_reader_sees_each_of_its_changes_once_and_in_turn() {
    let site = Site::start().await;
    for seed in 1..=3 {
        let mut random = StdRng::seed_from_u64(seed);
        let shops = [site.new_shop(json!({})).await, site.new_shop(json!({})).await];
        let (own, others) = (new_orders(&site, shops[0], 6).await, new_orders(&site, shops[1], 6).await);
        let (of_one, of_both) = (site.staff_of(shops[0]).await, site.staff_of(shops[0]).await);
        let appoint = sqlx::query("INSERT INTO shop_staff (shop_id, user_id, role) VALUES (?, ?, 'staff')");
        appoint.bind(shops[1]).bind(of_both.id).execute(site.app.db()).await.unwrap();
        let mut readers = [Reader::new(&of_one), Reader::new(&of_both)];
        let mut idle = [own.clone(), others].concat();
        let mut model: BTreeMap<_, _> = idle.iter().map(|&order| (order, vec!["unpaid".to_owned()])).collect();
        let mut open = Vec::new();
        while !(idle.is_empty() && open.is_empty()) {
            if !idle.is_empty() && open.len() < 4 && (open.is_empty() || random.random_bool(0.6)) {
                let order = idle.swap_remove(random.random_range(0..idle.len()));
                open.push((order, begin_step(&site, order).await));
                continue;
            }
            let (order, (transaction, status)) = open.swap_remove(random.random_range(0..open.len()));
            let (commits, limit) = (random.random_bool(0.8), random.random_range(1..4));
            let end = async { if commits { transaction.commit().await } else { transaction.rollback().await } };
            tokio::join!(end, join_all(readers.iter_mut().map(|reader| reader.read(limit)))).0.unwrap();
            let story = model.get_mut(&order).unwrap();
            story.extend(commits.then(|| status.to_owned()));
            idle.extend((story.len() < 4).then_some(order));
        }
        join_all(readers.iter_mut().map(|reader| reader.read(500))).await;
        assert_eq!(stories(&readers[1].seen), model, "seed {seed}");
        model.retain(|order, _| own.contains(order));
        assert_eq!(stories(&readers[0].seen), model, "seed {seed}");
    }
}

#[tokio::test]
async fn a_shops_event_is_in_the_first_reply_although_many_changes_of_another_came_before() {
    let site = Site::start().await;
    let (busy, quiet) = (site.new_shop(json!({})).await, site.new_shop(json!({})).await);
    new_orders(&site, busy, 1).await;
    let repeat = sqlx::query(
        "INSERT INTO order_changes (voucher_id, orders, changed_at)
         WITH RECURSIVE n (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM n WHERE n < 250)
         SELECT voucher_id, orders, changed_at FROM order_changes, n",
    );
    repeat.execute(site.app.db()).await.unwrap();
    let order = new_orders(&site, quiet, 1).await[0];
    assert_eq!(Reader::new(&site.staff_of(quiet).await).ids().await, [format!("evt_{order}_unpaid")]);
}

#[tokio::test]
async fn a_cursor_is_refused_once_an_event_after_it_has_expired() {
    let site = Site::start().await;
    let (busy, quiet) = (site.new_shop(json!({})).await, site.new_shop(json!({})).await);
    new_orders(&site, quiet, 1).await;
    new_orders(&site, busy, 2).await;
    site.advance(events::KEPT_FOR - Duration::from_hours(1));
    let admin = site.admin().await;
    let code = async |query: &str| admin.get(&format!("/merchant/events?{query}")).await.code();
    site.sweep().await;
    assert_eq!(code("after=1").await, "ok");

    site.advance(Duration::from_hours(2));
    site.sweep().await;
    assert_eq!(code("after=2").await, "cursor_expired");
    assert_eq!(code(&format!("after=2&shopId={busy}")).await, "cursor_expired");
    assert_eq!(code("after=3").await, "ok");
    assert_eq!(code(&format!("after=1&shopId={quiet}")).await, "ok", "that shop's reader has missed nothing");
    assert_eq!(code("after=99").await, "invalid_input");
    let kept = stories(&Reader::new(&admin).read(100).await);
    assert_eq!(kept.into_values().collect::<Vec<_>>(), [["expired"]; 3]);
}

#[tokio::test]
async fn a_page_costs_the_same_however_many_events_there_are() {
    let site = Site::start().await;
    let (large, small) = (site.new_shop(json!({})).await, site.new_shop(json!({})).await);
    new_orders(&site, large, 1).await;
    pile_up(&site, large, 5).await;
    new_orders(&site, small, 1).await;
    let (counted, counter) = site.with_query_counter().await;
    let admin = site.admin().await.on(&counted);
    for (query, length) in
        [(format!("shopId={small}"), 1), (format!("shopId={large}&after=4000"), 10), (String::new(), 10)]
    {
        let read = async {
            let page = admin.get(&format!("/merchant/events?limit=10&{query}")).await.data();
            assert_eq!(page.as_array().unwrap().len(), length);
        };
        let cost = counter.cost_of(read).await;
        assert!(cost.rows_read < 150, "{query}: {cost:?}");
    }
}
