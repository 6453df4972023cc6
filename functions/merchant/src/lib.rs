//! The merchant's desk: creating and running sales, their reports and exports, support, the till, and a shop's staff.

mod access;
mod account;
mod controls;
mod demand;
mod editing;
mod elsewhere;
mod export;
mod feed;
mod form;
mod keys;
mod line;
mod log;
mod offers;
mod reports;
mod spreadsheet;
mod staff;
mod stock;
mod support;
mod till;
mod webhooks;

use api::Routes;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(offers::managed_vouchers))
        .routes(routes!(offers::managed_sale))
        .routes(routes!(offers::managed_voucher))
        .routes(routes!(editing::create_voucher))
        .routes(routes!(editing::create_sale))
        .routes(routes!(editing::edit_voucher))
        .routes(routes!(stock::change_stock))
        .routes(routes!(controls::pause_sale))
        .routes(routes!(controls::resume_sale))
        .routes(routes!(controls::end_sale))
        .routes(routes!(controls::delist_voucher))
        .routes(routes!(controls::relist_voucher))
        .routes(routes!(reports::sale_figures))
        .routes(routes!(demand::sale_demand))
        .routes(routes!(reports::sale_statement))
        .routes(routes!(reports::orders_of_voucher))
        .routes(routes!(export::export_orders))
        .routes(routes!(account::figures::shop_account))
        .routes(routes!(account::figures::list_accounts))
        .routes(routes!(account::entries::list_entries))
        .routes(routes!(account::export::export_account))
        .routes(routes!(account::export::export_accounts))
        .routes(routes!(account::commission::set_commission))
        .routes(routes!(account::payouts::list_payouts, account::payouts::record_payout))
        .routes(routes!(account::payouts::void_payout))
        .routes(routes!(till::check_voucher))
        .routes(routes!(till::redeem_voucher))
        .routes(routes!(elsewhere::mark_paid))
        .routes(routes!(elsewhere::confirm_refund))
        .merge(support::routes())
        .routes(routes!(feed::list_events))
        .merge(webhooks::routes())
        .routes(routes!(staff::my_shops))
        .routes(routes!(staff::list_staff, staff::appoint_staff))
        .routes(routes!(staff::change_role, staff::dismiss_staff))
        .routes(routes!(keys::list_keys, keys::create_key))
        .routes(routes!(keys::revoke_key))
        .routes(routes!(log::list_shop_acts))
}
