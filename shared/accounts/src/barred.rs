//! An account is barred while it is banned, and once it is closed. It then has no session and gets none, so a request
//! that has found its session need not ask.
//!
//! A Redis that is rolled back may bring sessions back. The sweeper ends them again, and until then whatever reads the
//! user's row anyway refuses them.

use platform::App;
use sqlx::MySqlConnection;
use types::{Code, Result, ids::UserId};

use crate::sessions::{self, Token};

/// Locks the user's row, and refuses if the account is barred.
pub async fn lock_unbarred(db: &mut MySqlConnection, user: UserId) -> Result<()> {
    let lock = sqlx::query_as("SELECT banned_at IS NOT NULL FROM users WHERE id = ? AND closed_at IS NULL FOR UPDATE");
    match lock.bind(user).fetch_optional(db).await? {
        Some((false,)) => Ok(()),
        Some((true,)) => Err(Code::Banned.into()),
        None => Err(Code::Unauthorized.into()),
    }
}

/// Every login ends here. It holds the row's lock, so a ban either comes first and prevents the session, or ends it.
pub async fn log_in(app: &App, db: &mut MySqlConnection, user: UserId) -> Result<Token> {
    lock_unbarred(db, user).await?;
    sessions::open_locked(app, db, user).await
}
