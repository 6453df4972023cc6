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

use api::{Routes, routes};

pub fn routes() -> Routes {
    routes![
        offers::managed_vouchers,
        offers::managed_sale,
        offers::managed_voucher,
        editing::create_voucher,
        editing::create_sale,
        editing::edit_voucher,
        stock::change_stock,
        controls::pause_sale,
        controls::resume_sale,
        controls::end_sale,
        controls::delist_voucher,
        controls::relist_voucher,
        reports::sale_figures,
        demand::sale_demand,
        reports::sale_statement,
        reports::orders_of_voucher,
        export::export_orders,
        account::figures::shop_account,
        account::figures::list_accounts,
        account::entries::list_entries,
        account::export::export_account,
        account::export::export_accounts,
        account::commission::set_commission,
        account::payouts::list_payouts,
        account::payouts::record_payout,
        account::payouts::void_payout,
        till::check_voucher,
        till::redeem_voucher,
        elsewhere::mark_paid,
        elsewhere::confirm_refund,
        feed::list_events,
        staff::my_shops,
        staff::list_staff,
        staff::appoint_staff,
        staff::change_role,
        staff::dismiss_staff,
        keys::list_keys,
        keys::create_key,
        keys::revoke_key,
        log::list_shop_acts
    ]
    .merge(support::routes())
    .merge(webhooks::routes())
}
