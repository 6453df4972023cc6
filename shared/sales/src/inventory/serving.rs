//! The inventory's side of a line: serving it in every change, and passing the sale between it and the race.

use platform::{App, db::Db};
use types::{Result, ids::VoucherId};

use super::{
    change::{Changes, Inventory, change},
    offers,
};
use crate::{
    line::{Line, LineDue, untold},
    redis_copy::survey::Survey,
    sale::SoldBy,
};

/// A change that does only what every change does for a line: it stops the race if somebody waits, or makes offers.
///
/// Says whether it found anybody waiting.
pub async fn look_at_line(app: &App, db: &Db, sale: VoucherId) -> Result<bool> {
    let look = async |inventory: &mut Inventory<'_>| inventory.has_waiting().await;
    change(app, db, sale, look).await
}

impl Inventory<'_> {
    /// Nobody is passed over, because no change commits without this.
    pub(super) async fn serve_line(&mut self) -> Result<()> {
        let Some(sale) = self.changes.sale.as_mut().filter(|sale| sale.has_line) else { return Ok(()) };
        if sale.sold_by == SoldBy::Line && sale.left() > 0 && sale.is_running(self.now) {
            let served = offers::make(self.db, sale, self.now).await?;
            sale.taken += served.offers.len() as u32;
            self.changes.offers = served.offers.iter().map(|offer| offer.order.id).collect();
            untold::note(self.db, &self.changes.offers).await?;
            self.changes.granted.extend(served.offers);
            self.changes.has_moved_line = served.has_moved;
        } else if sale.sold_by == SoldBy::Race && self.has_waiting().await? {
            self.sell_by(SoldBy::Handover).await?;
        }
        Ok(())
    }

    /// For a draw that has put all its entries in line.
    pub async fn open_drawn_line(&mut self) -> Result<()> {
        match self.sale().map(|sale| sale.sold_by) {
            Some(SoldBy::Draw) => self.sell_by(SoldBy::Line).await,
            _ => Ok(()),
        }
    }

    /// Passes the sale to the line or back to the race, if this survey shows that Redis and MySQL are ready for that.
    pub(crate) async fn hand_over(&mut self, redis: Survey) -> Result<()> {
        let Some(sale) = self.sale().filter(|sale| redis.keeps_up_with(sale)) else { return Ok(()) };
        match (sale.sold_by, sale.left()) {
            (SoldBy::Handover, _) if redis.reserved == 0 => self.sell_by(SoldBy::Line).await,
            (SoldBy::Line, 1..) if !self.has_waiting().await? => self.sell_by(SoldBy::Race).await,
            _ => Ok(()),
        }
    }

    async fn sell_by(&mut self, sold_by: SoldBy) -> Result<()> {
        let is_only_edit = !self.changes.has_new_terms;
        let update = sqlx::query("UPDATE sales SET sold_by = ?, handovers = handovers + ? WHERE voucher_id = ?");
        update.bind(sold_by).bind(is_only_edit).bind(self.voucher).execute(self.edit_terms()).await?;
        self.changes.sale.iter_mut().for_each(|sale| sale.sold_by = sold_by);
        Ok(())
    }

    /// The answer holds until the commit, since this takes the line's lock.
    async fn has_waiting(&mut self) -> Result<bool> {
        let has_line = self.sale().is_some_and(|sale| sale.has_line);
        Ok(has_line && Line::lock(self.db, self.voucher).await?.waiting > 0)
    }
}

impl Changes {
    /// A change that has done nothing asks for nothing, so a chain of these messages ends.
    pub(super) async fn ask_for_next_step(&self, app: &App) -> Result<()> {
        let Some(sale) = &self.sale else { return Ok(()) };
        let is_unfinished = match sale.sold_by {
            SoldBy::Handover => self.has_new_terms,
            SoldBy::Line => sale.left() > 0 && (self.has_new_terms || self.has_moved_line || !self.ended.is_empty()),
            SoldBy::Race | SoldBy::Draw => false,
        };
        if is_unfinished { LineDue::schedule(app, sale.id, app.now()).await } else { Ok(()) }
    }
}
