//! Who looks at a page, profiles, mail addresses, daily sign-ins, the download of one's data, and the visitors of shops.

mod download;
mod email;
mod profile;
mod profile_form;
mod sign_in;
mod viewer;
mod visits;

use api::{Routes, routes};

pub fn routes() -> Routes {
    routes![
        viewer::get_viewer,
        profile::get_user,
        profile::get_user_info,
        profile_form::update_my_info,
        download::download_my_data,
        email::get_email,
        email::set_email,
        email::remove_email,
        email::confirm_email,
        sign_in::sign_in,
        sign_in::get_sign_in_streak,
        visits::visit_shop,
        visits::list_shop_visitors
    ]
}
