//! What each key may call is in `access/table.txt`.

use std::{num::NonZeroU32, time::Duration};

use harness::{Client, Site, new_phone};
use operator::admin;
use serde_json::{Value, json};

/// What a key is told on a route for staff, and on one for owners.
async fn reach(key: &Client, shop: u64) -> [String; 2] {
    let (sales, log) = (format!("/merchant/shops/{shop}/sales"), format!("/merchant/shops/{shop}/acts"));
    [key.get(&sales).await.code(), key.get(&log).await.code()]
}

async fn keys_of(caller: &Client, shop: u64) -> Value {
    caller.get(&format!("/merchant/keys?shopId={shop}")).await.data()
}

#[tokio::test]
async fn a_key_is_shown_once_named_in_the_log_and_revoked_at_once() {
    let site = Site::start_stopped().await;
    let shop = site.new_shop(json!({})).await;
    let (owner, staff) = (site.appointed("owner", shop).await, site.staff_of(shop).await);
    let key = owner.new_key(json!({"name": " 仓库 ERP ", "shopId": shop})).await;
    let secret = key.token.clone().unwrap();
    let listed = keys_of(&owner, shop).await;
    assert_eq!((&listed[0]["name"], listed[0].get("lastUseTime")), (&json!("仓库 ERP"), None));
    assert!(secret.ends_with(listed[0]["lastFour"].as_str().unwrap()) && !listed.to_string().contains(&secret[9..41]));
    assert_eq!(keys_of(&staff, shop).await, json!([]));

    site.empty_redis().await;
    let bearer = Client { token: Some(format!("Bearer {secret}")), ..key.clone() };
    bearer.post("/voucher/seckill", site.sale_form(shop)).await.data();
    let first_use = site.app.now();
    site.advance(Duration::from_secs(30));
    let log = key.get(&format!("/merchant/shops/{shop}/acts")).await.data();
    let maker = owner.get("/user/me").await.data()["nickName"].take();
    assert_eq!((&log[0]["byName"], &log[0]["keyMakerName"]), (&json!("仓库 ERP"), &maker));
    assert_eq!((&log[1]["action"], &log[1]["subjectName"]), (&json!("create_key"), &json!("仓库 ERP")));
    assert_eq!(keys_of(&owner, shop).await[0]["lastUseTime"], json!(first_use), "not every request writes");
    assert_eq!(owner.get(&format!("/user/{}", key.id)).await.data(), Value::Null, "a key is nobody");

    for _ in 0..2 {
        owner.delete(&format!("/merchant/keys/{}", key.id)).await.data();
    }
    assert_eq!(reach(&key, shop).await, ["unauthorized"; 2]);
    assert_eq!(keys_of(&owner, shop).await, json!([]));
    let log = owner.get(&format!("/merchant/shops/{shop}/acts")).await.data();
    assert_eq!([&log[0]["action"], &log[1]["action"]], ["revoke_key", "create_voucher"]);

    let own = staff.new_key(json!({"shopId": shop})).await;
    staff.delete(&format!("/merchant/keys/{}", own.id)).await.data();
    assert_eq!(owner.post("/merchant/keys", json!({"name": "all"})).await.code(), "forbidden");
    assert_eq!(
        site.admin().await.post("/merchant/keys", json!({"name": "a", "shopId": 404})).await.code(),
        "not_found"
    );
}

#[tokio::test]
async fn a_key_loses_what_its_maker_loses() {
    let site = Site::start().await;
    let (shop, other_shop, admin) =
        (site.new_shop(json!({})).await, site.new_shop(json!({})).await, site.admin().await);
    let phone = new_phone();
    let maker = site.log_in_by_sms(&phone).await;
    for at in [shop, other_shop] {
        admin.post(&format!("/merchant/shops/{at}/staff"), json!({"phone": phone, "role": "staff"})).await.data();
    }
    let (role, ban) = (format!("/merchant/shops/{shop}/staff/{}", maker.id), format!("/admin/users/{}/ban", maker.id));
    admin.put(&role, json!({"role": "owner"})).await.data();
    let key = maker.new_key(json!({"shopId": shop})).await;
    let other_key = maker.new_key(json!({"shopId": other_shop})).await;
    assert_eq!(reach(&key, shop).await, ["ok"; 2]);
    assert_eq!(reach(&key, other_shop).await, ["forbidden"; 2]);

    admin.put(&role, json!({"role": "staff"})).await.data();
    assert_eq!(reach(&key, shop).await, ["ok", "forbidden"]);
    admin.put(&ban, json!({"reason": "刷单"})).await.data();
    assert_eq!(reach(&key, shop).await, ["forbidden"; 2]);
    admin.delete(&ban).await.data();
    admin.delete(&role).await.data();
    assert_eq!(reach(&key, shop).await, ["forbidden"; 2]);
    assert_eq!(keys_of(&admin, shop).await[0]["works"], false);

    admin::grant_admin(&site.app, &phone, None).await.unwrap();
    let maker = site.log_in_as(maker.id).await;
    let site_key = maker.new_key(json!({})).await;
    site_key.get("/admin/bans").await.data();
    admin::revoke_admin(&site.app, &phone, None).await.unwrap();
    assert_eq!(site_key.get("/admin/bans").await.code(), "forbidden");
    assert_eq!(site_key.post("/partner/sessions", json!({"externalId": "a"})).await.code(), "forbidden");

    assert_eq!(reach(&other_key, other_shop).await, ["ok", "forbidden"]);
    maker.delete("/user/me").await.data();
    assert_eq!(reach(&other_key, other_shop).await, ["forbidden"; 2]);
}

#[tokio::test]
async fn after_a_lost_reply_a_repeat_gives_a_key_that_works_and_makes_no_second() {
    let site = Site::start().await;
    let (shop, admin) = (site.new_shop(json!({})).await, site.admin().await);
    let form = json!({"name": "ERP", "shopId": shop, "operationId": "a"});
    let (lost, repeated) = (admin.new_key(form.clone()).await, admin.new_key(form.clone()).await);
    assert_eq!((lost.id, keys_of(&admin, shop).await.as_array().unwrap().len()), (repeated.id, 1));
    assert_eq!(reach(&lost, shop).await, ["unauthorized"; 2]);
    assert_eq!(reach(&repeated, shop).await, ["ok"; 2]);

    assert_eq!(admin.post("/merchant/keys", form).await.code(), "operation_reused");
    assert_eq!(reach(&repeated, shop).await, ["ok"; 2], "a late repeat does not replace a key that is in use");
}

#[tokio::test]
async fn each_key_has_its_own_limit_and_a_made_up_one_costs_no_query() {
    let site = Site::start_with(|settings| settings.key_requests_per_minute = NonZeroU32::new(3).unwrap()).await;
    let (admin, (instance, mysql)) = (site.admin().await, site.with_mysql_proxy().await);
    let (key, other) = (admin.new_key(json!({})).await.on(&instance), admin.new_key(json!({})).await);
    for _ in 0..3 {
        key.get("/admin/bans").await.data();
    }
    mysql.heard();
    assert_eq!(key.get("/admin/bans").await.code(), "rate_limited");
    let made_up = Client { token: Some(format!("stampede_{}", "7".repeat(48))), ..key.clone() };
    assert_eq!(made_up.get("/admin/bans").await.code(), "unauthorized");
    assert_eq!(mysql.heard(), "");

    other.get("/admin/bans").await.data();
    key.customer("sessions have a limit of their own").await;
}

#[tokio::test]
async fn a_shop_has_at_most_fifty_keys_that_are_not_revoked() {
    let site = Site::start().await;
    let (shop, admin) = (site.new_shop(json!({})).await, site.admin().await);
    let form = json!({"name": "ERP", "shopId": shop});
    let first = admin.new_key(form.clone()).await;
    for _ in 1..50 {
        admin.new_key(form.clone()).await;
    }
    assert_eq!(admin.post("/merchant/keys", form.clone()).await.code(), "invalid_input");
    admin.new_key(json!({})).await;
    admin.delete(&format!("/merchant/keys/{}", first.id)).await.data();
    admin.new_key(form).await;
    assert_eq!(keys_of(&admin, shop).await.as_array().unwrap().len(), 50);
}
