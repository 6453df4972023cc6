//! Importing a dump. The live sources are in `import_sources.rs`.

use std::io::Write;

use clap::Parser;
use harness::{Site, rows};
use operator::import;
use serde_json::{Value, json};
use types::ids::{UserId, VoucherId};

pub const SAMPLE: &str = include_str!("../data/hm-dianping.sql");

/// The report, or the error.
pub async fn import_from(site: &Site, source: &str, flags: &[&str]) -> Result<String, String> {
    let args = import::Args::parse_from(["import", source].iter().chain(flags));
    let mut report = Vec::new();
    import::run(&site.app, args, &mut report).await.map_err(|error| format!("{error:#}"))?;
    Ok(String::from_utf8(report).unwrap())
}

pub async fn import(site: &Site, dump: &str, flags: &[&str]) -> Result<String, String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(dump.as_bytes()).unwrap();
    import_from(site, file.path().to_str().unwrap(), flags).await
}

/// A checksum of each table that an import fills.
async fn contents(site: &Site) -> Vec<String> {
    let tables = "users, sign_ins, follows, shop_types, shops, blogs, blog_likes, blog_comments, vouchers, sales, \
                  orders, order_steps, imported";
    rows(site, &format!("CHECKSUM TABLE {tables}")).await
}

fn with(statements: &str) -> String {
    format!("{SAMPLE}{statements}")
}

#[track_caller]
pub fn assert_has(found: &Value, wanted: Value) {
    for (field, value) in wanted.as_object().unwrap() {
        assert_eq!(&found[field], value, "{field} of {found}");
    }
}

#[tokio::test]
async fn the_pages_show_what_was_imported_even_if_it_was_asked_for_before() {
    let site = Site::start().await;
    let visitor = site.user().await;
    assert_eq!(visitor.get("/shop/1").await.code(), "not_found");
    assert_eq!(visitor.ids_at("/shop-type/list").await.len(), 10);
    import(&site, SAMPLE, &[]).await.unwrap();

    assert_eq!(visitor.ids_at("/shop-type/list").await, [2, 1, 77]);
    let shop = json!({"name": "桥边面馆", "sold": 310, "x": 120.15, "createTime": "2023-01-10T09:30:00+08:00"});
    assert_has(&visitor.get("/shop/1").await.data(), shop);
    assert_eq!(visitor.ids_at("/shop/of/name?name=ktv").await, [2]);
    assert_eq!(visitor.ids_at("/shop/of/type?typeId=1&x=120.15&y=30.33").await, [1]);
    assert_has(&visitor.blog(1).await, json!({"title": "一碗好面🍜", "name": "爱吃面", "liked": 7, "comments": 3}));
    assert_eq!(visitor.ids_at("/blog/hot").await, [1, 2]);
    let profile =
        json!({"city": "杭州", "fans": 2, "followee": 0, "gender": true, "birthday": "1995-06-07", "level": 3});
    assert_has(&visitor.get("/user/info/2").await.data(), profile);
    assert_eq!(site.log_in_by_sms("13800000002").await.id, UserId(2));
    assert_eq!(
        rows(&site, "SELECT content FROM blogs WHERE id = 1").await,
        ["汤很鲜\n面很筋道\n1 < 2 & it's <b>hot</b>"]
    );
    let threads = rows(&site, "SELECT id, parent_id, replies FROM blog_comments ORDER BY id").await;
    assert_eq!(threads, ["1 - 1", "2 1 0", "4 - 0"]);
}

#[tokio::test]
async fn the_report_names_each_row_that_was_changed_or_left_out() {
    let site = Site::start().await;
    assert_eq!(import(&site, SAMPLE, &[]).await.unwrap(), include_str!("../data/hm-dianping-report.txt"));
}

#[tokio::test]
async fn orders_keep_every_promise() {
    let site = Site::start().await;
    import(&site, SAMPLE, &[]).await.unwrap();
    let orders =
        "SELECT id % 10, user_id, voucher_id, status, price, LENGTH(redeem_code), pay_deadline FROM orders ORDER BY id";
    let wanted = [
        "1 1 2 unpaid 100 - -",
        "2 1 2 rejected 100 - -",
        "3 2 2 paid 100 16 -",
        "4 2 1000000000 redeemed 100 16 -",
        "5 3 2 cancelled 100 - -",
        "6 404 3 unpaid 900 - -",
    ];
    assert_eq!(rows(&site, orders).await, wanted);
    let sales = "SELECT voucher_id, stock, taken, ends_at > NOW() FROM sales ORDER BY voucher_id";
    assert_eq!(rows(&site, sales).await, ["2 4 2 1", "3 1 1 0"]);
    let steps = "SELECT status, taken_at FROM order_steps WHERE order_id % 10 = 4 ORDER BY taken_at";
    assert_eq!(rows(&site, steps).await, ["paid 2023-04-01 02:04:00.000", "redeemed 2023-04-02 04:00:00.000"]);
    let statement = sales::statement(&site.app, VoucherId(2)).await.unwrap();
    assert!(statement.ok && statement.left == 2, "{statement:?}");
}

#[tokio::test]
async fn a_later_dump_adds_its_new_rows_and_never_oversells() {
    let site = Site::start().await;
    import(&site, SAMPLE, &[]).await.unwrap();
    let later = with(
        "INSERT INTO tb_user (id, phone) VALUES (5, '13800000005'), (6, '13800000006'), (7, '13800000002');
         INSERT INTO tb_voucher_order (id, user_id, voucher_id, status) VALUES (11, 5, 2, 1), (12, 6, 2, 1), (13, 7, 2, 2), (14, 1, 2, 1);",
    );
    let report = import(&site, &later, &[]).await.unwrap();
    assert!(report.contains("changed: phone belongs to another account"), "{report}");
    let orders = rows(&site, "SELECT id, status FROM orders WHERE id < 20 ORDER BY id").await;
    assert_eq!(orders, ["11 unpaid", "12 rejected", "13 paid", "14 rejected"]);
    let statement = sales::statement(&site.app, VoucherId(2)).await.unwrap();
    assert!(statement.ok && (statement.stock, statement.left) == (4, 0), "{statement:?}");
}

#[tokio::test]
async fn a_repeat_undoes_nothing_that_happened_here() {
    let site = Site::start().await;
    import(&site, SAMPLE, &[]).await.unwrap();
    let (admin, author) = (site.admin().await, site.log_in_as(UserId(2)).await);
    admin.put("/shop", json!({"id": 1, "name": "桥头面馆"})).await.data();
    admin.put("/follow/2/false", Value::Null).await.data();
    admin.put("/blog/like/2", Value::Null).await.data();
    author.delete("/blog/1").await.data();
    let before = contents(&site).await;
    import(&site, SAMPLE, &[]).await.unwrap();
    assert_eq!(contents(&site).await, before);
}

#[tokio::test]
async fn the_first_admin_ends_as_one_account_with_the_sources_id() {
    let site = Site::start().await;
    let (admin, fan) = (site.admin().await, site.user().await);
    let blog = admin.publish(site.new_shop(json!({})).await).await;
    fan.put(&format!("/follow/{}/true", admin.id), Value::Null).await.data();
    let report = import(&site, SAMPLE, &[]).await.unwrap();
    assert!(report.contains(&format!("takes over account {}", admin.id)), "{report}");

    assert_eq!(admin.get("/user/me").await.status, 401);
    let admin = site.log_in_by_sms("13800000000").await;
    assert_has(&admin.get("/user/me").await.data(), json!({"id": 1, "nickName": "店长"}));
    admin.put("/shop", json!({"id": 1, "sold": 311})).await.data();
    assert_eq!(admin.ids_at("/blog/of/me").await, [blog]);
    assert_has(&admin.get("/user/info/1").await.data(), json!({"fans": 1, "followee": 1}));
    assert_eq!(fan.get("/follow/or/not/1").await.data(), true);
    assert_eq!(rows(&site, "SELECT COUNT(*) FROM users").await, ["5"]);
}

#[tokio::test]
async fn a_dry_run_reports_the_same_and_changes_nothing() {
    let site = Site::start().await;
    let admin = site.admin().await;
    let before = contents(&site).await;
    let rehearsed = import(&site, SAMPLE, &["--dry-run"]).await.unwrap();
    assert_eq!(contents(&site).await, before);
    admin.get("/user/me").await.data();
    let report = import(&site, SAMPLE, &[]).await.unwrap();
    assert_eq!(rehearsed, format!("{report}This was a dry run: nothing was changed.\n"));
}

#[tokio::test]
async fn a_source_that_is_refused_leaves_nothing_behind() {
    let site = Site::start().await;
    let shop = site.new_shop(json!({})).await;
    let before = contents(&site).await;
    let cut_short = &SAMPLE[..SAMPLE.find("INSERT INTO `tb_voucher_order`").unwrap()];
    let clashing = with(&format!("INSERT INTO tb_shop (id, type_id) VALUES ({shop}, 1);"));
    for (dump, cause) in [(cut_short, "the file is cut short"), (&clashing, "a row that was made here has too")] {
        let error = import(&site, dump, &[]).await.unwrap_err();
        assert!(error.starts_with("nothing was imported") && error.contains(cause), "{error}");
    }
    assert_eq!(contents(&site).await, before);
}

#[tokio::test]
async fn times_are_read_in_the_zone_of_the_option_unless_the_file_states_one() {
    let in_utc = format!("/*!40103 SET TIME_ZONE='+00:00' */;{SAMPLE}");
    for (dump, wanted) in [(SAMPLE, "2023-01-10 14:30:00.000"), (&in_utc, "2023-01-10 09:30:00.000")] {
        let site = Site::start().await;
        import(&site, dump, &["--source-time-zone", "America/New_York"]).await.unwrap();
        assert_eq!(rows(&site, "SELECT created_at FROM shops WHERE id = 1").await, [wanted]);
    }
}

#[tokio::test]
async fn a_buyer_who_was_missing_gets_their_orders_when_a_later_dump_has_them() {
    for has_logged_in in [false, true] {
        let site = Site::start().await;
        import(&site, SAMPLE, &[]).await.unwrap();
        site.user().await.put("/follow/404/true", Value::Null).await.data();
        if has_logged_in {
            site.log_in_by_sms("13800000404").await;
        }
        let later = with("INSERT INTO tb_user (id, phone, nick_name) VALUES (404, '13800000404', '回来了');");
        import(&site, &later, &[]).await.unwrap();
        let buyer = "SELECT phone, nick_name, fans FROM users JOIN orders ON user_id = users.id WHERE users.id = 404";
        assert_eq!(rows(&site, buyer).await, ["+8613800000404 回来了 2"], "a fan from here, and one from the dump");
    }
}

#[tokio::test]
async fn a_login_during_the_import_leaves_no_session_of_the_old_id() {
    let site = Site::start().await;
    let (admin, (importer, mysql)) = (site.admin().await, site.with_mysql_proxy().await);
    let mut late = None;
    let log_in = async { late = Some(site.log_in_as(admin.id).await) };
    mysql.hold_at("DELETE users FROM").interleave(import(&importer, SAMPLE, &[]), log_in).await.unwrap();
    assert_eq!(late.unwrap().get("/user/sign/count").await.status, 401);
}

#[tokio::test]
async fn phones_are_chinese_whatever_the_home_country_here() {
    let site = Site::start_with(|settings| settings.allowed_countries.reverse()).await;
    // Also a number of New York, with its country code.
    import(&site, &with("INSERT INTO tb_user (id, phone) VALUES (5, '13322345678');"), &[]).await.unwrap();
    let phones = rows(&site, "SELECT phone FROM users WHERE id IN (2, 5) ORDER BY id").await;
    assert_eq!(phones, ["+8613800000002", "+8613322345678"]);
}

#[tokio::test]
async fn empty_nicknames_and_pictures_from_elsewhere_are_reported() {
    let site = Site::start().await;
    let dump = with(
        "INSERT INTO tb_user (id, phone, nick_name, icon) VALUES (5, '13800000005', ' ', '//pictures.example/a.png');
         INSERT INTO tb_blog (id, user_id, images) VALUES
           (5, 5, '/imgs/a.png,https://pictures.example/b.png'), (6, 5, '/imgs/../api/x'), (7, 5, '/imgs/a.png,');",
    );
    let report = import(&site, &dump, &[]).await.unwrap();
    let noted = |note| {
        let lines = report.lines().filter(|line| line.contains(note));
        lines.map(|line| line.split(" (").next().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(noted("outside /imgs/"), ["tb_user 5", "tb_blog 5", "tb_blog 6"]);
    assert_eq!(noted("nick_name is empty"), ["tb_user 5"]);
    assert!(site.anonymous().blog(5).await["name"].as_str().unwrap().starts_with("user_"));
}
