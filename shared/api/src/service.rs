//! The middleware around every route.

use std::convert::Infallible;

use axum::{
    Router,
    body::Body,
    extract::{DefaultBodyLimit, Request},
    http::{Method, header::IF_NONE_MATCH},
    response::Response,
};
use platform::{App, metrics::Metric};
use tower::{Layer, Service, service_fn, util::option_layer};
use tower_http::normalize_path::NormalizePath;
use types::text::Language;

use crate::{Routes, auth, envelope, origins, public};

/// The most that a request may carry, unless its route says otherwise.
pub const BODY_LIMIT: usize = 64 * 1024;

/// Makes routes ready to serve, the same way on Lambda and in one process.
pub fn service(
    app: App,
    routes: Routes,
) -> impl Service<Request, Response = Response, Error = Infallible, Future: Send> + Clone + Send + Sync {
    let router = routes.router.with_state(app.clone());
    let cors = option_layer(origins::layer(&app.settings().allowed_origins));
    let routed = service_fn(move |request: Request| around(app.clone(), router.clone(), request));
    cors.layer(NormalizePath::trim_trailing_slash(routed))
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
