//! Where somebody stands. Reading it costs the same at any length of line.

use platform::App;
use sales::{
    Sale, SoldBy,
    line::{self, Turn, TurnStatus},
    orders,
};
use serde::Serialize;
use serde_with::skip_serializing_none;
use types::{
    Result,
    ids::{OrderId, UserId},
};
use utoipa::ToSchema;

use crate::draw;

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    state: EntryState,
    /// My number, if I was in the draw. It stays in every later state.
    number: Option<String>,
    /// The place that the draw gave my number, from 1. Anybody can work it out from what is published.
    drawn_place: Option<u32>,
    /// While I am `waiting`. The head of the line has place 1.
    place: Option<u32>,
    /// My offer, also once it has ended.
    order_id: Option<OrderId>,
}

#[derive(Clone, Copy, Eq, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum EntryState {
    /// In a draw that has not been made.
    Entered,
    Waiting,
    /// I have a live order, paid or not.
    Offered,
    /// The sale ended first, my offer has ended, or my turn came while I could not have an order.
    Missed,
}

impl Entry {
    pub async fn find(app: &App, sale: &Sale, user: UserId) -> Result<Option<Self>> {
        let drawn = draw::entry_of(app.db(), sale.id, user).await?;
        let unless_over = |state| if app.now() < sale.ends_at { state } else { EntryState::Missed };
        let mut entry = Self {
            state: unless_over(EntryState::Entered),
            number: drawn.as_ref().map(|drawn| drawn.number.clone()),
            drawn_place: None,
            place: None,
            order_id: None,
        };
        // A draw that is half made has given out some turns, and they count once it has given out all.
        if drawn.is_some() && sale.sold_by == SoldBy::Draw {
            return Ok(Some(entry));
        }
        let Some(turn) = Turn::latest(app.db(), sale.id, user).await? else { return Ok(None) };
        (entry.drawn_place, entry.order_id) = (drawn.and_then(|drawn| drawn.position), turn.order_id);
        entry.state = match (turn.status, turn.order_id) {
            (TurnStatus::Left, _) => return Ok(None),
            (TurnStatus::Waiting, _) => unless_over(EntryState::Waiting),
            (_, Some(offer)) if is_live(app, offer).await? => EntryState::Offered,
            _ => EntryState::Missed,
        };
        if entry.state == EntryState::Waiting {
            entry.place = Some(line::place_of(app.db(), sale.id, turn.position).await?);
        }
        Ok(Some(entry))
    }

    /// Whether entering again would change nothing.
    pub fn stands(&self) -> bool {
        self.state != EntryState::Missed
    }
}

async fn is_live(app: &App, order: OrderId) -> Result<bool> {
    Ok(orders::find(app.db(), order).await?.is_some_and(|order| order.status.is_live()))
}
