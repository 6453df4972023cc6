//! A race with a waiting list, as its buyers and its merchant see it.

use std::time::Duration;

use harness::{Client, MEMORY, PRICE, Site, TIME_TO_PAY, merged, new_phone, standings};
use platform::queue::Queue;
use serde_json::{Value, json};
use types::ids::{OrderId, VoucherId};

/// A sale of one unit, which somebody holds and others wait for.
pub struct SoldOut {
    pub site: Site,
    pub sale: VoucherId,
    pub holder: Client,
    pub order: OrderId,
    pub line: Vec<Client>,
}

impl SoldOut {
    pub async fn with_line_of(people: usize) -> Self {
        let site = Site::start_stopped().await;
        let (sale, holder) = (site.new_waiting_list(json!({})).await, site.user().await);
        let order = holder.win(sale).await;
        site.drain(Queue::Orders).await;
        Self { line: site.entrants(sale, people).await, site, sale, holder, order }
    }

    pub async fn standings(&self) -> String {
        standings(&self.line, self.sale).await
    }
}

#[tokio::test]
async fn people_join_in_order_see_their_place_and_can_leave() {
    let it = SoldOut::with_line_of(4).await;
    assert_eq!(it.standings().await, "1 2 3 4");
    assert_eq!(it.line[2].enter(it.sale).await.data(), json!({"state": "waiting", "place": 3}));
    for _ in 0..2 {
        it.line[1].leave(it.sale).await.data();
    }
    assert_eq!(it.standings().await, "1 none 2 3");
    let presses = futures::future::join_all((0..4).map(|_| it.line[1].enter(it.sale))).await;
    assert!(presses.iter().all(|press| press.data()["place"] == 4));

    it.holder.cancel(it.order).await.data();
    assert_eq!(it.standings().await, "offered 3 1 2");
    let shown = it.site.anonymous().get(&format!("/sales/{}", it.sale)).await.data()["sale"].take();
    assert_eq!([&shown["waitingList"], &shown["waiting"], &shown["stock"]], [&json!(true), &json!(3), &json!(0)]);
    it.site.advance(Duration::from_hours(24));
    assert_eq!(it.standings().await, "offered missed missed missed");
}

#[tokio::test]
async fn an_offer_is_told_and_paid_as_any_order_and_its_refund_goes_to_the_next() {
    let it = SoldOut::with_line_of(0).await;
    let phones = [new_phone(), new_phone()];
    let (first, second) = (it.site.log_in_by_sms(&phones[0]).await, it.site.log_in_by_sms(&phones[1]).await);
    let grant = json!({"userId": first.id, "amount": PRICE, "operationId": "first"});
    it.site.admin().await.post("/credit/grant", grant).await.data();
    for user in [&first, &second] {
        user.enter(it.sale).await.data();
    }
    // Before the line has taken over from the race.
    it.holder.cancel(it.order).await.data();
    it.site.drain(Queue::Expiries).await;

    let offer = first.offer(it.sale).await;
    it.site.drain(Queue::Notices).await;
    let (told, pay_by) = (it.site.notices_to(&phones[0]).await, (it.site.app.now() + TIME_TO_PAY).to_the_minute());
    assert!(told.len() == 1 && told[0].contains(&pay_by) && told[0].contains(&offer.to_string()), "{told:?}");
    assert!(it.site.notices_to(&phones[1]).await.is_empty());
    assert_eq!(first.buy(it.sale).await.body()["data"], json!(offer));

    first.pay(offer).await.data();
    assert_eq!(first.leave(it.sale).await.code(), "wrong_status");
    first.refund(offer).await.data();
    assert_eq!(standings([&first, &second], it.sale).await, "missed offered");
    it.site.clean_statement(it.sale).await;
}

#[tokio::test]
async fn added_stock_goes_to_the_line_and_the_rest_on_open_sale() {
    let it = SoldOut::with_line_of(3).await;
    let (admin, outsider) = (it.site.admin().await, it.site.user().await);
    for _ in 0..2 {
        admin.change_stock(it.sale, 2, "two").await.data();
    }
    assert_eq!(it.standings().await, "offered offered 1");

    admin.post(&format!("/voucher/{}/pause", it.sale), Value::Null).await.data();
    admin.change_stock(it.sale, 2, "two more").await.data();
    it.site.drain(Queue::Expiries).await;
    assert_eq!(it.standings().await, "offered offered 1");
    admin.post(&format!("/voucher/{}/resume", it.sale), Value::Null).await.data();
    assert_eq!(it.standings().await, "offered offered offered");

    it.site.drain(Queue::Expiries).await;
    assert_eq!(outsider.enter(it.sale).await.code(), "not_sold_out");
    outsider.win(it.sale).await;
    it.site.drain(Queue::Orders).await;
    assert_eq!(it.site.clean_statement(it.sale).await.live, 5);
}

#[tokio::test]
async fn the_unit_of_a_used_order_that_is_refunded_is_not_offered() {
    let it = SoldOut::with_line_of(1).await;
    let admin = it.site.admin().await;
    admin.post("/credit/grant", json!({"userId": it.holder.id, "amount": PRICE, "operationId": "first"})).await.data();
    it.holder.pay(it.order).await.data();
    admin.redeem(&it.holder.order(it.order).await["redeemCode"]).await.data();
    admin.post(&format!("/merchant/orders/{}/refund", it.order), json!({"reason": "凉了"})).await.data();
    it.site.drain(Queue::Expiries).await;
    assert_eq!(it.standings().await, "1");
    assert_eq!(it.site.clean_statement(it.sale).await.stock, 0);
}

#[tokio::test]
async fn who_cannot_join_is_told_why() {
    let it = SoldOut::with_line_of(0).await;
    let refusal = it.holder.enter(it.sale).await;
    assert_eq!((refusal.code().as_str(), &refusal.body()["data"]), ("already_ordered", &json!(it.order)));
    let coming = it.site.new_waiting_list(json!({"beginTime": it.site.app.now() + Duration::from_hours(1)})).await;
    let (plain, queued) = (it.site.new_sale(json!({})).await, it.site.new_waiting_list(json!({})).await);
    it.holder.win(queued).await;
    for (sale, code) in
        [(coming, "not_started"), (plain, "no_line"), (queued, "already_ordered"), (VoucherId(1), "not_found")]
    {
        assert_eq!(it.holder.enter(sale).await.code(), code);
    }
    assert_eq!(it.holder.standing(plain).await, "none");
}

#[tokio::test]
async fn terms_that_make_no_line_are_refused_at_their_field() {
    let site = Site::start_stopped().await;
    let (admin, form) = (site.admin().await, site.sale_form(site.new_shop(json!({})).await));
    let (form, soon) = (merged(form, json!({"payWithinSeconds": 60})), site.app.now() + MEMORY);
    for (changes, field) in [
        (json!({"waitingList": true, "payWithinSeconds": null}), "payWithinSeconds"),
        (json!({"drawTime": soon, "payWithinSeconds": null}), "payWithinSeconds"),
        (json!({"drawTime": "soon"}), "drawTime"),
        (json!({"drawTime": site.app.now()}), "drawTime"),
        (json!({"drawTime": form["endTime"]}), "drawTime"),
        (json!({"drawTime": soon, "validUntil": soon}), "drawTime"),
        (json!({"drawTime": soon, "usesBeacon": true}), "usesBeacon"),
        (json!({"waitingList": true, "usesBeacon": true}), "usesBeacon"),
        (json!({"needsPhone": true}), "needsPhone"),
    ] {
        let refusal = admin.post("/voucher/seckill", merged(form.clone(), changes.clone())).await;
        assert_eq!(refusal.body()["field"], field, "{changes}");
    }
}

#[tokio::test]
async fn the_statement_shows_somebody_who_was_passed_over() {
    let it = SoldOut::with_line_of(2).await;
    let db = it.site.app.db();
    let holds = async || {
        let promises = sales::statement(&it.site.app, it.sale).await.unwrap().promises;
        promises.iter().find(|promise| promise.name == "nobody_passed_over").unwrap().holds
    };
    assert!(holds().await);
    let offer_second = "UPDATE line_turns SET status = 'offered', order_id = 1 WHERE position = 2";
    sqlx::query(offer_second).execute(db).await.unwrap();
    assert!(!holds().await);
    sqlx::query("UPDATE line_turns SET status = 'waiting', order_id = NULL").execute(db).await.unwrap();

    it.site.advance(Duration::from_mins(1));
    let sell_past = sqlx::query(
        "INSERT INTO orders (id, user_id, voucher_id, in_sale, status, price, created_at)
         VALUES (?, ?, ?, TRUE, 'cancelled', 1, NOW())",
    );
    sell_past.bind(OrderId::new(it.site.app.now(), 0, 0)).bind(it.holder.id).bind(it.sale).execute(db).await.unwrap();
    assert!(!holds().await);
}
