//! Lets the pages of other sites call the API with a token. They never get to use the cookie.

use std::time::Duration;

use axum::http::{
    HeaderName, HeaderValue, Method,
    header::{ACCEPT_LANGUAGE, AGE, AUTHORIZATION, CONTENT_TYPE, DATE, ETAG, IF_NONE_MATCH, ORIGIN, RETRY_AFTER},
};
use tower_http::cors::{AllowOrigin, CorsLayer};

/// The most that Chromium allows.
const PREFLIGHT_KEPT_FOR: Duration = Duration::from_hours(2);

/// `None` if no origin is listed. What it answers depends on `Origin` alone, which CloudFront has in its cache key.
pub(super) fn layer(listed: &[String]) -> Option<CorsLayer> {
    let origins = listed.iter().map(|origin| HeaderValue::from_str(origin).expect("an origin is ASCII"));
    let layer = CorsLayer::new()
        .allow_origin(AllowOrigin::list(origins))
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::DELETE])
        .allow_headers([ACCEPT_LANGUAGE, AUTHORIZATION, CONTENT_TYPE, IF_NONE_MATCH])
        .expose_headers([AGE, DATE, ETAG, RETRY_AFTER, HeaderName::from_static("x-parts")])
        .max_age(PREFLIGHT_KEPT_FOR)
        .vary([ORIGIN]);
    (!listed.is_empty()).then_some(layer)
}
