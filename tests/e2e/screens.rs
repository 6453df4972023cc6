//! What the site and the console need from the API in order to show what is so.

use harness::{Client, PRICE, Site};
use serde_json::{Value, json};
use types::ids::OrderId;

fn column(list: &Value, name: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

async fn payments(buyer: &Client, order: OrderId) -> Value {
    let payments = buyer.order(order).await["payments"].take();
    json!([column(&payments, "method"), column(&payments, "status")])
}

#[tokio::test]
async fn a_refusal_of_one_field_says_which() {
    let site = Site::start().await;
    let user = site.user().await;
    let pay = async |address| user.post("/voucher-order/1/pay", json!({"method": "balance", "address": address})).await;
    for (reply, field) in [
        (user.put("/user/info", json!({"nickName": " "})).await, json!("nickName")),
        (user.put("/user/info", json!({"birthday": "2999-01-01"})).await, json!("birthday")),
        (pay(json!({"name": "甲", "phone": "12", "line": "路"})).await, json!("address.phone")),
        (pay(json!({"name": "甲", "phone": "13900000000"})).await, json!("address.line")),
        (user.post("/voucher-order/1/pay", json!({})).await, json!("method")),
        (user.get("/shop/12345").await, Value::Null),
    ] {
        assert_eq!(reply.body()["field"], field, "{}", reply.text);
    }
}

#[tokio::test]
async fn an_order_shows_each_payment_and_what_became_of_it() {
    let (site, stripe) = Site::start_with_stripe().await;
    let buyer = site.user_with_credit(PRICE).await;
    let order = buyer.win(site.new_sale(json!({})).await).await;
    assert_eq!(payments(&buyer, order).await, json!([[], []]));
    let checkout = buyer.post(&format!("/voucher-order/{order}/pay"), json!({"method": "stripe"})).await.data();
    assert_eq!(payments(&buyer, order).await, json!([["stripe"], ["open"]]));
    assert_eq!(buyer.get("/voucher-order").await.data()[0]["hasOpenCheckout"], true);
    site.webhook("checkout.session.completed", &stripe.complete(&checkout["checkoutUrl"])).await.data();
    assert_eq!(payments(&buyer, order).await, json!([["stripe"], ["captured"]]));
    buyer.refund(order).await.data();
    assert_eq!(payments(&buyer, order).await, json!([["stripe"], ["refunded"]]));
}

#[tokio::test]
async fn an_order_counts_down_the_tries_until_its_buyer_is_barred() {
    let site = Site::start().await;
    let (sale, buyer) = (site.new_sale(json!({})).await, site.user().await);
    buyer.win(site.new_sale(json!({})).await).await;
    for left in [2, 1, 0] {
        let order = buyer.win(sale).await;
        assert_eq!(buyer.order(order).await["sale"]["triesLeft"], left);
        buyer.cancel(order).await.data();
        assert_eq!(buyer.order(order).await["sale"]["triesLeft"], left);
    }
    assert_eq!(buyer.buy(sale).await.code(), "too_many_tries");
}

#[tokio::test]
async fn staff_read_a_delisted_sale_and_an_admin_sees_their_phones() {
    let site = Site::start().await;
    let shop = site.new_shop(json!({})).await;
    let (staff, sale) = (site.staff_of(shop).await, site.new_sale(json!({"shopId": shop, "status": 2})).await);
    assert_eq!(staff.get(&format!("/sales/{sale}")).await.code(), "not_found");
    assert_eq!(staff.get(&format!("/merchant/sales/{sale}")).await.data()["sale"]["listed"], false);
    let listed = site.admin().await.get(&format!("/merchant/shops/{shop}/staff")).await.data();
    assert!(listed[0]["phone"].as_str().unwrap().starts_with("+86139"), "{listed}");
}

#[tokio::test]
async fn a_tracking_number_is_replaced_only_by_somebody_who_has_seen_it() {
    let site = Site::start().await;
    let (admin, buyer) = (site.admin().await, site.user_with_credit(PRICE).await);
    let order = buyer.win(site.new_sale(json!({"kind": "goods"})).await).await;
    let address = json!({"name": "甲", "phone": "13900000000", "line": "一号路"});
    buyer.post(&format!("/voucher-order/{order}/pay"), json!({"method": "balance", "address": address})).await.data();
    for (tracking, replaces, outcome, kept) in [
        ("A", Some(""), "ok", "A"),
        ("A", Some(""), "ok", "A"),
        ("B", Some(""), "conflict", "A"),
        ("B", Some("A"), "ok", "B"),
        ("C", None, "ok", "C"),
    ] {
        let shipment = json!({"tracking": tracking, "replaces": replaces});
        assert_eq!(admin.post(&format!("/merchant/orders/{order}/ship"), shipment).await.code(), outcome);
        assert_eq!(buyer.order(order).await["tracking"], kept);
    }
}

#[tokio::test]
async fn an_export_holds_one_status_in_the_language_of_its_titles() {
    let site = Site::start().await;
    let (sale, buyer) = (site.new_sale(json!({})).await, site.user_with_credit(PRICE).await);
    buyer.cancel(buyer.win(sale).await).await.data();
    buyer.pay(buyer.win(sale).await).await.data();
    let admin = site.admin().await;
    for (filter, wanted) in [("", &["已取消", "已付款"][..]), ("paid", &["已付款"]), ("expired", &[])] {
        let file = admin.get(&format!("/voucher/{sale}/orders.csv?status={filter}")).await.text;
        let statuses: Vec<&str> = file.lines().skip(1).map(|row| row.split(',').nth(3).unwrap()).collect();
        assert_eq!(statuses, wanted);
    }
}

#[tokio::test]
async fn a_search_near_a_place_covers_every_type_nearest_first() {
    let site = Site::start().await;
    for (name, kind, y) in [("远茶", 1, 30.31), ("近茶", 2, 30.281), ("面馆", 3, 30.28), ("外地茶", 1, 30.4)] {
        site.new_shop(json!({"name": name, "typeId": kind, "y": y})).await;
    }
    for (name, wanted) in [("茶", &["近茶", "远茶"][..]), ("", &["面馆", "近茶", "远茶"])] {
        let found = site.anonymous().get(&format!("/shop/of/name?name={name}&x=120.15&y=30.28")).await.data();
        assert_eq!(column(&found, "name"), wanted);
        assert!(column(&found, "distance").iter().all(Value::is_number));
    }
}
