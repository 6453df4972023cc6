//! The keys with which programs call the routes of staff and admins. MySQL holds only their digests.
//!
//! A key has no role of its own. Each request reads its maker's, so it loses what they lose, at once.

use std::{fmt, str::FromStr, time::Duration};

use futures::future::BoxFuture;
use platform::{App, db::Db, limits};
use sha2::{Digest, Sha256};
use types::{
    Code, Error, Result,
    ids::{ShopId, UserId},
    text,
    time::Time,
};

use crate::{
    roles::{Role, Roles},
    sessions::Limit,
    signer::Signer,
};

/// No session's token begins so.
const PREFIX: &str = "stampede_";
const SIGNATURE_BYTES: usize = 8;
/// How exact a key's last use is. Within this time, its requests write nothing.
const NOTE_USE_AFTER: Duration = Duration::from_mins(1);

/// `stampede_` and 48 hex digits: 32 (128 bits) that are random, and their signature.
#[derive(Clone, Copy)]
pub struct Secret([u8; 24]);

impl Secret {
    pub async fn generate(app: &App) -> Result<Self> {
        Ok(Self(Signer::of(app).await?.sign(rand::random::<[u8; 24]>(), SIGNATURE_BYTES)))
    }

    pub fn digest(self) -> Vec<u8> {
        Sha256::digest(self.0).to_vec()
    }

    pub fn last_four(self) -> String {
        hex::encode(&self.0[self.0.len() - 2..])
    }
}

impl FromStr for Secret {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text.strip_prefix(PREFIX).unwrap_or_default()).map(Self)
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{}", hex::encode(self.0))
    }
}

/// A key that is not revoked.
#[derive(sqlx::FromRow)]
pub struct ApiKey {
    /// Its row in `users`, by which the log names it.
    pub id: UserId,
    pub made_by: UserId,
    /// `None` is the whole site.
    pub shop_id: Option<ShopId>,
    pub read_only: bool,
    last_used_at: Option<Time>,
    maker_is_admin: bool,
    maker_is_banned: bool,
    maker_role: Option<Role>,
}

impl ApiKey {
    /// What its maker may do today, within its shop or the whole site.
    pub fn roles(&self) -> Roles {
        let is_admin = self.maker_is_admin && !self.maker_is_banned;
        let role = if is_admin { Some(Role::Owner) } else { self.maker_role.filter(|_| !self.maker_is_banned) };
        Roles { is_admin: is_admin && self.shop_id.is_none(), shops: self.shop_id.zip(role).into_iter().collect() }
    }
}

macro_rules! select_key {
    ($which:literal) => {
        concat!(
            "SELECT api_keys.id, made_by, api_keys.shop_id, read_only, last_used_at, is_admin AS maker_is_admin,
                    banned_at IS NOT NULL AS maker_is_banned, role AS maker_role
             FROM api_keys JOIN users ON users.id = made_by
               LEFT JOIN shop_staff ON user_id = made_by AND shop_staff.shop_id = api_keys.shop_id
             WHERE revoked_at IS NULL AND ",
            $which
        )
    };
}

/// `None` for a key that is revoked, and for a person.
pub async fn find(db: &Db, id: UserId) -> Result<Option<ApiKey>> {
    Ok(sqlx::query_as(select_key!("api_keys.id = ?")).bind(id).fetch_optional(db).await?)
}

/// Takes a token from one of the key's buckets before it asks MySQL, and refuses a key that is unknown or revoked.
pub fn admit(app: &App, secret: Secret, limit: Limit) -> BoxFuture<'_, Result<ApiKey>> {
    Box::pin(async move {
        if !Signer::of(app).await?.has_signed(secret.0, SIGNATURE_BYTES) {
            return Err(unknown());
        }
        let digest = secret.digest();
        let bucket = app.key(format_args!("api-key:{}:{}", hex::encode(&digest[..16]), limit.bucket));
        limits::take_token(app, &bucket, limit.rate).await?;
        let find = sqlx::query_as(select_key!("digest = ?"));
        let key: ApiKey = find.bind(&digest).fetch_optional(app.db()).await?.ok_or_else(unknown)?;
        if key.last_used_at.is_none_or(|used| used + NOTE_USE_AFTER <= app.now()) {
            let note = sqlx::query("UPDATE api_keys SET last_used_at = ? WHERE id = ?");
            note.bind(app.now()).bind(key.id).execute(app.db()).await?;
        }
        Ok(key)
    })
}

fn unknown() -> Error {
    Code::Unauthorized.because(text!("API 密钥不存在或已撤销", "This API key is unknown, or has been revoked"))
}
