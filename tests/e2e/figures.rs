//! The console's live figures are exact, and cost the same at any size.

use std::time::Duration;

use futures::future::join_all;
use harness::{PRICE, Site, numbers, rows};
use platform::queue::Queue;
use sales::orders::{Status, tally};
use serde_json::{Value, json};
use sqlx::Connection;
use strum::VariantArray;
use types::ids::VoucherId;

/// Paid orders of as many new people, written as an import or an older release does. `made_after` is SQL for seconds.
pub async fn store_orders(site: &Site, sale: VoucherId, count: u32, made_after: &str) {
    let numbers = numbers(count);
    let script = format!(
        "INSERT IGNORE INTO users (id, nick_name, created_at) SELECT n, 'buyer', NOW() FROM {numbers};
         INSERT INTO orders (id, user_id, voucher_id, in_sale, status, price, created_at)
         SELECT {sale} * 100000 + n, n, voucher_id, TRUE, 'paid', {PRICE}, begins_at + INTERVAL {made_after} SECOND
         FROM {numbers} JOIN sales ON voucher_id = {sale};
         UPDATE sales SET taken = taken + {count} WHERE voucher_id = {sale}"
    );
    rows(site, &script).await;
}

fn counts(figures: &Value) -> [u64; 3] {
    ["unpaid", "paid", "redeemed"].map(|name| figures[name].as_u64().unwrap())
}

#[tokio::test]
async fn what_the_console_polls_costs_the_same_at_any_size() {
    let (site, counter) = Site::start_stopped().await.with_query_counter().await;
    let (admin, mut costs) = (site.admin().await, Vec::new());
    for size in [600, 3000] {
        let sale = site.new_sale(json!({"stock": size})).await;
        store_orders(&site, sale, size, "n % 10").await;
        let figures = format!("/voucher/{sale}/figures");
        assert_eq!(counts(&admin.get(&figures).await.data()), [0, u64::from(size), 0]);
        rows(&site, &format!("UPDATE orders SET status = 'redeemed' WHERE voucher_id = {sale} AND user_id <= 7")).await;
        let polls = async {
            assert_eq!(counts(&admin.get(&figures).await.data()), [0, u64::from(size) - 7, 7]);
            assert_eq!(admin.get(&format!("/voucher/{sale}/demand")).await.data()["people"], size);
            admin.get(&format!("/merchant/sales/{sale}")).await.data();
        };
        let cost = counter.cost_of(polls).await;
        costs.push((cost.queries, cost.rows_read));
    }
    assert!(costs[1].0 <= costs[0].0 && costs.iter().all(|&(_, rows)| rows < 300), "{costs:?}");
}

#[tokio::test]
async fn the_timeline_is_that_of_the_rows_at_any_length() {
    let site = Site::start_stopped().await;
    let sale = site.new_sale(json!({"stock": 300})).await;
    store_orders(&site, sale, 300, "n * n DIV 2").await;
    site.advance(Duration::from_hours(13));
    for _ in ["as the orders are", "from their tallies"] {
        let figures = site.admin().await.get(&format!("/voucher/{sale}/figures")).await.data();
        let charted = figures["timeline"].as_array().unwrap().iter().map(|period| period["orders"].to_string());
        let counted = "SELECT COUNT(*) FROM orders JOIN sales USING (voucher_id)
                       GROUP BY TIMESTAMPDIFF(SECOND, begins_at, created_at) DIV 1024 ORDER BY MIN(id)";
        assert_eq!(figures["periodSeconds"], 1024);
        assert_eq!(charted.collect::<Vec<_>>(), rows(&site, counted).await);
        tally::add_up_all(&site.app).await.unwrap();
    }
}

#[tokio::test]
async fn tallies_stay_exact_while_orders_change_and_several_add_them_up() {
    let site = Site::start().await;
    let (sale, buyers) = (site.new_sale(json!({"stock": 20})).await, site.users(20).await);
    let shopping = buyers.iter().map(async |buyer| {
        buyer.cancel(buyer.win(sale).await).await.data();
        tally::add_up_all(&site.app).await.unwrap();
        buyer.win(sale).await;
    });
    join_all(shopping).await;
    site.drain(Queue::Orders).await;
    assert_eq!(site.clean_statement(sale).await.live, 20);
    assert_eq!(tally::read(&site.app, sale).await.unwrap().buyers(), 20, "a second order is no second buyer");
}

#[tokio::test]
async fn a_payment_waits_neither_for_the_tallies_nor_for_the_sale() {
    let site = Site::start().await;
    let (sale, buyer) = (site.new_sale(json!({})).await, site.user_with_credit(PRICE).await);
    let order = buyer.win(sale).await;
    site.drain(Queue::Orders).await;
    tally::add_up_all(&site.app).await.unwrap();

    let mut connection = site.app.db().acquire().await.unwrap();
    let mut holder = connection.begin().await.unwrap();
    sqlx::query("SELECT * FROM sales, order_tallies FOR UPDATE").execute(&mut *holder).await.unwrap();
    buyer.pay(order).await.data();
    assert_eq!(counts(&site.admin().await.get(&format!("/voucher/{sale}/figures")).await.data()), [0, 1, 0]);
    holder.rollback().await.unwrap();
}

#[tokio::test]
async fn the_statement_holds_the_tallies_to_the_rows() {
    let site = Site::start().await;
    let sale = site.new_sale(json!({})).await;
    site.user().await.win(sale).await;
    site.drain(Queue::Orders).await;
    tally::add_up_all(&site.app).await.unwrap();
    for damage in ["status = 'paid'", "orders = 2", "offers = 1"] {
        rows(&site, &format!("UPDATE order_tallies SET {damage}")).await;
        let statement = sales::statement(&site.app, sale).await.unwrap();
        assert!(!statement.figures_agree && !statement.ok, "{damage}");
        tally::repair(&site.app, sale).await.unwrap();
        site.clean_statement(sale).await;
    }
}

#[tokio::test]
async fn an_order_is_counted_once_in_each_status_that_it_is_given() {
    let site = Site::start().await;
    let sale = site.new_sale(json!({})).await;
    store_orders(&site, sale, 1, "0").await;
    for &status in Status::VARIANTS.iter().filter(|&&status| status != Status::Reserved) {
        sqlx::query("UPDATE orders SET status = ?").bind(status).execute(site.app.db()).await.unwrap();
        for _ in ["as the order is", "from its tally"] {
            let tally = tally::read(&site.app, sale).await.unwrap();
            assert!(
                Status::VARIANTS.iter().all(|&other| tally.count(other) == u64::from(other == status)),
                "{status:?}"
            );
            tally::add_up_all(&site.app).await.unwrap();
        }
    }
}

#[tokio::test]
async fn the_newest_sale_is_added_up_first_and_a_crash_half_way_counts_nothing_twice() {
    let site = Site::start().await;
    let (old, new) = (site.new_sale(json!({"stock": 300})).await, site.new_sale(json!({"stock": 300})).await);
    for sale in [old, new] {
        store_orders(&site, sale, 300, "0").await;
    }
    let (dying, mysql) = site.with_mysql_proxy().await;
    let crash = async {
        let free =
            format!("SELECT id FROM orders FORCE INDEX (PRIMARY) WHERE voucher_id = {old} FOR SHARE SKIP LOCKED");
        assert_eq!(rows(&site, &free).await.len(), 300);
        mysql.cut();
    };
    let before_the_mark = mysql.hold_at("SET tallied_as = status");
    assert!(before_the_mark.interleave(tally::add_up_all(&dying.app), crash).await.is_err());
    for _ in ["after the crash", "after the next sweep"] {
        for sale in [old, new] {
            assert_eq!(tally::read(&site.app, sale).await.unwrap().count(Status::Paid), 300);
        }
        tally::add_up_all(&site.app).await.unwrap();
    }
}

#[tokio::test]
async fn no_order_is_stored_or_tallied_in_the_middle_of_a_repair() {
    let site = Site::start().await;
    let sale = site.new_sale(json!({"stock": 3})).await;
    store_orders(&site, sale, 3, "0").await;
    let (operator, mysql) = site.with_mysql_proxy().await;
    let meanwhile = async {
        // The lock that a new order's foreign key takes.
        let voucher = format!("SELECT 1 FROM vouchers WHERE id = {sale} FOR SHARE SKIP LOCKED");
        assert!(rows(&site, &voucher).await.is_empty());
        tally::add_up_all(&site.app).await.unwrap();
    };
    mysql.hold_at("DELETE FROM order_tallies").interleave(tally::repair(&operator.app, sale), meanwhile).await.unwrap();
    assert_eq!(tally::read(&site.app, sale).await.unwrap().count(Status::Paid), 3);
}

#[tokio::test]
async fn the_entries_of_a_large_draw_are_estimated_from_a_few() {
    let (site, counter) = Site::start_stopped().await.with_query_counter().await;
    let (sale, admin) = (site.new_draw(json!({})).await, site.admin().await);
    let entries = format!(
        "INSERT INTO draw_entries (voucher_id, number, user_id) SELECT {sale}, LEFT(SHA2(n, 256), 32), n FROM {}",
        numbers(30_000)
    );
    rows(&site, &entries).await;
    let estimate = async {
        let demand = admin.get(&format!("/voucher/{sale}/demand")).await.data();
        assert!(demand["line"]["entries"].as_u64().unwrap().abs_diff(30_000) < 900, "{demand}");
    };
    let cost = counter.cost_of(estimate).await;
    assert!(cost.rows_read < 21_000, "{cost:?}");
}
