//! Whatever happens to a payment at Stripe is a line of the export, under Stripe's id and with Stripe's amount.

use harness::{Client, PRICE, Site, Stripe, merged};
use serde_json::{Value, json};
use types::ids::OrderId;

use super::{MINUTE, PAID, Shop, places};

/// An order whose buyer is on Stripe's page.
struct AtStripe {
    shop: Shop,
    stripe: Stripe,
    order: (Client, OrderId),
    page: Value,
}

impl AtStripe {
    async fn open() -> Self {
        let (site, stripe) = Site::start_with_stripe().await;
        let shop = Shop::on(site).await;
        let buyer = shop.site.user_with_credit(PRICE).await;
        let order = buyer.win(shop.sale).await;
        let checkout = buyer.post(&format!("/voucher-order/{order}/pay"), json!({"method": "stripe"})).await;
        Self { shop, stripe, order: (buyer, order), page: checkout.data()["checkoutUrl"].take() }
    }

    async fn paid() -> Self {
        let it = Self::open().await;
        it.tell("checkout.session.completed", &it.stripe.complete(&it.page)).await;
        it
    }

    async fn tell(&self, event: &str, object: &Value) {
        self.shop.site.webhook(event, object).await.data();
    }

    async fn sweep_later(&self) {
        self.shop.site.advance(2 * MINUTE);
        self.shop.site.sweep().await;
    }

    /// The figures of the money that was paid at Stripe, once the audit has passed them.
    async fn figures(&self) -> Value {
        assert!(self.shop.is_audit_clean().await);
        let mut methods = self.shop.account().await["methods"].take();
        methods.as_array_mut().unwrap().iter_mut().find(|method| method["method"] == "stripe").unwrap().take()
    }

    /// Each line that moved money at Stripe: the movement, Stripe's ids, and the amount.
    async fn lines(&self) -> Vec<String> {
        let moved = self.shop.export().await.into_iter().filter(|line| line[5] == "Stripe" && line[9] != "0.00");
        moved.map(|line| [2, 6, 7, 9].map(|column| line[column].as_str()).join(" ").replace("  ", " ")).collect()
    }
}

#[tokio::test]
async fn refunds_in_the_dashboard_come_off_commission_and_earnings_alike() {
    let it = AtStripe::paid().await;
    it.tell("refund.created", &it.stripe.refund_in_dashboard(500)).await;
    assert_eq!(places(&it.figures().await), [PAID, 7500, 500, 0, 0, 0]);
    it.shop.redeem(&it.order).await;
    assert_eq!(places(&it.figures().await), [PAID, 0, 500, 0, 750, 6750]);

    it.stripe.refund_in_dashboard(1000);
    it.tell("refund.created", &it.stripe.refund_in_dashboard(1500)).await;
    assert_eq!(places(&it.figures().await), [PAID, 0, 3000, 0, 500, 4500]);
    it.tell("refund.created", &it.stripe.refund_in_dashboard(5000)).await;
    assert_eq!(places(&it.figures().await), [PAID, 0, PAID, 0, 0, 0]);
    let refunds =
        ["re_0 -5.00", "re_1 -10.00", "re_2 -15.00", "re_3 -50.00"].map(|it| format!("refund pi_test_0 {it}"));
    assert_eq!(it.lines().await, [&["payment pi_test_0 80.00".to_owned()][..], &refunds].concat());
}

#[tokio::test]
async fn a_dispute_takes_the_earnings_back_until_the_shop_wins_it() {
    let it = AtStripe::paid().await;
    it.shop.redeem(&it.order).await;
    it.tell("charge.dispute.created", &it.stripe.dispute("needs_response")).await;
    let disputed = it.figures().await;
    assert_eq!((places(&disputed), &disputed["disputed"]), ([PAID, 0, PAID, 0, 0, 0], &json!(PAID)));
    it.tell("charge.dispute.closed", &it.stripe.dispute("won")).await;
    assert_eq!(places(&it.figures().await), [PAID, 0, 0, 0, 800, 7200]);
    assert_eq!(
        it.lines().await,
        ["payment pi_test_0 80.00", "dispute pi_test_0 -80.00", "dispute won pi_test_0 80.00"]
    );
}

#[tokio::test]
async fn a_dispute_of_a_part_takes_only_that_part() {
    for (is_used, wanted) in [(true, [PAID, 0, 3000, 0, 500, 4500]), (false, [PAID, 0, 3000, 5000, 0, 0])] {
        let it = AtStripe::paid().await;
        if is_used {
            it.shop.redeem(&it.order).await;
        }
        let dispute = it.stripe.dispute("lost");
        it.stripe.account().disputes[0]["amount"] = json!(3000);
        it.tell("charge.dispute.closed", &dispute).await;
        assert_eq!(places(&it.figures().await), wanted);
        assert_eq!(it.lines().await, ["payment pi_test_0 80.00", "dispute pi_test_0 -30.00"]);
        let money = sales::statement(&it.shop.site.app, it.shop.sale).await.unwrap().money;
        assert_eq!((money.disputed, money.kept + money.owed), (3000, 5000));
    }
}

#[tokio::test]
async fn what_a_lost_dispute_leaves_of_an_unused_order_waits_for_an_admin_who_gives_it_as_credit() {
    let it = AtStripe::paid().await;
    let (admin, buyer) = (&it.shop.admin, &it.order.0);
    let waiting_after = async |status| {
        let dispute = it.stripe.dispute(status);
        it.stripe.account().disputes[0]["amount"] = json!(3000);
        it.tell("charge.dispute.updated", &dispute).await;
        admin.get("/payment/refused-refunds").await.data()
    };
    assert_eq!(waiting_after("under_review").await, json!([]));
    let waiting = waiting_after("lost").await[0].take();
    let settle =
        async |how| admin.post(&format!("/payment/refused-refunds/{}/{how}", waiting["id"]), Value::Null).await;
    assert_eq!((&waiting["amount"], settle("retry").await.code()), (&json!(5000), "not_refundable".into()));
    for _ in 0..2 {
        settle("credit").await.data();
    }
    assert_eq!((waiting_after("lost").await, buyer.balance().await), (json!([]), PRICE + 5000));
    let figures = it.figures().await;
    assert_eq!(places(&figures), [PAID, 0, PAID, 0, 0, 0]);
    assert_eq!([&figures["disputed"], &figures["credited"]], [3000, 5000]);
    assert_eq!(it.lines().await, ["payment pi_test_0 80.00", "dispute pi_test_0 -30.00"]);

    // A bank may change its mind. Stripe would then refund the whole, so it is not asked.
    assert_eq!(waiting_after("won").await[0]["amount"], 3000);
    settle("credit").await.data();
    assert_eq!((buyer.balance().await, it.stripe.account().refunds.len()), (2 * PRICE, 0));
    assert_eq!(it.figures().await["credited"], PAID);
}

#[tokio::test]
async fn money_that_goes_back_twice_has_a_line_and_costs_the_shop_nothing() {
    let it = AtStripe::paid().await;
    it.order.0.refund(it.order.1).await.data();
    it.tell("charge.dispute.created", &it.stripe.dispute("needs_response")).await;
    it.sweep_later().await;
    let account = it.shop.account().await;
    assert_eq!(places(&account), [PAID, 0, PAID, 0, 0, 0]);
    assert_eq!([&account["lost"], &account["due"]], [PAID, 0]);
    it.tell("charge.dispute.closed", &it.stripe.dispute("won")).await;
    assert_eq!(it.figures().await["lost"], 0);
    assert_eq!(it.lines().await[2..], ["went back twice pi_test_0 -80.00", "second return undone pi_test_0 80.00"]);
}

#[tokio::test]
async fn a_disputed_payment_whose_refund_then_fails_has_gone_back_only_once() {
    let it = AtStripe::paid().await;
    it.order.0.refund(it.order.1).await.data();
    it.tell("charge.dispute.created", &it.stripe.dispute("needs_response")).await;
    let failed = merged(it.stripe.account().refunds[0].clone(), json!({"status": "failed"}));
    it.stripe.account().refunds[0] = failed.clone();
    it.tell("refund.failed", &failed).await;
    it.tell("charge.dispute.closed", &it.stripe.dispute("lost")).await;
    let figures = it.figures().await;
    assert_eq!(places(&figures), [PAID, 0, PAID, 0, 0, 0]);
    assert_eq!([&figures["disputed"], &figures["lost"]], [PAID, 0]);
}

#[tokio::test]
async fn a_refund_that_fails_is_owed_again_and_as_credit_moves_nothing_at_stripe() {
    let it = AtStripe::paid().await;
    it.order.0.refund(it.order.1).await.data();
    let failed = merged(it.stripe.account().refunds[0].clone(), json!({"status": "failed"}));
    it.stripe.account().refunds[0] = failed.clone();
    it.stripe.account().refuses_refunds = true;
    it.tell("refund.failed", &failed).await;
    assert_eq!(places(&it.figures().await), [PAID, 0, 0, PAID, 0, 0]);

    it.sweep_later().await;
    it.sweep_later().await;
    let refused = it.shop.admin.get("/payment/refused-refunds").await.data()[0]["id"].take();
    it.shop.admin.post(&format!("/payment/refused-refunds/{refused}/credit"), Value::Null).await.data();
    let credited = it.figures().await;
    assert_eq!((places(&credited), &credited["credited"]), ([PAID, 0, PAID, 0, 0, 0], &json!(PAID)));
    let lines = ["payment pi_test_0 80.00", "refund pi_test_0 re_0 -80.00", "refund failed pi_test_0 re_0 80.00"];
    assert_eq!(it.lines().await, lines);
}

#[tokio::test]
async fn a_second_payment_of_an_order_is_owed_and_earns_nothing() {
    let it = AtStripe::open().await;
    let second = it.stripe.complete(&it.page);
    it.stripe.account().refund_status = Some("pending");
    it.order.0.pay(it.order.1).await.data();
    it.tell("checkout.session.completed", &second).await;
    it.shop.redeem(&it.order).await;
    assert_eq!(places(&it.figures().await), [PAID, 0, 0, PAID, 0, 0]);

    it.stripe.account().refunds[0]["status"] = json!("succeeded");
    it.sweep_later().await;
    assert_eq!(places(&it.figures().await), [PAID, 0, PAID, 0, 0, 0]);
    assert_eq!(places(&it.shop.account().await), [2 * PAID, 0, PAID, 0, 800, 7200]);
    assert_eq!(it.lines().await, ["payment pi_test_0 80.00", "refund pi_test_0 re_0 -80.00"]);
}
