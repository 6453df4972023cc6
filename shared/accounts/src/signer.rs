//! Tokens and keys end in a signature, which tells ours from made-up ones without a query.
//!
//! It only spares MySQL. What lets a caller in is a stored digest, so the secret opens nothing by itself.

use hmac::{Hmac, KeyInit, Mac};
use platform::App;
use redis::AsyncCommands;
use sha2::Sha256;
use sqlx::MySqlConnection;
use tokio::sync::OnceCell;
use types::Result;

const READ: &str = "SELECT secret FROM signing_secret";
const SECONDS_IN_REDIS: u64 = 600;

#[derive(Clone)]
pub(crate) struct Signer(String);

impl Signer {
    /// An instance reads the secret once, and from Redis if it can: a crowd starts many instances at once.
    pub(crate) async fn of(app: &App) -> Result<Self> {
        let known = app.state::<OnceCell<Self>>();
        known.get_or_try_init(|| Self::read(app)).await.cloned()
    }

    async fn read(app: &App) -> Result<Self> {
        let key = app.key(format_args!("signing-secret"));
        let cached: Option<String> = app.redis().get(&key).await?;
        if let Some(secret) = cached {
            return Ok(Self(secret));
        }
        let secret: String = sqlx::query_scalar(READ).fetch_one(app.db()).await?;
        app.redis().set_ex::<_, _, ()>(&key, &secret, SECONDS_IN_REDIS).await?;
        Ok(Self(secret))
    }

    /// For a caller who holds a connection, and so must not wait for another.
    pub(crate) async fn through(app: &App, db: &mut MySqlConnection) -> Result<Self> {
        let known = app.state::<OnceCell<Self>>();
        if let Some(signer) = known.get() {
            return Ok(signer.clone());
        }
        let secret: String = sqlx::query_scalar(READ).fetch_one(db).await?;
        // Fails only if another request is storing the same.
        let _ = known.set(Self(secret.clone()));
        Ok(Self(secret))
    }

    /// Replaces the last `length` bytes with a signature of those before them.
    pub(crate) fn sign<const N: usize>(&self, mut bytes: [u8; N], length: usize) -> [u8; N] {
        let (signed, signature) = bytes.split_at_mut(N - length);
        let mut mac = Hmac::<Sha256>::new_from_slice(self.0.as_bytes()).expect("HMAC takes a key of any length");
        mac.update(signed);
        signature.copy_from_slice(&mac.finalize().into_bytes()[..length]);
        bytes
    }

    pub(crate) fn has_signed<const N: usize>(&self, bytes: [u8; N], length: usize) -> bool {
        self.sign(bytes, length) == bytes
    }
}
