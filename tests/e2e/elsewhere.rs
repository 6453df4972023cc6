//! A store's own checkout, and its SKUs.

use std::time::Duration;

use harness::{Client, PRICE, Reply, Site, merged, rows};
use platform::queue::Queue;
use serde_json::{Value, json};
use types::ids::{OrderId, VoucherId};

use crate::{account::places, moderation::why};

const HOLD: Duration = Duration::from_mins(10);
const PAID: i64 = PRICE as i64;

/// A shop with a sale, whose owner speaks for its checkout.
struct Store {
    site: Site,
    shop: u64,
    sale: VoucherId,
    owner: Client,
}

impl Store {
    async fn open(sale: Value) -> Self {
        Self::open_on(Site::start().await, sale).await
    }

    async fn open_on(site: Site, changes: Value) -> Self {
        let shop = site.new_shop(json!({})).await;
        let usual = json!({"shopId": shop, "stock": 20, "payWithinSeconds": HOLD.as_secs(), "sku": "TEA-1"});
        let sale = site.new_sale(merged(usual, changes)).await;
        Self { owner: site.appointed("owner", shop).await, site, shop, sale }
    }

    /// The order is still in the queue, and its buyer has the credit to pay for it.
    async fn winner(&self) -> (Client, OrderId) {
        let buyer = self.site.user_with_credit(PRICE).await;
        let order = buyer.win(self.sale).await;
        (buyer, order)
    }

    async fn payer(&self) -> (Client, OrderId) {
        let (buyer, order) = self.winner().await;
        assert_eq!(self.paid(order, "ch_1").await.data(), json!({"status": "paid"}));
        (buyer, order)
    }

    async fn paid(&self, order: OrderId, reference: &str) -> Reply {
        self.tell(order, "paid", json!({"reference": reference})).await
    }

    async fn tell(&self, order: OrderId, what: &str, body: Value) -> Reply {
        self.owner.post(&format!("/merchant/orders/{order}/{what}"), body).await
    }

    async fn assert_must_give_back(&self, order: OrderId, status: &str) {
        let refusal = self.paid(order, "ch_late").await;
        assert_eq!((refusal.code(), &refusal.body()["data"]), ("give_money_back".into(), &json!(status)));
        assert_eq!(rows(&self.site, "SELECT id FROM payments WHERE reference = 'ch_late'").await.len(), 0);
    }

    /// `paid`, `refunded`, `owed` and `kept`, once every promise holds.
    async fn money_elsewhere(&self) -> [u64; 4] {
        self.site.drain(Queue::Orders).await;
        let statement = sales::statement(&self.site.app, self.sale).await.unwrap();
        assert!(statement.ok, "{statement:#?}");
        let money = statement.elsewhere;
        [money.paid, money.refunded, money.owed, money.kept]
    }

    async fn acts(&self, action: &str) -> usize {
        let log = self.owner.get(&format!("/merchant/shops/{}/acts", self.shop)).await.data();
        log.as_array().unwrap().iter().filter(|act| act["action"] == action).count()
    }

    async fn last_line_of(&self, path: &str) -> String {
        self.owner.get(path).await.text.lines().last().unwrap().to_owned()
    }
}

#[tokio::test]
async fn a_queued_order_is_paid_once_and_any_other_payment_must_go_back() {
    let store = Store::open(json!({})).await;
    let (buyer, order) = store.winner().await;
    let by_buyer = buyer.post(&format!("/voucher-order/{order}/pay"), json!({"method": "elsewhere"})).await;
    assert_eq!(by_buyer.code(), "method_unavailable");

    let (buyer, order) = store.winner().await;
    let (first, second) = tokio::join!(store.paid(order, "ch_1"), store.paid(order, " ch_1\n"));
    assert_eq!([first.data(), second.data()], [json!({"status": "paid"}), json!({"status": "paid"})]);
    store.assert_must_give_back(order, "paid").await;
    assert_eq!(store.paid(order, "CH_1").await.code(), "give_money_back");
    assert_eq!((buyer.pay(order).await.code(), buyer.balance().await), ("ok".into(), PRICE));

    let seen = buyer.order(order).await;
    assert_eq!([&seen["payments"][0]["method"], &seen["payments"][0]["reference"]], ["elsewhere", "ch_1"]);
    store.owner.redeem(&seen["redeemCode"]).await.data();
    assert_eq!(store.paid(order, "ch_1").await.data(), json!({"status": "redeemed"}));
    assert_eq!((store.money_elsewhere().await, store.acts("mark_paid").await), ([PRICE, 0, 0, PRICE], 1));
    assert_eq!(store.paid(OrderId(7), "ch_1").await.code(), "not_found");
}

#[tokio::test]
async fn an_order_that_only_the_queue_knows_is_worth_another_try() {
    let store = Store::open(json!({})).await;
    let (_, order) = store.winner().await;
    store.site.empty_redis().await;
    let store = Store { owner: store.site.log_in_as(store.owner.id).await, ..store };
    assert_eq!(store.paid(order, "ch_1").await.code(), "busy");
    store.site.drain(Queue::Orders).await;
    store.paid(order, "ch_1").await.data();
}

#[tokio::test]
async fn money_for_an_order_that_has_ended_must_go_back() {
    let store = Store::open(json!({})).await;
    let (expired, cancelled, by_credit) = (store.winner().await, store.winner().await, store.winner().await);
    cancelled.0.cancel(cancelled.1).await.data();
    by_credit.0.pay(by_credit.1).await.data();
    store.site.drain(Queue::Orders).await;
    store.site.advance(HOLD);
    store.site.deliver_expiry(expired.1).await;
    for (order, status) in [(expired.1, "expired"), (cancelled.1, "cancelled"), (by_credit.1, "paid")] {
        store.assert_must_give_back(order, status).await;
    }

    // Its buyer already has an order, so MySQL turns this win away.
    let rejected = OrderId(by_credit.1.0 + 1);
    let win = json!({"orderId": rejected, "userId": by_credit.0.id, "voucherId": store.sale});
    assert!(store.site.deliver(Queue::Orders, &[win]).await.is_empty());
    store.assert_must_give_back(rejected, "rejected").await;

    let (_, called_off) = store.winner().await;
    store.site.drain(Queue::Orders).await;
    store.owner.post(&format!("/voucher/{}/call-off", store.sale), why()).await.data();
    store.assert_must_give_back(called_off, "cancelled").await;
    assert_eq!(store.money_elsewhere().await, [0; 4]);
}

#[tokio::test]
async fn a_race_with_credit_or_with_expiry_has_one_winner() {
    let store = Store::open(json!({})).await;
    let mut accepted = 0;
    for _ in 0..5 {
        let (buyer, order) = store.winner().await;
        let (paid, by_credit) = tokio::join!(store.paid(order, "ch_1"), buyer.pay(order));
        by_credit.data();
        let outcome = (paid.code(), buyer.balance().await);
        assert!([("ok".into(), PRICE), ("give_money_back".into(), 0)].contains(&outcome), "{outcome:?}");
        accepted += u64::from(paid.succeeded());

        let (buyer, order) = store.winner().await;
        store.site.drain(Queue::Orders).await;
        store.site.advance(HOLD);
        let (paid, ()) = tokio::join!(store.paid(order, "ch_2"), store.site.deliver_expiry(order));
        let outcome = [paid.code(), buyer.status(order).await];
        assert!(outcome == ["ok", "paid"] || outcome == ["give_money_back", "expired"], "{outcome:?}");
        accepted += u64::from(paid.succeeded());
    }
    assert_eq!(store.money_elsewhere().await, [accepted * PRICE, 0, 0, accepted * PRICE]);
}

#[tokio::test]
async fn an_open_stripe_page_is_ended_and_what_was_paid_on_it_is_refunded() {
    let (site, stripe) = Site::start_with_stripe().await;
    let store = Store::open_on(site, json!({})).await;
    for has_paid_there in [false, true] {
        let (buyer, order) = store.winner().await;
        let page = buyer.post(&format!("/voucher-order/{order}/pay"), json!({"method": "stripe"})).await.data();
        if has_paid_there {
            stripe.complete(&page["checkoutUrl"]);
        }
        store.paid(order, "ch_1").await.data();
    }
    assert_eq!(stripe.account().sessions[0]["status"], "expired");
    let here = store.site.clean_statement(store.sale).await.money;
    assert_eq!(([here.paid, here.refunded, here.kept], stripe.account().refunds.len()), ([PRICE, PRICE, 0], 1));
    assert_eq!(store.money_elsewhere().await, [2 * PRICE, 0, 0, 2 * PRICE]);
}

#[tokio::test]
async fn goods_need_an_address() {
    let store = Store::open(json!({"kind": "goods"})).await;
    let (buyer, order) = store.winner().await;
    assert_eq!(store.paid(order, "ch_1").await.code(), "address_required");
    let address = json!({"name": "李雷", "phone": "13900000000", "line": "一号路"});
    store.tell(order, "paid", json!({"reference": "ch_1", "address": address})).await.data();
    assert_eq!(buyer.order(order).await["address"], address);
}

#[tokio::test]
async fn a_refund_from_any_source_is_owed_until_the_store_confirms_it_and_never_becomes_credit() {
    for cause in ["buyer", "staff", "call_off", "ran_out", "shop_closed"] {
        let site = Site::start().await;
        let validity = json!({"validUntil": site.app.now() + Duration::from_hours(25)});
        let store = Store::open_on(site, validity).await;
        let (site, (buyer, order)) = (&store.site, store.payer().await);
        assert_eq!(store.tell(order, "refunded", Value::Null).await.code(), "wrong_status");
        match cause {
            "buyer" => assert_eq!(buyer.refund(order).await.data()["status"], "refunding"),
            "staff" => assert_eq!(store.tell(order, "refund", why()).await.data()["status"], "refunding"),
            "call_off" => drop(store.owner.post(&format!("/voucher/{}/call-off", store.sale), why()).await.data()),
            "ran_out" => site.advance(Duration::from_hours(25)),
            _ => drop(site.admin().await.post(&format!("/admin/shops/{}/close", store.shop), why()).await.data()),
        }
        for _ in 0..2 {
            site.sweep().await;
            site.advance(HOLD);
        }
        let seen = buyer.order(order).await;
        assert_eq!([&seen["status"], &seen["history"][2]["cause"]], ["refunding", cause]);
        assert_eq!(store.money_elsewhere().await, [PRICE, 0, PRICE, 0], "{cause}");
        assert_eq!(buyer.delete("/user/me").await.code(), "account_in_use");
        let payment = rows(site, "SELECT id FROM payments").await.remove(0);
        let as_credit = format!("/payment/refused-refunds/{payment}/credit");
        assert_eq!(site.admin().await.post(&as_credit, Value::Null).await.code(), "not_found");

        let confirm = async || store.tell(order, "refunded", Value::Null).await.data();
        tokio::join!(confirm(), confirm());
        assert_eq!(store.paid(order, "ch_1").await.data(), json!({"status": "refunded"}));
        assert_eq!(store.money_elsewhere().await, [PRICE, PRICE, 0, 0], "{cause}");
        assert_eq!((buyer.balance().await, store.acts("confirm_refund").await), (PRICE, 1));
    }
}

#[tokio::test]
async fn the_site_owes_a_shop_none_of_that_money_and_takes_its_commission() {
    let store = Store::open(json!({})).await;
    let (admin, path) = (store.site.admin().await, format!("/merchant/shops/{}", store.shop));
    admin.put(&format!("{path}/commission"), json!({"basisPoints": 1000})).await.data();
    let (here, _unused, there) = (store.winner().await, store.payer().await, store.payer().await);
    here.0.pay(here.1).await.data();
    for (buyer, order) in [&here, &there] {
        store.owner.redeem(&buyer.order(*order).await["redeemCode"]).await.data();
    }
    store.site.sweep().await;
    let account = store.owner.get(&format!("{path}/account")).await.data();
    assert_eq!(places(&account), [PAID, 0, 0, 0, 800, 7200]);
    assert_eq!(places(&account["elsewhere"]), [2 * PAID, PAID, 0, 0, 800, 7200]);
    assert_eq!((&account["due"], account["methods"].as_array().unwrap().len()), (&json!(7200 - 800), 1));
    let payout = json!({"amount": 7200, "reference": "a"});
    assert_eq!(admin.post(&format!("{path}/payouts"), payout).await.code(), "more_than_due");
    let line = store.last_line_of(&format!("{path}/account.csv")).await;
    assert!(line.ends_with(&format!(",{}cny,Asia/Shanghai,TEA-1,ch_1,0.00,8.00", "0.00,".repeat(8))), "{line}");

    // The buyer may be gone by the time that staff give the money back.
    store.owner.post(&format!("/voucher/{}/end", store.sale), Value::Null).await.data();
    there.0.delete("/user/me").await.data();
    store.tell(there.1, "refund", why()).await.data();
    assert_eq!(store.money_elsewhere().await, [2 * PRICE, 0, PRICE, PRICE]);
    store.tell(there.1, "refunded", Value::Null).await.data();
    let account = store.owner.get(&format!("{path}/account")).await.data();
    assert_eq!((places(&account["elsewhere"]), &account["due"]), ([2 * PAID, PAID, PAID, 0, 0, 0], &json!(7200)));
    assert_eq!(store.site.clean_statement(store.sale).await.money.paid, PRICE);
}

#[tokio::test]
async fn an_order_keeps_the_sku_that_it_was_made_with() {
    let store = Store::open(json!({})).await;
    let form = json!({"shopId": store.shop, "title": "券", "payValue": PRICE, "actualValue": 10_000});
    let voucher = store.owner.post("/voucher", merged(form.clone(), json!({"sku": " A-1 "}))).await.data();
    let buyer = store.site.user().await;
    let first = buyer.post("/voucher-order", json!({"voucherId": voucher})).await.data();
    let edits = [(json!({}), json!("A-1")), (json!({"sku": "B-2"}), json!("B-2")), (json!({"sku": ""}), Value::Null)];
    for (edit, sku) in edits {
        store.owner.put(&format!("/voucher/{voucher}"), merged(form.clone(), edit)).await.data();
        assert_eq!(store.owner.get(&format!("/merchant/vouchers/{voucher}")).await.data()["voucher"]["sku"], sku);
    }
    assert_eq!(buyer.order(serde_json::from_value(first).unwrap()).await["sku"], "A-1");
    assert!(store.last_line_of(&format!("/voucher/{voucher}/orders.csv")).await.ends_with(",A-1"));

    let (buyer, queued) = store.winner().await;
    assert_eq!(buyer.order(queued).await["sku"], "TEA-1");
}
