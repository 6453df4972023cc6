//! The `main` of every function. The runtime puts the `requestId` of an invocation in each of its log lines.

use std::{future::ready, pin::Pin};

use axum::{
    body::Body,
    http::{HeaderMap, HeaderName, HeaderValue, Response, header::SET_COOKIE},
};
use clap::Parser;
use futures::future::LocalBoxFuture;
use lambda_http::{Adapter, request::LambdaRequest};
use lambda_runtime::{LambdaEvent, service_fn};
use platform::{
    App, logging,
    settings::{QueueStore, Settings},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tower::{Service, ServiceExt};

use crate::{Routes, address::with_gateway_peer, service};
pub use lambda_runtime::Error;

/// Serves a router to API Gateway.
#[tokio::main(flavor = "current_thread")]
pub async fn serve_http(routes: Routes) -> Result<(), Error> {
    lambda_runtime::run_concurrent(http_handler(start()?, routes)).await
}

/// Answers each of API Gateway's events.
pub fn http_handler(
    app: App,
    routes: Routes,
) -> impl Service<LambdaEvent<LambdaRequest>, Response: Serialize + Send + Sync, Error = Error, Future: Send>
+ Clone
+ Send
+ Sync {
    let service = service(app, routes);
    let handler = service_fn(move |request: lambda_http::Request| {
        let response = service.clone().oneshot(with_gateway_peer(request).map(Body::new));
        async move { Verbatim::of(response.await?).await }
    });
    Adapter::from(handler).map_request(with_readable_cookies)
}

/// lambda_http drops every cookie if one is not ASCII, as that of another program on the same domain may be.
fn with_readable_cookies(mut event: LambdaEvent<LambdaRequest>) -> LambdaEvent<LambdaRequest> {
    if let LambdaRequest::ApiGatewayV2(request) = &mut event.payload
        && let Some(cookies) = &mut request.cookies
    {
        cookies.retain(|cookie| cookie.is_ascii());
    }
    event
}

/// A response that reaches API Gateway as it is.
///
/// Given a plain one, lambda_http decodes whatever its type calls text, which drops a byte order mark and garbles
/// other encodings, and it keeps only the first value of a repeated header.
struct Verbatim(Response<lambda_http::Body>);

impl Verbatim {
    async fn of(response: Response<Body>) -> Result<Self, Error> {
        let (mut head, body) = response.into_parts();
        join_repeated(&mut head.headers)?;
        // Binary travels in base64, which takes a third more of the 6 MB that a function may answer.
        let body = match String::from_utf8(axum::body::to_bytes(body, usize::MAX).await?.into()) {
            Ok(text) => lambda_http::Body::Text(text),
            Err(not_text) => lambda_http::Body::Binary(not_text.into_bytes()),
        };
        Ok(Self(Response::from_parts(head, body)))
    }
}

impl lambda_http::IntoResponse for Verbatim {
    fn into_response(self) -> Pin<Box<dyn Future<Output = Response<lambda_http::Body>> + Send>> {
        Box::pin(ready(self.0))
    }
}

/// Cookies may not be joined, and lambda_http gives them a list of their own.
fn join_repeated(headers: &mut HeaderMap) -> Result<(), Error> {
    let is_repeated = |name: &&HeaderName| **name != SET_COOKIE && headers.get_all(*name).iter().count() > 1;
    for name in headers.keys().filter(is_repeated).cloned().collect::<Vec<_>>() {
        let values: Vec<&[u8]> = headers.get_all(&name).iter().map(HeaderValue::as_bytes).collect();
        let joined = HeaderValue::from_bytes(&values.join(&b", "[..]))?;
        headers.insert(name, joined);
    }
    Ok(())
}

/// Serves a handler to SQS, the scheduler or a direct invocation.
pub fn serve_events<Event, Outcome>(handle: impl AsyncFn(&App, Event) -> types::Result<Outcome>) -> Result<(), Error>
where
    Event: DeserializeOwned,
    Outcome: Serialize,
{
    let handle = &handle;
    serve_json(&|app, event| {
        Box::pin(async move { Ok(serde_json::to_value(handle(&app, serde_json::from_value(event)?).await?)?) })
    })
}

/// Not generic, so that Lambda's runtime is compiled once for all the functions.
#[tokio::main(flavor = "current_thread")]
async fn serve_json<'a>(handle: &dyn Fn(App, Value) -> LocalBoxFuture<'a, Result<Value, Error>>) -> Result<(), Error> {
    let app = start()?;
    lambda_runtime::run(service_fn(|event: LambdaEvent<Value>| handle(app.clone(), event.payload))).await
}

fn start() -> anyhow::Result<App> {
    logging::init();
    let mut settings = Settings::parse();
    // Nothing on Lambda reads the table, so a message there would wait for ever.
    settings.queue_store.get_or_insert(QueueStore::Sqs);
    App::new(settings)
}
