//! What every HTTP function has in common: extractors, the envelope and the middleware.

mod address;
mod auth;
mod cookie;
mod envelope;
mod extract;
mod public;
mod staff;

use std::convert::Infallible;

use axum::{
    Router,
    body::Body,
    extract::{DefaultBodyLimit, Request},
    http::{Method, header::IF_NONE_MATCH},
    response::Response,
};
use tower::{Service, service_fn};
use tower_http::normalize_path::NormalizePath;

pub use self::{
    address::Address,
    auth::{Admin, Buyer, Caller, Credential},
    cookie::{SessionCookie, SetCookie},
    envelope::{Data, Done, Reply},
    extract::{Json, Path, Query},
    public::Public,
    staff::Staff,
};
pub(crate) use address::with_gateway_peer;

use crate::{App, metrics::Metric, text::Language};

/// The most that a request may carry, unless its route says otherwise.
pub const BODY_LIMIT: usize = 64 * 1024;

/// A function's routes, with their OpenAPI description.
pub type Routes = utoipa_axum::router::OpenApiRouter<App>;

/// Makes routes ready to serve, the same way on Lambda and in one process.
pub fn service(
    app: App,
    routes: Routes,
) -> impl Service<Request, Response = Response, Error = Infallible, Future: Send> + Clone + Send + Sync {
    let router = Router::from(routes).with_state(app.clone());
    NormalizePath::trim_trailing_slash(service_fn(move |request| around(app.clone(), router.clone(), request)))
}

/// Around the whole router, since a layer on each route would box and copy its handler for every request.
async fn around(app: App, mut router: Router, mut request: Request) -> Result<Response, Infallible> {
    DefaultBodyLimit::max(BODY_LIMIT).apply(&mut request);
    let (language, is_head) = (Language::accepted_by(request.headers()), request.method() == Method::HEAD);
    let presented = auth::Presented::attach(&mut request, &app);
    let if_none_match = request.headers().get(IF_NONE_MATCH).cloned();
    let response = public::unless_known(router.call(request).await?, if_none_match);
    if let Some(presented) = presented {
        presented.renew_if_unused(&app).await;
    }
    let response = envelope::finish(response, language);
    if response.status().is_server_error() {
        Metric::ServerErrors.record(&app, 1);
    }
    Ok(if is_head { response.map(|_| Body::empty()) } else { response })
}
