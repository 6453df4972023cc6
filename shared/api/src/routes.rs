//! A function's routes. Each handler has its method and path in its own `#[utoipa::path]`, and nowhere else.

use axum::{
    Router,
    extract::DefaultBodyLimit,
    handler::Handler,
    http::Method,
    routing::{MethodFilter, on},
};
use platform::App;
use utoipa::openapi::{HttpMethod, OpenApi};

use crate::writes::WriteRoute;

/// The [`Routes`] of a list of handlers.
#[macro_export]
macro_rules! routes {
    ($($($handler:ident)::+),+ $(,)?) => {{
        #[derive(utoipa::OpenApi)]
        #[openapi(paths($($($handler)::+),+))]
        struct Description;

        $crate::Routes::described_by(<Description as utoipa::OpenApi>::openapi)
            $(.with::<$crate::path_of!($($handler)::+), _>($($handler)::+))+
    }};
}

/// The type in which `#[utoipa::path]` keeps what it says of a handler: `users::__path_ban` for `users::ban`.
/// The modules move behind `in` one at a time, until only the name is left.
#[doc(hidden)]
#[macro_export]
macro_rules! path_of {
    ($handler:ident $(in $($module:ident)+)?) => { $crate::paste!($($($module::)+)?[<__path_ $handler>]) };
    ($next:ident :: $($rest:ident)::+ $(in $($module:ident)+)?) => {
        $crate::path_of!($($rest)::+ in $($($module)+)? $next)
    };
}

#[derive(Default)]
pub struct Routes {
    pub(super) router: Router<App>,
    /// Not called in order to serve, which would cost every start milliseconds and megabytes.
    descriptions: Vec<fn() -> OpenApi>,
}

impl Routes {
    pub fn described_by(description: fn() -> OpenApi) -> Self {
        Self { descriptions: vec![description], ..Self::default() }
    }

    pub fn with<Path: utoipa::Path, T: 'static>(mut self, handler: impl Handler<T, App>) -> Self {
        for method in Path::methods().into_iter().map(method_of) {
            let filter = MethodFilter::try_from(method.clone()).expect("axum knows every method of ours");
            let route = if method.is_safe() {
                on(filter, handler.clone())
            } else {
                WriteRoute::of::<Path>(&method).limited(filter, handler.clone())
            };
            self.router = self.router.route(&Path::path(), route);
        }
        self
    }

    /// In place of [`crate::BODY_LIMIT`].
    pub fn with_body_limit(self, bytes: usize) -> Self {
        Self { router: self.router.layer(DefaultBodyLimit::max(bytes)), ..self }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.descriptions.extend(other.descriptions);
        Self { router: self.router.merge(other.router), ..self }
    }

    pub fn openapi(&self) -> OpenApi {
        self.descriptions.iter().fold(OpenApi::default(), |all, describe| all.merge_from(describe()))
    }
}

/// For tests. These routes have no description, and so no limit on anonymous writes.
impl From<Router<App>> for Routes {
    fn from(router: Router<App>) -> Self {
        Self { router, ..Self::default() }
    }
}

fn method_of(described: HttpMethod) -> Method {
    match described {
        HttpMethod::Get => Method::GET,
        HttpMethod::Post => Method::POST,
        HttpMethod::Put => Method::PUT,
        HttpMethod::Delete => Method::DELETE,
        _ => unreachable!("the API has no other method"),
    }
}
