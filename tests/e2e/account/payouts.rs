//! Records of the money that the operator has sent to a shop.

use futures::future::join_all;
use harness::{Reply, Site, rows};
use serde_json::{Value, json};

use super::{MINUTE, Shop};

impl Shop {
    /// It has earned ¥72.
    async fn with_earnings() -> Self {
        let shop = Self::on(Site::start_stopped().await).await;
        shop.redeem(&shop.sell().await).await;
        shop
    }

    async fn pay_out(&self, amount: u64, reference: &str) -> Reply {
        self.admin.post(&self.path("payouts"), json!({"amount": amount, "reference": reference})).await
    }
}

fn paid_out_and_due(account: &Value) -> [&Value; 2] {
    [&account["paidOut"], &account["due"]]
}

#[tokio::test]
async fn a_payout_is_recorded_once_however_its_reference_is_typed() {
    let shop = Shop::with_earnings().await;
    let replies = join_all(["TR-1", "TR-1", " tr-1 ", "ＴＲ－１"].map(|reference| shop.pay_out(5000, reference))).await;
    assert!(replies.iter().all(|reply| reply.data() == replies[0].data()));
    assert_eq!(
        [shop.pay_out(100, "TR-1").await.code(), shop.pay_out(0, "TR-2").await.code()],
        ["conflict", "invalid_input"]
    );
    assert_eq!(paid_out_and_due(&shop.account().await), [5000, 2200]);
    assert_eq!(shop.admin.get(&shop.path("payouts")).await.data().as_array().unwrap().len(), 1);
    let acts =
        rows(&shop.site, "SELECT action FROM acts WHERE action IN ('set_commission', 'record_payout') ORDER BY id");
    assert_eq!(acts.await, ["set_commission", "record_payout"]);
}

#[tokio::test]
async fn two_admins_cannot_both_pay_what_is_due_unless_they_say_so() {
    let shop = Shop::with_earnings().await;
    let replies = join_all(["a", "b"].map(|reference| shop.pay_out(7200, reference))).await;
    let mut codes: Vec<String> = replies.iter().map(Reply::code).collect();
    codes.sort();
    assert_eq!(codes, ["more_than_due", "ok"]);
    let advance = json!({"amount": 1000, "reference": "c", "mayExceedDue": true});
    shop.admin.post(&shop.path("payouts"), advance).await.data();
    assert_eq!(paid_out_and_due(&shop.account().await), [8200, -1000]);
}

#[tokio::test]
async fn an_advance_to_a_shop_that_has_sold_nothing_is_among_all_accounts() {
    let shop = Shop::on(Site::start().await).await;
    assert_eq!(shop.admin.get("/merchant/accounts").await.data(), json!([]));
    shop.admin
        .post(&shop.path("payouts"), json!({"amount": 1000, "reference": "a", "mayExceedDue": true}))
        .await
        .data();
    assert_eq!(paid_out_and_due(&shop.admin.get("/merchant/accounts").await.data()[0]), [1000, -1000]);
}

#[tokio::test]
async fn a_voided_payout_frees_its_reference_and_leaves_an_earlier_period_as_it_was() {
    let shop = Shop::with_earnings().await;
    let (start, slip) = (shop.site.app.now(), shop.pay_out(720, "=TR").await.data());
    shop.site.advance(MINUTE);
    for _ in 0..2 {
        shop.admin.post(&format!("/merchant/payouts/{slip}/void"), json!({"reason": "少了一个零"})).await.data();
    }
    shop.site.advance(MINUTE);
    shop.pay_out(7200, "=TR").await.data();
    assert_eq!(paid_out_and_due(&shop.account().await), [7200, 0]);
    assert_eq!(paid_out_and_due(&shop.account_between(start, start + MINUTE).await), [720, 6480]);

    let lines = shop.export().await.split_off(2);
    let payouts: Vec<String> = lines.iter().map(|line| format!("{} {} {}", line[2], line[8], line[16])).collect();
    assert_eq!(payouts, ["payout '=TR 7.20", "payout voided '=TR -7.20", "payout '=TR 72.00"]);
}
