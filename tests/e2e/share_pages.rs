use harness::{Reply, Site};
use reqwest::Method;
use serde_json::{Value, json};

#[track_caller]
fn assert_page(page: &Reply, status: u16, parts: &[&str]) {
    assert_eq!((page.status, page.header("content-type")), (status, "text/html; charset=utf-8"), "{}", page.text);
    for part in parts {
        assert!(page.text.contains(part), "no {part} in {}", page.text);
    }
    assert!(!page.text.contains("<script"));
}

#[tokio::test]
async fn a_sale_has_a_page_in_each_language_with_its_preview_and_link() {
    let site = Site::start().await;
    let sale = site.new_sale(json!({"payValue": 905, "images": "https://example.com/a.jpg,/imgs/b.jpg"})).await;
    let (nobody, link) = (site.anonymous(), format!(r#"href="/sale/{sale}""#));
    let page = nobody.get(&format!("/s/{sale}?from=timeline")).await;
    let preview = [
        r#"og:title" content="百元券""#,
        r#"og:description" content="¥9.05 · 面馆"#,
        r#"og:image" content="http://127.0.0.1:8080/imgs/b.jpg""#,
        &format!(r#"og:url" content="http://127.0.0.1:8080/s/{sale}""#),
    ];
    assert_page(&page, 200, &preview);
    assert_page(&page, 200, &[r#"<html lang="zh-CN">"#, "抢购中", "(UTC+08)", &link]);
    assert!(!page.text.contains("example.com"));

    site.user().await.win(sale).await;
    for lang in ["en", "EN-us"] {
        let page = nobody.get(&format!("/s/{sale}?lang={lang}")).await;
        assert_page(&page, 200, &[r#"<html lang="en">"#, "Sold out", &link]);
    }
}

#[tokio::test]
async fn a_draw_and_a_waiting_list_say_what_can_be_done() {
    let site = Site::start().await;
    let page = async |sale| site.anonymous().get(&format!("/s/{sale}?lang=en")).await;
    let (list, draw) = (site.new_waiting_list(json!({})).await, site.new_draw(json!({})).await);
    assert_page(&page(list).await, 200, &["On sale now", "Get it now"]);
    site.user().await.win(list).await;
    assert_page(&page(list).await, 200, &["Waiting list open", "Join the waiting list"]);
    assert_page(&page(draw).await, 200, &["Sold by draw", "<dt>Draw</dt>", "Enter the draw"]);
}

#[tokio::test]
async fn the_list_has_twenty_sales_a_page() {
    let site = Site::start().await;
    assert_page(&site.anonymous().get("/s").await, 200, &["暂时没有"]);
    let shop = site.new_shop(json!({})).await;
    for _ in 0..21 {
        site.new_sale(json!({"shopId": shop})).await;
    }
    for (query, cards) in [("", 20), ("?current=x&lang=fr", 20), ("?current=2&lang=en", 1)] {
        let page = site.anonymous().get(&format!("/s{query}")).await.text;
        assert_eq!(page.matches(r#"<a class="card""#).count(), cards, "{query}");
        assert_eq!(page.contains(r#"href="/s?current=2""#), cards == 20, "{query}");
    }
}

#[tokio::test]
async fn a_page_is_the_same_for_everybody_and_may_be_cached() {
    let site = Site::start().await;
    for path in ["/s".to_owned(), format!("/s/{}", site.new_sale(json!({})).await)] {
        let page = site.anonymous().get(&path).await;
        assert_eq!(page.header("cache-control"), "public, s-maxage=5, stale-while-revalidate=2");
        let again = site.admin().await.request(Method::GET, &path).header("accept-language", "en");
        let again = Reply::to(again.header("if-none-match", page.header("etag"))).await;
        assert_eq!((again.status, again.header("set-cookie")), (304, ""));
    }
}

#[tokio::test]
async fn what_merchants_type_stays_text() {
    let (site, typed) = (Site::start().await, r#""><script>x</script>"#);
    let shop = site.new_shop(json!({"name": typed})).await;
    let fields = json!({"shopId": shop, "title": typed, "subTitle": typed, "rules": typed, "description": typed,
                        "images": format!("/imgs/{typed}")});
    for path in ["/s".to_owned(), format!("/s/{}", site.new_sale(fields).await)] {
        assert_page(&site.anonymous().get(&path).await, 200, &["&#34;&#62;&#60;script&#62;"]);
    }
}

#[tokio::test]
async fn an_unknown_or_delisted_sale_has_a_page_that_says_so() {
    let site = Site::start().await;
    let sale = site.new_sale(json!({})).await;
    site.admin().await.post(&format!("/voucher/{sale}/delist"), Value::Null).await.data();
    for id in [&sale.to_string(), "1", "abc", "%FF"] {
        let page = site.anonymous().get(&format!("/s/{id}?lang=en")).await;
        assert_page(&page, 404, &["No such sale", r#"href="/s?lang=en""#]);
        assert_eq!(page.header("cache-control"), "no-store, stale-if-error=0");
    }
}
