//! Closing a shop, and blocking one of its vouchers.

use std::time::Duration;

use harness::{Client, MEMORY, PRICE, Reply, Site, merged, rows};
use platform::queue::Queue;
use serde_json::{Value, json};

use crate::{
    import::{SAMPLE, assert_has, import},
    moderation::{logged, why},
};

fn plain_voucher(shop: u64) -> Value {
    json!({"shopId": shop, "title": "券", "payValue": PRICE, "actualValue": 10_000})
}

async fn order_plain(buyer: &Client, voucher: &Value) -> Reply {
    buyer.post("/voucher-order", json!({"voucherId": voucher})).await
}

#[tokio::test]
async fn a_closed_shop_is_in_no_list_until_it_reopens() {
    let site = Site::start().await;
    let (shop, other, admin) = (site.new_shop(json!({})).await, site.new_shop(json!({})).await, site.admin().await);
    let lists_hold = async |wanted: &[u64]| {
        for list in
            ["type?typeId=1", "type?typeId=1&sortBy=score", "type?typeId=1&sortBy=comments", "name?", "name?name=面"]
        {
            for place in ["", "&x=120.15&y=30.28"] {
                assert_eq!(admin.ids_at(&format!("/shop/of/{list}{place}")).await, wanted, "{list}{place}");
            }
        }
    };
    lists_hold(&[shop, other]).await;
    for (act, listed, closed) in [("close", vec![other], vec![shop]), ("reopen", vec![shop, other], vec![])] {
        for _ in 0..2 {
            admin.post(&format!("/admin/shops/{shop}/{act}"), why()).await.data();
        }
        lists_hold(&listed).await;
        assert_eq!(admin.ids_at("/admin/closed-shops").await, closed);
        assert_eq!(admin.get(&format!("/shop/{shop}")).await.data()["closed"], act == "close");
    }
    assert_eq!(logged(&site, "close_shop|reopen").await, ["close_shop 违反规则", "reopen_shop 违反规则"]);
}

#[tokio::test]
async fn a_closed_shop_sells_nothing_and_reopens_with_what_it_sold() {
    let site = Site::start().await;
    let shop = site.new_shop(json!({})).await;
    let (admin, staff, buyer) = (site.admin().await, site.staff_of(shop).await, site.user().await);
    let sale = site.new_sale(json!({"shopId": shop})).await;
    let new_voucher = async || staff.post("/voucher", plain_voucher(shop)).await;
    let (voucher, hidden, blocked) =
        (new_voucher().await.data(), new_voucher().await.data(), new_voucher().await.data());
    staff.post(&format!("/voucher/{hidden}/delist"), Value::Null).await.data();

    admin.post(&format!("/admin/shops/{shop}/close"), why()).await.data();
    admin.post(&format!("/admin/vouchers/{blocked}/block"), why()).await.data();
    assert_eq!(
        (buyer.buy(sale).await.code(), order_plain(&buyer, &voucher).await.code()),
        ("not_found".into(), "not_found".into())
    );
    site.empty_redis().await;
    assert_eq!(site.log_in_as(buyer.id).await.buy(sale).await.code(), "not_found");
    let (admin, staff) = (site.admin().await, site.log_in_as(staff.id).await);
    assert_eq!(staff.get("/sales").await.data()["sales"], json!([]));
    for refused in [
        staff.post("/voucher", plain_voucher(shop)).await,
        staff.post("/voucher/seckill", site.sale_form(shop)).await,
        staff.post(&format!("/voucher/{sale}/relist"), Value::Null).await,
        staff.put(&format!("/voucher/{voucher}"), merged(plain_voucher(shop), json!({"status": 1}))).await,
    ] {
        assert_eq!(refused.code(), "shop_closed");
    }

    admin.post(&format!("/admin/shops/{shop}/reopen"), why()).await.data();
    assert_eq!(json!(staff.ids_at(&format!("/voucher/list/{shop}")).await), json!([sale, voucher]));
    site.advance(MEMORY);
    let buyer = site.log_in_as(buyer.id).await;
    let order = buyer.win(sale).await;
    site.drain(Queue::Orders).await;
    site.sweep().await;
    assert_eq!(buyer.status(order).await, "unpaid");
}

#[tokio::test]
async fn the_buyers_of_a_closed_shop_get_back_what_they_have_not_used() {
    let site = Site::start().await;
    let (shop, admin) = (site.new_shop(json!({})).await, site.admin().await);
    let sale = site.new_sale(json!({"shopId": shop, "stock": 4})).await;
    let mut orders = Vec::new();
    for pays in [true, true, false] {
        let buyer = site.user_with_credit(PRICE).await;
        let order = buyer.win(sale).await;
        if pays {
            buyer.pay(order).await.data();
        }
        orders.push((buyer, order));
    }
    admin.redeem(&orders[0].0.order(orders[0].1).await["redeemCode"]).await.data();
    let holder = site.user_with_credit(PRICE).await;
    let plain = order_plain(&holder, &admin.post("/voucher", plain_voucher(shop)).await.data()).await.data();
    let plain = serde_json::from_value(plain).unwrap();
    holder.pay(plain).await.data();
    orders.push((holder, plain));
    site.drain(Queue::Orders).await;
    // This win is still in the queue when the shop closes.
    let late = site.user_with_credit(PRICE).await;
    orders.push((late.clone(), late.win(sale).await));

    admin.post(&format!("/admin/shops/{shop}/close"), why()).await.data();
    site.drain(Queue::Orders).await;
    site.sweep().await;
    for ((buyer, order), wanted) in orders.iter().zip(["redeemed", "refunded", "cancelled", "refunded", "cancelled"]) {
        let balance = if wanted == "redeemed" { 0 } else { PRICE };
        assert_eq!((buyer.status(*order).await.as_str(), buyer.balance().await), (wanted, balance));
    }
    site.clean_statement(sale).await;

    site.advance(Duration::from_hours(25));
    site.sweep().await;
    assert_eq!(rows(&site, "SELECT closed, winding_down_since FROM shops").await, ["1 -"]);
}

#[tokio::test]
async fn what_an_admin_blocks_nobody_lists_until_the_block_is_lifted() {
    let site = Site::start().await;
    let shop = site.new_shop(json!({})).await;
    let (admin, staff, buyer) = (site.admin().await, site.staff_of(shop).await, site.user().await);
    let (sale, voucher) =
        (site.new_sale(json!({"shopId": shop})).await, staff.post("/voucher", plain_voucher(shop)).await.data());
    for id in [json!(sale), voucher.clone(), voucher.clone()] {
        admin.post(&format!("/admin/vouchers/{id}/block"), why()).await.data();
        assert_eq!(staff.post(&format!("/voucher/{id}/relist"), Value::Null).await.code(), "blocked");
    }
    let edit = async |changes| staff.put(&format!("/voucher/{voucher}"), merged(plain_voucher(shop), changes)).await;
    assert_eq!(edit(json!({"status": 1})).await.code(), "blocked");
    edit(json!({"title": "改过的券"})).await.data();
    assert!(!buyer.buy(sale).await.succeeded() && !order_plain(&buyer, &voucher).await.succeeded());
    let offers = staff.get(&format!("/merchant/shops/{shop}/sales")).await.data();
    assert_has(&offers[0], json!({"listed": false, "blockedBy": "admin", "blockReason": "违反规则"}));

    admin.post(&format!("/admin/vouchers/{sale}/unblock"), why()).await.data();
    assert!(buyer.ids_at(&format!("/voucher/list/{shop}")).await.is_empty());
    staff.post(&format!("/voucher/{sale}/relist"), Value::Null).await.data();
    site.advance(MEMORY);
    buyer.win(sale).await;
    assert_eq!(logged(&site, "block").await.len(), 3);
}

#[tokio::test]
async fn what_an_import_delists_as_unsafe_is_blocked_also_if_an_earlier_release_imported_it() {
    let site = Site::start().await;
    let without_stock = "INSERT INTO `tb_voucher` VALUES (5, 1, '没有库存', NULL, NULL, 1, 200, 1, 1, NULL, NULL);";
    let dump = format!("{SAMPLE}{without_stock}");
    import(&site, &dump, &[]).await.unwrap();
    let blocked = async || rows(&site, "SELECT id FROM vouchers WHERE blocked_by = 'import' ORDER BY id").await;
    let (admin, unsafe_ones) = (site.admin().await, blocked().await);
    assert_eq!(unsafe_ones.len(), 2, "a flash voucher without stock, and a copy for second orders");
    for id in &unsafe_ones {
        assert_eq!(admin.post(&format!("/voucher/{id}/relist"), Value::Null).await.code(), "blocked");
    }

    rows(&site, "UPDATE vouchers SET blocked_by = NULL").await;
    let migration = include_str!("../../migrations/0068_voucher_blocks.sql");
    rows(&site, &migration[migration.find("UPDATE imported").unwrap()..]).await;
    assert_eq!(blocked().await, unsafe_ones[1..]);
    import(&site, &dump, &[]).await.unwrap();
    assert_eq!(blocked().await, unsafe_ones);
}

#[tokio::test]
async fn until_the_closing_reaches_an_order_it_can_be_neither_paid_nor_used() {
    let site = Site::start().await;
    let (sale, admin) = (site.new_sale(json!({"stock": 2})).await, site.admin().await);
    let (payer, idler) = (site.user_with_credit(PRICE).await, site.user_with_credit(PRICE).await);
    let (paid, unpaid) = (payer.win(sale).await, idler.win(sale).await);
    payer.pay(paid).await.data();
    site.drain(Queue::Orders).await;
    let code = payer.order(paid).await["redeemCode"].take();
    // As a request leaves it that dies after its first commit.
    rows(&site, "UPDATE shops SET closed = TRUE, winding_down_since = UTC_TIMESTAMP()").await;
    assert_eq!([admin.redeem(&code).await.code(), idler.pay(unpaid).await.code()], ["shop_closed"; 2]);
    site.sweep().await;
    assert_has(&idler.order(unpaid).await["history"][1], json!({"status": "cancelled", "cause": "shop_closed"}));
    assert_eq!(payer.status(paid).await, "refunded");

    rows(&site, "UPDATE shops SET closed = FALSE").await;
    site.sweep().await;
    assert_eq!(admin.get("/sales").await.data()["sales"][0]["id"], json!(sale));
}
