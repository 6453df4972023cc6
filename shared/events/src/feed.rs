//! Reading events by cursor.

use platform::db::{Db, push_list};
use sqlx::QueryBuilder;
use types::{
    Code, Result,
    ids::{EventCursor, ShopId},
    text,
};

use crate::event::{Event, by_cursors};

/// The events of one shop, or of the whole site.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, sqlx::Type)]
#[sqlx(transparent)]
pub struct Feed(u64);

impl Feed {
    /// No shop has this id.
    pub const SITE: Self = Self(0);

    pub fn of(shop: ShopId) -> Self {
        Self(shop.0)
    }

    pub fn shop(self) -> Option<ShopId> {
        (self != Self::SITE).then_some(ShopId(self.0))
    }

    /// The next events of these feeds, oldest first. It reads `limit` rows of each feed at most.
    pub async fn page(db: &Db, feeds: &[Self], after: EventCursor, limit: u32) -> Result<Vec<Event>> {
        if feeds.is_empty() {
            return Ok(Vec::new());
        }
        // One statement, so that no feed is read at a later moment than another.
        let mut select = QueryBuilder::new("");
        for (index, feed) in feeds.iter().enumerate() {
            select.push(if index == 0 { "" } else { " UNION ALL " }).push("(SELECT id FROM order_events ");
            match feed.shop() {
                Some(shop) => select.push("FORCE INDEX (of_shop) WHERE shop_id = ").push_bind(shop).push(" AND"),
                None => select.push("WHERE"),
            };
            select.push(" id > ").push_bind(after).push(" ORDER BY id LIMIT ").push_bind(limit).push(")");
        }
        let mut cursors: Vec<EventCursor> = select.build_query_scalar().fetch_all(db).await?;
        cursors.sort_unstable();
        cursors.truncate(limit as usize);
        by_cursors(db, cursors).await
    }

    /// Refuses a cursor from which a reader would miss events. Call it after reading, since they expire meanwhile.
    pub async fn must_reach(db: &Db, feeds: &[Self], after: EventCursor) -> Result<()> {
        let mut select =
            QueryBuilder::new("SELECT shop_id, newest_cursor, expired_cursor FROM feeds WHERE shop_id IN ");
        push_list(&mut select, feeds.iter().copied().chain([Self::SITE]));
        let ends: Vec<(Self, EventCursor, EventCursor)> = select.build_query_as().fetch_all(db).await?;
        if ends.iter().all(|&(_, newest, _)| newest < after) {
            let text = text!("本站没有发出过这个游标", "This site has given out no such cursor");
            return Err(Code::InvalidInput.because(text).at_field("after"));
        }
        if ends.iter().any(|(feed, _, expired)| feeds.contains(feed) && after < *expired) {
            return Err(Code::CursorExpired.into());
        }
        Ok(())
    }
}
