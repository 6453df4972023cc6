//! Sessions when Redis is emptied or rolled back, and what that costs MySQL.

use std::{collections::HashMap, num::NonZeroU32, time::Duration};

use accounts::{
    keys::UserTag,
    sessions::{self, upkeep},
};
use futures::future::join_all;
use harness::{Client, Site, new_phone};
use redis::AsyncCommands;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use types::{ids::OrderId, time::Time};

const DAY: Duration = Duration::from_hours(24);
/// The last key and the first argument of the script that restores an open session.
const RESTORING: &str = ":sessions\r\n$6\r\n300000\r\n";

/// Asks by a purchase, which does not read the user from MySQL, and so has only the session to go by.
async fn is_open(user: &Client) -> bool {
    match user.post("/voucher-order/seckill/0", Value::Null).await.code().as_str() {
        "not_found" => true,
        "unauthorized" => false,
        other => panic!("the answer is {other}"),
    }
}

async fn open_ones<const N: usize>(users: [&Client; N]) -> Vec<bool> {
    join_all(users.map(is_open)).await
}

/// What the site's users have in Redis.
struct Snapshot(HashMap<String, Vec<u8>>);

impl Snapshot {
    async fn of(site: &Site) -> Self {
        let mut dumps = HashMap::new();
        for key in site.redis_keys().await.into_iter().filter(|key| key.contains("{lane:")) {
            let dump: Option<Vec<u8>> = redis::cmd("DUMP").arg(&key).query_async(&mut site.app.redis()).await.unwrap();
            dumps.extend(dump.map(|dump| (key, dump)));
        }
        Self(dumps)
    }

    async fn roll_back(&self, site: &Site) {
        site.empty_redis().await;
        for (key, dump) in &self.0 {
            let mut restore = redis::cmd("RESTORE");
            restore.arg(key).arg(60_000).arg(dump).exec_async(&mut site.app.redis()).await.unwrap();
        }
    }
}

/// A session as the release before MySQL held them made it.
async fn earlier_session(site: &Site, user: &Client) -> Client {
    let token = (u128::from(user.id.0) << 96) | (rand::random::<u128>() >> 32);
    let digest = format!("{:032x}", u128::from_be_bytes(Sha256::digest(token.to_be_bytes())[..16].try_into().unwrap()));
    let (key, value) = (UserTag::from(user.id).sessions_key(&site.app), (site.app.now() + DAY).millis());
    site.app.redis().hset::<_, _, _, ()>(key, digest, format!("{}:{value}", user.id)).await.unwrap();
    Client { token: Some(format!("{token:032x}")), ..user.clone() }
}

fn made_up(site: &Site, tag: u32) -> Client {
    Client { token: Some(format!("{tag:08x}{}", "7".repeat(24))), ..site.anonymous() }
}

/// As other instances would leave a bucket, but for longer than a test can take.
async fn use_up_restores(site: &Site, kind: &str) {
    let bucket = site.app.key(format_args!("restores:{kind}"));
    site.app.redis().set_ex::<_, _, ()>(bucket, 1000, 600).await.unwrap();
}

#[tokio::test]
async fn every_way_to_end_a_session_outlasts_a_loss_and_a_rollback() {
    let pictures = tempfile::tempdir().unwrap();
    let site = Site::start_at(Time::now(), |settings| settings.picture_dir = Some(pictures.path().into())).await;
    let [leaving, banned, closing, stalest] = <[Client; 4]>::try_from(site.users(4).await).ok().unwrap();
    let (staying, changing) = (site.log_in_as(leaving.id).await, site.log_in_by_sms(&new_phone()).await);
    let (thief, admin) = (site.log_in_as(changing.id).await, site.admin().await);
    // So that the snapshot has heard of an earlier ending in this user's lane.
    site.log_in_as(leaving.id).await.post("/user/logout", Value::Null).await.data();
    site.sweep().await;
    let snapshot = Snapshot::of(&site).await;

    site.advance(Duration::from_secs(1));
    leaving.post("/user/logout", Value::Null).await.data();
    changing.put("/user/password", json!({"newPassword": "a long passphrase"})).await.data();
    admin.put(&format!("/admin/users/{}/ban", banned.id), json!({"reason": "刷单"})).await.data();
    admin.delete(&format!("/admin/users/{}/ban", banned.id)).await.data();
    closing.delete("/user/me").await.data();
    let mut newest = stalest.clone();
    for _ in 0..20 {
        // The limit on a user's sessions counts those that Redis has lost too.
        site.empty_redis().await;
        newest = site.log_in_as(stalest.id).await;
    }
    let (ended, open) = ([&leaving, &thief, &banned, &closing, &stalest], [&staying, &changing, &newest]);

    site.empty_redis().await;
    assert_eq!((open_ones(ended).await, open_ones(open).await), (vec![false; 5], vec![true; 3]));

    // Long after, when the sweeper has stopped looking at these endings.
    site.advance(DAY);
    site.sweep().await;
    snapshot.roll_back(&site).await;
    assert_eq!(open_ones(ended).await, [true; 5]);
    site.sweep().await;
    assert_eq!((open_ones(ended).await, open_ones(open).await), (vec![false; 5], vec![true; 3]));
}

#[tokio::test]
async fn sessions_that_a_password_reset_or_a_new_phone_ends_stay_ended() {
    let site = Site::start().await;
    let phone = new_phone();
    let (forgetful, moving) = (site.log_in_by_sms(&phone).await, site.log_in_by_sms(&new_phone()).await);
    let left_behind = site.log_in_as(moving.id).await;
    let snapshot = Snapshot::of(&site).await;

    // Also so that a second code can be sent at once.
    site.empty_redis().await;
    let reset = json!({"phone": phone, "code": site.code_for(&phone).await, "newPassword": "a long passphrase"});
    let after_reset = site.client_of(&site.anonymous().post("/user/password", reset).await).await;
    sessions::confirm(&site.app, moving.token.as_ref().unwrap().parse().unwrap()).await.unwrap();
    let phone = new_phone();
    moving.put("/user/logins", json!({"phone": phone, "code": site.code_for(&phone).await})).await.data();
    let everybody = [&forgetful, &left_behind, &after_reset, &moving];

    site.empty_redis().await;
    assert_eq!(open_ones(everybody).await, [false, false, true, true]);
    snapshot.roll_back(&site).await;
    upkeep::end_revived(&site.app).await.unwrap();
    assert_eq!(open_ones(everybody).await, [false, false, true, true]);
}

#[tokio::test]
async fn a_logout_that_races_a_restore_ends_the_restored_copy() {
    let site = Site::start().await;
    let (user, (slow, redis)) = (site.user().await, site.with_redis_proxy().await);
    let (token, on_slow) = (user.token.as_ref().unwrap().parse().unwrap(), user.on(&slow));
    site.empty_redis().await;
    let mut logout = Box::pin(sessions::close(&site.app, user.id, token));
    let has_to_wait = async { assert!(tokio::time::timeout(Duration::from_millis(300), &mut logout).await.is_err()) };
    redis.hold_at(RESTORING).interleave(is_open(&on_slow), has_to_wait).await;
    logout.await.unwrap();
    assert!(!is_open(&user).await);
}

#[tokio::test]
async fn a_second_loss_just_after_a_restore_logs_nobody_out() {
    let site = Site::start().await;
    let (user, (slow, redis)) = (site.user().await, site.with_redis_proxy().await);
    let (on_slow, sessions) = (user.on(&slow), UserTag::from(user.id).sessions_key(&site.app));
    let lose = async || site.app.redis().del::<_, ()>(&sessions).await.unwrap();
    // The first restore also loads the scripts.
    for _ in 0..2 {
        lose().await;
        assert!(is_open(&on_slow).await, "a Redis that is full may drop any one key");
    }

    lose().await;
    let (restoring, mut second_try) = (redis.hold_at(RESTORING), None);
    let lose_again = async {
        restoring.interleave(async {}, async { second_try = Some(redis.hold_at("EVALSHA")) }).await;
        second_try.unwrap().interleave(async {}, lose()).await;
    };
    let (reply, ()) = tokio::join!(on_slow.get("/credit"), lose_again);
    assert_eq!(reply.code(), "busy");
    assert!(is_open(&on_slow).await);
}

#[tokio::test]
async fn a_loss_costs_one_query_for_each_user_and_nothing_else_costs_any() {
    let site = Site::start_stopped().await;
    let (instance, counter) = site.with_query_counter().await;
    let (user, gone) = (site.user().await.on(&instance), site.user().await.on(&instance));
    let second = site.log_in_as(user.id).await.on(&instance);
    let resume = async |user: &Client| {
        let token = user.token.as_ref().unwrap().parse().unwrap();
        sessions::resume(&instance.app, token).await.unwrap().is_some()
    };
    let queries = async |user: &Client, is_open: bool| {
        counter.cost_of(async { assert_eq!(resume(user).await, is_open) }).await.queries
    };
    gone.post("/user/logout", Value::Null).await.data();
    assert!(!resume(&gone).await);
    assert_eq!(queries(&gone, false).await, 0, "Redis knows that it has ended");
    site.advance(DAY);
    assert_eq!(queries(&user, true).await, 0, "the expiry slides in Redis alone");

    site.empty_redis().await;
    assert_eq!([queries(&user, true).await, queries(&user, true).await, queries(&second, true).await], [1, 0, 0]);

    site.advance(Duration::from_mins(3));
    upkeep::end_revived(&instance.app).await.unwrap();
    let again = counter.cost_of(async { upkeep::end_revived(&instance.app).await.unwrap() }).await;
    assert_eq!(again.queries, 1, "an ending that Redis has heard of is not read again");
}

#[tokio::test]
async fn made_up_tokens_cost_one_query_together_and_real_ones_have_their_own_allowance() {
    let site = Site::start_at(Time::now(), |settings| settings.session_restores_per_second = NonZeroU32::MIN).await;
    let ((instance, mysql), users) = (site.with_mysql_proxy().await, site.users(2).await);
    site.empty_redis().await;
    assert_eq!(made_up(&instance, 1).get("/user/me").await.code(), "unauthorized");
    assert!(mysql.heard().contains("FROM sessions"), "it may be from before tokens were signed");

    use_up_restores(&site, "unsigned").await;
    for tag in 2..50 {
        assert_eq!(made_up(&instance, tag).get("/user/me").await.code(), "unauthorized");
    }
    assert!(!mysql.heard().contains("SELECT"));
    users[0].on(&instance).get("/user/me").await.data();

    use_up_restores(&site, "signed").await;
    let early = users[1].get("/user/me").await;
    assert_eq!((early.code().as_str(), early.header("retry-after")), ("busy", "1"));
}

#[tokio::test]
async fn the_sweeper_stores_how_far_an_expiry_has_slid_and_deletes_what_has_expired() {
    let site = Site::start_stopped().await;
    let (regular, absent) = (site.user().await, site.user().await);
    site.advance(DAY * 20);
    assert!(is_open(&regular).await);
    site.sweep().await;
    site.advance(DAY * 20);
    site.empty_redis().await;
    assert_eq!(open_ones([&regular, &absent]).await, [true, false]);
    site.sweep().await;
    let left: Vec<u64> = sqlx::query_scalar("SELECT holder FROM sessions").fetch_all(site.app.db()).await.unwrap();
    assert_eq!(left, [regular.id.0]);
}

#[tokio::test]
async fn a_session_that_only_redis_has_works_becomes_durable_and_stays_ended() {
    let site = Site::start().await;
    let (idle, active) = (site.user().await, site.user().await);
    let (idle, kept) = (earlier_session(&site, &idle).await, earlier_session(&site, &active).await);
    let ended = earlier_session(&site, &active).await;
    // As the migration leaves it for users who were there before.
    sqlx::query("UPDATE session_adoption SET below = ?").bind(u64::MAX).execute(site.app.db()).await.unwrap();
    assert_eq!(open_ones([&idle, &kept, &ended]).await, [true; 3]);

    let snapshot = Snapshot::of(&site).await;
    ended.post("/user/logout", Value::Null).await.data();
    snapshot.roll_back(&site).await;
    upkeep::adopt_earlier(&site.app).await.unwrap();
    site.empty_redis().await;
    assert_eq!(open_ones([&idle, &kept, &ended]).await, [true, true, false]);
}

#[tokio::test]
async fn made_up_tokens_cannot_keep_an_unsigned_session_from_coming_back() {
    let site = Site::start_stopped().await;
    let users = site.users(OrderId::LANES as usize + 1).await;
    // The first and the last share a lane.
    let (first, last) = (earlier_session(&site, &users[0]).await, earlier_session(&site, users.last().unwrap()).await);
    let other = earlier_session(&site, &users[1]).await;
    for user in [&first, &last, &other] {
        // A login stores the user's earlier sessions.
        site.log_in_as(user.id).await;
    }

    site.empty_redis().await;
    let in_their_lane = made_up(&site, UserTag::from(first.id).lane() + 7 * OrderId::LANES);
    assert!(!is_open(&in_their_lane).await);
    use_up_restores(&site, "unsigned").await;
    assert_eq!(open_ones([&first, &last, &in_their_lane]).await, [true, true, false]);
    assert_eq!(other.get("/user/me").await.code(), "busy", "its lane has to wait, but nobody is logged out");

    site.empty_redis().await;
    assert!(is_open(&other).await);
}
