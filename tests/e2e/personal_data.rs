//! Downloading one's data, and closing one's account.

use std::{path::Path, time::Duration};

use harness::{Client, PRICE, Reply, Site, new_phone, rows};
use platform::queue::Queue;
use reqwest::Method;
use serde_json::{Value, json};
use types::ids::{OrderId, VoucherId};

use crate::{
    bans::with_sessions_restored,
    import::{SAMPLE, import},
};

/// In every text that the person has typed.
const MARK: &str = "王小明";

/// Somebody who has used all of the site, and a friend.
struct Regular {
    site: Site,
    me: Client,
    friend: Client,
    phone: String,
    email: String,
    sale: VoucherId,
    friends_blog: u64,
    /// In a review, on the profile, never shown, and on a shop's page.
    pictures: [String; 4],
}

impl Regular {
    async fn start(pictures: &Path) -> Self {
        let site = Site::start_with_mail().await.instance(|s| s.picture_dir = Some(pictures.into())).await;
        let (phone, admin, friend) = (new_phone(), site.admin().await, site.user().await);
        let me = site.log_in_by_sms(&phone).await;
        let email = site.give_confirmed_email(&me).await;
        let pictures = [(); 4].map(|()| pictures::Name::new(me.id, "jpg").as_str().to_owned());
        for name in &pictures {
            pictures::put(&site.app, name, "image/jpeg", vec![0]).await.unwrap();
        }
        let shop = site.new_shop(json!({"images": format!("/imgs{}", pictures[3])})).await;
        admin.post(&format!("/merchant/shops/{shop}/staff"), json!({"phone": phone})).await.data();
        me.put("/user/info", json!({"nickName": MARK, "city": MARK, "introduce": MARK, "icon": pictures[1]}))
            .await
            .data();
        me.post("/user/sign", Value::Null).await.data();

        me.try_to_publish(shop, json!({"content": MARK, "images": pictures[0], "operationId": MARK})).await.data();
        let friends_blog = friend.try_to_publish(shop, json!({"images": pictures[0]})).await.data().as_u64().unwrap();
        me.post("/blog-comments", json!({"blogId": friends_blog, "content": MARK})).await.data();
        me.put(&format!("/blog/like/{friends_blog}/true"), Value::Null).await.data();
        for (fan, idol) in [(&me, &friend), (&friend, &me)] {
            fan.put(&format!("/follow/{}/true", idol.id), Value::Null).await.data();
        }

        admin.post("/credit/grant", json!({"userId": me.id, "amount": PRICE + 1, "operationId": "a"})).await.data();
        let sale = site.new_sale(json!({"shopId": shop, "kind": "goods"})).await;
        let (order, address) = (me.win(sale).await, json!({"name": MARK, "phone": phone, "line": MARK}));
        me.post(&format!("/voucher-order/{order}/pay"), json!({"method": "balance", "address": address})).await.data();
        admin.post(&format!("/merchant/orders/{order}/ship"), json!({"tracking": MARK})).await.data();
        admin.post(&format!("/voucher/{sale}/end"), Value::Null).await.data();
        Self { site, me, friend, phone, email, sale, friends_blog, pictures }
    }

    /// The columns, of any table, that hold something which identifies the person.
    async fn traces(&self) -> Vec<String> {
        let columns = "SELECT table_name, column_name FROM information_schema.columns
                       WHERE table_schema = DATABASE() AND data_type IN ('char', 'varchar', 'text', 'mediumtext', 'json')";
        let wanted = format!("{MARK}|{}|{}", self.phone, self.email);
        let searches = rows(&self.site, columns).await.into_iter().map(|column| {
            let (table, name) = column.split_once(' ').unwrap();
            format!("SELECT '{column}' FROM {table} WHERE CONVERT(`{name}` USING utf8mb4) REGEXP '{wanted}'")
        });
        rows(&self.site, &searches.collect::<Vec<_>>().join(" UNION ")).await
    }
}

async fn close(user: &Client, body: Value) -> Reply {
    user.send(Method::DELETE, "/user/me", body).await
}

#[tokio::test]
async fn the_download_has_all_that_is_mine_and_nothing_of_anybody_elses() {
    let folder = tempfile::tempdir().unwrap();
    let it = Regular::start(folder.path()).await;
    let data = it.me.get("/user/data").await.data();
    let first = |list: &str| &data["lists"][list][0];
    assert_eq!(first("account")["phone"], format!("+86{}", it.phone));
    assert_eq!(first("account")["noticeEmail"], it.email);
    assert_eq!((&first("orders")["address"], &first("comments")["content"]), (&json!(MARK), &json!(MARK)));
    assert!(first("orders")["history"]["shipped"].is_string() && first("orders")["id"].is_string());
    for list in ["orders", "payments", "reviews", "comments", "likes", "following", "signIns", "roles"] {
        assert_eq!(data["lists"][list].as_array().unwrap().len(), 1, "{list}");
    }
    assert!(data["more"] == false && !data.to_string().contains("password"));
    assert!(!it.friend.get("/user/data").await.text.contains(MARK));

    it.site.import_blogs(it.me.id.0, 250).await;
    for (part, reviews, more) in [(1, 200, true), (2, 51, false)] {
        let data = it.me.get(&format!("/user/data?part={part}")).await.data();
        assert_eq!((data["lists"]["reviews"].as_array().unwrap().len(), &data["more"]), (reviews, &json!(more)));
    }
}

#[tokio::test]
async fn closing_leaves_no_trace_of_the_person_and_the_books_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let it = Regular::start(folder.path()).await;
    let (site, me, friend) = (&it.site, &it.me, &it.friend);
    site.import_blogs(me.id.0, 201).await;
    site.drain(Queue::Orders).await;
    sales::orders::tally::add_up_all(&site.app).await.unwrap();
    let books = "CHECKSUM TABLE orders, payments, credit_entries, credit_balances";
    let (before, traces) = (rows(site, books).await, it.traces().await);
    assert!(traces.contains(&"deliveries phone".to_owned()) && traces.len() > 8, "{traces:?}");

    with_sessions_restored(site, me.id, async {
        close(me, Value::Null).await.data();
        assert_eq!(me.get("/credit").await.code(), "unauthorized");
    })
    .await;
    me.put("/user/info", json!({"city": MARK})).await.data();
    // As if the sweeper had finished with the account before the session came back.
    rows(site, "DELETE FROM erasures").await;
    site.sweep().await;
    site.advance(Duration::from_mins(3));
    site.sweep().await;
    site.sweep().await;

    assert_eq!(me.get("/credit").await.code(), "unauthorized", "the sweeper ends a session that came back");
    assert_eq!((it.traces().await, rows(site, books).await), (vec![], before));
    assert_eq!(sales::statement(&site.app, it.sale).await.map(|it| (it.ok, it.money.paid)).unwrap(), (true, PRICE));
    assert_eq!(rows(site, "SELECT COUNT(*), (SELECT COUNT(*) FROM erasures) FROM blogs").await, ["1 0"]);
    let blog = friend.blog(it.friends_blog).await;
    let profile = friend.get(&format!("/user/info/{}", friend.id)).await.data();
    assert_eq!([&blog["liked"], &blog["comments"], &profile["fans"], &profile["followee"]], [0; 4]);
    assert_eq!(it.pictures.each_ref().map(|name| folder.path().join(&name[1..]).exists()), [false, false, false, true]);
    assert_eq!(friend.get(&format!("/user/{}", me.id)).await.data(), Value::Null);
    assert_eq!(friend.put(&format!("/follow/{}/true", me.id), Value::Null).await.code(), "not_found");
    site.admin().await.get(&format!("/voucher/{}/orders", it.sale)).await.data();

    let newcomer = site.log_in_by_sms(&it.phone).await;
    assert!(newcomer.id != me.id && newcomer.balance().await == 0);
}

#[tokio::test]
async fn a_later_import_brings_nothing_back_to_a_closed_account() {
    let site = Site::start().await;
    import(&site, SAMPLE, &[]).await.unwrap();
    let close_all =
        "UPDATE users SET closed_at = NOW(); DELETE FROM blogs; DELETE FROM imported WHERE source = 'tb_blog'";
    rows(&site, close_all).await;
    assert!(import(&site, SAMPLE, &[]).await.unwrap().contains("its user has closed the account"));
    assert!(rows(&site, "SELECT blogs.id FROM blogs JOIN users ON users.id = user_id").await.is_empty());
}

#[tokio::test]
async fn uploads_go_from_a_bucket_too() {
    let site = Site::start_with(|settings| settings.picture_bucket = Some(settings.redis_prefix.clone())).await;
    let s3 = pictures::client(&site.app).await;
    s3.create_bucket().bucket(site.name()).send().await.unwrap();
    let users = site.users(2).await;
    let names = [&users[0], &users[1]].map(|user| pictures::Name::new(user.id, "jpg").as_str().to_owned());
    for name in &names {
        pictures::put(&site.app, name, "image/jpeg", vec![0]).await.unwrap();
    }
    close(&users[0], Value::Null).await.data();
    site.sweep().await;
    let left = s3.list_objects_v2().bucket(site.name()).send().await.unwrap();
    assert_eq!(Vec::from_iter(left.contents().iter().flat_map(|it| it.key())), [format!("imgs{}", names[1])]);
}

#[tokio::test]
async fn an_account_is_not_closed_while_it_is_in_use() {
    let site = Site::start_stopped().await;
    let (admin, buyer, sale) = (site.admin().await, site.user_with_credit(PRICE).await, site.new_sale(json!({})).await);
    let refused = async |user: &Client| assert_eq!(close(user, Value::Null).await.code(), "account_in_use");
    refused(&admin).await;
    refused(&site.appointed("owner", site.new_shop(json!({})).await).await).await;
    let order: OrderId = buyer.win(sale).await;
    site.drain(Queue::Orders).await;
    refused(&buyer).await;
    buyer.pay(order).await.data();
    refused(&buyer).await;
    admin.redeem(&buyer.order(order).await["redeemCode"]).await.data();
    refused(&buyer).await;
    admin.post(&format!("/voucher/{sale}/end"), Value::Null).await.data();
    close(&buyer, Value::Null).await.data();
}

#[tokio::test]
async fn closing_needs_the_password_and_a_win_that_was_still_queued_goes_back_on_sale() {
    let site = Site::start().await;
    let (buyer, sale) = (site.log_in_by_sms(&new_phone()).await, site.new_sale(json!({})).await);
    buyer.put("/user/password", json!({"newPassword": "a long passphrase"})).await.data();
    buyer.win(sale).await;
    assert_eq!(close(&buyer, Value::Null).await.code(), "invalid_input");
    assert_eq!(close(&buyer, json!({"oldPassword": "a wrong guess"})).await.code(), "wrong_password");
    close(&buyer, json!({"oldPassword": "a long passphrase"})).await.data();
    site.drain(Queue::Orders).await;
    assert_eq!(site.clean_statement(sale).await.left, 1);
}
