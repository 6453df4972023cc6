//! What only an admin does to the whole site: accounts, what people publish, and the log.

mod blocks;
mod categories;
mod closing;
mod grounds;
mod log;
mod posts;
mod reports;
mod users;

use api::{Routes, routes};

pub fn routes() -> Routes {
    routes![
        log::list_acts,
        users::find_users,
        users::get_user_account,
        users::list_bans,
        users::ban_user,
        users::unban_user,
        reports::list_reports,
        reports::dismiss_reports,
        posts::remove_blog,
        posts::remove_comment,
        closing::close_shop,
        closing::reopen_shop,
        closing::list_closed_shops,
        blocks::block_voucher,
        blocks::unblock_voucher,
        categories::add_category,
        categories::edit_category,
        categories::delete_category
    ]
}
