//! When a voucher can be used, the till's check, and what becomes of a voucher that runs out.

use std::time::Duration;

use futures::future::join_all;
use harness::{Client, PRICE, Reply, Site, merged, new_phone};
use platform::queue::Queue;
use serde_json::{Value, json};
use types::ids::{OrderId, VoucherId};

const HOUR: Duration = Duration::from_hours(1);
const WEEK: Duration = Duration::from_hours(7 * 24);

struct Holder {
    buyer: Client,
    order: OrderId,
    code: Value,
}

async fn holder(site: &Site, sale: VoucherId) -> Holder {
    let buyer = site.user_with_credit(PRICE).await;
    let order = buyer.win(sale).await;
    buyer.pay(order).await.data();
    Holder { code: buyer.order(order).await["redeemCode"].take(), buyer, order }
}

async fn check(till: &Client, code: &Value) -> Reply {
    till.post("/merchant/redeem/check", json!({"code": code})).await
}

async fn refund_as(staff: &Client, order: OrderId) -> Reply {
    staff.post(&format!("/merchant/orders/{order}/refund"), json!({"reason": "顾客来电"})).await
}

#[tokio::test]
async fn the_till_checks_without_using_and_takes_a_voucher_only_while_it_is_valid() {
    let site = Site::start_stopped().await;
    let (from, until) = (site.app.now() + HOUR, site.app.now() + WEEK);
    let sale = site.new_sale(json!({"stock": 2, "rules": "周日除外", "validFrom": from, "validUntil": until})).await;
    let (early, late, till) = (holder(&site, sale).await, holder(&site, sale).await, site.admin().await);
    for refusal in [check(&till, &early.code).await, till.redeem(&early.code).await] {
        assert_eq!((refusal.code(), &refusal.body()["data"]["validFrom"]), ("not_valid_yet".into(), &json!(from)));
    }

    site.advance(HOUR);
    let shown = json!({"orderId": early.order, "voucherId": sale, "title": "百元券", "actualValue": 10_000,
                       "rules": "周日除外", "validFrom": from, "validUntil": until});
    assert_eq!(check(&till, &early.code).await.data(), shown);
    assert_eq!(early.buyer.status(early.order).await, "paid");
    assert_eq!(till.redeem(&early.code).await.data(), merged(shown, json!({"redeemTime": from})));

    site.advance(WEEK - HOUR - Duration::from_millis(1));
    let till = site.admin().await;
    check(&till, &late.code).await.data();
    site.advance(Duration::from_millis(1));
    assert_eq!([check(&till, &late.code).await.code(), till.redeem(&late.code).await.code()], ["run_out"; 2]);
    assert_eq!(check(&till, &early.code).await.code(), "already_redeemed");
}

#[tokio::test]
async fn the_buyer_of_an_unused_voucher_is_reminded_once_and_then_refunded() {
    let site = Site::start_stopped().await;
    let until = site.app.now() + WEEK;
    let sale = site.new_sale(json!({"stock": 2, "validUntil": until})).await;
    let (holders, phones) = ([holder(&site, sale).await, holder(&site, sale).await], [new_phone(), new_phone()]);
    site.drain(Queue::Orders).await;
    site.drain(Queue::Notices).await;
    for (holder, phone) in holders.iter().zip(&phones) {
        let give_phone = sqlx::query("UPDATE users SET phone = ? WHERE id = ?").bind(format!("+86{phone}"));
        give_phone.bind(holder.buyer.id).execute(site.app.db()).await.unwrap();
    }
    let [unused, used] = holders;
    site.admin().await.redeem(&used.code).await.data();
    let told_after = async |wait| {
        site.advance(wait);
        site.sweep().await;
        site.drain(Queue::Notices).await;
        site.inbox(&phones[0]).await
    };

    assert_eq!(told_after(WEEK - 61 * HOUR).await.len(), 0);
    let (time, order) = (until.to_the_minute(), unused.order);
    let reminder = format!(
        "【Stampede】您的「百元券」即将过期。请在 {time} 前使用，过期未用将自动退款。 http://127.0.0.1:8080/orders/{order}"
    );
    assert_eq!(told_after(HOUR).await, [reminder.as_str()]);
    assert_eq!(told_after(59 * HOUR).await, [reminder.as_str()]);
    let told = told_after(HOUR).await;
    assert!(matches!(&told[..], [_, refund] if refund.contains("¥80 已退回您的余额")), "{told:?}");
    assert_eq!(site.inbox(&phones[1]).await.len(), 0);

    let (unused_buyer, used_buyer) = (site.log_in_as(unused.buyer.id).await, site.log_in_as(used.buyer.id).await);
    assert_eq!((unused_buyer.status(order).await, unused_buyer.balance().await), ("refunded".into(), PRICE));
    assert_eq!((used_buyer.status(used.order).await, used_buyer.balance().await), ("redeemed".into(), 0));
    assert_eq!(harness::rows(&site, "SELECT COUNT(*) FROM running_out").await, ["0"]);
    assert!(sales::statement(&site.app, sale).await.unwrap().ok);
}

#[tokio::test]
async fn a_staff_refund_against_running_out_gives_the_money_back_once() {
    let site = Site::start_stopped().await;
    let sale = site.new_sale(json!({"stock": 12, "validUntil": site.app.now() + HOUR})).await;
    let holders = join_all((0..12).map(|_| holder(&site, sale))).await;
    site.drain(Queue::Orders).await;
    site.advance(HOUR);
    let (staff, (first, second)) = (site.admin().await, (holders[0].order, holders[1].order));

    // Staff get to the first order after the sweeper has listed it, and to the second after the sweeper has begun.
    let (sweeper, mysql) = site.with_mysql_proxy().await;
    let (slow_staff, staffs_mysql) = site.with_mysql_proxy().await;
    let slow_staff = staff.on(&slow_staff);
    let others = async {
        refund_as(&staff, first).await.data();
    };
    let sweep = mysql.hold_at("WHERE paid_order_id IN").interleave(sweeper.sweep(), others);
    let crowd = join_all(holders[2..].iter().map(|holder| refund_as(&staff, holder.order)));
    let race = async { tokio::join!(sweep, crowd).1.iter().for_each(|reply| drop(reply.data())) };
    staffs_mysql.hold_at("FOR UPDATE OF orders").interleave(refund_as(&slow_staff, second), race).await.data();

    for Holder { buyer, order, .. } in &holders {
        assert_eq!((buyer.status(*order).await, buyer.balance().await), ("refunded".into(), PRICE));
    }
    let causes = format!(
        "SELECT cause FROM order_steps WHERE status = 'refunding' AND order_id = {first}
                          UNION ALL SELECT cause FROM order_steps WHERE status = 'refunding' AND order_id = {second}"
    );
    assert_eq!(harness::rows(&site, &causes).await, ["staff", "ran_out"]);
    assert_eq!(site.clean_statement(sale).await.money.refunded, 12 * PRICE);
}

#[tokio::test]
async fn a_plain_voucher_is_sold_until_it_runs_out_and_each_order_keeps_its_own_days() {
    let site = Site::start_stopped().await;
    let (shop, admin, buyer) = (site.new_shop(json!({})).await, site.admin().await, site.user_with_credit(9).await);
    let form = |until| json!({"shopId": shop, "title": "券", "payValue": 3, "actualValue": 5, "validUntil": until});
    let (long, short) = (site.app.now() + WEEK, site.app.now() + Duration::from_mins(5));
    let voucher = admin.post("/voucher", form(long)).await.data();
    let buy = async || buyer.post("/voucher-order", json!({"voucherId": voucher})).await;
    let order = async || serde_json::from_value::<OrderId>(buy().await.data()).unwrap();
    let earlier = order().await;
    admin.put(&format!("/voucher/{voucher}"), form(short)).await.data();
    let (later, unpaid) = (order().await, order().await);
    for (order, until) in [(earlier, long), (later, short)] {
        buyer.pay(order).await.data();
        assert_eq!(buyer.order(order).await["validUntil"], json!(until));
    }
    let on_sale = async || buyer.get(&format!("/voucher/list/{shop}")).await.data();
    assert_eq!(on_sale().await[0]["validUntil"], json!(short));

    site.advance(Duration::from_mins(5));
    site.sweep().await;
    assert_eq!([buyer.status(earlier).await, buyer.status(later).await], ["paid", "refunded"]);
    assert_eq!([buy().await.code(), buyer.pay(unpaid).await.code()], ["not_found", "run_out"]);
    assert_eq!(on_sale().await, json!([]));
}

#[tokio::test]
async fn goods_that_have_orders_get_no_validity_by_an_edit_that_names_no_kind() {
    let site = Site::start().await;
    let (shop, admin) = (site.new_shop(json!({})).await, site.admin().await);
    let form = json!({"shopId": shop, "title": "茶具", "payValue": 3, "actualValue": 5});
    let goods = admin.post("/voucher", merged(form.clone(), json!({"kind": "goods"}))).await.data();
    admin.post("/voucher-order", json!({"voucherId": goods})).await.data();
    let edit = merged(form, json!({"validUntil": site.app.now() + WEEK}));
    assert_eq!(admin.put(&format!("/voucher/{goods}"), edit).await.body()["field"], "validUntil");
}

#[tokio::test]
async fn a_sale_never_outlasts_its_voucher_and_impossible_days_are_refused() {
    let site = Site::start_stopped().await;
    let (shop, admin, now) = (site.new_shop(json!({})).await, site.admin().await, site.app.now());
    let create = async |changes| admin.post("/voucher/seckill", merged(site.sale_form(shop), changes)).await;
    for wrong in [
        json!({"validUntil": now}),
        json!({"validFrom": now + WEEK, "validUntil": now + WEEK}),
        json!({"beginTime": now + HOUR, "validUntil": now + HOUR}),
        json!({"kind": "goods", "validUntil": now + WEEK}),
        json!({"validUntil": "下周"}),
    ] {
        let refusal = create(wrong.clone()).await.body();
        assert_eq!([&refusal["code"], &refusal["field"]], ["invalid_input", "validUntil"], "{wrong}");
    }

    let created = create(json!({"validUntil": now + HOUR})).await;
    assert!(created.body()["warning"].as_str().unwrap().contains("活动也将在那时结束"));
    let sale = admin.get(&format!("/sales/{}", created.data())).await.data()["sale"].take();
    assert_eq!([&sale["endTime"], &sale["validUntil"]], [&json!(now + HOUR); 2]);
    let extend = admin.post(&format!("/voucher/{}/extend", created.data()), json!({"endTime": now + WEEK})).await;
    assert_eq!(extend.body()["field"], "endTime");
}
