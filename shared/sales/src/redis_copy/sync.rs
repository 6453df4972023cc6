//! The one way in which MySQL's decisions reach Redis. Call it after the commit.

use platform::{App, script};
use serde::Serialize;
use serde_json::{Value, json};
use serde_with::{DisplayFromStr, serde_as, skip_serializing_none};
use types::{
    Result,
    ids::{OrderId, UserId, VoucherId},
};

use crate::{
    keys::{SaleKeys, load_lease_key},
    orders::{OrderState, Reservation, Status},
    sale::Sale,
};

script!(SYNC, "sync.lua");

/// Few enough that one call never holds Redis up for long.
pub const ORDERS_PER_SYNC: usize = 100;

/// Ids and amounts are strings here, since Lua has only floats.
#[skip_serializing_none]
#[derive(Default, Serialize)]
pub struct Facts<'a> {
    pub terms: Option<Value>,
    pub orders: Vec<OrderFact>,
    /// The id of an operation that no longer has units set aside.
    pub withdrawal: Option<&'a str>,
    pub chunk: Option<Chunk<'a>>,
}

#[serde_as]
#[derive(Clone, Copy, Serialize)]
pub struct OrderFact {
    id: OrderId,
    #[serde_as(as = "DisplayFromStr")]
    buyer: UserId,
    fate: &'static str,
}

/// Marks facts as part of a load. The chunk that carries the terms is the last, and opens the sale.
#[derive(Serialize)]
pub struct Chunk<'a> {
    pub owner: &'a str,
    pub lease_millis: u64,
    pub after: OrderId,
    pub through: OrderId,
}

impl OrderFact {
    /// A win that can never have a row, since its id belongs to another order.
    pub fn clash(win: &Reservation) -> Self {
        Self { id: win.order_id, buyer: win.user_id, fate: "clash" }
    }
}

impl From<&OrderState> for OrderFact {
    fn from(order: &OrderState) -> Self {
        let fate = match order.status {
            // Not the buyer's doing, so it costs them no try.
            Status::Rejected => "rejected",
            status if status.is_live() => "live",
            _ => "ended",
        };
        Self { id: order.id, buyer: order.user_id, fate }
    }
}

/// Redis must not hear that such an order has ended before it hears of the stock, or it would sell a unit that is gone.
/// So the order is synced with terms that were read no earlier than it was.
pub fn may_lower_stock(order: &OrderState) -> bool {
    order.status == Status::Refunded
}

pub fn terms_of(sale: &Sale) -> Value {
    json!({
        "version": sale.version.to_string(),
        "stock": sale.stock.to_string(),
        "begins": sale.begins_at.millis().to_string(),
        "ends": sale.ends_at.millis().to_string(),
        "status": if !sale.listed { "delisted" } else if sale.paused { "paused" } else { "listed" },
        "sold_by": <&str>::from(sale.sold_by),
        "wins_per_second": sale.wins_per_second.map(|wins| wins.to_string()).unwrap_or_default(),
        "ticket_key": sale.ticket_key.as_deref().unwrap_or_default(),
    })
}

/// False if the facts were a chunk of a load that has been overtaken.
pub async fn sync(app: &App, sale: VoucherId, facts: &Facts<'_>) -> Result<bool> {
    let mut call = SYNC.key(SaleKeys::of(app, sale));
    call.key(load_lease_key(app, sale)).arg(serde_json::to_string(facts)?);
    Ok(call.invoke_async(&mut app.redis()).await?)
}

/// One call, unless the orders are very many. `withdrawal` names an operation whose units need no longer be kept aside.
pub async fn sync_changes(
    app: &App,
    id: VoucherId,
    terms: Option<&Sale>,
    orders: &[OrderFact],
    withdrawal: Option<&str>,
) -> Result<()> {
    let mut batches = orders.chunks(ORDERS_PER_SYNC).map(<[_]>::to_vec);
    let first =
        Facts { terms: terms.map(terms_of), orders: batches.next().unwrap_or_default(), withdrawal, chunk: None };
    if first.terms.is_some() || !first.orders.is_empty() {
        sync(app, id, &first).await?;
    }
    for orders in batches {
        sync(app, id, &Facts { orders, ..Facts::default() }).await?;
    }
    Ok(())
}
