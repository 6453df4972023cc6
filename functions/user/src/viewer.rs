//! The one personal request of a page.

use api::{Caller, Data, Query, Reply};
use axum::extract::State;
use platform::App;
use sales::viewer::{self, Viewer};
use serde::Deserialize;
use types::ids::VoucherId;
use utoipa::IntoParams;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OnShow {
    /// The sale that the page shows, if any.
    sale: Option<VoucherId>,
}

/// Who I am, and what I have to do with a sale
///
/// Redis answers it, so a whole crowd may ask.
#[utoipa::path(get, path = "/user/viewer", security(("session" = [])), params(OnShow),
    responses((status = OK, body = Viewer)))]
pub async fn get_viewer(State(app): State<App>, Caller(me): Caller, Query(on_show): Query<OnShow>) -> Reply<Viewer> {
    viewer::find(&app, me, on_show.sale).await.map(Data)
}
