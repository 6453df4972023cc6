//! Nobody is passed over, at the moments at which that is hardest.

use std::time::Duration;

use futures::future::join_all;
use harness::{Client, ENTERING, MEMORY, Site, TIME_TO_PAY, eventually, numbers, rows, rush, standings};
use platform::queue::Queue;
use redis::AsyncCommands;
use sales::{SaleKeys, line::draw::NUMBERS_PER_PART, orders::Status};
use serde_json::{Value, json};
use types::ids::VoucherId;

use crate::{
    draws::{frozen_text, hash, in_drawn_order, line_by_the_rule, published},
    waiting_list::SoldOut,
};

async fn count(site: &Site, query: &'static str) -> i64 {
    sqlx::query_scalar(query).fetch_one(site.app.db()).await.unwrap()
}

/// A sale's keys, as a snapshot of Redis has them.
struct Snapshot(Vec<(String, Option<Vec<u8>>)>);

impl Snapshot {
    async fn of(site: &Site, sale: VoucherId) -> Self {
        let SaleKeys { terms, holders, buyers, outbox, ended, tries, withdrawals } = SaleKeys::of(&site.app, sale);
        let mut keys = Vec::new();
        for key in [terms, holders, buyers, outbox, ended, tries, withdrawals] {
            let dump = redis::cmd("DUMP").arg(&key).query_async(&mut site.app.redis()).await.unwrap();
            keys.push((key, dump));
        }
        Self(keys)
    }

    async fn restore(&self, site: &Site) {
        let mut redis = site.app.redis();
        for (key, dump) in &self.0 {
            redis.del::<_, ()>(key).await.unwrap();
            if let Some(dump) = dump {
                redis::cmd("RESTORE").arg(key).arg(0).arg(dump).query_async::<()>(&mut redis).await.unwrap();
            }
        }
    }
}

#[tokio::test]
async fn an_entry_that_meets_the_freeze_is_in_the_list_or_is_told_that_it_is_not() {
    let site = Site::start_stopped().await;
    let (sale, (slow, mysql)) = (site.new_draw(json!({})).await, site.with_mysql_proxy().await);
    let (crowd, straggler) = (site.users(40).await, site.user().await.on(&slow));
    let (mut replies, gate) = (Vec::new(), mysql.hold_at("INSERT INTO draw_entries"));
    let freeze_amid_entries = async {
        // The clock stays short of the draw's time, so only the freeze itself can turn an entry away.
        let freeze = async {
            let has_some = async || (count(&site, "SELECT COUNT(*) FROM draw_entries").await > 5).then_some(());
            eventually("some had entered", has_some).await;
            sales::line::draw::freeze(site.app.db(), sale).await.unwrap();
        };
        replies = tokio::join!(join_all(crowd.iter().map(|user| user.enter(sale))), freeze).0;
    };
    let late = gate.interleave(straggler.enter(sale), freeze_amid_entries).await.data();
    assert_eq!((&late["state"], &late["number"]), (&json!("waiting"), &Value::Null));

    site.make_draw(sale).await;
    let entries: Vec<Value> = replies.iter().map(|reply| reply.data()).collect();
    let mut numbers: Vec<&str> = entries.iter().filter_map(|entry| entry["number"].as_str()).collect();
    numbers.sort_unstable();
    assert_eq!(frozen_text(&site, sale).await.lines().collect::<Vec<_>>(), numbers);
    let mut places: Vec<u64> = entries.iter().chain([&late]).filter_map(|entry| entry["place"].as_u64()).collect();
    places.sort_unstable();
    assert_eq!(places, Vec::from_iter(numbers.len() as u64 + 1..=41), "the others stand behind them all");
}

#[tokio::test]
async fn a_draw_reads_one_page_of_entries_for_each_page() {
    let site = Site::start_stopped().await;
    let sale = site.new_draw(json!({})).await;
    let enter = format!(
        "INSERT INTO users (id, nick_name, created_at) SELECT n, 'entrant', NOW() FROM {};
         INSERT INTO draw_entries (voucher_id, number, user_id)
         SELECT {sale}, LEFT(SHA2(id, 256), 32), id FROM users WHERE nick_name = 'entrant';
         ANALYZE TABLE draw_entries",
        numbers(30_000)
    );
    rows(&site, &enter).await;
    site.make_draw(sale).await;
    let most_rows = "SELECT MAX(sum_rows_examined DIV count_execute)
                     FROM performance_schema.prepared_statements_instances
                       JOIN performance_schema.threads ON thread_id = owner_thread_id
                     WHERE processlist_db = DATABASE() AND count_execute > 0 AND sql_text LIKE '%ORDER BY number%'";
    let most_rows: u32 = rows(&site, most_rows).await[0].parse().unwrap();
    assert!(most_rows <= NUMBERS_PER_PART, "{most_rows}");
}

/// More than one part of numbers, more than one write of turns, and more than one batch of offers.
#[tokio::test]
async fn a_draw_that_dies_or_runs_twice_gives_the_same_line_and_one_offer_each() {
    let site = Site::start_stopped().await;
    let (sale, db) = (site.new_draw(json!({"stock": 450})).await, site.app.db());
    let people = sqlx::query(
        "INSERT INTO users (nick_name, created_at)
         SELECT 'entrant', NOW() FROM JSON_TABLE(?, '$[*]' COLUMNS (nth FOR ORDINALITY)) AS people",
    );
    people.bind(json!(vec![0; 25_001]).to_string()).execute(db).await.unwrap();
    let enter = "INSERT INTO draw_entries (voucher_id, number, user_id)
                 SELECT ?, LEFT(SHA2(id, 256), 32), id FROM users WHERE nick_name = 'entrant'";
    sqlx::query(enter).bind(sale).execute(db).await.unwrap();
    site.advance(ENTERING);

    let die_at = async |text: &str| {
        let (dying, mysql) = site.with_mysql_proxy().await;
        let until_it_fails = eventually("it died", async || (!dying.step_line(sale).await).then_some(()));
        mysql.hold_at(text).interleave(until_it_fails, async { mysql.cut() }).await;
    };
    die_at("UPDATE draws SET digest").await;
    let (text, seed) = (
        sqlx::query_scalar("SELECT numbers FROM draw_parts ORDER BY part"),
        sqlx::query_scalar("SELECT seed FROM draws"),
    );
    let (parts, seed): (Vec<String>, String) = (text.fetch_all(db).await.unwrap(), seed.fetch_one(db).await.unwrap());
    let first_of_second_write = sqlx::query_scalar(
        "SELECT user_id FROM draw_entries ORDER BY SHA2(CONCAT(CONVERT(? USING ascii), number), 256) LIMIT 1 OFFSET 10000",
    );
    let user: u64 =
        first_of_second_write.bind(format!("{seed}:{}::", hash(&parts.concat()))).fetch_one(db).await.unwrap();
    die_at(&format!("[{user},")).await;
    assert_eq!(count(&site, "SELECT COUNT(*) FROM line_turns").await, 10_000);
    assert_eq!(published(&site, sale).await["seed"], Value::Null);

    eventually("the draw was made and served", async || {
        assert_eq!(tokio::join!(site.step_line(sale), site.step_line(sale)), (true, true));
        (count(&site, "SELECT COUNT(*) FROM orders").await >= 450).then_some(())
    })
    .await;
    site.admin().await.change_stock(sale, 401, "more").await.data();
    die_at("INSERT INTO line_departures").await;
    assert_eq!(site.clean_statement(sale).await.live, 850);
    site.drain(Queue::Expiries).await;

    // MySQL's statistics are those of empty tables, and could make it compare every pair.
    let stored = sqlx::query_as(
        "SELECT number, orders.id IS NOT NULL
         FROM draw_entries STRAIGHT_JOIN line_turns AS turns FORCE INDEX (of_person) USING (voucher_id, user_id)
         LEFT JOIN orders ON orders.id = order_id AND orders.user_id = turns.user_id ORDER BY position",
    );
    let stored: Vec<(String, bool)> = stored.fetch_all(db).await.unwrap();
    let line = line_by_the_rule(&site, sale).await.into_iter().enumerate();
    assert!(stored == line.map(|(index, number)| (number, index < 851)).collect::<Vec<_>>());
    assert_eq!(site.clean_statement(sale).await.orders, [(Status::Unpaid, 851)].into());
}

#[tokio::test]
async fn an_order_that_expires_amid_a_crowd_goes_to_the_head_of_the_line() {
    let it = SoldOut::with_line_of(2).await;
    let (crowd, (expiry, redis)) = (it.site.users(30).await, it.site.with_redis_proxy().await);
    let hammer = async || {
        it.site.advance(MEMORY);
        assert!(rush(&crowd, it.sale).await.iter().all(|reply| reply.code() == "sold_out"));
    };
    it.site.advance(TIME_TO_PAY);
    // Between the commit and the call to Redis, during that call, and after it.
    tokio::join!(redis.hold_at("\"fate\"").interleave(expiry.deliver_expiry(it.order), hammer()), hammer());
    hammer().await;
    assert_eq!(it.standings().await, "offered 1");
    let heard = redis.heard();
    let call = heard.lines().find(|line| line.contains(&it.order.to_string())).unwrap();
    assert!(call.contains(&it.line[0].offer(it.sale).await.to_string()), "one call tells of both: {call}");
    it.site.clean_statement(it.sale).await;
}

#[tokio::test]
async fn a_unit_that_comes_free_as_somebody_joins_is_sold_or_offered_and_nothing_is_rejected() {
    for is_bought in [false, true] {
        let it = SoldOut::with_line_of(0).await;
        let (slow, mysql) = it.site.with_mysql_proxy().await;
        let (joiner, rival) = (it.site.user().await.on(&slow), it.site.user().await);
        let comes_free = async {
            it.holder.cancel(it.order).await.data();
            if is_bought {
                rival.win(it.sale).await;
            }
        };
        let joined = mysql.hold_at("BEGIN").interleave(joiner.enter(it.sale), comes_free).await;
        assert_eq!(joined.data()["place"], 1);
        assert_eq!(it.site.user().await.buy(it.sale).await.code(), "sold_out");

        // The rival's win is still in the queue, so MySQL takes its unit for free.
        it.site.drain(Queue::Expiries).await;
        it.site.drain(Queue::Orders).await;
        assert_eq!(joiner.standing(it.sale).await, if is_bought { "1" } else { "offered" });
        assert_eq!(it.site.clean_statement(it.sale).await.orders, [(Status::Unpaid, 1), (Status::Cancelled, 1)].into());
    }
}

#[tokio::test]
async fn whoever_joins_while_an_empty_line_hands_its_unit_back_is_offered_it() {
    let it = SoldOut::with_line_of(1).await;
    let (joiner, (expiry, redis)) = (it.site.user().await, it.site.with_redis_proxy().await);
    it.line[0].leave(it.sale).await.data();
    it.holder.cancel(it.order).await.data();
    let joins = async { assert_eq!(joiner.enter(it.sale).await.data()["place"], 1) };
    // The step has found nobody waiting, and asks Redis whether the race can open.
    assert!(redis.hold_at("EVALSHA").interleave(expiry.step_line(it.sale), joins).await);
    joiner.offer(it.sale).await;
    it.site.clean_statement(it.sale).await;
}

#[tokio::test]
async fn nobody_is_told_that_they_wait_until_redis_has_stopped_the_race() {
    let it = SoldOut::with_line_of(0).await;
    let (joiner, (cut_off, redis)) = (it.site.user().await, it.site.with_redis_proxy().await);
    let unlucky = joiner.on(&cut_off);
    let lost = redis.hold_at("\"handover\"").interleave(unlucky.enter(it.sale), async { redis.cut() });
    assert_eq!(lost.await.status, 503);
    assert_eq!(joiner.enter(it.sale).await.data()["place"], 1);

    it.holder.cancel(it.order).await.data();
    assert_eq!(it.site.user().await.buy(it.sale).await.code(), "sold_out");
    it.site.drain(Queue::Expiries).await;
    joiner.offer(it.sale).await;
    it.site.clean_statement(it.sale).await;
}

#[tokio::test]
async fn the_next_has_the_unit_if_the_head_leaves_is_banned_or_holds_an_order() {
    let it = SoldOut::with_line_of(4).await;
    let ([leaver, banned, owner, _], db) = (<&[Client; 4]>::try_from(&it.line[..]).unwrap(), it.site.app.db());
    sqlx::query("UPDATE users SET banned_at = NOW() WHERE id = ?").bind(banned.id).execute(db).await.unwrap();
    // As if they had won at the moment at which they joined.
    let hold = sqlx::query(
        "INSERT INTO orders (id, user_id, voucher_id, in_sale, status, price, created_at)
         VALUES (1, ?, ?, TRUE, 'unpaid', 1, NOW())",
    );
    hold.bind(owner.id).bind(it.sale).execute(db).await.unwrap();
    sqlx::query("UPDATE sales SET stock = 2, taken = 2, version = version + 1").execute(db).await.unwrap();
    sales::sync_all(&it.site.app, it.sale).await.unwrap();

    let (slow, mysql) = it.site.with_mysql_proxy().await;
    let is_offered = async {
        it.holder.cancel(it.order).await.data();
        leaver.offer(it.sale).await;
    };
    mysql.hold_at("BEGIN").interleave(leaver.on(&slow).leave(it.sale), is_offered).await.data();
    assert_eq!(it.standings().await, "missed missed missed offered");
    assert_eq!(it.site.clean_statement(it.sale).await.left, 0);
}

#[tokio::test]
async fn an_offer_that_ends_is_used_up_and_its_owner_may_join_at_the_end() {
    let it = SoldOut::with_line_of(2).await;
    it.holder.cancel(it.order).await.data();
    for round in 0..6 {
        let (owner, next) = (&it.line[round % 2], &it.line[1 - round % 2]);
        let offer = owner.offer(it.sale).await;
        if round % 3 == 0 {
            owner.cancel(offer).await.data();
        } else {
            it.site.advance(TIME_TO_PAY);
            tokio::join!(it.site.deliver_expiry(offer), it.site.deliver_expiry(offer));
        }
        assert_eq!(owner.entry(it.sale).await, json!({"state": "missed", "orderId": offer}));
        assert_eq!(next.standing(it.sale).await, if round < 5 { "offered" } else { "missed" });
        assert_eq!(owner.enter(it.sale).await.code(), if round < 4 { "ok" } else { "too_many_tries" });
    }
    it.site.drain(Queue::Expiries).await;
    it.holder.win(it.sale).await;
}

#[tokio::test]
async fn nobody_buys_past_a_draw_when_redis_is_emptied_or_rolled_back() {
    let site = Site::start_stopped().await;
    let (shop, begins) = (site.new_shop(json!({})).await, site.app.now() + Duration::from_mins(1));
    let sale = site.new_sale(json!({"shopId": shop, "beginTime": begins})).await;
    let as_a_race = Snapshot::of(&site, sale).await;
    let draw = json!({"beginTime": begins, "drawTime": begins + ENTERING, "payWithinSeconds": 600});
    site.admin().await.put(&format!("/voucher/{sale}"), harness::merged(site.sale_form(shop), draw)).await.data();
    site.advance(Duration::from_mins(1));
    let (entrants, outsider) = (site.entrants(sale, 2).await, site.user().await);

    as_a_race.restore(&site).await;
    let win = outsider.win(sale).await;
    site.drain(Queue::Orders).await;
    assert_eq!(outsider.status(win).await, "rejected");

    site.empty_redis().await;
    assert_eq!(site.user().await.buy(sale).await.code(), "draw_only");
    site.empty_redis().await;
    site.make_draw(sale).await;
    assert_eq!(site.user().await.buy(sale).await.code(), "sold_out");
    let entrants = join_all(entrants.iter().map(|entrant| site.log_in_as(entrant.id))).await;
    assert_eq!(standings(&in_drawn_order(&site, sale, &entrants).await, sale).await, "offered 1");
    site.clean_statement(sale).await;
}

#[tokio::test]
async fn nobody_buys_past_a_line_when_redis_is_emptied_or_rolled_back() {
    for has_taken_over in [false, true] {
        let site = Site::start_stopped().await;
        let (sale, holder) = (site.new_waiting_list(json!({})).await, site.user().await);
        let on_sale = Snapshot::of(&site, sale).await;
        let (order, waiter, outsider) = (holder.win(sale).await, site.user().await, site.user().await);
        site.drain(Queue::Orders).await;
        waiter.enter(sale).await.data();
        if has_taken_over {
            site.drain(Queue::Expiries).await;
        }
        // A pause keeps the unit free in MySQL, so that it is not the lack of units that stops the outsider.
        site.admin().await.post(&format!("/voucher/{sale}/pause"), Value::Null).await.data();
        holder.cancel(order).await.data();
        sqlx::query("UPDATE sales SET paused = FALSE").execute(site.app.db()).await.unwrap();
        site.advance(Duration::from_secs(5));

        on_sale.restore(&site).await;
        let win = outsider.win(sale).await;
        site.drain(Queue::Orders).await;
        assert_eq!(outsider.status(win).await, "rejected");

        site.empty_redis().await;
        assert_eq!(site.user().await.buy(sale).await.code(), "sold_out");
        site.sweep().await;
        site.log_in_as(waiter.id).await.offer(sale).await;
        site.clean_statement(sale).await;
    }
}

#[tokio::test]
async fn the_race_opens_again_only_when_redis_knows_of_every_offer() {
    let it = SoldOut::with_line_of(2).await;
    let (cut_off, redis) = it.site.with_redis_proxy().await;
    let admin = it.site.admin().await.on(&cut_off);
    let lost = redis.hold_at("\"fate\"").interleave(admin.change_stock(it.sale, 3, "more"), async { redis.cut() });
    assert_eq!(lost.await.status, 503);
    admin.on(&it.site).change_stock(it.sale, 3, "more").await.data();
    assert_eq!(it.standings().await, "offered offered");

    it.site.drain(Queue::Expiries).await;
    let replies = rush(&it.site.users(5).await, it.sale).await;
    assert_eq!(replies.iter().filter(|reply| reply.succeeded()).count(), 1);
    it.site.drain(Queue::Orders).await;
    assert_eq!(it.site.clean_statement(it.sale).await.orders, [(Status::Unpaid, 4)].into());
}

#[tokio::test]
async fn entering_does_not_wait_for_the_sales_lock() {
    let it = SoldOut::with_line_of(1).await;
    let (draw, user) = (it.site.new_draw(json!({})).await, it.site.user().await);
    let mut lock = it.site.app.db().pool().begin().await.unwrap();
    sqlx::query("SELECT * FROM sales JOIN vouchers ON id = voucher_id FOR UPDATE").execute(&mut *lock).await.unwrap();
    assert_eq!(user.enter(it.sale).await.data()["place"], 2);
    assert_eq!(user.enter(draw).await.data()["state"], "entered");
    lock.rollback().await.unwrap();
}
