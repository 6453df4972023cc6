//! Vouchers and sales as shoppers see them: the catalogue, draws, reminders and pages to share.

mod catalogue;
mod draw;
mod reminders;
mod share;

use api::Routes;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(catalogue::vouchers_of_shop))
        .routes(routes!(catalogue::list_sales))
        .routes(routes!(catalogue::get_sale))
        .routes(routes!(draw::get_draw))
        .routes(routes!(draw::get_draw_numbers))
        .routes(routes!(reminders::has_reminder, reminders::set_reminder, reminders::cancel_reminder))
        .routes(routes!(share::share_sales))
        .routes(routes!(share::share_sale))
}
