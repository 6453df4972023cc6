//! Receivers that fail, and senders that race or die.

use std::{collections::BTreeSet, time::Duration};

use harness::eventually;
use serde_json::{Value, json};
use types::time::Time;

use super::Shop;
use crate::events::pile_up;

#[tokio::test]
async fn a_delivery_is_retried_with_growing_pauses_for_three_days() {
    let shop = Shop::open().await;
    let (hook, began) = (shop.hook().await, shop.site.app.now());
    hook.receiver.answer(503);
    shop.order(1).await;
    shop.send().await;
    let (first, mut pauses) = (hook.receiver.only_request(), Vec::new());
    while let Ok(due) = serde_json::from_value::<Time>(shop.newest_delivery(&hook).await["retryTime"].take()) {
        let pause = due.since(shop.site.app.now());
        shop.send_after(pause - Duration::from_millis(1)).await;
        assert!(hook.receiver.requests().is_empty());
        shop.send_after(Duration::from_millis(1)).await;
        assert_eq!(hook.receiver.only_request().text, first.text);
        pauses.push(pause.as_secs());
    }
    assert!(pauses.starts_with(&[2, 4, 8]) && pauses.is_sorted(), "{pauses:?}");
    assert!((72..=78).contains(&(shop.site.app.now().since(began).as_secs() / 3600)));
    assert_eq!(shop.listed().await[0]["failing"], true);

    hook.receiver.answer(200);
    let delivery = shop.newest_delivery(&hook).await["id"].take();
    shop.ask(&hook, &format!("deliveries/{delivery}/resend"), Value::Null).await.data();
    shop.send().await;
    assert_eq!(shop.newest_delivery(&hook).await["outcome"], "delivered");
    assert_eq!(shop.listed().await[0]["failing"], false);
}

#[tokio::test]
async fn each_delivery_keeps_its_own_pauses_while_its_receiver_counts_as_down() {
    let shop = Shop::open().await;
    let hook = shop.hook().await;
    hook.receiver.answer(500);
    for _round in 0..3 {
        shop.order(2).await;
        shop.send().await;
    }
    assert_eq!(hook.receiver.requests().len(), 6);
    for seconds in [2, 4, 8] {
        shop.send_after(Duration::from_secs(seconds)).await;
        assert_eq!(hook.receiver.requests().len(), 6, "after {seconds} s");
    }
}

#[tokio::test]
async fn an_event_that_is_always_refused_delays_no_later_one() {
    let shop = Shop::open().await;
    let hook = shop.hook().await;
    hook.receiver.answer(500);
    shop.order(1).await;
    for _ in 0..6 {
        shop.send_after(Duration::from_mins(1)).await;
    }
    assert_eq!(hook.receiver.requests().len(), 6);
    hook.receiver.answer(200);
    shop.order(1).await;
    shop.send().await;
    assert_eq!(hook.receiver.only_request().body()["data"]["cursor"], 2);
}

#[tokio::test]
async fn a_redirect_is_a_failure_and_is_not_followed() {
    let shop = Shop::open().await;
    let hook = shop.hook().await;
    hook.receiver.answer(307);
    shop.order(1).await;
    shop.send().await;
    hook.receiver.only_request();
    let delivery = shop.newest_delivery(&hook).await;
    assert_eq!((&delivery["outcome"], &delivery["httpStatus"]), (&json!("refused"), &json!(307)));
}

#[tokio::test]
async fn a_dead_receivers_backlog_waits_and_all_of_it_arrives_when_it_is_back() {
    let shop = Shop::open().await;
    let hook = shop.hook().await;
    hook.receiver.answer(500);
    shop.order(1).await;
    pile_up(&shop.site, shop.id, 10).await;
    let (counted, counter) = shop.site.with_query_counter().await;
    let send = async || webhook_sender::send_due(&counted.app).await.unwrap();
    let first = counter.cost_of(send()).await;
    assert_eq!(hook.receiver.requests().len(), 60, "three rounds");
    assert!(first.rows_read < 1000, "{first:?}");
    for tried in 60..63 {
        shop.site.advance(Duration::from_mins(5));
        let cost = counter.cost_of(send()).await;
        assert_eq!(hook.receiver.requests().len(), tried + 1, "the retries, and one new event");
        assert!(cost.rows_read < 3000, "{cost:?}");
    }

    sqlx::query("DELETE FROM order_events WHERE id > 150").execute(shop.site.app.db()).await.unwrap();
    hook.receiver.answer(200);
    shop.site.advance(Duration::from_mins(5));
    tokio::join!(shop.send(), send());
    let cursors: Vec<_> = hook.receiver.requests().iter().map(|each| each.body()["data"]["cursor"].as_u64()).collect();
    assert_eq!(cursors.len(), 150, "two senders send nothing twice");
    assert_eq!(BTreeSet::from_iter(cursors), (1..=150).map(Some).collect::<BTreeSet<_>>());
}

#[tokio::test]
async fn what_a_sender_was_sending_when_it_died_is_sent_again() {
    let shop = Shop::open().await;
    let hook = shop.hook().await;
    hook.receiver.hang();
    shop.order(1).await;
    let first = tokio::select! {
        request = eventually("it is sent", async || hook.receiver.requests().pop()) => request,
        () = shop.send() => panic!("the sender did not wait for the answer"),
    };
    hook.receiver.answer(200);
    shop.send_after(Duration::from_secs(30)).await;
    assert_eq!(hook.receiver.only_request().text, first.text);
}

#[tokio::test]
async fn deliveries_go_with_their_events() {
    let mut shop = Shop::open().await;
    let hook = shop.hook().await;
    shop.order(1).await;
    shop.ask(&hook, "test", Value::Null).await.data();
    shop.send().await;
    shop.site.advance(events::KEPT_FOR + Duration::from_secs(1));
    shop.owner = shop.site.log_in_as(shop.owner.id).await;
    assert!(shop.newest_delivery(&hook).await.is_object());
    shop.site.sweep().await;
    assert_eq!(shop.newest_delivery(&hook).await, Value::Null);
}
