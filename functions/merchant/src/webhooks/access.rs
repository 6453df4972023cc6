//! Whose a webhook is.

use accounts::acts::{Act, Action, Subject};
use api::Staff;
use events::Feed;
use sqlx::MySqlConnection;
use types::{
    Code, Error, Result,
    ids::{ShopId, WebhookId},
    text,
    time::Time,
};

/// The feed that a request is about. Without a shop, an admin means the whole site and an owner their only shop.
pub fn feed_of(staff: &Staff, shop: Option<ShopId>) -> Result<Feed> {
    let owned: Vec<ShopId> = staff.shops.iter().copied().filter(|&shop| staff.owns(shop)).collect();
    match (shop, &owned[..]) {
        (Some(ShopId(0)), _) => Err(no_such_shop()),
        (Some(shop), _) => staff.must_own(shop).map(|()| Feed::of(shop)),
        (None, _) if staff.is_admin => Ok(Feed::SITE),
        (None, []) => Err(Code::Forbidden.into()),
        (None, &[only]) => Ok(Feed::of(only)),
        (None, _) => {
            let text = text!("您有多家店铺，请指明 shopId", "You own several shops, so name one in shopId");
            Err(Code::InvalidInput.because(text).at_field("shopId"))
        }
    }
}

pub fn no_such_shop() -> Error {
    Code::NotFound.because(text!("店铺不存在", "No such shop"))
}

/// Locks a webhook that the caller may manage, and gives its feed.
pub async fn lock(db: &mut MySqlConnection, staff: &Staff, id: WebhookId) -> Result<Feed> {
    let lock = sqlx::query_scalar("SELECT shop_id FROM webhooks WHERE id = ? FOR UPDATE");
    must_own(staff, lock.bind(id).fetch_optional(db).await?)
}

pub fn must_own(staff: &Staff, found: Option<Feed>) -> Result<Feed> {
    let feed = found.ok_or_else(|| Code::NotFound.because(text!("Webhook 不存在", "No such webhook")))?;
    match feed.shop() {
        Some(shop) => staff.must_own(shop).map(|()| feed),
        None if staff.is_admin => Ok(feed),
        None => Err(Code::Forbidden.into()),
    }
}

pub async fn log(
    db: &mut MySqlConnection,
    staff: &Staff,
    action: Action,
    (feed, id): (Feed, WebhookId),
    now: Time,
) -> Result<()> {
    let subject = feed.shop().map_or(Subject::Site, Subject::Shop);
    let act = Act { by: Some(staff.user), action, subject, shop: feed.shop(), reason: None };
    act.record_with(db, now, &format!("#{id}")).await
}
