//! What an account costs MySQL, in rows and in locks.

use std::collections::HashSet;

use harness::{PRICE, Site, rows};
use serde_json::json;
use sqlx::Connection;

use super::{PAID, Shop, places};

/// More than one part of an export. They all have the same time.
const ENTRIES: usize = 4096;

#[tokio::test]
async fn a_long_account_is_read_by_the_page_and_exported_whole() {
    let (site, counter) = Site::start().await.with_query_counter().await;
    let shop = Shop::on(site).await;
    shop.sell().await;
    let columns =
        "shop_id, payment_id, method, booked_at, paid, held, refunded, owed, commission, earned, disputed, credited";
    let double = format!("INSERT INTO ledger ({columns}) SELECT {columns} FROM ledger;");
    rows(&shop.site, &double.repeat(ENTRIES.ilog2() as usize)).await;
    payments::ledger::sum_up(&shop.site.app).await.unwrap();
    rows(&shop.site, "ANALYZE TABLE ledger").await;

    let middle = rows(&shop.site, "SELECT id FROM ledger ORDER BY id LIMIT 2000, 1").await.remove(0);
    let lists = ["account", "account/entries", &format!("account/entries?before={middle}")].map(|list| shop.path(list));
    for path in lists.iter().map(String::as_str).chain(["/merchant/accounts"]) {
        let cost = counter.cost_of(async { shop.admin.get(path).await.data() }).await;
        assert!(cost.rows_read < 300, "{path}: {cost:?}");
    }
    assert_eq!(places(&shop.account().await)[0], ENTRIES as i64 * PAID);
    let mut seen = HashSet::new();
    for path in &lists[1..] {
        let page = shop.admin.get(path).await.data();
        seen.extend(page.as_array().unwrap().iter().map(|entry| entry["id"].to_string()));
    }
    assert!(seen.len() == 100 && !seen.contains(&middle));

    let first = shop.admin.get("/merchant/accounts.csv").await;
    let last = shop.admin.get(&format!("/merchant/accounts.csv?after={}", first.header("x-next"))).await;
    assert_eq!(first.text.lines().count() + last.text.lines().count(), ENTRIES + 2);
    assert!(!last.headers.contains_key("x-next"));
}

#[tokio::test]
async fn buying_paying_and_redeeming_wait_for_no_lock_of_the_shop() {
    let shop = Shop::on(Site::start().await).await;
    let plain = json!({"shopId": shop.id, "title": "券", "payValue": 1, "actualValue": 2});
    let (plain, buyer) = (shop.admin.post("/voucher", plain).await.data(), shop.site.user_with_credit(PRICE).await);
    shop.sell().await;
    payments::ledger::sum_up(&shop.site.app).await.unwrap();

    let mut connection = shop.site.app.db().acquire().await.unwrap();
    let mut holder = connection.begin().await.unwrap();
    sqlx::query("SELECT * FROM shops, ledger_hours FOR UPDATE").execute(&mut *holder).await.unwrap();
    shop.redeem(&shop.sell().await).await;
    let order = buyer.post("/voucher-order", json!({"voucherId": plain})).await.data();
    buyer.pay(serde_json::from_value(order).unwrap()).await.data();
    holder.rollback().await.unwrap();
    assert_eq!(places(&shop.account().await)[0], 2 * PAID + 1);
}
