//! The log.

use clap::Parser;
use harness::{Client, PRICE, Site, merged, new_phone, rows};
use operator::command::{self, Command};
use serde_json::{Value, json};

use crate::import::{SAMPLE, import};

/// Each act as its action, detail and reason, oldest first.
pub async fn acts_at(reader: &Client, path: &str) -> Vec<String> {
    let acts = reader.get(path).await.data();
    let line = |act: &Value| {
        ["action", "detail", "reason"].iter().filter_map(|&key| act[key].as_str()).collect::<Vec<_>>().join(" ")
    };
    acts.as_array().unwrap().iter().rev().map(line).collect()
}

#[tokio::test]
async fn an_owner_reads_each_act_in_the_shop_once_with_who_and_why() {
    let site = Site::start_stopped().await;
    let shop = site.new_shop(json!({})).await;
    let (owner, buyer) = (site.appointed("owner", shop).await, site.user_with_credit(PRICE).await);
    let why = json!({"reason": " 盘点 "});
    owner.put("/shop", merged(json!({"id": shop, "address": "二号路"}), why.clone())).await.data();
    let voucher = json!({"shopId": shop, "title": "券", "payValue": 1, "actualValue": 2});
    let plain = owner.post("/voucher", voucher.clone()).await.data();
    owner.put(&format!("/voucher/{plain}"), merged(voucher, why.clone())).await.data();
    let sale = site.new_sale(json!({"shopId": shop})).await;
    let order = buyer.win(sale).await;
    buyer.pay(order).await.data();
    site.new_sale(json!({})).await;

    let stock = merged(json!({"delta": 5, "operationId": "a"}), why.clone());
    let steps = [
        ("stock", &stock),
        ("pause", &why),
        ("resume", &Value::Null),
        ("delist", &why),
        ("relist", &why),
        ("end", &why),
    ];
    for (verb, body) in steps {
        for _ in 0..2 {
            owner.post(&format!("/voucher/{sale}/{verb}"), body.clone()).await.data();
        }
    }
    let code = &buyer.order(order).await["redeemCode"];
    owner.redeem(code).await.data();
    assert_eq!(owner.redeem(code).await.code(), "already_redeemed");
    assert_eq!(owner.change_stock(sale, 1, "b").await.code(), "ended");
    assert_eq!(owner.get(&format!("/voucher/{sale}/orders.csv?reason=tax")).await.status, 200);

    let log = format!("/merchant/shops/{shop}/acts");
    let expected = "create_shop, appoint_staff owner, edit_shop 盘点, create_voucher, edit_voucher 盘点, create_voucher, \
                    change_stock +5 盘点, pause_sale 盘点, resume_sale, delist_voucher 盘点, relist_voucher 盘点, \
                    end_sale 盘点, redeem_order, export_orders 1/1 tax";
    assert_eq!(acts_at(&owner, &log).await.join(", "), expected);
    let newest = owner.get(&log).await.data()[0].take();
    assert_eq!((&newest["byId"], &newest["subjectName"]), (&json!(owner.id), &json!("百元券")));
    assert_eq!(acts_at(&site.admin().await, &format!("/admin/acts?orderId={order}")).await, ["redeem_order"]);
}

#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[tokio::test]
async fn an_admin_reads_what_admins_and_the_command_line_did_to_an_account() {
    let site = Site::start().await;
    let (admin, phone) = (site.admin().await, new_phone());
    let user = site.log_in_by_sms(&phone).await.id;
    for line in ["admin grant --link --reason=hired", "admin revoke", "admin revoke", "tokens --reason=bug --phone"] {
        let words = ["stampede"].into_iter().chain(line.split(' ')).chain([phone.as_str()]);
        command::run(&site.app, Cli::parse_from(words).command).await.unwrap();
    }
    let ban = format!("/admin/users/{user}/ban");
    for _ in 0..2 {
        let grant = json!({"userId": user, "amount": 990, "operationId": "a", "reason": "补偿"});
        admin.post("/credit/grant", grant).await.data();
        admin.put(&ban, json!({"reason": "刷单"})).await.data();
    }
    admin.send(reqwest::Method::DELETE, &ban, json!({"reason": "误判"})).await.data();
    admin.delete(&ban).await.data();

    let by_command = ["grant_admin hired", "make_login_link hired", "revoke_admin", "open_session bug"];
    let by_admin = ["grant_credit ¥9.90 补偿", "ban_user 刷单", "unban_user 误判"];
    assert_eq!(acts_at(&admin, &format!("/admin/acts?userId={user}")).await, [&by_command[..], &by_admin].concat());
    assert_eq!(acts_at(&admin, &format!("/admin/acts?by={}", admin.id)).await, by_admin);
    assert_eq!(admin.get("/admin/acts?by=1&userId=1").await.code(), "invalid_input");

    import(&site, SAMPLE, &["--dry-run"]).await.unwrap();
    import(&site, SAMPLE, &["--reason=move"]).await.unwrap();
    assert_eq!(rows(&site, "SELECT action, done_by, reason FROM acts WHERE subject = 'site'").await, ["import - move"]);
}

#[tokio::test]
async fn a_page_of_the_log_reads_little_more_than_itself() {
    let (site, counter) = Site::start().await.with_query_counter().await;
    let admin = site.admin().await;
    let fill = "INSERT INTO acts (done_by, action, subject, subject_id, shop_id, created_at)
                WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 59)
                SELECT a.i, 'redeem_order', 'order', a.i, a.i, NOW() FROM n a, n b";
    rows(&site, fill).await;
    for path in ["/admin/acts?", "/admin/acts?by=7", "/admin/acts?orderId=7", "/merchant/shops/7/acts?"] {
        let mut first = Vec::new();
        let cost = counter.cost_of(async { first = admin.ids_at(path).await }).await;
        assert!(first.len() == 50 && cost.rows_read < 200, "{path}: {cost:?}");
        let second = admin.ids_at(&format!("{path}&before={}", first[49])).await;
        assert!(second.len() >= 10 && second[0] < first[49], "{path}");
    }
}
