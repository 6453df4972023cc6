//! A shop's account: every cent that was paid is held, refunded, owed, commission or earned.

mod costs;
mod payouts;
mod stripe;

use std::time::Duration;

use harness::{Client, PRICE, Site, rows};
use platform::queue::Queue;
use serde_json::{Value, json};
use types::{
    ids::{OrderId, VoucherId},
    time::Time,
};

use crate::import::{SAMPLE, import};

const PAID: i64 = PRICE as i64;
const MINUTE: Duration = Duration::from_mins(1);

/// `paid`, `held`, `refunded`, `owed`, `commission` and `earned`.
pub fn places(amounts: &Value) -> [i64; 6] {
    ["paid", "held", "refunded", "owed", "commission", "earned"].map(|place| amounts[place].as_i64().unwrap())
}

/// A shop that pays a commission of 10%, with a sale.
struct Shop {
    site: Site,
    admin: Client,
    id: u64,
    sale: VoucherId,
}

impl Shop {
    async fn on(site: Site) -> Self {
        let id = site.new_shop(json!({})).await;
        let sale = site.new_sale(json!({"shopId": id, "stock": 10})).await;
        let shop = Self { admin: site.admin().await, site, id, sale };
        shop.set_commission(1000).await;
        shop
    }

    fn path(&self, rest: &str) -> String {
        format!("/merchant/shops/{}/{rest}", self.id)
    }

    async fn set_commission(&self, basis_points: u64) {
        self.admin.put(&self.path("commission"), json!({"basisPoints": basis_points})).await.data();
    }

    async fn account(&self) -> Value {
        self.admin.get(&self.path("account")).await.data()
    }

    async fn account_between(&self, from: Time, to: Time) -> Value {
        let path = self.path(&format!("account?from={from}&to={to}")).replace('+', "%2B");
        self.admin.get(&path).await.data()
    }

    async fn sell(&self) -> (Client, OrderId) {
        let buyer = self.site.user_with_credit(PRICE).await;
        let order = buyer.win(self.sale).await;
        buyer.pay(order).await.data();
        (buyer, order)
    }

    async fn redeem(&self, (buyer, order): &(Client, OrderId)) {
        self.admin.redeem(&buyer.order(*order).await["redeemCode"]).await.data();
    }

    /// The export's lines in English, without the titles. No test here has a comma in a cell.
    async fn export(&self) -> Vec<Vec<String>> {
        let request = self.admin.request(reqwest::Method::GET, &self.path("account.csv"));
        let file = harness::Reply::to(request.header("accept-language", "en")).await.text;
        file.lines().skip(1).map(|line| line.split(',').map(str::to_owned).collect()).collect()
    }

    async fn is_audit_clean(&self) -> bool {
        !sales::statement(&self.site.app, self.sale).await.unwrap().has_broken_promise()
    }
}

#[tokio::test]
async fn a_shop_earns_at_redemption_less_the_commission_that_the_order_was_made_at() {
    let shop = Shop::on(Site::start().await).await;
    let (used, unused, returned) = (shop.sell().await, shop.sell().await, shop.sell().await);
    shop.set_commission(333).await;
    let later = shop.sell().await;
    assert_eq!(places(&shop.account().await), [4 * PAID, 4 * PAID, 0, 0, 0, 0]);

    shop.redeem(&used).await;
    shop.redeem(&later).await;
    returned.0.refund(returned.1).await.data();
    let account = shop.account().await;
    assert_eq!(places(&account), [4 * PAID, PAID, PAID, 0, 800 + 266, 7200 + 7734]);
    assert_eq!([&account["due"], &account["paidOut"], &account["basisPoints"]], [7200 + 7734, 0, 333]);
    assert_eq!(
        (&account["methods"][0]["method"], places(&account["methods"][0])),
        (&json!("balance"), places(&account))
    );

    for order in [used.1, unused.1] {
        shop.admin.post(&format!("/merchant/orders/{order}/refund"), json!({"reason": "菜品有误"})).await.data();
    }
    assert_eq!(places(&shop.account().await), [4 * PAID, 0, 3 * PAID, 0, 266, 7734]);
    let all = shop.admin.get("/merchant/accounts").await.data();
    assert_eq!((all.as_array().unwrap().len(), &all[0]["id"], &all[0]["due"]), (1, &json!(shop.id), &json!(7734)));
    assert!(shop.is_audit_clean().await);
}

#[tokio::test]
async fn plain_goods_earn_when_they_are_shipped_and_only_once() {
    let shop = Shop::on(Site::start().await).await;
    let goods = json!({"shopId": shop.id, "kind": "goods", "title": "茶具", "payValue": 999, "actualValue": 1500});
    let (goods, buyer) = (shop.admin.post("/voucher", goods).await.data(), shop.site.user_with_credit(999).await);
    let order = buyer.post("/voucher-order", json!({"voucherId": goods})).await.data();
    let order = order.as_str().unwrap();
    shop.set_commission(0).await;
    let payment = json!({"method": "balance", "address": {"name": "李", "phone": "13900000000", "line": "一号路"}});
    for _ in 0..2 {
        buyer.post(&format!("/voucher-order/{order}/pay"), payment.clone()).await.data();
        shop.admin.post(&format!("/merchant/orders/{order}/ship"), json!({})).await.data();
    }
    assert_eq!(places(&shop.account().await), [999, 0, 0, 0, 99, 900]);
    let entries = shop.admin.get(&shop.path("account/entries")).await.data();
    let movements: Vec<&Value> = entries.as_array().unwrap().iter().map(|entry| &entry["movement"]).collect();
    assert_eq!(movements, ["use", "payment"]);
}

#[tokio::test]
async fn a_period_has_what_moved_in_it_whether_or_not_that_is_summed_yet() {
    let shop = Shop::on(Site::start_stopped().await).await;
    let (start, step) = (shop.site.app.now(), 50 * MINUTE);
    let mut orders = Vec::new();
    for _ in 0..5 {
        orders.push(shop.sell().await);
        shop.site.advance(step);
    }
    shop.redeem(&orders[0]).await;
    for _ in ["unsummed", "summed"] {
        for (first, end) in (0..=5).flat_map(|end| (0..=end).map(move |first| (first, end))) {
            let paid = i64::from(end - first) * PAID;
            let account = shop.account_between(start + step * first, start + step * end).await;
            assert_eq!((places(&account), &account["due"]), ([paid, paid, 0, 0, 0, 0], &json!(0)), "{first}..{end}");
        }
        let last = shop.account_between(start + step * 5, start + step * 9).await;
        assert_eq!(places(&last), [0, -PAID, 0, 0, 800, 7200]);
        shop.site.drain(Queue::Orders).await;
        shop.site.sweep().await;
        assert_eq!(rows(&shop.site, "SELECT COUNT(*) FROM ledger WHERE NOT is_summed").await, ["0"]);
    }
    let backwards = shop.admin.get(&shop.path("account?from=2030-01-02T00:00Z&to=2030-01-01T00:00Z")).await;
    assert_eq!(backwards.body()["field"], "to");
    assert_eq!(shop.admin.get("/merchant/shops/404/account").await.code(), "not_found");
}

#[tokio::test]
async fn the_audit_finds_what_is_not_booked_and_the_sweeper_books_it() {
    let shop = Shop::on(Site::start().await).await;
    shop.sell().await;
    shop.site.drain(Queue::Orders).await;
    // As the till of a release without a ledger does, while an upgrade is under way.
    rows(&shop.site, "UPDATE orders SET status = 'redeemed'").await;
    assert!(!shop.is_audit_clean().await);
    shop.site.sweep().await;
    assert_eq!((places(&shop.account().await), shop.is_audit_clean().await), ([PAID, 0, 0, 0, 800, 7200], true));

    rows(&shop.site, "UPDATE ledger_hours SET earned = earned + 1").await;
    assert!(!shop.is_audit_clean().await);
}

#[tokio::test]
async fn orders_that_were_paid_before_an_import_are_in_no_account() {
    let site = Site::start().await;
    import(&site, SAMPLE, &[]).await.unwrap();
    let paid = "SELECT DISTINCT shop_id FROM orders JOIN vouchers ON vouchers.id = voucher_id
                WHERE status IN ('paid', 'redeemed', 'refunded')";
    let (shops, admin) = (rows(&site, paid).await, site.admin().await);
    site.sweep().await;
    assert!(!shops.is_empty());
    for shop in shops {
        assert_eq!(places(&admin.get(&format!("/merchant/shops/{shop}/account")).await.data()), [0; 6]);
    }
}
