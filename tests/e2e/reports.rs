//! A report reads little more than it must, and keeps no buyer waiting.

use std::num::NonZeroU32;

use futures::future::join_all;
use harness::{PRICE, Site, eventually, rows};
use platform::queue::Queue;
use serde_json::json;

use crate::figures::store_orders;

#[tokio::test]
async fn reports_that_are_stuck_hold_up_no_buyer_and_further_ones_are_refused() {
    let site = Site::start().await;
    let shop = site.new_shop(json!({})).await;
    let (sale, buyer) = (site.new_sale(json!({"shopId": shop})).await, site.user_with_credit(PRICE).await);
    // More changes than the figures read one by one.
    let busy_sale = site.new_sale(json!({"stock": 600})).await;
    store_orders(&site, busy_sale, 600, "0").await;
    let server = site.instance(|settings| settings.database_pool_size = NonZeroU32::MIN).await;
    let other = site.instance(|settings| settings.service_timeout_ms = 2000).await;
    let (here, there) = (site.admin().await.on(&server), site.admin().await.on(&other));
    let statement = format!("/voucher/{sale}/statement");
    let reports = [
        statement.clone(),
        format!("/voucher/{sale}/orders.csv"),
        format!("/merchant/shops/{shop}/account"),
        format!("/merchant/shops/{shop}/account.csv"),
        "/merchant/accounts".to_owned(),
        "/user/data".to_owned(),
    ];

    // Statements read this table, and buyers do not.
    let mut holder = site.app.db().acquire().await.unwrap().detach();
    sqlx::raw_sql("LOCK TABLES imported WRITE").execute(&mut holder).await.unwrap();
    let meanwhile = async {
        let stuck =
            "SELECT 1 FROM performance_schema.processlist WHERE db = DATABASE() AND state LIKE '%metadata lock'";
        eventually("both statements were stuck", async || (rows(&site, stuck).await.len() == 2).then_some(())).await;
        let buyer = buyer.on(&server);
        let order = buyer.win(sale).await;
        server.drain(Queue::Orders).await;
        buyer.pay(order).await.data();
        assert_eq!(here.get(&format!("/voucher/{sale}/figures")).await.data()["paid"], 1);
        assert_eq!(here.get(&format!("/voucher/{busy_sale}/figures")).await.data()["paid"], 600);
        for refusal in join_all(reports.iter().map(|path| there.get(path))).await {
            assert_eq!((refusal.code().as_str(), refusal.header("retry-after")), ("busy", "5"));
        }
        sqlx::raw_sql("UNLOCK TABLES").execute(&mut holder).await.unwrap();
    };
    let (first, second, ()) = tokio::join!(here.get(&statement), here.get(&statement), meanwhile);
    assert_eq!((first.data()["stock"].as_u64(), second.data()["stock"].as_u64()), (Some(1), Some(1)));
    for path in &reports {
        assert_eq!(here.get(path).await.status, 200, "{path}");
    }
}

#[tokio::test]
async fn a_statement_reads_each_row_about_once() {
    const ORDERS: u32 = 1000;
    let (site, counter) = Site::start().await.with_query_counter().await;
    let sale = site.new_sale(json!({"stock": ORDERS})).await;
    store_orders(&site, sale, ORDERS, "0").await;
    let payments = "
        INSERT INTO payments (order_id, method, status, amount, paid_order_id, created_at, check_at)
        SELECT id, 'balance', 'captured', price, id, NOW() - INTERVAL user_id % 100 HOUR, NOW() FROM orders;
        INSERT INTO ledger (shop_id, payment_id, method, booked_at, paid, held, refunded, owed, commission, earned, disputed, credited)
        SELECT shop_id, payments.id, method, payments.created_at, amount, amount, 0, 0, 0, 0, 0, 0 FROM payments, vouchers;
        ANALYZE TABLE orders, payments, ledger";
    rows(&site, payments).await;
    site.sweep().await;

    let cost = counter.cost_of(site.clean_statement(sale)).await;
    assert!(cost.queries < 20 && cost.rows_read < 5 * u64::from(ORDERS), "{cost:?}");
}
