//! What a handler answers is what the caller gets, although lambda_http and API Gateway are between them.

use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, header::CONTENT_TYPE},
    response::AppendHeaders,
    routing::{get, post},
};
use harness::{Client, Reply, Site, behind_gateway};
use platform::App;
use reqwest::Method;
use serde_json::json;

async fn caller_of(router: Router<App>) -> Client {
    let site = Site::start().await;
    Client { url: behind_gateway(site.app.clone(), router.into()).await, ..site.anonymous() }
}

#[tokio::test]
async fn a_body_of_any_type_keeps_every_byte() {
    let echo = async |sent: HeaderMap, body: Bytes| ([(CONTENT_TYPE, sent[CONTENT_TYPE].clone())], body);
    let caller = caller_of(Router::new().route("/echo", post(echo))).await;
    let with_mark = "\u{feff}订单,Order\r\n".as_bytes();
    let (gbk, utf_16, jpeg) = (b"\xb6\xa9\xb5\xa5", b"\xff\xfea\x00", b"\xff\xd8\xff\x00");
    for content_type in ["text/csv; charset=utf-8", "text/plain; charset=gbk", "application/json", "image/jpeg"] {
        for body in [with_mark, "订单".as_bytes(), gbk, utf_16, jpeg, b""] {
            let request = caller.request(Method::POST, "/echo").header(CONTENT_TYPE, content_type).body(body);
            assert_eq!(request.send().await.unwrap().bytes().await.unwrap(), body, "as {content_type}");
        }
    }
}

#[tokio::test]
async fn a_repeated_header_keeps_every_value() {
    let repeated = [("vary", "cookie"), ("vary", "origin"), ("set-cookie", "a=1"), ("set-cookie", "b=2")];
    let caller = caller_of(Router::new().route("/many", get(async move || AppendHeaders(repeated)))).await;
    let reply = caller.get("/many").await;
    assert_eq!(reply.header("vary"), "cookie, origin");
    assert_eq!(reply.headers.get_all("set-cookie").iter().collect::<Vec<_>>(), ["a=1", "b=2"]);
}

#[tokio::test]
async fn an_export_is_as_long_as_get_and_head_declare() {
    let site = Site::start().await;
    let (sale, admin) = (site.new_sale(json!({})).await, site.admin().await);
    let request = |method| admin.request(method, &format!("/voucher/{sale}/orders.csv"));
    let file = request(Method::GET).send().await.unwrap().bytes().await.unwrap();
    assert!(file.starts_with("\u{feff}".as_bytes()));
    let head = Reply::to(request(Method::HEAD)).await;
    assert_eq!((head.status, head.header("content-length")), (200, file.len().to_string().as_str()));
}
