//! Vouchers and sales as shoppers see them: the catalogue, draws, reminders and pages to share.

mod catalogue;
mod draw;
mod reminders;
mod share;

use api::{Routes, routes};

pub fn routes() -> Routes {
    routes![
        catalogue::vouchers_of_shop,
        catalogue::list_sales,
        catalogue::get_sale,
        draw::get_draw,
        draw::get_draw_numbers,
        reminders::has_reminder,
        reminders::set_reminder,
        reminders::cancel_reminder,
        share::share_sales,
        share::share_sale
    ]
}
