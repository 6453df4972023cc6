//! A line beside the rest of the product: money, notices, moderation, edits and personal data.

use std::time::Duration;

use harness::{ENTERING, PRICE, Site, TIME_TO_PAY, new_phone, standings};
use platform::queue::Queue;
use serde_json::{Value, json};

use crate::{draws::published, waiting_list::SoldOut};

async fn shown_to_staff(it: &SoldOut) -> Value {
    it.site.admin().await.get(&format!("/merchant/sales/{}", it.sale)).await.data()["sale"].take()
}

#[tokio::test]
async fn the_winner_of_a_draw_is_told_until_when_and_losers_get_no_sms() {
    let site = Site::start_stopped().await;
    let (sale, mut entrants) = (site.new_draw(json!({})).await, Vec::new());
    for phone in [new_phone(), new_phone(), new_phone()] {
        let entrant = site.log_in_by_sms(&phone).await;
        entrant.enter(sale).await.data();
        entrants.push((entrant, phone));
    }
    site.make_draw(sale).await;
    site.drain(Queue::Notices).await;

    let (pay_by, mut outcomes) = ((site.app.now() + TIME_TO_PAY).to_the_minute(), Vec::new());
    for (entrant, phone) in &entrants {
        let told = site.notices_to(phone).await;
        assert!(told.iter().all(|sms| sms.contains(&pay_by)), "{told:?}");
        outcomes.push(format!("{}: {}", entrant.standing(sale).await, told.len()));
    }
    outcomes.sort();
    assert_eq!(outcomes, ["1: 0", "2: 0", "offered: 1"]);
}

#[tokio::test]
async fn an_offer_whose_notice_was_not_queued_is_told_by_the_sweeper() {
    let it = SoldOut::with_line_of(0).await;
    let (phone, (instance, sqs)) = (new_phone(), it.site.with_aws_proxy().await);
    let (owner, next) = (it.site.log_in_by_sms(&phone).await, it.site.user().await);
    for user in [&owner, &next] {
        user.enter(it.sale).await.data();
    }
    it.site.drain(Queue::Expiries).await;
    sqs.cut();
    it.holder.on(&instance).cancel(it.order).await.data();
    let offer = owner.offer(it.sale).await;
    it.site.drain(Queue::Notices).await;
    assert!(it.site.notices_to(&phone).await.is_empty());

    it.site.advance(Duration::from_mins(1));
    it.site.sweep().await;
    it.site.drain(Queue::Notices).await;
    let told = it.site.notices_to(&phone).await;
    assert!(told.len() == 1 && told[0].contains(&offer.to_string()), "{told:?}");

    owner.leave(it.sale).await.data();
    next.offer(it.sale).await;
    let untold = sqlx::query_scalar("SELECT COUNT(*) FROM untold_offers");
    let untold: i64 = untold.fetch_one(it.site.app.db()).await.unwrap();
    assert_eq!(untold, 0, "a notice that was queued is not queued again");
}

#[tokio::test]
async fn an_offer_has_the_commission_and_the_validity_of_the_moment_at_which_it_is_made() {
    let site = Site::start_stopped().await;
    let (admin, shop, until) = (site.admin().await, site.new_shop(json!({})).await, site.app.now() + ENTERING * 2);
    let (sale, winner) =
        (site.new_draw(json!({"shopId": shop, "validUntil": until})).await, site.user_with_credit(PRICE).await);
    let commission = format!("/merchant/shops/{shop}/commission");
    winner.enter(sale).await.data();
    admin.put(&commission, json!({"basisPoints": 1000})).await.data();
    site.make_draw(sale).await;
    admin.put(&commission, json!({"basisPoints": 5000})).await.data();

    let offer = winner.offer(sale).await;
    winner.pay(offer).await.data();
    let order = winner.order(offer).await;
    assert_eq!(order["validUntil"], json!(until));
    admin.redeem(&order["redeemCode"]).await.data();
    assert_eq!(admin.get(&format!("/merchant/shops/{shop}/account")).await.data()["commission"], PRICE / 10);
}

#[tokio::test]
async fn a_call_off_offers_its_units_to_nobody_and_cancels_a_draw() {
    let it = SoldOut::with_line_of(1).await;
    let (admin, draw) = (it.site.admin().await, it.site.new_draw(json!({})).await);
    let entrant = it.site.entrants(draw, 1).await.remove(0);
    for sale in [it.sale, draw] {
        admin.post(&format!("/voucher/{sale}/call-off"), json!({"reason": "停电"})).await.data();
    }
    it.site.make_draw(draw).await;

    assert_eq!(it.holder.status(it.order).await, "cancelled");
    assert_eq!([it.standings().await, entrant.standing(draw).await], ["missed", "missed"]);
    assert_eq!(it.site.clean_statement(it.sale).await.live, 0);
    assert_eq!(published(&it.site, draw).await["seed"], Value::Null);
    entrant.leave(draw).await.data();
}

#[tokio::test]
async fn a_closed_shop_makes_no_offers_and_its_line_is_served_when_it_reopens() {
    let it = SoldOut::with_line_of(2).await;
    let (admin, shop) = (it.site.admin().await, shown_to_staff(&it).await["shopId"].take());
    admin.post(&format!("/admin/shops/{shop}/close"), json!({"reason": "整顿"})).await.data();
    it.site.drain(Queue::Expiries).await;
    assert_eq!(it.holder.status(it.order).await, "cancelled");
    assert_eq!(it.standings().await, "1 2");
    assert_eq!(it.holder.enter(it.sale).await.code(), "not_found");

    admin.post(&format!("/admin/shops/{shop}/reopen"), json!({"reason": "整顿完毕"})).await.data();
    assert_eq!(it.standings().await, "offered 1");
    it.site.clean_statement(it.sale).await;
}

#[tokio::test]
async fn accounts_that_are_banned_or_closed_are_skipped_even_at_the_last_moment() {
    let it = SoldOut::with_line_of(4).await;
    let ban = format!("/admin/users/{}/ban", it.line[0].id);
    it.site.admin().await.put(&ban, json!({"reason": "黄牛"})).await.data();
    it.line[1].delete("/user/me").await.data();

    let mut closing = it.site.app.db().pool().begin().await.unwrap();
    let close = sqlx::query("UPDATE users SET closed_at = NOW() WHERE id = ?").bind(it.line[2].id);
    close.execute(&mut *closing).await.unwrap();
    let commit_meanwhile = async {
        tokio::time::sleep(Duration::from_millis(100)).await;
        closing.commit().await.unwrap();
    };
    tokio::join!(it.holder.cancel(it.order), commit_meanwhile).0.data();
    assert_eq!(standings(&it.line[2..], it.sale).await, "missed offered");
    assert_eq!(it.site.clean_statement(it.sale).await.live, 1);
}

#[tokio::test]
async fn a_change_of_hands_is_no_conflict_for_an_edit_and_a_colleagues_change_is() {
    let it = SoldOut::with_line_of(0).await;
    let (admin, path) = (it.site.admin().await, format!("/voucher/{}/wording", it.sale));
    let version = shown_to_staff(&it).await["version"].take();
    it.site.entrants(it.sale, 1).await;
    assert_eq!(shown_to_staff(&it).await["version"], version);
    admin.put(&path, json!({"title": "新名", "version": version})).await.data();
    assert_eq!(admin.put(&path, json!({"title": "别名", "version": version})).await.code(), "conflict");
    it.site.clean_statement(it.sale).await;
}

#[tokio::test]
async fn the_download_has_my_entries_and_closing_keeps_only_the_published_number() {
    let site = Site::start_stopped().await;
    let sale = site.new_draw(json!({"needsPhone": true})).await;
    let me = site.log_in_by_sms(&new_phone()).await;
    let number = me.enter(sale).await.data()["number"].take();
    site.make_draw(sale).await;
    me.leave(sale).await.data();

    let lists = me.get("/user/data").await.data()["lists"].take();
    assert_eq!(lists["drawEntries"], json!([{"voucherId": sale, "number": number}]));
    let turn = &lists["turnsInLines"][0];
    assert_eq!(json!([turn["voucherId"], turn["position"], turn["status"]]), json!([sale, 1, "offered"]));

    me.delete("/user/me").await.data();
    let kept = sqlx::query_scalar("SELECT number FROM draw_entries WHERE phone_hash IS NULL");
    let kept: String = kept.fetch_one(site.app.db()).await.unwrap();
    assert_eq!(number, kept);
}

#[tokio::test]
async fn a_full_draw_refuses_new_entries_and_then_takes_latecomers() {
    let site = Site::start_stopped().await;
    let (sale, late) = (site.new_draw(json!({})).await, site.user().await);
    let mut entrants = Vec::new();
    for _ in 0..2 {
        entrants.extend(site.entrants(sale, 1).await);
        sales::line::draw::mark_full(site.app.db(), 2, site.app.now()).await.unwrap();
    }
    assert_eq!(late.enter(sale).await.code(), "draw_full");
    assert_eq!(entrants[0].enter(sale).await.data()["state"], "entered");
    site.make_draw(sale).await;
    assert_eq!(late.enter(sale).await.data()["place"], 2);
}
