//! What anybody needs in order to check a draw.

use std::time::Duration;

use api::{Path, Public, Query};
use axum::{extract::State, response::IntoResponse};
use draws::{Published, beacon, rule};
use platform::App;
use sales::line::draw::{self, Draw};
use serde::Deserialize;
use types::{Code, Result, ids::VoucherId, text, whole_number};
use utoipa::IntoParams;

/// Lets the CDN absorb the crowd that waits for the result.
const SHARED_FOR: Duration = Duration::from_secs(1);
const FROZEN_SHARED_FOR: Duration = Duration::from_hours(24);

whole_number!(Part(u32), 1..=1_000_000);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Parts {
    /// From 1, which is the default.
    #[param(inline)]
    part: Option<Part>,
}

/// What has been published of a sale's draw
///
/// It stays public if the sale is delisted.
#[utoipa::path(get, path = "/sales/{id}/draw", params(("id" = VoucherId, Path)),
    responses((status = OK, body = Published)))]
pub async fn get_draw(State(app): State<App>, Path(id): Path<VoucherId>) -> Result<Public> {
    let draw = find(&app, id).await?;
    let published = Published {
        draw_time: draw.draw_at,
        commitment: rule::commitment(&draw.seed),
        beacon_round: draw.beacon_round,
        entries: draw.entries.filter(|_| draw.digest.is_some()),
        digest: draw.digest,
        beacon: draw.beacon_signature.as_deref().map(beacon::randomness).transpose()?,
        beacon_signature: draw.beacon_signature,
        seed: draw.drawn_at.map(|_| draw.seed),
    };
    Ok(Public::of(&published)?.shared_for(SHARED_FOR))
}

/// A part of a draw's frozen numbers
///
/// The parts, joined in their order, are the text whose hash is the draw's `digest`.
#[utoipa::path(get, path = "/sales/{id}/draw/numbers", params(("id" = VoucherId, Path), Parts),
    responses((status = OK, description = "Up to 25,000 numbers in ascending order, each followed by a line feed",
        body = String, content_type = "text/plain; charset=utf-8",
        headers(("X-Parts" = u32, description = "How many parts there are")))))]
pub async fn get_draw_numbers(
    State(app): State<App>,
    Path(id): Path<VoucherId>,
    Query(Parts { part }): Query<Parts>,
) -> Result<impl IntoResponse> {
    let Draw { entries: Some(entries), digest: Some(_), .. } = find(&app, id).await? else {
        return Err(Code::NotFound.because(text!("号码尚未公布", "The numbers have not been published yet")));
    };
    let parts = draw::parts_for(entries);
    let no_such_part = || Code::NotFound.because(text!("号码共 {parts} 部分", "The last part is number {parts}"));
    let numbers = draw::part(app.db(), id, part.map_or(1, |part| part.0)).await?.ok_or_else(no_such_part)?;
    Ok(([("x-parts", parts.to_string())], Public::text(numbers).shared_for(FROZEN_SHARED_FOR)))
}

async fn find(app: &App, id: VoucherId) -> Result<Draw> {
    let no_draw = || Code::NotFound.because(text!("本场活动没有抽签", "This sale has no draw"));
    draw::find(app.db(), id).await?.ok_or_else(no_draw)
}
