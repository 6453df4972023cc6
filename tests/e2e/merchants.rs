//! Running a sale.

use std::time::Duration;

use futures::future::join_all;
use harness::{MEMORY, PRICE, Reply, Site, merged, rush};
use platform::queue::Queue;
use reqwest::Method;
use sales::orders::Reservation;
use serde_json::{Value, json};
use types::ids::OrderId;

const HOUR: Duration = Duration::from_hours(1);

#[tokio::test]
async fn a_coming_sale_can_be_edited_and_a_running_one_cannot() {
    let site = Site::start().await;
    let shop = site.new_shop(json!({})).await;
    let (staff, buyer) = (site.staff_of(shop).await, site.user().await);
    let coming = merged(site.sale_form(shop), json!({"beginTime": site.app.now() + HOUR}));
    let sale = serde_json::from_value(staff.post("/voucher/seckill", coming).await.data()).unwrap();
    assert_eq!(buyer.buy(sale).await.code(), "not_started");

    let (path, edited) =
        (format!("/voucher/{sale}"), merged(site.sale_form(shop), json!({"stock": 3, "payValue": 50})));
    let elsewhere = merged(edited.clone(), json!({"shopId": site.new_shop(json!({})).await}));
    assert_eq!(staff.put(&path, elsewhere.clone()).await.code(), "invalid_input");
    assert_eq!(staff.post("/voucher/seckill", elsewhere).await.status, 403);
    let about_to_begin =
        site.new_sale(json!({"shopId": shop, "beginTime": site.app.now() + Duration::from_secs(9)})).await;
    assert_eq!(staff.put(&format!("/voucher/{about_to_begin}"), edited.clone()).await.code(), "already_started");
    staff.put(&path, edited.clone()).await.data();
    let order = buyer.win(sale).await;
    assert_eq!(staff.put(&path, edited).await.code(), "already_started");
    site.drain(Queue::Orders).await;
    assert_eq!((buyer.order(order).await["price"].take(), site.clean_statement(sale).await.left), (json!(50), 2));
}

#[tokio::test]
async fn a_sale_is_paused_resumed_delisted_and_ended() {
    let site = Site::start().await;
    let (sale, admin) = (site.new_sale(json!({"stock": 9})).await, site.admin().await);
    let winner = site.user_with_credit(PRICE).await;
    let order = winner.win(sale).await;
    for (control, answer, state) in [
        ("pause", "paused", json!("paused")),
        ("resume", "ok", json!("running")),
        ("delist", "not_found", Value::Null),
        ("relist", "ok", json!("running")),
        ("end", "ended", Value::Null),
        ("resume", "ended", Value::Null),
    ] {
        for _ in 0..2 {
            admin.post(&format!("/voucher/{sale}/{control}"), Value::Null).await.data();
        }
        site.advance(MEMORY);
        assert_eq!(site.user().await.buy(sale).await.code(), answer, "{control}");
        assert_eq!(site.anonymous().get("/sales").await.data()["sales"][0]["state"], state, "{control}");
    }
    winner.pay(order).await.data();
    assert_eq!(admin.change_stock(sale, 1, "late").await.code(), "ended");
}

#[tokio::test]
async fn a_change_of_stock_is_made_once() {
    let site = Site::start().await;
    let (sale, admin) = (site.new_sale(json!({"stock": 4})).await, site.admin().await);
    site.user().await.win(sale).await;
    for (delta, operation, left) in [(5, "add", 8), (-8, "take", 0), (5, "add", 0), (-8, "take", 0), (2, "ADD", 2)] {
        for reply in join_all((0..4).map(|_| admin.change_stock(sale, delta, operation))).await {
            reply.data();
        }
        site.drain(Queue::Orders).await;
        assert_eq!(site.clean_statement(sale).await.left, left, "{operation}");
    }
    assert_eq!(admin.change_stock(sale, -1, "add").await.code(), "operation_reused");
    assert_eq!(admin.change_stock(sale, -3, "more").await.refusal(), "只剩 2 件未售出");
    assert_eq!(site.clean_statement(sale).await.left, 2);
}

#[tokio::test]
async fn stock_taken_away_during_a_rush_rejects_nobody() {
    let site = Site::start().await;
    let (sale, admin, buyers) = (site.new_sale(json!({"stock": 60})).await, site.admin().await, site.users(80).await);
    let operations: Vec<String> = (0..8).map(|index| index.to_string()).collect();
    let taking = join_all(operations.iter().map(|operation| admin.change_stock(sale, -5, operation)));
    let (taken, bought) = tokio::join!(taking, rush(&buyers, sale));
    let successes = |replies: &[Reply]| replies.iter().filter(|reply| reply.succeeded()).count() as u64;
    site.drain(Queue::Orders).await;
    let statement = site.clean_statement(sale).await;
    assert_eq!((statement.live, u64::from(statement.stock)), (successes(&bought), 60 - 5 * successes(&taken)));
}

#[tokio::test]
async fn the_list_of_sales_is_public_cacheable_and_on_the_servers_clock() {
    let site = Site::start().await;
    let now = site.app.now();
    let running = site.new_sale(json!({"stock": 3, "payWithinSeconds": 900, "endTime": now + 2 * HOUR})).await;
    let coming = site.new_sale(json!({"beginTime": now + 2 * HOUR, "endTime": now + 3 * HOUR})).await;
    site.new_sale(json!({"endTime": now + HOUR / 2})).await;
    site.advance(HOUR);
    site.user().await.win(running).await;
    site.drain(Queue::Orders).await;
    site.user().await.win(running).await;

    let reply = site.anonymous().get("/sales").await;
    assert!(reply.header("cache-control").contains("s-maxage=1") && !reply.header("etag").is_empty());
    let data = reply.data();
    let brief = |sale: &Value| json!([sale["id"], sale["state"], sale["stock"], sale["held"]]);
    let sales: Vec<Value> = data["sales"].as_array().unwrap().iter().map(brief).collect();
    assert_eq!(sales, [json!([running, "running", 1, 2]), json!([coming, "coming", 1, 0])]);
    assert!(serde_json::from_value::<types::time::Time>(data["serverTime"].clone()).unwrap() >= now + HOUR);
}

#[tokio::test]
async fn the_figures_and_the_statement_add_up() {
    let site = Site::start().await;
    let (sale, admin) = (site.new_sale(json!({"stock": 9})).await, site.admin().await);
    for fate in ["unpaid", "paid", "paid", "redeemed", "refunded"] {
        let buyer = site.user_with_credit(PRICE).await;
        let order = buyer.win(sale).await;
        if fate != "unpaid" {
            buyer.pay(order).await.data();
        }
        match fate {
            "redeemed" => drop(admin.redeem(&buyer.order(order).await["redeemCode"]).await.data()),
            "refunded" => drop(buyer.refund(order).await.data()),
            _ => {}
        }
    }
    site.drain(Queue::Orders).await;
    site.user().await.win(sale).await;

    let figures = admin.get(&format!("/voucher/{sale}/figures")).await.data();
    let counts =
        ["left", "reserved", "held", "paid", "redeemed", "backlog"].map(|name| figures[name].as_u64().unwrap());
    let charted: u64 =
        figures["timeline"].as_array().unwrap().iter().map(|period| period["orders"].as_u64().unwrap()).sum();
    assert_eq!(figures["unpaid"], figures["held"]);
    assert_eq!((counts, charted), ([4, 1, 1, 2, 1, 1], 5));
    let statement = admin.get(&format!("/voucher/{sale}/statement")).await.data();
    assert_eq!(
        statement["money"],
        json!({"paid": 4 * PRICE, "refunded": PRICE, "owed": 0, "disputed": 0, "kept": 3 * PRICE})
    );
    assert_eq!(statement["orders"], json!({"unpaid": 1, "paid": 2, "redeemed": 1, "refunded": 1}));
}

#[tokio::test]
async fn the_statement_notices_each_broken_promise() {
    for (damage, promise) in [
        ("UPDATE orders SET in_sale = FALSE, status = 'unpaid' WHERE status = 'cancelled'", "one_live_order_per_buyer"),
        ("UPDATE sales SET stock = 0, taken = 0", "never_oversold"),
        ("UPDATE sales SET taken = 2", "no_unit_stranded"),
        ("UPDATE payments SET amount = 1", "money_follows_the_order"),
        ("UPDATE payments SET status = 'abandoned'", "money_follows_the_order"),
        ("UPDATE sales SET version = 9", "redis_follows_mysql"),
    ] {
        let site = Site::start().await;
        let (sale, buyer) = (site.new_sale(json!({"stock": 2})).await, site.user_with_credit(PRICE).await);
        buyer.cancel(buyer.win(sale).await).await.data();
        buyer.pay(buyer.win(sale).await).await.data();
        site.clean_statement(sale).await;
        sqlx::query(damage).execute(site.app.db()).await.unwrap();
        let statement = sales::statement(&site.app, sale).await.unwrap();
        assert!(
            !statement.ok && statement.promises.iter().any(|found| found.name == promise && !found.holds),
            "{damage}"
        );
    }
}

#[tokio::test]
async fn the_export_opens_in_excel_and_holds_no_formula() {
    let site = Site::start().await;
    let (sale, admin, buyer) =
        (site.new_sale(json!({"kind": "goods"})).await, site.admin().await, site.user_with_credit(PRICE).await);
    buyer.put("/user/info", json!({"nickName": "=1+1"})).await.data();
    let address = json!({"name": "＠某人", "phone": "+8613900000000", "line": "一号路, \"甲\";=2\n三楼"});
    let order = buyer.win(sale).await;
    buyer.post(&format!("/voucher-order/{order}/pay"), json!({"method": "balance", "address": address})).await.data();

    let request = admin.request(Method::GET, &format!("/voucher/{sale}/orders.csv")).header("accept-language", "en");
    let response = request.send().await.unwrap();
    assert_eq!(response.headers()["content-type"], "text/csv; charset=utf-8");
    let file = String::from_utf8(response.bytes().await.unwrap().into()).unwrap();
    let [titles, row, ""] = file.split("\r\n").collect::<Vec<_>>()[..] else { panic!("{file}") };
    assert!(titles.starts_with("\u{feff}Order,Buyer,"));
    assert!(row.starts_with(&format!("'{order},{},'=1+1,paid,80.00,20", buyer.id)), "{row}");
    assert!(row.ends_with(",,'＠某人,'+8613900000000,\"一号路, \"\"甲\"\"；=2 三楼\",,Asia/Shanghai,"), "{row}");
    assert!(titles.ends_with(",Tracking,Time zone,SKU"));
}

#[tokio::test]
async fn a_big_export_comes_in_parts_that_miss_nothing() {
    let site = Site::start().await;
    let (sale, admin) = (site.new_sale(json!({"kind": "goods"})).await, site.admin().await);
    let orders: Vec<_> =
        (1..=2001).map(|id| Reservation { order_id: OrderId(id), user_id: admin.id, voucher_id: sale }).collect();
    assert!(site.deliver(Queue::Orders, &orders).await.is_empty());
    let part = async |part: u8| admin.get(&format!("/voucher/{sale}/orders.csv?part={part}")).await;
    let (first, second) = (part(1).await, part(2).await);
    assert_eq!((first.header("x-parts"), first.text.lines().count(), second.text.lines().count()), ("2", 2001, 2));
    assert!(first.text.contains("\n'2000,") && second.text.contains("\n'2001,"));
    assert_eq!(part(3).await.code(), "not_found");
}

#[tokio::test]
async fn staff_are_appointed_and_dismissed() {
    let site = Site::start().await;
    let (shop, admin) = (site.new_shop(json!({})).await, site.admin().await);
    let (staff, sales) = (site.staff_of(shop).await, format!("/merchant/shops/{shop}/sales"));
    site.new_sale(json!({"shopId": shop, "status": 2})).await;
    assert_eq!(
        staff.get("/merchant/me").await.data(),
        json!({"admin": false, "shops": [{"id": shop, "name": "面馆", "role": "staff"}]})
    );
    assert_eq!(staff.get(&sales).await.data()[0]["listed"], false);
    assert_eq!(admin.get(&format!("/merchant/shops/{shop}/staff")).await.data()[0]["id"], json!(staff.id));
    admin.delete(&format!("/merchant/shops/{shop}/staff/{}", staff.id)).await.data();
    assert_eq!(staff.get(&sales).await.status, 403);
}

#[tokio::test]
async fn a_page_of_a_large_sales_orders_reads_few_rows() {
    let site = Site::start().await;
    let (sale, buyer) = (site.new_sale(json!({})).await, site.user().await);
    let orders = sqlx::query(
        "INSERT INTO orders (id, user_id, voucher_id, in_sale, status, price, created_at)
         WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1000)
         SELECT n, ?, ?, TRUE, IF(n % 10 = 0, 'expired', 'cancelled'), 1, NOW() FROM numbers",
    );
    orders.bind(buyer.id).bind(sale).execute(site.app.db()).await.unwrap();
    let (counted, counter) = site.with_query_counter().await;
    let admin = site.admin().await.on(&counted);
    for (filter, first) in
        [("", "1000"), ("before=100", "99"), ("status=expired", "1000"), ("status=cancelled&before=100", "99")]
    {
        let page =
            async { assert_eq!(admin.get(&format!("/voucher/{sale}/orders?{filter}")).await.data()[0]["id"], first) };
        let cost = counter.cost_of(page).await;
        assert!(cost.rows_read < 200, "{filter}: {cost:?}");
    }
}
