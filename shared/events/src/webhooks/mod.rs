//! What the console, the sweeper and `webhook-sender` all know of webhooks. Each is a reader of one feed.

pub mod reach;
pub mod schedule;

use accounts::{
    api_keys,
    roles::{self, Role},
};
use platform::db::Db;
use serde::Serialize;
use serde_with::skip_serializing_none;
use types::{Result, ids::UserId, stored_as_word, time::Time};
use utoipa::ToSchema;

use crate::{event::Event, feed::Feed};

pub const TEST_TYPE: &str = "webhook.test";
/// The `due_at` of a delivery that somebody has asked for. It goes before the retries.
pub const AT_ONCE: Time = Time::from_millis(0);

/// What a receiver is sent.
#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct WebhookBody {
    /// That of the event, or `webhook.test`.
    #[serde(rename = "type")]
    pub kind: String,
    /// When it happened, and not when it was sent.
    pub timestamp: Time,
    /// Absent from a test.
    pub data: Option<Event>,
}

/// How an attempt ended. `refused` is any answer but a 2xx, and `not_allowed` an address that is not public.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, ToSchema, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AttemptOutcome {
    Delivered,
    Refused,
    TimedOut,
    Unreachable,
    NotAllowed,
}

stored_as_word!(AttemptOutcome);

/// Whether the maker of a webhook could no longer make it. They chose where the events go, so none is sent meanwhile.
pub async fn is_suspended(db: &Db, feed: Feed, made_by: UserId) -> Result<bool> {
    let roles = match api_keys::find(db, made_by).await? {
        Some(key) => key.roles(),
        None => roles::of(db, made_by).await?,
    };
    Ok(!(roles.is_admin || feed.shop().is_some_and(|shop| roles.shops.contains(&(shop, Role::Owner)))))
}
