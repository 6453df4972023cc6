//! The router in the workspace's manifest, by which cargo-lambda picks the function for a path.

use std::{collections::BTreeMap, process::Command};

use axum::{Router, body::Body, http::Request, routing::any};
use serde_json::Value;
use tower::ServiceExt;

/// Answers with the name of the function. axum matches paths with the same library as cargo-lambda.
fn route_table() -> Router {
    let metadata = Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let mut metadata: Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let table = metadata["metadata"]["lambda"]["watch"]["router"].take();
    let table: BTreeMap<String, String> = serde_json::from_value(table).unwrap();
    table.into_iter().fold(Router::new(), |router, (path, function)| router.route(&path, any(function)))
}

async fn function_for(table: &Router, path: &str) -> String {
    let response = table.clone().oneshot(Request::get(path).body(Body::empty()).unwrap()).await.unwrap();
    String::from_utf8(axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap().into()).unwrap()
}

#[tokio::test]
async fn every_route_is_sent_to_its_own_function() {
    let table = route_table();
    for (function, routes) in server::functions::http() {
        let templates = routes.openapi().paths.paths;
        assert!(!templates.is_empty(), "{function} documents no route");
        for template in templates.keys() {
            let segments = template.split('/').map(|segment| if segment.starts_with('{') { "1" } else { segment });
            let path = segments.collect::<Vec<_>>().join("/");
            for path in [format!("{path}/"), path] {
                assert_eq!(function_for(&table, &path).await, function, "for {path}; see the router in Cargo.toml");
            }
        }
    }
}

#[tokio::test]
async fn an_unknown_route_reaches_a_function() {
    let table = route_table();
    for path in ["/", "/nothing", "/user", "/user/", "/user/me/x", "/voucher-order/seckill/", "/blog/like/", "/a//b"] {
        assert_ne!(function_for(&table, path).await, "", "for {path}");
    }
}
