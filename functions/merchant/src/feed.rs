//! The feed of events, for programs that poll.

use api::{Data, Query, Reply, Staff};
use axum::extract::State;
use events::{Event, Feed};
use platform::App;
use serde::Deserialize;
use types::{
    Code, Result,
    ids::{EventCursor, ShopId},
    whole_number,
};
use utoipa::IntoParams;

const USUAL_LIMIT: u32 = 100;

whole_number!(pub EventLimit(u32), 1..=500);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    /// The cursor of the last event seen. Without it, or with 0, the list starts at the oldest event that is kept.
    after: Option<EventCursor>,
    /// Without it, all my shops, or the whole site for an admin.
    shop_id: Option<ShopId>,
    /// 100 unless it is given.
    #[param(inline)]
    limit: Option<EventLimit>,
}

/// Every change of an order, oldest first
///
/// No event ever appears before a cursor that was given out. Events are kept for 30 days, and a cursor that is followed
/// by one that has expired is refused with `cursor_expired`.
#[utoipa::path(get, path = "/merchant/events", security(("session" = ["staff"])), params(Reading),
    responses((status = OK, body = Vec<Event>)))]
pub async fn list_events(State(app): State<App>, staff: Staff, Query(reading): Query<Reading>) -> Reply<Vec<Event>> {
    let (feeds, after) = (feeds_of(&staff, reading.shop_id)?, reading.after.unwrap_or(EventCursor(0)));
    events::number_all(&app, app.settings().service_timeout()).await?;
    let page = Feed::page(app.db(), &feeds, after, reading.limit.map_or(USUAL_LIMIT, |limit| limit.0)).await?;
    if after.0 > 0 {
        Feed::must_reach(app.db(), &feeds, after).await?;
    }
    Ok(Data(page))
}

fn feeds_of(staff: &Staff, shop: Option<ShopId>) -> Result<Vec<Feed>> {
    match shop {
        Some(shop) => staff.must_manage(shop).map(|()| vec![Feed::of(shop)]),
        None if staff.is_admin => Ok(vec![Feed::SITE]),
        None if staff.shops.is_empty() => Err(Code::Forbidden.into()),
        None => Ok(staff.shops.iter().copied().map(Feed::of).collect()),
    }
}
