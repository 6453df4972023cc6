//! The rate limits of a caller.

use platform::{
    App,
    limits::{self, Rate},
};
use types::{Result, ids::UserId};

use crate::keys::UserTag;

/// A token bucket that each user, or each API key, has.
#[derive(Clone, Copy)]
pub struct Limit {
    pub bucket: &'static str,
    pub rate: Rate,
}

impl Limit {
    pub fn on_buying(app: &App) -> Self {
        Self { bucket: "bucket", rate: Rate::per_second(app.settings().buyer_rate, app.settings().buyer_burst) }
    }

    pub fn on_writing(app: &App) -> Self {
        Self { bucket: "writes", rate: Rate::per_minute(app.settings().writes_per_minute) }
    }

    /// For the routes of staff and admins, which a shop's own scripts call in bulk.
    pub fn on_managing(app: &App) -> Self {
        Self { bucket: "staff-writes", rate: Rate::per_minute(app.settings().staff_writes_per_minute) }
    }

    pub fn on_key(app: &App) -> Self {
        Self { bucket: "requests", rate: Rate::per_minute(app.settings().key_requests_per_minute) }
    }

    /// Apart from the key's other requests, so that a crowd that logs in does not hold up the store's checkout.
    pub fn on_partner_sessions(app: &App) -> Self {
        Self { bucket: "logins", rate: Rate::per_minute(app.settings().partner_sessions_per_minute) }
    }

    /// For a caller whose session has been read already.
    pub async fn charge(self, app: &App, user: UserId) -> Result<()> {
        limits::take_token(app, &UserTag::from(user).key(app, self.bucket), self.rate).await
    }
}
