//! `{"success":true,"data":…}` or `{"success":false,"errorMsg":"…","code":"…"}`, with nulls left out.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    http::{
        HeaderValue, StatusCode,
        header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER, X_CONTENT_TYPE_OPTIONS},
    },
    response::{IntoResponse, Response},
};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;
use types::{
    Code, Result,
    error::Refusal,
    text::{Language, Text},
};

const ENVELOPE_BYTES: usize = r#"{"success":true,"data":[]}"#.len();

/// What a handler returns.
pub type Reply<T> = Result<Data<T>>;

/// A success with data.
pub struct Data<T>(pub T);

/// A success without data.
pub struct Done;

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a, T> {
    success: bool,
    error_msg: Option<&'a str>,
    code: Option<Code>,
    field: Option<&'a str>,
    data: Option<T>,
    warning: Option<&'a str>,
}

impl<'a, T> Envelope<'a, T> {
    fn success(data: Option<T>, warning: Option<&'a str>) -> Self {
        Self { success: true, error_msg: None, code: None, field: None, data, warning }
    }
}

fn success(data: Option<impl Serialize>, warning: Option<&str>) -> Response {
    Json(Envelope::success(data, warning)).into_response()
}

impl<T: Serialize> IntoResponse for Data<T> {
    fn into_response(self) -> Response {
        success(Some(self.0), None)
    }
}

impl IntoResponse for Done {
    fn into_response(self) -> Response {
        success(None::<()>, None)
    }
}

impl<T: Serialize> Data<T> {
    /// Tells the caller of something that did not stop the request, such as a field that had no effect.
    pub fn with_warning(self, warning: Option<Text>, language: Language) -> Response {
        success(Some(self.0), warning.as_ref().map(|text| text.in_language(language)))
    }
}

impl Done {
    /// As [`Data::with_warning`].
    pub fn with_warning(self, warning: Option<Text>, language: Language) -> Response {
        success(None::<()>, warning.as_ref().map(|text| text.in_language(language)))
    }
}

impl<T: Serialize> Data<Option<T>> {
    /// Leaves `data` out if there is none.
    pub fn if_any(self) -> Response {
        success(self.0, None)
    }
}

impl Data<Vec<&RawValue>> {
    /// A list of values that are JSON already, written into a buffer that never has to grow.
    pub fn joined(self) -> Result<Response> {
        let values_and_commas: usize = self.0.iter().map(|value| value.get().len() + 1).sum();
        let mut body = Vec::with_capacity(ENVELOPE_BYTES + values_and_commas);
        serde_json::to_writer(&mut body, &Envelope::success(Some(self.0), None))?;
        Ok(([(CONTENT_TYPE, HeaderValue::from_static("application/json"))], body).into_response())
    }
}

/// Puts every failure, axum's own included, in the envelope.
pub(super) fn finish(mut response: Response, language: Language) -> Response {
    let refusal = response.extensions_mut().remove::<Arc<Refusal>>().or_else(|| match response.status() {
        StatusCode::NOT_FOUND if !response.headers().contains_key(CONTENT_TYPE) => Some(refusal(Code::UnknownRoute)),
        StatusCode::METHOD_NOT_ALLOWED => Some(refusal(Code::MethodNotAllowed)),
        StatusCode::PAYLOAD_TOO_LARGE => Some(refusal(Code::PayloadTooLarge)),
        _ => None,
    });
    if let Some(refusal) = refusal {
        let allowed = response.headers_mut().remove(ALLOW);
        response = failure(&refusal, language);
        response.headers_mut().extend(allowed.map(|methods| (ALLOW, methods)));
    }
    // Nothing is cacheable unless its handler says so. Nor may a CDN fall back on an earlier reply, which was
    // somebody else's.
    response.headers_mut().entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store, stale-if-error=0"));
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn refusal(code: Code) -> Arc<Refusal> {
    Arc::new(code.into())
}

fn failure(refusal: &Refusal, language: Language) -> Response {
    let error_msg = Some(refusal.text.in_language(language));
    let envelope = Envelope {
        success: false,
        error_msg,
        code: Some(refusal.code),
        field: refusal.field.as_deref(),
        data: refusal.data.as_ref(),
        warning: None,
    };
    let mut response = (refusal.code.status(), Json(envelope)).into_response();
    let usual_wait = matches!(refusal.code, Code::Busy | Code::RateLimited).then_some(Duration::from_secs(1));
    if let Some(wait) = refusal.retry_after.or(usual_wait) {
        response.headers_mut().insert(RETRY_AFTER, (wait.as_millis().div_ceil(1000) as u64).into());
    }
    response
}
