//! The one way in which MySQL's decisions reach Redis. Call it after the commit.

use serde::Serialize;
use serde_json::{Value, json};
use serde_with::{DisplayFromStr, serde_as, skip_serializing_none};

use super::Sale;
use crate::{
    App, Result,
    ids::{OrderId, UserId, VoucherId},
    orders::{Standing, Status},
    script,
};

script!(SYNC, "../../../lua/sync.lua");

/// Few enough that one call never holds Redis up for long.
pub(super) const ORDERS_PER_SYNC: usize = 100;

/// Ids and amounts are strings here, since Lua has only floats.
#[skip_serializing_none]
#[derive(Default, Serialize)]
pub(super) struct Facts<'a> {
    pub terms: Option<Value>,
    pub orders: Vec<OrderFact>,
    /// The id of an operation that no longer has units set aside.
    pub withdrawal: Option<&'a str>,
    pub chunk: Option<Chunk<'a>>,
}

#[serde_as]
#[derive(Serialize)]
pub(super) struct OrderFact {
    id: OrderId,
    #[serde_as(as = "DisplayFromStr")]
    buyer: UserId,
    fate: &'static str,
}

/// Marks facts as part of a load. The chunk that carries the terms is the last, and opens the sale.
#[derive(Serialize)]
pub(super) struct Chunk<'a> {
    pub owner: &'a str,
    pub lease_millis: u64,
    pub after: OrderId,
    pub through: OrderId,
}

impl From<&Standing> for OrderFact {
    fn from(order: &Standing) -> Self {
        let fate = match order.status {
            // Not the buyer's doing, so it costs them no try.
            Status::Rejected => "rejected",
            status if status.is_live() => "live",
            _ => "ended",
        };
        Self { id: order.id, buyer: order.user_id, fate }
    }
}

pub(super) fn terms_of(sale: &Sale) -> Value {
    json!({
        "version": sale.version.to_string(),
        "stock": sale.stock.to_string(),
        "begins": sale.begins_at.millis().to_string(),
        "ends": sale.ends_at.millis().to_string(),
        "status": if !sale.listed { "delisted" } else if sale.paused { "paused" } else { "listed" },
        "wins_per_second": sale.wins_per_second.map(|wins| wins.to_string()).unwrap_or_default(),
        "ticket_key": sale.ticket_key.as_deref().unwrap_or_default(),
    })
}

/// False if the facts were a chunk of a load that has been overtaken.
pub(super) async fn sync(app: &App, sale: VoucherId, facts: &Facts<'_>) -> Result<bool> {
    let mut call = SYNC.key(app.keys().sale(sale));
    call.key(app.keys().sale_lease(sale)).arg(serde_json::to_string(facts)?);
    Ok(call.invoke_async(&mut app.redis()).await?)
}

pub async fn sync_orders(app: &App, sale: VoucherId, orders: &[Standing]) -> Result<()> {
    for orders in orders.chunks(ORDERS_PER_SYNC) {
        sync(app, sale, &Facts { orders: orders.iter().map(OrderFact::from).collect(), ..Facts::default() }).await?;
    }
    Ok(())
}

/// `withdrawal` names an operation whose units `withdraw.lua` need no longer keep aside.
pub async fn sync_terms(app: &App, sale: &Sale, withdrawal: Option<&str>) -> Result<()> {
    sync(app, sale.id, &Facts { terms: Some(terms_of(sale)), withdrawal, ..Facts::default() }).await.map(drop)
}
