//! The demand that a sale has missed.

use std::time::Duration;

use harness::{MEMORY, PRICE, Site, rush};
use platform::queue::Queue;
use serde_json::{Value, json};
use types::ids::VoucherId;

async fn demand(site: &Site, sale: VoucherId) -> Value {
    site.admin().await.get(&format!("/voucher/{sale}/demand")).await.data()
}

#[tokio::test]
async fn each_person_who_was_turned_away_counts_once_and_outlasts_redis() {
    let site = Site::start_stopped().await;
    let sale = site.new_sale(json!({"stock": 2, "beginTime": site.app.now() + Duration::from_mins(1)})).await;
    let (crowd, early) = (site.users(12).await, site.users(3).await);
    // An instance's first caller counts even so, since it cannot know the sale's hours yet.
    crowd[0].buy(sale).await;
    rush(&early, sale).await;
    site.advance(Duration::from_mins(1));
    for _ in 0..2 {
        rush(&crowd, sale).await;
        site.advance(MEMORY);
    }
    let wanted = json!({"people": 12, "turnedAway": 10, "wouldHavePaid": 10 * PRICE});
    assert_eq!(demand(&site, sale).await, wanted);

    site.drain(Queue::Orders).await;
    crowd[0].buy(VoucherId(1)).await;
    site.sweep().await;
    site.empty_redis().await;
    assert_eq!(demand(&site, sale).await, wanted);
}

#[tokio::test]
async fn entrants_count_until_they_have_an_offer() {
    let site = Site::start_stopped().await;
    let sale = site.new_draw(json!({"stock": 2})).await;
    let entrants = site.entrants(sale, 5).await;
    entrants[0].buy(sale).await;
    let figures = |turned_away: u64, line: Value| json!({"people": 5, "turnedAway": turned_away, "wouldHavePaid": turned_away * PRICE, "line": line});
    assert_eq!(demand(&site, sale).await, figures(3, json!({"entries": 5, "waiting": 0, "offers": 0})));
    site.make_draw(sale).await;
    site.admin().await.change_stock(sale, 2, "more").await.data();
    assert_eq!(demand(&site, sale).await, figures(1, json!({"entries": 5, "waiting": 1, "offers": 4})));
}

#[tokio::test]
async fn a_sale_that_ends_before_its_draw_has_turned_everybody_away() {
    let site = Site::start_stopped().await;
    let sale = site.new_draw(json!({"stock": 2})).await;
    site.entrants(sale, 3).await;
    site.admin().await.post(&format!("/voucher/{sale}/end"), Value::Null).await.data();
    assert_eq!(demand(&site, sale).await["turnedAway"], 3);
}
