//! Pages to share. They are whole without a script, so that a chat app can preview them and a CDN can keep them.

use std::time::Duration;

use api::{Path, Public, Query};
use askama::Template;
use axum::{
    extract::State,
    http::StatusCode,
    response::{Html, IntoResponse, Response},
};
use platform::{App, settings::Brand};
use sales::catalogue::{self, PAGE_SIZE, Sale, SaleState};
use serde::Deserialize;
use types::{
    Code, Result,
    ids::VoucherId,
    input::{Cents, Page, plain},
    text::Language,
    time::Time,
};
use utoipa::IntoParams;

use crate::catalogue::Paging;

const SHARED_FOR: Duration = Duration::from_secs(5);

/// In the address, and not `Accept-Language`, so that each address has one page.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Choice {
    /// `en` for English. Anything else is Chinese.
    lang: Option<String>,
}

/// What every page needs besides its sales.
struct View<'a> {
    app: &'a App,
    language: Language,
    path: String,
}

impl<'a> View<'a> {
    /// Chat apps add to the addresses that they pass on, so a query is never a reason to refuse.
    fn new(app: &'a App, choice: Result<Query<Choice>>, path: String) -> Self {
        let tag = choice.ok().and_then(|Query(choice)| choice.lang).map(|tag| plain(&tag)).unwrap_or_default();
        let language = tag.split(['-', '_']).next().and_then(|language| language.parse().ok()).unwrap_or_default();
        Self { app, language, path }
    }

    fn say(&self, zh: &'static str, en: &'static str) -> &'static str {
        match self.language {
            Language::Zh => zh,
            Language::En => en,
        }
    }

    fn name(&self) -> &str {
        &self.app.settings().messaging.site_name
    }

    fn brand(&self) -> &Brand {
        &self.app.settings().brand
    }

    fn site(&self) -> &str {
        self.app.settings().site_url.as_str().trim_end_matches('/')
    }

    fn money(&self, amount: &Cents) -> String {
        amount.in_currency(&self.app.settings().currency)
    }

    fn time(&self, time: &Time) -> String {
        time.to_the_minute()
    }

    fn state(&self, sale: &Sale) -> &'static str {
        match sale.state {
            SaleState::Coming if sale.awaits_draw => self.say("即将开放抽签", "Draw opens soon"),
            SaleState::Coming => self.say("即将开抢", "Coming soon"),
            SaleState::Running if sale.awaits_draw => self.say("抽签发售", "Sold by draw"),
            SaleState::Running if has_open_list(sale) => self.say("候补中", "Waiting list open"),
            SaleState::Running if sale.stock == 0 => self.say("已抢光", "Sold out"),
            SaleState::Running => self.say("抢购中", "On sale now"),
            SaleState::Paused => self.say("已暂停", "Paused"),
            SaleState::Ended => self.say("已结束", "Ended"),
        }
    }

    /// What the button to the sale's own page says.
    fn invitation(&self, sale: &Sale) -> &'static str {
        match sale.state {
            SaleState::Running if sale.can_be_bought() => self.say("立即抢购", "Get it now"),
            SaleState::Running if sale.awaits_draw && sale.draw_time > Some(self.app.now()) => {
                self.say("报名抽签", "Enter the draw")
            }
            SaleState::Running if has_open_list(sale) => self.say("加入候补", "Join the waiting list"),
            _ => self.say("查看活动", "See the sale"),
        }
    }
}

fn has_open_list(sale: &Sale) -> bool {
    sale.stock == 0 && (sale.waiting_list || sale.draw_time.is_some())
}

#[derive(Template)]
#[template(path = "sales.html")]
struct SalesPage<'a> {
    view: View<'a>,
    sales: Vec<Sale>,
    next_page: Option<i64>,
}

#[derive(Template)]
#[template(path = "sale.html")]
struct SalePage<'a> {
    view: View<'a>,
    sale: Sale,
}

#[derive(Template)]
#[template(path = "missing.html")]
struct MissingPage<'a> {
    view: View<'a>,
}

fn render(page: &impl Template) -> Result<String> {
    Ok(page.render().map_err(anyhow::Error::new)?)
}

/// A page to share of the running and coming sales
#[utoipa::path(get, path = "/s", params(Choice, Paging), responses((status = OK, content_type = "text/html", body = String)))]
pub async fn share_sales(
    State(app): State<App>,
    choice: Result<Query<Choice>>,
    paging: Result<Query<Paging>>,
) -> Result<Public> {
    let page = paging.ok().and_then(|Query(paging)| paging.current).map_or(1, |page| page.0.max(1));
    let sales = catalogue::current_sales(&app, Some(Page(page))).await?;
    let next_page = (sales.len() == PAGE_SIZE as usize).then_some(page + 1);
    let html = render(&SalesPage { view: View::new(&app, choice, "/s".to_owned()), sales, next_page })?;
    Ok(Public::page(html).shared_for(SHARED_FOR))
}

/// A page to share of one sale
#[utoipa::path(get, path = "/s/{id}", params(("id" = VoucherId, Path), Choice), responses(
    (status = OK, content_type = "text/html", body = String),
    (status = NOT_FOUND, description = "No such sale is listed", content_type = "text/html", body = String)))]
pub async fn share_sale(
    State(app): State<App>,
    choice: Result<Query<Choice>>,
    id: Result<Path<VoucherId>>,
) -> Result<Response> {
    let found = match id {
        Ok(Path(id)) => catalogue::find_sale(&app, id).await,
        Err(_) => Err(Code::NotFound.into()),
    };
    match found {
        Ok(sale) => {
            let view = View::new(&app, choice, format!("/s/{}", sale.offer.id));
            Ok(Public::page(render(&SalePage { view, sale })?).shared_for(SHARED_FOR).into_response())
        }
        Err(error) if error.code() == Code::NotFound => {
            let html = render(&MissingPage { view: View::new(&app, choice, "/s".to_owned()) })?;
            Ok((StatusCode::NOT_FOUND, Html(html)).into_response())
        }
        Err(error) => Err(error),
    }
}
