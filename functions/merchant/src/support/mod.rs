//! Putting things right after an order is made: for one order, or for a whole sale.

mod call_off;
mod corrections;
mod find;
mod shipping;
mod undo;

use api::{Routes, routes};

pub fn routes() -> Routes {
    routes![
        find::find_orders,
        find::managed_order,
        undo::cancel_for_buyer,
        undo::refund_for_buyer,
        shipping::ship_order,
        shipping::correct_address,
        call_off::call_off,
        call_off::call_off_progress,
        corrections::correct_wording,
        corrections::extend_sale
    ]
}
