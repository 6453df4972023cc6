//! What the pages must know of the deployment, so that one build of them serves every site.

use std::time::Duration;

use api::Public;
use axum::extract::State;
use platform::App;
use serde::Serialize;
use serde_with::skip_serializing_none;
use types::{
    Result,
    color::{Color, Palette},
    login_method::LoginMethod,
};
use utoipa::ToSchema;

const SHARED_FOR: Duration = Duration::from_mins(1);

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Site {
    name: String,
    logo_url: String,
    accent_color: Color,
    /// Shades of the accent in which text can be read.
    palette: Palette,
    support_contact: Option<String>,
    /// What the support contact links to, unless it is mere text.
    support_url: Option<String>,
    terms_url: Option<String>,
    privacy_url: Option<String>,
    /// How login codes are sent, the usual way first.
    login_methods: Vec<LoginMethod>,
    /// Whether a draw can use a beacon.
    has_beacon: bool,
}

/// The site's name, look, links and ways to log in
#[utoipa::path(get, path = "/site", responses((status = OK, body = Site)))]
pub async fn get_site(State(app): State<App>) -> Result<Public> {
    let (settings, brand) = (app.settings(), app.settings().brand.clone());
    let site = Site {
        name: settings.messaging.site_name.clone(),
        support_url: brand.support_url(),
        logo_url: brand.logo_url,
        accent_color: brand.accent_color,
        palette: brand.accent_color.palette(),
        support_contact: brand.support_contact,
        terms_url: brand.terms_url,
        privacy_url: brand.privacy_url,
        login_methods: settings.login_methods.clone(),
        has_beacon: settings.drand_url.is_some(),
    };
    Ok(Public::of(&site)?.shared_for(SHARED_FOR))
}
