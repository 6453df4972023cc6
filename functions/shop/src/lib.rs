//! Shops and their categories.

mod figures;
mod form;
mod health;
mod listing;
mod nearby;
mod place;
mod search;
mod site;

use std::time::Duration;

use api::{Admin, Caller, Data, Done, Json, Path, Public, Query, Reply, Routes, Staff, routes};
use axum::{extract::State, response::Response};
use platform::App;
use serde::Deserialize;
use shops::{
    categories::{self, ShopType},
    shop::{self, LISTS, SHOPS, Shop},
    visitors::{self, Visitor},
};
use types::{
    Code, Result,
    ids::{ShopId, ShopTypeId},
    input::Page,
    text::Language,
};
use utoipa::IntoParams;

use crate::{
    form::{NewShop, ShopChanges},
    listing::SortBy,
    place::{Latitude, Longitude, Place},
    search::NamePart,
};

/// How long a CDN may keep a list.
const LISTS_SHARED_FOR: Duration = Duration::from_secs(5);
/// Where every list ends. To reach a page, MySQL steps over all those before it.
const MAX_LIST: u64 = 1000;

pub fn routes() -> Routes {
    routes![
        health::health,
        site::get_site,
        list_shop_types,
        create_shop,
        update_shop,
        get_shop,
        list_shops_of_type,
        search_shops
    ]
}

/// The categories of shops
#[utoipa::path(get, path = "/shop-type/list", responses((status = OK, body = Vec<ShopType>)))]
async fn list_shop_types(State(app): State<App>) -> Result<Public> {
    Ok(Public::cached(&categories::all(&app).await?).shared_for(LISTS_SHARED_FOR))
}

/// Create a shop
#[utoipa::path(post, path = "/shop", security(("session" = ["admin"])), request_body = NewShop,
    responses((status = OK, body = ShopId)))]
async fn create_shop(State(app): State<App>, Admin(admin): Admin, Json(shop): Json<NewShop>) -> Reply<ShopId> {
    let kind = shop.type_id;
    let id = shop.insert(&app, admin).await?;
    tokio::join!(SHOPS.evict(&app, id), LISTS.evict(&app, kind));
    Ok(Data(id))
}

/// Change the given fields of a shop
///
/// Only an admin may change `sold`, `comments` and `score`. Once orders or reviews have moved them, they are changed
/// only by a request that changes nothing else, and the envelope's `warning` names those that are not as sent.
#[utoipa::path(put, path = "/shop", security(("session" = ["staff"])), request_body = ShopChanges,
    responses((status = OK)))]
async fn update_shop(
    State(app): State<App>,
    staff: Staff,
    language: Language,
    Json(changes): Json<ShopChanges>,
) -> Result<Response> {
    let id = changes.shop()?;
    staff.must_manage(id)?;
    let mut listed_under = Vec::new();
    let outcome = changes.apply(&app, &staff, &mut listed_under).await;
    // After a failure too: a commit that timed out may have happened.
    SHOPS.evict(&app, id).await;
    for kind in listed_under {
        LISTS.evict(&app, kind).await;
    }
    outcome.map(|warning| Done.with_warning(warning, language))
}

/// One shop
///
/// A caller who is logged in counts as a visitor.
#[utoipa::path(get, path = "/shop/{id}", params(("id" = ShopId, Path)),
    responses((status = OK, body = Shop)))]
async fn get_shop(State(app): State<App>, caller: Option<Caller>, Path(id): Path<ShopId>) -> Result<Public> {
    let shop = SHOPS.row(&app, id, shop::find(app.db(), id)).await?.ok_or_else(shops::not_found)?;
    if let Some(Caller(user)) = caller
        && let Err(error) = visitors::count(&app, id, Visitor::User(user)).await
    {
        tracing::warn!(%error, "a visitor was not counted");
    }
    Ok(Public::cached(&shop))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct OfType {
    #[param(inline)]
    type_id: ShopTypeId,
    #[param(inline)]
    current: Option<Page>,
    #[param(inline)]
    x: Option<Longitude>,
    #[param(inline)]
    y: Option<Latitude>,
    #[param(inline)]
    sort_by: Option<SortBy>,
}

/// Shops of a category, five a page
///
/// With `x` and `y`, only those within 5 km, nearest first. Without them, oldest first. `sortBy` overrides either order.
#[utoipa::path(get, path = "/shop/of/type", params(OfType), responses((status = OK, body = Vec<Shop>)))]
async fn list_shops_of_type(State(app): State<App>, Query(query): Query<OfType>) -> Result<Public> {
    let (kind, order) = (query.type_id, query.sort_by.unwrap_or_default());
    let skip = Page::offset(query.current, listing::PAGE_SIZE);
    let list = match query.x.zip(query.y) {
        _ if skip >= MAX_LIST => no_shops()?,
        Some((x, y)) => Public::of(&listing::near(app.db(), kind, Place::new(x, y), order, skip).await?)?,
        None => cached_page(&app, kind, order, skip).await?,
    };
    Ok(list.shared_for(LISTS_SHARED_FOR))
}

async fn cached_page(app: &App, kind: ShopTypeId, order: SortBy, skip: u64) -> Result<Public> {
    let load = async {
        // An error is not cached, so made-up types can neither fill Redis nor reach MySQL.
        if !categories::all(app).await?.parse()?.iter().any(|known| known.id == kind) {
            return Err(Code::NotFound.into());
        }
        listing::anywhere(app.db(), kind, order, skip).await
    };
    match LISTS.page(app, kind, format!("{order}:{skip}"), load).await {
        Err(error) if error.code() == Code::NotFound => no_shops(),
        page => Ok(Public::cached(&page?)),
    }
}

fn no_shops() -> Result<Public> {
    Public::of(&Vec::<Shop>::new())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct OfName {
    #[param(inline)]
    name: Option<NamePart>,
    #[param(inline)]
    x: Option<Longitude>,
    #[param(inline)]
    y: Option<Latitude>,
    #[param(inline)]
    current: Option<Page>,
}

/// Shops whose name holds every word of a text, ten a page, oldest first
///
/// With `x` and `y`, only those within 5 km, nearest first.
#[utoipa::path(get, path = "/shop/of/name", params(OfName), responses((status = OK, body = Vec<Shop>)))]
async fn search_shops(State(app): State<App>, Query(query): Query<OfName>) -> Result<Public> {
    let part = query.name.map(|name| name.0).unwrap_or_default();
    let skip = Page::offset(query.current, search::PAGE_SIZE);
    let list = match query.x.zip(query.y) {
        _ if skip >= MAX_LIST => no_shops()?,
        Some((x, y)) => {
            let kinds: Vec<ShopTypeId> = categories::all(&app).await?.parse()?.iter().map(|kind| kind.id).collect();
            Public::of(&nearby::by_name(app.db(), &kinds, &part, Place::new(x, y), skip).await?)?
        }
        None => Public::of(&search::by_name(app.db(), &part, skip).await?)?,
    };
    Ok(list.shared_for(LISTS_SHARED_FOR))
}
