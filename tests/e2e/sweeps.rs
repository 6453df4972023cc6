//! A sweep repairs all that has drifted and nothing else, and none of its chores starves another.

use std::{
    cell::Cell,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use harness::{Site, eventually, numbers, rows};
use platform::{
    metrics::{self, Metric},
    queue::Queue,
};
use sales::{Agreement, Look, orders::Reservation};
use serde_json::json;
use types::ids::VoucherId;

/// Only a call of sync.lua that carries a sale's terms has this in it, and a repair begins with one.
const TERMS: &str = "ticket_key";
/// And this, one that carries orders.
const ORDERS: &str = "fate";

fn count_repairs(site: &Site) -> Arc<AtomicU64> {
    let repairs = Arc::new(AtomicU64::new(0));
    let counted = repairs.clone();
    metrics::forward(&site.app, move |metric, value| {
        if metric == Metric::DriftRepairs {
            counted.fetch_add(value, Relaxed);
        }
    });
    repairs
}

/// As if the sync of a change of stock had been lost.
async fn add_unit_unheard(site: &Site) {
    rows(site, "UPDATE sales SET stock = stock + 1, version = version + 1").await;
}

/// Sweeps while orders are written, cancelled and expire without a pause.
async fn sweep_while_busy(site: &Site, sweeper: &Site, sale: VoucherId) {
    let is_over = Cell::new(false);
    let traffic = async |expires: bool| {
        while !is_over.get() {
            let buyer = site.users(1).await.remove(0);
            let order = buyer.win(sale).await;
            site.deliver(Queue::Orders, &[Reservation { order_id: order, user_id: buyer.id, voucher_id: sale }]).await;
            if expires {
                rows(site, &format!("UPDATE orders SET pay_deadline = '2020-01-01' WHERE id = {order}")).await;
                site.deliver_expiry(order).await;
            } else {
                buyer.cancel(order).await.data();
            }
        }
    };
    let sweep = async {
        sweeper.sweep().await;
        is_over.set(true);
    };
    tokio::join!(sweep, traffic(true), traffic(false), traffic(false));
}

#[tokio::test]
async fn one_sweep_repairs_a_thousand_sales_that_wait_together() {
    let site = Site::start().await;
    let shop = site.new_shop(json!({})).await;
    let script = format!(
        "INSERT INTO vouchers (id, shop_id, title, pay_value, actual_value, created_at) SELECT n, {shop}, '券', 1, 2, NOW() FROM {};
         INSERT INTO sales (voucher_id, stock, begins_at, ends_at)
         SELECT id, 1, UTC_TIMESTAMP() + INTERVAL 30 MINUTE, UTC_TIMESTAMP() + INTERVAL 1 DAY FROM vouchers",
        numbers(1000)
    );
    rows(&site, &script).await;
    site.sweep().await;
    add_unit_unheard(&site).await;

    let (sweeper, redis) = site.with_redis_proxy().await;
    let (sweeper, counter) = sweeper.with_query_counter().await;
    let repairs = count_repairs(&sweeper);
    let many_were_looked_at = async { assert!(redis.heard().matches(":terms").count() > 200) };
    let cost = counter.cost_of(redis.hold_at(TERMS).interleave(sweeper.sweep(), many_were_looked_at)).await;
    assert!(cost.queries < 11 * 1000, "{cost:?}");
    assert_eq!(repairs.load(Relaxed), 1000);
    for sale in (1..=1000).map(VoucherId) {
        assert_eq!(sales::survey(&site.app, sale).await.unwrap().unwrap().left, 2);
    }
}

#[tokio::test]
async fn a_busy_sale_is_repaired_only_if_it_has_drifted() {
    let site = Site::start().await;
    let sale = site.new_sale(json!({"stock": 50, "payWithinSeconds": 600})).await;
    let (sweeper, redis) = site.with_redis_proxy().await;
    let repairs = count_repairs(&sweeper);
    for _ in 0..3 {
        sweep_while_busy(&site, &sweeper, sale).await;
    }
    assert!(repairs.load(Relaxed) == 0 && !redis.heard().contains(TERMS));

    add_unit_unheard(&site).await;
    sweep_while_busy(&site, &sweeper, sale).await;
    site.drain(Queue::Orders).await;
    assert_eq!((repairs.load(Relaxed), site.clean_statement(sale).await.left), (1, 51));
}

#[tokio::test]
async fn a_sync_that_is_under_way_at_each_look_is_no_drift() {
    let site = Site::start().await;
    let (sale, (writer, redis)) = (site.new_sale(json!({"stock": 2})).await, site.with_redis_proxy().await);
    let (buyers, mut earlier, mut verdict) = (site.users(2).await, None, None);

    buyers[0].win(sale).await;
    let first_look = async {
        if let Look::Different(digest) = sales::look(&site.app, sale).await.unwrap() {
            earlier = Some(digest);
        }
    };
    redis.hold_at(ORDERS).interleave(writer.drain(Queue::Orders), first_look).await;

    buyers[1].win(sale).await;
    let second_look = async {
        let (app, earlier) = (site.app.clone(), earlier.unwrap());
        verdict = Some(tokio::spawn(async move { sales::has_drifted(&app, sale, earlier).await }));
        let is_locked =
            async || rows(&site, "SELECT stock FROM sales FOR SHARE SKIP LOCKED").await.is_empty().then_some(());
        eventually("the sale was locked", is_locked).await;
    };
    redis.hold_at(ORDERS).interleave(writer.drain(Queue::Orders), second_look).await;
    assert!(!verdict.unwrap().await.unwrap().unwrap());
}

#[tokio::test]
async fn a_chore_that_is_stuck_goes_on_beside_the_later_ones() {
    let site = Site::start().await;
    let sale = site.new_sale(json!({})).await;
    add_unit_unheard(&site).await;
    let (behind_proxy, mysql) = site.with_mysql_proxy().await;
    let sweeper = behind_proxy.instance(|settings| settings.service_timeout_ms = 4000).await;
    let is_repaired = async || (sales::compare(&site.app, sale).await.unwrap() == Agreement::Agreed).then_some(());
    let deadlines = mysql.hold_at("pay_deadline <= ?");
    deadlines.interleave(sweeper.sweep(), eventually("the sale was repaired", is_repaired)).await;
}

#[tokio::test]
async fn an_idle_sweep_waits_for_no_message() {
    let (sweeper, aws) = Site::start().await.with_aws_proxy().await;
    sweeper.sweep().await;
    let heard = aws.heard();
    assert!(heard.contains("AmazonSQS.GetQueueAttributes") && !heard.contains("AmazonSQS.ReceiveMessage"));
}
