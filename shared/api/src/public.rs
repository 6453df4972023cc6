//! Replies that are the same for everybody, which a CDN may keep and a browser may ask about with `If-None-Match`.

use std::time::Duration;

use axum::{
    body::Body,
    http::{
        HeaderValue, StatusCode,
        header::{CACHE_CONTROL, CONTENT_LENGTH, CONTENT_TYPE, ETAG},
    },
    response::{IntoResponse, Response},
};
use platform::cache::Cached;
use serde::Serialize;
use types::Result;

const ALWAYS_ASK: HeaderValue = HeaderValue::from_static("public, max-age=0, s-maxage=0");
/// While a CDN fetches a new copy, it may go on answering with the old one. Some would otherwise let everybody through.
const SECONDS_TO_REFETCH: u32 = 2;

/// A success that holds nothing personal, and nothing in the caller's language.
///
/// It must be the same for whoever is logged in: CloudFront ignores `Vary`, and keeps one copy for everybody.
pub struct Public {
    body: Vec<u8>,
    content_type: &'static str,
    cache_control: HeaderValue,
}

impl Public {
    pub fn of(data: &impl Serialize) -> Result<Self> {
        Ok(Self::around(&serde_json::to_vec(data)?))
    }

    pub fn cached<V>(data: &Cached<V>) -> Self {
        Self::around(data.json())
    }

    pub fn page(html: String) -> Self {
        let content_type = "text/html; charset=utf-8";
        Self { body: html.into_bytes(), content_type, cache_control: ALWAYS_ASK }
    }

    pub fn text(text: String) -> Self {
        Self { content_type: "text/plain; charset=utf-8", ..Self::page(text) }
    }

    /// Lets a CDN answer for this long without asking. A browser keeps it no longer than a refetch may take.
    pub fn shared_for(self, shared_for: Duration) -> Self {
        // `max-age=0` would keep CloudFront from serving a crowd with one request. With no `Last-Modified` to guess a
        // lifetime from, a browser asks again without it.
        let rule = format!("public, s-maxage={}, stale-while-revalidate={SECONDS_TO_REFETCH}", shared_for.as_secs());
        Self { cache_control: rule.try_into().expect("digits can be in a header"), ..self }
    }

    fn around(json: &[u8]) -> Self {
        let body = [br#"{"success":true,"data":"#, json, b"}"].concat();
        Self { body, content_type: "application/json", cache_control: ALWAYS_ASK }
    }
}

impl IntoResponse for Public {
    fn into_response(self) -> Response {
        let tag = format!("\"{:x}-{:08x}\"", self.body.len(), crc32fast::hash(&self.body));
        let headers =
            [(CONTENT_TYPE, HeaderValue::from_static(self.content_type)), (CACHE_CONTROL, self.cache_control)];
        (headers, [(ETAG, tag)], Body::from(self.body)).into_response()
    }
}

/// Answers 304 if the caller already has this reply. A proxy that compresses makes a tag weak, which is as good.
pub(super) fn unless_known(mut response: Response, if_none_match: Option<HeaderValue>) -> Response {
    let Some((known, tag)) = if_none_match.zip(response.headers().get(ETAG)) else { return response };
    let mut known = known.to_str().unwrap_or_default().split(',').map(|known| known.trim().trim_start_matches("W/"));
    if known.any(|known| known == "*" || known == tag) {
        *response.status_mut() = StatusCode::NOT_MODIFIED;
        *response.body_mut() = Body::empty();
        response.headers_mut().remove(CONTENT_LENGTH);
    }
    response
}
