//! Who looks at a page, profiles, mail addresses, daily sign-ins, the download of one's data, and the visitors of shops.

mod download;
mod email;
mod profile;
mod profile_form;
mod sign_in;
mod viewer;
mod visits;

use api::Routes;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(viewer::get_viewer))
        .routes(routes!(profile::get_user))
        .routes(routes!(profile::get_user_info))
        .routes(routes!(profile_form::update_my_info))
        .routes(routes!(download::download_my_data))
        .routes(routes!(email::get_email, email::set_email, email::remove_email))
        .routes(routes!(email::confirm_email))
        .routes(routes!(sign_in::sign_in))
        .routes(routes!(sign_in::get_sign_in_streak))
        .routes(routes!(visits::visit_shop))
        .routes(routes!(visits::list_shop_visitors))
}
