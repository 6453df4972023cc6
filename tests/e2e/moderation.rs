//! Reports, and what an admin does about reviews, comments and categories.

use futures::future::join_all;
use harness::{Client, Site, rows};
use serde_json::{Value, json};

use crate::import::assert_has;

pub fn why() -> Value {
    json!({"reason": "违反规则"})
}

/// What the log holds of these kinds of acts, oldest first.
pub async fn logged(site: &Site, pattern: &str) -> Vec<String> {
    rows(site, &format!("SELECT action, reason FROM acts WHERE action REGEXP '{pattern}' ORDER BY id")).await
}

async fn report(reader: &Client, post: &str, reason: &str) {
    reader.post(&format!("{post}/report"), json!({"reason": reason})).await.data();
}

async fn comment(author: &Client, blog: u64, answers: Value) -> Value {
    author.post("/blog-comments", json!({"blogId": blog, "content": "加我微信", "answerId": answers})).await.data()
}

#[tokio::test]
async fn a_posts_reports_are_shown_and_dismissed_together_and_each_person_counts_once() {
    let site = Site::start().await;
    let (admin, author, readers) = (site.admin().await, site.user().await, site.users(8).await);
    let blog = author.publish(site.new_shop(json!({})).await).await;
    let (post, remark) = (format!("/blog/{blog}"), comment(&readers[7], blog, Value::Null).await);
    assert_eq!(readers[0].post(&format!("{post}/report"), json!({"reason": " "})).await.body()["field"], "reason");
    assert_eq!(readers[0].post("/blog/7/report", why()).await.code(), "not_found");
    report(&readers[0], &post, "广告").await;
    join_all(readers[..7].iter().chain(&readers[..7]).map(|reader| report(reader, &post, "假的"))).await;
    report(&readers[0], &format!("/blog-comments/{remark}"), "骚扰").await;

    let list = admin.get("/admin/reports").await.data();
    assert_has(&list[0], json!({"blogId": blog, "commentId": null, "text": "好吃", "authorId": author.id, "count": 7}));
    assert_eq!((list[0]["reports"].as_array().unwrap().len(), &list[0]["reports"][0]["reason"]), (5, &json!("广告")));
    assert_has(&list[1], json!({"commentId": remark, "text": "加我微信", "authorId": readers[7].id, "count": 1}));

    let dismiss = async || admin.post(&format!("/admin/reports/{}/dismiss", list[0]["id"]), why()).await.data();
    dismiss().await;
    report(&readers[0], &post, "还是广告").await;
    assert_eq!(admin.get("/admin/reports").await.data(), json!([list[1]]));
    report(&readers[7], &post, "新的理由").await;
    dismiss().await;
    assert_has(&admin.get("/admin/reports").await.data()[1], json!({"blogId": blog, "count": 1}));
    assert_eq!(logged(&site, "dismiss_reports").await, ["dismiss_reports 违反规则"]);
}

#[tokio::test]
async fn a_removed_post_takes_its_reports_its_replies_and_its_stars_along() {
    let site = Site::start().await;
    let (admin, author, reader) = (site.admin().await, site.user().await, site.user().await);
    let shop = site.new_shop(json!({"comments": 1, "score": 50})).await;
    let blog = author.try_to_publish(shop, json!({"rating": 1})).await.data().as_u64().unwrap();
    let first = comment(&author, blog, Value::Null).await;
    let reply = comment(&author, blog, first.clone()).await;
    report(&reader, &format!("/blog-comments/{reply}"), "骚扰").await;
    report(&reader, &format!("/blog/{blog}"), "假的").await;

    admin.post(&format!("/admin/comments/{first}/remove"), why()).await.data();
    assert_eq!(reader.blog(blog).await["comments"], 0);
    assert_eq!(admin.ids_at("/admin/reports").await.len(), 1);

    assert_eq!(admin.ids_at("/blog/hot").await, [blog]);
    assert_eq!(reader.get(&format!("/shop/{shop}")).await.data()["score"], 30);
    for outcome in ["ok", "not_found"] {
        assert_eq!(admin.post(&format!("/admin/blogs/{blog}/remove"), why()).await.code(), outcome);
    }
    assert_has(&reader.get(&format!("/shop/{shop}")).await.data(), json!({"comments": 1, "score": 50}));
    assert!(admin.ids_at("/blog/hot").await.is_empty() && admin.ids_at("/admin/reports").await.is_empty());
    assert_eq!(logged(&site, "remove").await, ["remove_comment 违反规则", "remove_review 违反规则"]);
    assert_eq!(admin.get(&format!("/admin/acts?userId={}", author.id)).await.data()[0]["detail"], format!("#{blog}"));
}

#[tokio::test]
async fn a_page_of_reports_reads_no_more_when_a_crowd_has_reported() {
    let (site, counter) = Site::start().await.with_query_counter().await;
    let admin = site.admin().await;
    site.import_blogs(404, 2000).await;
    let crowd = sqlx::raw_sql(
        "INSERT INTO users (id, nick_name, created_at) SELECT id, 'fan', created_at FROM blogs;
         INSERT INTO reports (blog_id, user_id, reason, state, created_at) SELECT id, 1, '假', 'first', created_at FROM blogs ORDER BY id;
         INSERT INTO reports (blog_id, user_id, reason, state, created_at) SELECT 1, id, '假', 'further', created_at FROM blogs;
         ANALYZE TABLE users, blogs, reports",
    );
    crowd.execute(site.app.db()).await.unwrap();
    let first_page = async { assert_eq!(admin.get("/admin/reports").await.data()[0]["count"], 100) };
    let cost = counter.cost_of(first_page).await;
    assert!(cost.rows_read < 800, "{cost:?}");
    assert_eq!(admin.ids_at("/admin/reports?after=20").await, Vec::from_iter(21..=40));
}

#[tokio::test]
async fn categories_are_added_renamed_moved_and_deleted() {
    let site = Site::start().await;
    let (admin, list) = (site.admin().await, "/shop-type/list");
    assert_eq!(admin.ids_at(list).await.len(), 10);
    let books = json!({"name": "书店", "englishName": "Books", "operationId": "a"});
    let id = admin.post("/admin/shop-types", books.clone()).await.data();
    assert_eq!(admin.post("/admin/shop-types", books).await.data(), id);
    assert_eq!(admin.post("/admin/shop-types", json!({"name": " 书店 "})).await.body()["field"], "name");
    assert_has(&admin.get(list).await.data()[10], json!({"id": id, "englishName": "Books", "sort": 11}));

    let path = format!("/admin/shop-types/{id}");
    assert_eq!(admin.put(&path, json!({"name": "美食"})).await.body()["field"], "name");
    for _ in 0..2 {
        admin.put(&path, json!({"name": "书屋", "sort": 0})).await.data();
    }
    assert_has(&admin.get(list).await.data()[0], json!({"name": "书屋", "englishName": "Books"}));

    let shop = site.new_shop(json!({"typeId": id})).await;
    assert_eq!(admin.ids_at(&format!("/shop/of/type?typeId={id}")).await, [shop]);
    assert!(admin.delete(&path).await.refusal().contains("面馆"));
    admin.put("/shop", json!({"id": shop, "typeId": 1})).await.data();
    for _ in 0..2 {
        admin.delete(&path).await.data();
    }
    assert_eq!(admin.ids_at(list).await.len(), 10);
    assert_eq!(logged(&site, "category").await, ["add_category -", "edit_category -", "delete_category -"]);
}
