//! The caller of a route for merchants or admins: a person with a session, or a program with a key.

use accounts::{
    api_keys::{self, ApiKey},
    roles::{self, Role, Roles},
    sessions::Limit,
};
use axum::{extract::FromRequestParts, http::request::Parts};
use platform::App;
use types::{
    Code, Error, Result,
    ids::{ShopId, UserId},
    text,
};

use crate::{
    auth::{Presented, user_within},
    writes::is_write,
};

/// An admin, somebody with a role in at least one shop, or a key of theirs. The handler still has to ask about the
/// shop at hand.
pub struct Staff {
    /// Whom the log names: the person, or the key.
    pub user: UserId,
    /// The same, or the key's maker.
    pub person: UserId,
    pub is_admin: bool,
    /// The shops that they manage: not those where they are only a cashier.
    pub shops: Vec<ShopId>,
    roles: Vec<(ShopId, Role)>,
}

/// Staff with a session. It is for what grants access, which must not outlast a key that is revoked.
pub struct InPerson(pub Staff);

/// A user with the admin role, or a key of the whole site.
pub struct Admin(pub UserId);

/// A key of the whole site, within its limit on opening sessions.
pub struct Partner;

impl Staff {
    pub fn is_key(&self) -> bool {
        self.user != self.person
    }

    pub fn works_at(&self, shop: ShopId) -> bool {
        self.is_at_least(Role::Cashier, shop)
    }

    pub fn manages(&self, shop: ShopId) -> bool {
        self.is_at_least(Role::Staff, shop)
    }

    pub fn owns(&self, shop: ShopId) -> bool {
        self.is_at_least(Role::Owner, shop)
    }

    pub fn must_work_at(&self, shop: ShopId) -> Result<()> {
        forbidden_unless(self.works_at(shop))
    }

    pub fn must_manage(&self, shop: ShopId) -> Result<()> {
        forbidden_unless(self.manages(shop))
    }

    pub fn must_own(&self, shop: ShopId) -> Result<()> {
        forbidden_unless(self.owns(shop))
    }

    fn is_at_least(&self, needed: Role, shop: ShopId) -> bool {
        self.is_admin || self.roles.iter().any(|&(at, role)| at == shop && role >= needed)
    }

    /// Whoever calls. A key's request counts against `limit_of_key`, whether it writes or not.
    async fn calling(parts: &mut Parts, app: &App, limit_of_key: Limit) -> Result<Self> {
        match Presented::key_in(parts) {
            Some(secret) => Self::of_key(&api_keys::admit(app, secret, limit_of_key).await?, parts),
            None => Self::logged_in(parts, app).await,
        }
    }

    async fn logged_in(parts: &mut Parts, app: &App) -> Result<Self> {
        let user = user_within(Limit::on_managing(app), parts, app).await?;
        Ok(Self::with(user, user, roles::of(app.db(), user).await?).ok_or(Code::Forbidden)?)
    }

    fn of_key(key: &ApiKey, request: &Parts) -> Result<Self> {
        if key.read_only && is_write(request) {
            return Err(Code::Forbidden.because(text!("该 API 密钥是只读的", "This API key is read-only")));
        }
        Self::with(key.id, key.made_by, key.roles()).ok_or_else(|| {
            let why = text!("该 API 密钥的创建者已没有所需的身份", "This API key's maker no longer has their role");
            Code::Forbidden.because(why)
        })
    }

    /// `None` without any role.
    fn with(user: UserId, person: UserId, Roles { is_admin, shops: roles }: Roles) -> Option<Self> {
        let shops = roles.iter().filter(|&&(_, role)| role >= Role::Staff).map(|&(shop, _)| shop).collect();
        (is_admin || !roles.is_empty()).then_some(Self { user, person, is_admin, shops, roles })
    }
}

fn forbidden_unless(is_allowed: bool) -> Result<()> {
    if is_allowed { Ok(()) } else { Err(Code::Forbidden.into()) }
}

impl FromRequestParts<App> for Staff {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Self::calling(parts, app, Limit::on_key(app)).await
    }
}

impl FromRequestParts<App> for InPerson {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Staff::logged_in(parts, app).await.map(Self)
    }
}

impl FromRequestParts<App> for Admin {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let staff = Staff::calling(parts, app, Limit::on_key(app)).await?;
        forbidden_unless(staff.is_admin).map(|()| Self(staff.user))
    }
}

impl FromRequestParts<App> for Partner {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let staff = Staff::calling(parts, app, Limit::on_partner_sessions(app)).await?;
        if staff.is_admin && staff.is_key() {
            Ok(Self)
        } else {
            Err(Code::Forbidden.because(text!("需要全站 API 密钥", "This needs an API key of the whole site")))
        }
    }
}
