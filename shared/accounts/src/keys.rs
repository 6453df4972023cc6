//! The Redis keys of a user, and of a login.

use platform::App;
use types::ids::{OrderId, UserId};

use crate::login::Login;

/// The part of a user's id that their tokens start with, and that names their keys.
#[derive(Clone, Copy, Debug)]
pub struct UserTag(pub u32);

impl From<UserId> for UserTag {
    fn from(user: UserId) -> Self {
        Self(user.0 as u32)
    }
}

impl UserTag {
    /// Users are dealt into lanes, each with a slot of its own.
    pub fn lane(self) -> u32 {
        self.0 % OrderId::LANES
    }

    /// All of a user's keys are in one slot, so that one script can read the session and charge a limit.
    pub fn key(self, app: &App, name: &str) -> String {
        app.key(format_args!("{{lane:{}}}:{}:{name}", self.lane(), self.0))
    }

    /// Hash: the digest of each of the user's tokens, to `user id:expiry`.
    pub fn sessions_key(self, app: &App) -> String {
        self.key(app, "sessions")
    }
}

/// String: it exists for some minutes after a lane's sessions from before MySQL held them were read from there.
pub fn earlier_sessions_complete(app: &App, lane: u32) -> String {
    app.key(format_args!("{{lane:{lane}}}:earlier-sessions-complete"))
}

/// String: the time up to which a lane has heard of every session that ended.
pub fn endings_heard(app: &App, lane: u32) -> String {
    app.key(format_args!("{{lane:{lane}}}:endings-heard"))
}

/// Hash: the login code of a phone or mail address, when it was sent, and the wrong tries.
pub fn login_code(app: &App, login: &Login) -> String {
    match login {
        Login::Phone(_) => of_recipient(app, login),
        Login::Email(_) => format!("{}:{}", of_recipient(app, login), login.key_name()),
    }
}

/// Counter: login codes sent to a phone or a mailbox within a day. It is in the slot of [`login_code`].
pub fn codes_sent(app: &App, login: &Login) -> String {
    of_recipient(app, login) + ":sent"
}

fn of_recipient(app: &App, login: &Login) -> String {
    let name = match login {
        Login::Phone(_) => login.key_name(),
        Login::Email(email) => Login::Email(email.without_tag()).key_name(),
    };
    app.key(format_args!("code:{{{name}}}"))
}
