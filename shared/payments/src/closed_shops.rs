//! Winding down a closed shop: its orders go the way of a sale that was called off, but its vouchers can be sold again.

use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use platform::App;
use sales::{inventory::listing, orders::Cause};
use types::{
    Result,
    ids::{ShopId, VoucherId},
};

use crate::call_off;

/// A win from before the closing may still be in a queue, or among the dead letters.
const WATCH_FOR: Duration = Duration::from_hours(24);
const MAX_PER_SWEEP: u32 = 100;

/// Delists what the shop sells, and then cancels and refunds its orders for as long as there is time.
/// For a shop that has reopened, it only finishes the relisting.
pub fn wind_down(app: &App, shop: ShopId, within: Duration) -> BoxFuture<'_, Result<()>> {
    Box::pin(async move {
        listing::follow_shop(app, shop).await?;
        let until = Instant::now() + within;
        // Asked anew for each step, so that reopening the shop stops the work.
        while let Some(voucher) = with_open_orders(app, shop).await? {
            let has_worked = call_off::step_in_turn(app, voucher, Cause::ShopClosed).await?;
            if has_worked != Some(true) || Instant::now() >= until {
                return Ok(());
            }
        }
        let finish = sqlx::query("UPDATE shops SET winding_down_since = NULL WHERE id = ? AND winding_down_since < ?");
        finish.bind(shop).bind(app.now() - WATCH_FOR).execute(app.db()).await?;
        Ok(())
    })
}

/// For the sweeper. In a new order each time, so that a huge shop starves no other.
pub async fn wind_down_all(app: &App, within: Duration) -> Result<()> {
    let due = sqlx::query_scalar("SELECT id FROM shops WHERE winding_down_since IS NOT NULL ORDER BY RAND() LIMIT ?");
    let due: Vec<ShopId> = due.bind(MAX_PER_SWEEP).fetch_all(app.db()).await?;
    let until = Instant::now() + within;
    for shop in due {
        let Some(left) = until.checked_duration_since(Instant::now()) else { break };
        wind_down(app, shop, left).await?;
    }
    Ok(())
}

/// A voucher of the closed shop with an order that is unpaid, or that has a payment and is unused.
async fn with_open_orders(app: &App, shop: ShopId) -> Result<Option<VoucherId>> {
    let voucher = sqlx::query_scalar(
        "SELECT vouchers.id FROM shops
         STRAIGHT_JOIN vouchers ON vouchers.shop_id = shops.id
         STRAIGHT_JOIN orders FORCE INDEX (by_status) ON orders.voucher_id = vouchers.id AND orders.status IN ('unpaid', 'paid')
         LEFT JOIN payments ON paid_order_id = orders.id
         WHERE shops.id = ? AND closed AND (orders.status = 'unpaid' OR payments.id IS NOT NULL) LIMIT 1",
    );
    Ok(voucher.bind(shop).fetch_optional(&app.db().with_long_timeout()).await?)
}
