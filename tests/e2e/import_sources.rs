//! Importing from a running hm-dianping: its MySQL, its Redis and its picture folder.

use std::fs;

use harness::{Site, rows};
use image::RgbImage;
use redis::AsyncCommands;
use secrecy::ExposeSecret;
use serde_json::json;
use types::ids::UserId;

use crate::import::{SAMPLE, assert_has, import, import_from};

#[tokio::test]
async fn a_live_mysql_gives_what_its_dump_gives_to_an_account_that_can_only_read() {
    let (source, from_live, from_dump) = tokio::join!(Site::start(), Site::start(), Site::start());
    let name = source.database_name();
    let load = format!("SET sql_mode = '', time_zone = @@GLOBAL.time_zone; {SAMPLE}");
    rows(&source, &format!("{load} CREATE USER {name} IDENTIFIED BY 'p@ss'; GRANT SELECT ON {name}.* TO {name}")).await;
    let mut url = url::Url::parse(source.app.settings().database_url.expose_secret()).unwrap();
    url.set_username(name).and(url.set_password(Some("p@ss"))).unwrap();

    let outcome = import_from(&from_live, url.as_str(), &[]).await;
    // The account stays for now: MySQL refuses an unknown one in the name of a random plugin, with varying errors.
    rows(&source, &format!("ALTER USER {name} IDENTIFIED BY 'changed'")).await;
    let with_old_password = import_from(&from_live, url.as_str(), &[]).await;
    rows(&source, &format!("DROP USER {name}")).await;
    outcome.unwrap();
    import(&from_dump, SAMPLE, &[]).await.unwrap();
    for query in [
        "SELECT id, phone, nick_name, gender, birthday, level, fans FROM users",
        "SELECT * FROM shops WHERE id = 1",
        "SELECT * FROM blogs",
        "SELECT * FROM follows",
        "SELECT voucher_id, stock, taken, begins_at, ends_at FROM sales",
        "SELECT id, user_id, status, created_at FROM orders",
    ] {
        assert_eq!(rows(&from_live, query).await, rows(&from_dump, query).await);
    }
    let refused = with_old_password.unwrap_err();
    assert!(refused.contains("Access denied") && !refused.contains("ss@"), "{refused}");
}

#[tokio::test]
async fn redis_brings_likers_sign_ins_and_orders_that_were_never_written() {
    let site = Site::start().await;
    // The tag keeps the keys in one slot of the tests' cluster, as they are on hm-dianping's single node.
    let (mut redis, prefix) = (site.app.redis(), format!("{}:{{old}}:", site.name()));
    let key = |name: &str| format!("{prefix}{name}");
    let strangers = (1000..1600).map(|user| (1_600_000_000_000_u64, user));
    let likers: Vec<_> = strangers.chain([(1_680_000_000_002, 1), (1_680_000_000_001, 3)]).collect();
    let mut fill = redis::pipe();
    fill.zadd_multiple(key("blog:liked:1"), &likers);
    fill.setbit(key("sign:1:202301"), 29, true).setbit(key("sign:1:202301"), 30, true);
    fill.setbit(key("sign:2023:02:1"), 0, true);
    for (id, user, voucher) in [(169_000_000_000_000_001_u64, 1, 2), (21, 3, 2), (22, 2, 2), (23, 3, 3)] {
        fill.cmd("XADD").arg(key("stream.orders")).arg("*").arg(("userId", user, "voucherId", voucher, "id", id));
    }
    fill.exec_async(&mut redis).await.unwrap();

    let flags = ["--source-redis", site.app.settings().redis_url.expose_secret(), "--source-redis-prefix", &prefix];
    import(&site, SAMPLE, &[]).await.unwrap();
    let report = import(&site, SAMPLE, &flags).await.unwrap();
    assert!(report.contains("stream_orders 21 changed: it was accepted but is not in tb_voucher_order"), "{report}");
    import(&site, SAMPLE, &flags).await.unwrap();
    let liker = site.log_in_as(UserId(1)).await;
    assert_eq!(liker.ids_at("/blog/likes/1").await, [3, 1]);
    assert_has(&liker.blog(1).await, json!({"liked": 2, "isLike": true}));
    assert_eq!(rows(&site, "SELECT day FROM sign_ins ORDER BY day").await, ["2023-01-30", "2023-01-31", "2023-02-01"]);
    let queued = rows(&site, "SELECT id, status FROM orders WHERE id < 100 ORDER BY id").await;
    assert_eq!(queued, ["21 unpaid", "22 rejected", "23 rejected"]);
    assert_eq!(rows(&site, "SELECT stock, taken FROM sales WHERE voucher_id = 2").await, ["4 3"]);
    assert_eq!(redis.zcard(key("blog:liked:1")).await, Ok(602));
}

#[tokio::test]
async fn a_redis_without_hm_dianpings_keys_is_remarked_on_and_costs_no_likes() {
    let site = Site::start().await;
    let prefix = format!("{}:{{none}}:", site.name());
    let flags = ["--source-redis", site.app.settings().redis_url.expose_secret(), "--source-redis-prefix", &prefix];
    let report = import(&site, SAMPLE, &flags).await.unwrap();
    assert!(report.contains("That Redis has no likers"), "{report}");
    assert_eq!(site.anonymous().blog(1).await["liked"], 7);
}

#[tokio::test]
async fn only_real_pictures_are_copied_and_only_once() {
    let site = Site::start_with(|settings| settings.picture_bucket = Some(settings.redis_prefix.clone())).await;
    let name = site.name();
    let s3 = pictures::client(&site.app).await;
    s3.create_bucket().bucket(name).send().await.unwrap();
    let stored = async || {
        let objects = s3.list_objects_v2().bucket(name).send().await.unwrap().contents.unwrap_or_default();
        objects.into_iter().filter_map(|object| object.key).collect::<Vec<_>>()
    };
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("imgs/blogs/3/9");
    fs::create_dir_all(&folder).unwrap();
    RgbImage::new(4, 4).save(folder.join("noodles.png")).unwrap();
    RgbImage::new(4, 4).save(root.path().join("private.png")).unwrap();
    std::os::unix::fs::symlink(root.path().join("private.png"), folder.join("link.png")).unwrap();
    fs::write(folder.join("page.jpg"), "<script>alert(1)</script>").unwrap();
    let flags = ["--pictures", root.path().to_str().unwrap(), "--dry-run"];

    import(&site, SAMPLE, &flags).await.unwrap();
    assert!(stored().await.is_empty());
    let report = import(&site, SAMPLE, &flags[..2]).await.unwrap();
    assert_eq!(stored().await, ["imgs/blogs/3/9/noodles.png"]);
    assert!(report.contains("page.jpg\" left out") && report.contains("link.png\" left out"), "{report}");
    s3.delete_object().bucket(name).key("imgs/blogs/3/9/noodles.png").send().await.unwrap();
    import(&site, SAMPLE, &flags[..2]).await.unwrap();
    assert!(stored().await.is_empty());
}

#[tokio::test]
async fn pictures_are_copied_into_a_folder_too() {
    let (theirs, ours) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let site = Site::start_with(|settings| settings.picture_dir = Some(ours.path().to_owned())).await;
    fs::create_dir_all(theirs.path().join("blogs/3/9")).unwrap();
    RgbImage::new(4, 4).save(theirs.path().join("blogs/3/9/noodles.jpg")).unwrap();
    fs::copy(theirs.path().join("blogs/3/9/noodles.jpg"), theirs.path().join("blogs/page.html")).unwrap();
    let report = import(&site, SAMPLE, &["--pictures", theirs.path().to_str().unwrap()]).await.unwrap();
    assert!(report.contains("page.html\" left out") && !ours.path().join("blogs/page.html").exists(), "{report}");
    assert_eq!(image::open(ours.path().join("blogs/3/9/noodles.jpg")).unwrap().width(), 4);
}
