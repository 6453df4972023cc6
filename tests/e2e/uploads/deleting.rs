//! A picture is deleted by its owner, or with its review, and only once nothing shows it.

use harness::{Client, Reply, Site};
use image::ImageFormat;
use reqwest::Method;
use serde_json::json;

use super::{name_of_upload, plain, site_with_bucket, stored};

#[tokio::test]
async fn only_its_owner_deletes_a_picture_by_either_form_of_its_name() {
    let site = site_with_bucket().await;
    let (owner, other) = (site.user().await, site.user().await);
    for (method, route) in [
        (Method::GET, "/upload/blog/delete?name="),
        (Method::GET, "/upload/blog/delete?name=/imgs"),
        (Method::DELETE, "/upload/blog?name="),
    ] {
        let name = name_of_upload(&owner, plain(ImageFormat::Png)).await;
        let delete = |user: &Client| Reply::to(user.request(method.clone(), &format!("{route}{name}")));
        assert_eq!((delete(&site.anonymous()).await.status, delete(&other).await.status), (401, 403));
        assert!(stored(&site, &name).await.is_some());
        delete(&owner).await.data();
        assert!(stored(&site, &name).await.is_none());
        delete(&owner).await.data();
    }
    let mine = format!("/blogs/{}", owner.id);
    for wrong in ["../index.html", "/blogs/", &mine, &format!("{mine}/../1/a.jpg"), &format!("{mine}/a.jpg/../b.jpg")] {
        assert_eq!(owner.get(&format!("/upload/blog/delete?name={wrong}")).await.refusal(), "错误的文件名称");
    }
    assert_eq!(owner.get(&format!("/upload/blog/delete?name={mine}/14/imported.jpg")).await.status, 403);
}

#[tokio::test]
async fn a_picture_that_anything_shows_is_kept_until_nothing_does() {
    let site = site_with_bucket().await;
    let (owner, other) = (site.user().await, site.user().await);
    let shop = site.new_shop(json!({})).await;
    other.post("/blog", json!({"shopId": shop, "title": "面", "content": "好"})).await.data();
    site.admin()
        .await
        .post("/voucher", json!({"shopId": shop, "title": "券", "payValue": 1, "actualValue": 2}))
        .await
        .data();
    // By SQL, as older code or an import writes them.
    for (statement, address) in [
        ("UPDATE blogs SET images = ?", "/imgs/a.jpg,/imgs{}"),
        ("UPDATE users SET icon = ?", "/imgs{}"),
        ("UPDATE shops SET images = ?", "\"\\, https://shop.example.com/imgs{}?w=200 ,"),
        ("UPDATE vouchers SET images = ?", "/imgs{},/imgs{}"),
    ] {
        let name = name_of_upload(&owner, plain(ImageFormat::Png)).await;
        let delete = format!("/upload/blog/delete?name={name}");
        sqlx::query(statement).bind(address.replace("{}", &name)).execute(site.app.db()).await.unwrap();
        assert_eq!(owner.get(&delete).await.code(), "picture_in_use", "{statement}");
        assert!(stored(&site, &name).await.is_some());
        sqlx::query(statement).bind("").execute(site.app.db()).await.unwrap();
        owner.get(&delete).await.data();
        assert!(stored(&site, &name).await.is_none());
    }
}

#[tokio::test]
async fn no_form_can_name_a_picture_that_was_deleted() {
    let site = site_with_bucket().await;
    let (admin, shop) = (site.admin().await, site.new_shop(json!({})).await);
    let name = name_of_upload(&admin, plain(ImageFormat::Png)).await;
    admin.get(&format!("/upload/blog/delete?name={name}")).await.data();
    let images = format!("/imgs/a.jpg,/imgs{name}");
    let offer = harness::merged(site.sale_form(shop), json!({"images": images}));
    let new_shop = json!({"name": "面馆", "typeId": 1, "images": images, "address": "湖边", "x": 120.1, "y": 30.2});
    for reply in [
        admin.post("/blog", json!({"shopId": shop, "title": "面", "content": "好", "images": images})).await,
        admin.post("/voucher", offer.clone()).await,
        admin.post("/voucher/seckill", offer).await,
        admin.post("/shop", new_shop).await,
        admin.put("/shop", json!({"id": shop, "images": images})).await,
        admin.put("/user/info", json!({"icon": format!("/imgs{name}")})).await,
    ] {
        assert_eq!(reply.refusal(), "有一张图片已被删除，请重新上传");
    }
}

#[tokio::test]
async fn to_learn_that_nothing_shows_a_picture_reads_few_rows() {
    let site = site_with_bucket().await;
    let fill = sqlx::raw_sql(
        "INSERT INTO blogs (shop_id, user_id, title, content, images, created_at, updated_at)
         WITH RECURSIVE counting (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counting WHERE n < 900)
         SELECT 1, 1, '', '', CONCAT('/imgs/blogs/1/', MD5(n), '.jpg'), NOW(), NOW() FROM counting",
    );
    fill.execute(site.app.db().pool()).await.unwrap();
    let (site, counter) = site.with_query_counter().await;
    let owner = site.user().await;
    let delete = format!("/upload/blog/delete?name={}", name_of_upload(&owner, plain(ImageFormat::Png)).await);
    let cost = counter.cost_of(async { owner.get(&delete).await.data() }).await;
    assert!(cost.queries == 2 && cost.rows_read < 20, "{cost:?}");
}

/// Publishes a review with these pictures, and gives its path.
async fn review(site: &Site, author: &Client, pictures: &[&String]) -> String {
    let images = pictures.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(",");
    let blog = json!({"shopId": site.new_shop(json!({})).await, "title": "面", "content": "好", "images": images});
    format!("/blog/{}", author.post("/blog", blog).await.data())
}

#[tokio::test]
async fn a_review_takes_along_its_authors_photos_that_nothing_else_shows() {
    let site = site_with_bucket().await;
    let (author, other) = (site.user().await, site.user().await);
    let photo = async |user| name_of_upload(user, plain(ImageFormat::Png)).await;
    let (only_here, twice, icon) = (photo(&author).await, photo(&author).await, photo(&author).await);
    let borrowed = photo(&other).await;
    author.put("/user/info", json!({"icon": icon})).await.data();
    let first = review(&site, &author, &[&only_here, &twice, &icon, &borrowed]).await;
    let second = review(&site, &author, &[&twice, &twice]).await;

    author.delete(&first).await.data();
    for (name, is_kept) in [(&only_here, false), (&twice, true), (&icon, true), (&borrowed, true)] {
        assert_eq!(stored(&site, name).await.is_some(), is_kept, "{name}");
    }
    author.delete(&second).await.data();
    assert!(stored(&site, &twice).await.is_none());
}

#[tokio::test]
async fn photos_that_could_not_be_deleted_with_their_review_go_at_the_next_sweep() {
    let site = site_with_bucket().await;
    let author = site.user().await;
    let name = name_of_upload(&author, plain(ImageFormat::Png)).await;
    let broken = site.instance(|settings| settings.picture_bucket = Some("no-such-bucket".into())).await;
    author.on(&broken).delete(&review(&site, &author, &[&name]).await).await.data();
    assert!(stored(&site, &name).await.is_some());
    sweeper::sweep(&site.app).await.unwrap();
    assert!(stored(&site, &name).await.is_none());
}

#[tokio::test]
async fn a_review_that_an_admin_removes_takes_its_pictures_along() {
    let site = site_with_bucket().await;
    let (author, shop) = (site.user().await, site.new_shop(json!({})).await);
    let name = name_of_upload(&author, plain(ImageFormat::Png)).await;
    let blog = author.try_to_publish(shop, json!({"images": name})).await.data();
    site.admin().await.post(&format!("/admin/blogs/{blog}/remove"), json!({"reason": "不雅"})).await.data();
    assert!(stored(&site, &name).await.is_none());
}
