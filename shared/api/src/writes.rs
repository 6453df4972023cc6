//! The rate limit of routes that write without a login. Those with a login are limited where it is checked, in `auth`.

use std::sync::{Arc, LazyLock};

use axum::{
    extract::{Request, State},
    handler::Handler,
    http::{Method, request::Parts},
    response::IntoResponse,
    routing::{MethodFilter, MethodRouter, on},
};
use futures::future::BoxFuture;
use platform::{
    App,
    limits::{self, Rate},
};
use types::{Code, Result};
use utoipa::openapi::{path::Operation, security::SecurityRequirement};

use crate::address::Peer;

/// hm-dianping's route, which a mere `<img>` could call.
pub(super) const GET_THAT_DELETES: &str = "/upload/blog/delete";

pub(super) fn is_write(request: &Parts) -> bool {
    !request.method.is_safe() || request.uri.path().ends_with(GET_THAT_DELETES)
}

pub(super) struct WriteRoute {
    /// Its method and path, as they are in the name of a key.
    name: String,
    /// Read from its OpenAPI description, so a handler cannot forget.
    needs_no_login: LazyLock<bool>,
}

impl WriteRoute {
    pub(super) fn of<Path: utoipa::Path>(method: &Method) -> Self {
        let name = format!("{method}{}", Path::path().replace(['{', '}'], ""));
        Self { name, needs_no_login: LazyLock::new(|| needs_no_login(&Path::operation())) }
    }

    pub(super) fn limited<T: 'static>(self, filter: MethodFilter, handler: impl Handler<T, App>) -> MethodRouter<App> {
        let route = Arc::new(self);
        on(filter, move |State(app): State<App>, request: Request| async move {
            let (head, body) = request.into_parts();
            if *route.needs_no_login
                && let Err(refusal) = route.charge(&app, &head).await
            {
                return refusal.into_response();
            }
            handler.call(Request::from_parts(head, body), app).await
        })
    }

    /// An address has a bucket for each route, so that a flood of visits does not keep its neighbours from logging in.
    fn charge<'a>(&'a self, app: &'a App, request: &'a Parts) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let Peer(address) = Peer::of(request, app)?;
            let key = app.key(format_args!("address:{address}:writes:{}", self.name));
            match limits::take_token(app, &key, Rate::per_minute(app.settings().writes_per_address_per_minute)).await {
                // A payment must be recorded even while Redis is away.
                Err(error) if error.code() != Code::RateLimited => {
                    tracing::warn!(%error, "a request was not counted");
                    Ok(())
                }
                outcome => outcome,
            }
        })
    }
}

/// An empty requirement makes the login optional.
fn needs_no_login(operation: &Operation) -> bool {
    operation.security.as_ref().is_none_or(|ways| ways.is_empty() || ways.contains(&SecurityRequirement::default()))
}
