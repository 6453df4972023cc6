//! Offers: unpaid orders that are made for the head of a line.

use sqlx::MySqlConnection;
use types::{Result, ids::OrderId, time::Time};

use super::grant::{self, Granted};
use crate::{
    line::{Line, Turn},
    sale::Sale,
};

/// In one transaction, which a merchant who adds stock is waiting for. A message asks for the next batch.
const MAX_OFFERS: u32 = 400;
/// Read beyond the units, for those who have to be skipped.
const SPARE_TURNS: u32 = 20;

pub struct Served {
    pub offers: Vec<Granted>,
    /// Whether any turn has ended, with an offer or without.
    pub has_moved: bool,
}

/// Offers the sale's free units to those at the head of its line who may have one, and skips the others.
pub async fn make(db: &mut MySqlConnection, sale: &Sale, now: Time) -> Result<Served> {
    let (line, units) = (Line::lock(db, sale.id).await?, sale.left().min(MAX_OFFERS));
    let mut ids = OrderId::for_offers(now).take(units as usize).peekable();
    let mut served: Vec<Turn> = Vec::new();
    for candidate in line.head(db, units + SPARE_TURNS).await? {
        if ids.peek().is_none() {
            break;
        }
        served.push(match ids.next_if(|_| candidate.may_order) {
            Some(order) => candidate.turn.offered(order),
            None => candidate.turn.skipped(),
        });
    }
    let orders = served.iter().filter_map(|turn| Some((turn.order_id?, turn.user_id))).collect();
    let offers = grant::store_offers(db, sale, orders, now).await?;
    line.advance(db, &served, now).await?;
    Ok(Served { offers, has_moved: !served.is_empty() })
}
