//! A store's own customers, and its pages on another origin.

use std::collections::HashSet;

use futures::future::join_all;
use harness::{Client, Reply, Site, new_phone};
use platform::queue::Queue;
use reqwest::Method;
use serde_json::{Value, json};

const STORE: &str = "https://store.example.com";

async fn site_key(site: &Site) -> Client {
    site.admin().await.new_key(json!({})).await
}

async fn open(key: &Client, id: &str) -> String {
    key.post("/partner/sessions", json!({"externalId": id})).await.code()
}

#[tokio::test]
async fn an_id_has_one_account_and_only_the_very_same_id_has_it() {
    let site = Site::start().await;
    let key = site_key(&site).await;
    let racing = join_all((0..8).map(|_| key.customer("Ann"))).await;
    let mut accounts: HashSet<_> = racing.iter().map(|customer| customer.id).collect();
    assert!(!accounts.insert(site_key(&site).await.customer("Ann").await.id) && accounts.len() == 1);
    for other in ["ann", "Ann ", " Ann", "Änn", "Ａnn", &"客".repeat(128)] {
        assert!(accounts.insert(key.customer(other).await.id), "{other}");
    }
    for wrong in ["", " ", "a\nb", &"a".repeat(129)] {
        assert_eq!(open(&key, wrong).await, "invalid_input", "{wrong}");
    }
}

#[tokio::test]
async fn a_customer_buys_is_found_and_closes_without_a_phone() {
    let pictures = tempfile::tempdir().unwrap();
    let site = Site::start_with(|settings| settings.picture_dir = Some(pictures.path().into())).await;
    let (key, admin, sale) = (site_key(&site).await, site.admin().await, site.new_sale(json!({})).await);
    let customer = key.customer("c-17").await;
    let order = customer.win(sale).await;
    site.drain(Queue::Orders).await;
    site.drain(Queue::Notices).await;
    key.get(&format!("/merchant/orders/{order}")).await.data();
    assert_eq!(admin.ids_at("/admin/users?q=c-17").await, [customer.id.0]);
    assert_eq!(admin.get(&format!("/admin/users/{}", customer.id)).await.data()["externalId"], "c-17");
    assert!(customer.get("/user/data").await.text.contains("c-17"));

    customer.cancel(order).await.data();
    customer.delete("/user/me").await.data();
    site.sweep().await;
    assert_ne!(key.customer("c-17").await.id, customer.id);
}

#[tokio::test]
async fn a_key_gets_no_session_of_somebody_who_is_banned_or_has_a_role() {
    let site = Site::start().await;
    let key = site_key(&site).await;
    let (banned, promoted) = (key.customer("banned").await, key.customer("promoted").await);
    site.admin().await.put(&format!("/admin/users/{}/ban", banned.id), json!({"reason": "刷单"})).await.data();
    assert_eq!(open(&key, "banned").await, "banned");

    // A role is given to a phone or a mail address, and a customer cannot add one.
    let phone = new_phone();
    let login = json!({"phone": phone, "code": site.code_for(&phone).await});
    assert_eq!(promoted.put("/user/logins", login).await.code(), "confirmation_needed");
    sqlx::query("UPDATE users SET is_admin = TRUE WHERE id = ?")
        .bind(promoted.id)
        .execute(site.app.db())
        .await
        .unwrap();
    assert_eq!(open(&key, "promoted").await, "forbidden");
}

async fn from(origin: &str, caller: &Client, method: Method, path: &str) -> Reply {
    Reply::to(caller.request(method, path).header("origin", origin).header("access-control-request-method", "POST"))
        .await
}

#[tokio::test]
async fn a_listed_origin_may_call_with_a_token_and_never_with_the_cookie() {
    let unlisted = Site::start().await;
    let site = unlisted.instance(|settings| settings.allowed_origins = vec![STORE.to_owned()]).await;
    let (user, nobody) = (site.user().await, site.anonymous());
    let preflight = from(STORE, &nobody, Method::OPTIONS, "/voucher-order/seckill/1").await;
    assert_eq!((preflight.status, preflight.header("access-control-allow-origin")), (200, STORE));
    assert!(preflight.header("access-control-allow-headers").contains("authorization"));
    assert_eq!(preflight.header("access-control-allow-credentials"), "");

    for (caller, path, code) in
        [(&user, "/user/me", "ok"), (&nobody, "/user/me", "unauthorized"), (&nobody, "/sales", "ok")]
    {
        let reply = from(STORE, caller, Method::GET, path).await;
        assert_eq!((reply.code().as_str(), reply.header("access-control-allow-origin")), (code, STORE));
        // A countdown needs the first two, and the check of a draw the last.
        assert_eq!(reply.header("access-control-expose-headers"), "age,date,etag,retry-after,x-parts");
    }
    // A cache must not give one origin's copy to another, nor the copy of a request that named none.
    assert_eq!(nobody.get("/sales").await.header("vary"), "origin");
    for (origin, site) in [("https://store.example.com:8443", &site), ("null", &site), (STORE, &unlisted)] {
        for method in [Method::OPTIONS, Method::GET] {
            assert_eq!(
                from(origin, &site.anonymous(), method, "/sales").await.header("access-control-allow-origin"),
                ""
            );
        }
    }

    let cookie = format!("stampede_session={}", user.token.as_ref().unwrap());
    let by_cookie = || nobody.request(Method::GET, "/user/me").header("cookie", &cookie);
    assert_ne!(Reply::to(by_cookie()).await.data(), Value::Null);
    assert_eq!(Reply::to(by_cookie().header("origin", STORE)).await.code(), "unauthorized");
}
