//! The log of what staff, admins and the command line do to somebody else's data.

mod action;
mod read;

use serde::{Deserialize, Serialize};
use sqlx::MySqlConnection;
use types::{
    Result,
    ids::{BlogId, CommentId, OrderId, ShopId, ShopTypeId, UserId, VoucherId},
    input::Reason,
    stored_as_word,
    time::Time,
};
use utoipa::ToSchema;

pub use self::{
    action::Action,
    read::{LoggedAct, Scope, page},
};

#[derive(Clone, Copy)]
pub struct Act<'a> {
    /// A person or an API key. `None` is the command line.
    pub by: Option<UserId>,
    pub action: Action,
    pub subject: Subject,
    /// The shop whose owners may read of it.
    pub shop: Option<ShopId>,
    pub reason: Option<&'a Reason>,
}

/// What an act was done to.
#[derive(Clone, Copy, Debug, strum::EnumDiscriminants)]
#[strum_discriminants(
    name(SubjectKind),
    derive(Deserialize, Serialize, ToSchema, strum::EnumString, strum::IntoStaticStr),
    serde(rename_all = "snake_case"),
    strum(serialize_all = "snake_case")
)]
pub enum Subject {
    Order(OrderId),
    Voucher(VoucherId),
    Shop(ShopId),
    User(UserId),
    Key(UserId),
    Review(BlogId),
    Comment(CommentId),
    Category(ShopTypeId),
    Site,
}

stored_as_word!(SubjectKind);

impl Subject {
    fn id(self) -> u64 {
        match self {
            Self::Order(OrderId(id))
            | Self::Voucher(VoucherId(id))
            | Self::Shop(ShopId(id))
            | Self::User(UserId(id))
            | Self::Key(UserId(id))
            | Self::Review(BlogId(id))
            | Self::Comment(CommentId(id))
            | Self::Category(ShopTypeId(id)) => id,
            Self::Site => 0,
        }
    }
}

impl Act<'_> {
    /// Call it in the transaction of the change, and only if something changed: a repeat is no second act.
    pub async fn record(self, db: &mut MySqlConnection, now: Time) -> Result<()> {
        self.record_with(db, now, "").await
    }

    /// The `detail` is an amount, a role or the like. It reads the same in any language, and identifies nobody.
    pub async fn record_with(self, db: &mut MySqlConnection, now: Time, detail: &str) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO acts (done_by, action, subject, subject_id, shop_id, detail, reason, created_at)
             VALUES (?, ?, ?, ?, ?, NULLIF(LEFT(?, 255), ''), ?, ?)",
        );
        let insert = insert.bind(self.by).bind(self.action).bind(SubjectKind::from(self.subject));
        insert.bind(self.subject.id()).bind(self.shop).bind(detail).bind(self.reason).bind(now).execute(db).await?;
        Ok(())
    }
}
