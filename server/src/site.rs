//! What CloudFront and the buckets do on AWS: the pages and the pictures from folders, with the API beside them.

use std::{
    convert::Infallible,
    path::{Path, PathBuf},
    sync::Arc,
};

use axum::{
    body::Body,
    extract::Request,
    http::{HeaderName, HeaderValue, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use futures::FutureExt;
use tower::{ServiceExt, service_fn};
use tower_http::services::ServeDir;

use crate::connections::Answers;

/// A test holds these to the SAM template. One that the API has set itself stays, as a share page's policy does.
const SECURITY_HEADERS: [(HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; img-src 'self' data: blob: https:; style-src 'self' 'unsafe-inline'; \
         object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (header::REFERRER_POLICY, "strict-origin-when-cross-origin"),
    (header::STRICT_TRANSPORT_SECURITY, "max-age=31536000"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::X_FRAME_OPTIONS, "DENY"),
];
/// The bundler names the files in `assets` after their content.
const FOREVER: &str = "public, max-age=31536000, immutable";
const ALWAYS_ASK: &str = "no-cache";

/// The API at the root, and beside it the pictures, if they are in a folder.
pub fn bare_api(api: impl Answers, pictures: Option<PathBuf>) -> impl Answers {
    let pictures: Option<Arc<Path>> = pictures.map(Arc::from);
    service_fn(move |request: Request| match pictures.as_ref().filter(|_| is_under(request.uri(), "/imgs")).cloned() {
        Some(folder) => async move { Ok(secured(picture(&folder, &request.map(drop)).await)) }.boxed().left_future(),
        None => api.clone().oneshot(request).right_future(),
    })
}

/// The site, with the API under `/api`.
pub fn site(api: impl Answers, pages: PathBuf, pictures: Option<PathBuf>) -> impl Answers {
    let folders = Arc::new(Folders { pages, pictures });
    service_fn(move |mut request: Request| {
        let (api, folders) = (api.clone(), folders.clone());
        async move {
            let response = if is_under(request.uri(), "/api") {
                *request.uri_mut() = without_prefix(request.uri(), "/api");
                api.oneshot(request).await?
            } else if is_under(request.uri(), "/s") {
                api.oneshot(request).await?
            } else {
                folders.answer(&request.map(drop)).await
            };
            Ok::<_, Infallible>(secured(response))
        }
    })
}

struct Folders {
    pages: PathBuf,
    pictures: Option<PathBuf>,
}

impl Folders {
    async fn answer(&self, request: &Request<()>) -> Response {
        let uri = request.uri();
        let is_picture = is_under(uri, "/imgs");
        if is_picture && let Some(folder) = &self.pictures {
            let upload = picture(folder, request).await;
            // Otherwise it may be a picture that came with the pages.
            if upload.status() != StatusCode::NOT_FOUND {
                return upload;
            }
        }
        // A path with no extension is a route of the app. A missing script or picture stays a 404.
        if !is_picture && Path::new(uri.path()).extension().is_none() {
            return file(&self.pages, request, Uri::from_static("/index.html"), ALWAYS_ASK).await;
        }
        file(&self.pages, request, uri.clone(), if is_under(uri, "/assets") { FOREVER } else { ALWAYS_ASK }).await
    }
}

async fn picture(folder: &Path, request: &Request<()>) -> Response {
    file(folder, request, without_prefix(request.uri(), "/imgs"), pictures::CACHE_CONTROL).await
}

async fn file(folder: &Path, request: &Request<()>, path: Uri, cache_control: &'static str) -> Response {
    let mut request = request.clone().map(|()| Body::empty());
    *request.uri_mut() = path;
    let files = ServeDir::new(folder).append_index_html_on_directories(false);
    let mut response = files.oneshot(request).await.into_response();
    let is_found = response.status().is_success() || response.status() == StatusCode::NOT_MODIFIED;
    let cache_control = HeaderValue::from_static(if is_found { cache_control } else { "no-store" });
    response.headers_mut().insert(header::CACHE_CONTROL, cache_control);
    response
}

fn secured(mut response: Response) -> Response {
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn is_under(uri: &Uri, folder: &str) -> bool {
    uri.path().strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn without_prefix(uri: &Uri, prefix: &str) -> Uri {
    let path = uri.path().strip_prefix(prefix).filter(|path| !path.is_empty()).unwrap_or("/");
    let target = uri.query().map_or_else(|| path.to_owned(), |query| format!("{path}?{query}"));
    Uri::builder().path_and_query(target).build().expect("its parts come from a URI")
}
