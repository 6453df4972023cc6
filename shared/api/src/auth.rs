//! Who is calling. A handler asks for the role that it needs as an argument, so it cannot forget to check.
//!
//! Nor can it forget a rate limit: a request that writes takes a token in the round trip that reads its session.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use accounts::{
    address_limit::{self, Charge},
    api_keys::Secret,
    sessions::{self, Limit, Token},
};
use axum::{
    extract::{FromRequestParts, OptionalFromRequestParts, Request},
    http::{HeaderMap, header::AUTHORIZATION, request::Parts},
};
use platform::App;
use types::{Code, Error, Result, ids::UserId, text};

use crate::{address::Peer, cookie, writes::is_write};

/// A token that has not been checked yet. The handler takes on checking it.
pub struct Credential(pub Token);

/// A user who is logged in. As `Option<Caller>`, a bad token or an absent Redis makes the caller anonymous.
pub struct Caller(pub UserId);

/// A user who is logged in and within the rate limits on buying.
pub struct Buyer(pub UserId);

/// What came with a request to say who is calling. Its form tells which it is.
#[derive(Clone)]
pub(super) enum Presented {
    /// `used` says whether anything has looked at it.
    Session {
        token: Token,
        used: Arc<AtomicBool>,
    },
    Key(Secret),
}

impl Presented {
    pub(super) fn attach(request: &mut Request, app: &App) -> Option<Self> {
        let in_cookie = || cookie::token_in(request, &app.settings().site_url).map(Self::session);
        let presented = authorization(request.headers()).and_then(Self::parse).or_else(in_cookie)?;
        request.extensions_mut().insert(presented.clone());
        Some(presented)
    }

    fn parse(text: &str) -> Option<Self> {
        text.parse().map(Self::session).or_else(|_| text.parse().map(Self::Key)).ok()
    }

    fn session(token: Token) -> Self {
        Self::Session { token, used: Arc::default() }
    }

    pub(super) fn key_in(request: &Parts) -> Option<Secret> {
        if let Some(Self::Key(secret)) = request.extensions.get::<Self>() { Some(*secret) } else { None }
    }

    /// Public routes keep a session alive too. Boxed, so that other requests do not carry that future.
    pub(super) async fn renew_if_unused(self, app: &App) {
        if let Self::Session { token, used } = self
            && !used.load(Ordering::Relaxed)
            && let Err(error) = Box::pin(sessions::renew(app, token)).await
        {
            tracing::warn!(%error, "a session was not renewed");
        }
    }
}

/// hm-dianping's pages send the token bare; most other clients put `Bearer` before it.
fn authorization(headers: &HeaderMap) -> Option<&str> {
    let value = headers.get(AUTHORIZATION)?.to_str().ok()?.trim();
    match value.split_once(' ') {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Some(token.trim()),
        _ => Some(value),
    }
}

impl FromRequestParts<App> for Credential {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        match parts.extensions.get::<Presented>().ok_or(Code::Unauthorized)? {
            Presented::Session { token, used } => {
                used.store(true, Ordering::Relaxed);
                Ok(Self(*token))
            }
            Presented::Key(_) => Err(Code::Forbidden.because(text!(
                "该接口需要用户登录，不能使用 API 密钥",
                "This needs a person's session, not an API key"
            ))),
        }
    }
}

impl FromRequestParts<App> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        user_within(Limit::on_writing(app), parts, app).await.map(Self)
    }
}

/// The user who is logged in. Only a request that writes counts against the limit.
pub(super) async fn user_within(limit: Limit, parts: &mut Parts, app: &App) -> Result<UserId> {
    let Credential(token) = Credential::from_request_parts(parts, app).await?;
    if is_write(parts) {
        sessions::resume_within(app, token, limit).await
    } else {
        Ok(sessions::resume(app, token).await?.ok_or(Code::Unauthorized)?)
    }
}

impl OptionalFromRequestParts<App> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Option<Self>> {
        let Ok(Credential(token)) = Credential::from_request_parts(parts, app).await else { return Ok(None) };
        Ok(sessions::resume(app, token).await.ok().flatten().map(Self))
    }
}

impl FromRequestParts<App> for Buyer {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let Credential(token) = Credential::from_request_parts(parts, app).await?;
        let Peer(address) = Peer::from_request_parts(parts, app).await?;
        let session = sessions::resume_within(app, token, Limit::on_buying(app));
        address_limit::charge_during(app, address, Charge::Now, session).await.map(Self)
    }
}
