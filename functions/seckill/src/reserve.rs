//! The typed side of `reserve.lua` and `ticket.lua`.

use anyhow::Context;
use platform::{
    App,
    id_filter::{self, Table},
    script,
};
use redis::ScriptInvocation;
use sales::{MAX_TRIES, SaleKeys, orders::Reservation};
use types::{
    Code, Error, Result,
    ids::{OrderId, UserId, VoucherId},
    time::Time,
};

script!(RESERVE, "reserve.lua");
script!(TICKET, "ticket.lua");

pub enum Outcome {
    Won,
    /// The buyer has an order that may not have reached the queue.
    AlreadyReserved(OrderId),
    AlreadyStored(OrderId),
    Closed(Closed),
    /// A refusal of this attempt alone.
    Refused(Code),
}

/// A refusal that any buyer without an order would get.
#[derive(Clone, Copy)]
pub enum Closed {
    NotFound,
    NotStarted { begins: Time },
    Ended,
    Paused,
    DrawOnly,
    SoldOut,
}

impl From<Closed> for Error {
    fn from(closed: Closed) -> Self {
        match closed {
            Closed::NotFound => sales::not_found(),
            Closed::NotStarted { .. } => Code::NotStarted.into(),
            Closed::Ended => Code::Ended.into(),
            Closed::Paused => Code::Paused.into(),
            Closed::DrawOnly => Code::DrawOnly.into(),
            Closed::SoldOut => Code::SoldOut.into(),
        }
    }
}

pub async fn reserve(app: &App, wanted: Reservation, ticket: &str) -> Result<Outcome> {
    let mut call = RESERVE.key(SaleKeys::of(app, wanted.voucher_id));
    call.arg(wanted.order_id).arg(wanted.user_id).arg(app.now().millis()).arg(MAX_TRIES).arg(ticket.trim());
    Ok(run_on_loaded_sale(app, wanted.voucher_id, &call).await?.0)
}

pub async fn ticket(app: &App, sale: VoucherId, buyer: UserId) -> Result<String> {
    let mut call = TICKET.key(SaleKeys::of(app, sale));
    call.arg(buyer).arg(app.now().millis());
    match run_on_loaded_sale(app, sale, &call).await? {
        (Outcome::Won, ticket) => Ok(ticket),
        (Outcome::Closed(closed), _) => Err(closed.into()),
        _ => Err(Code::Busy.into()),
    }
}

async fn run_on_loaded_sale(app: &App, sale: VoucherId, call: &ScriptInvocation<'_>) -> Result<(Outcome, String)> {
    let (mut word, mut value): (String, String) = call.invoke_async(&mut app.redis()).await?;
    if word == "not_loaded" {
        if !id_filter::may_exist(app, Table::Vouchers, sale).await {
            return Ok((Outcome::Closed(Closed::NotFound), value));
        }
        sales::load(app, sale, app.settings().service_timeout()).await?;
        (word, value) = call.invoke_async(&mut app.redis()).await?;
    }
    Ok((outcome(&word, &value).with_context(|| format!("a sale's script answered {word} {value}"))?, value))
}

fn outcome(word: &str, value: &str) -> Option<Outcome> {
    Some(match word {
        "won" => Outcome::Won,
        "already_reserved" => Outcome::AlreadyReserved(OrderId(value.parse().ok()?)),
        "already_stored" => Outcome::AlreadyStored(OrderId(value.parse().ok()?)),
        "not_found" => Outcome::Closed(Closed::NotFound),
        "not_started" => Outcome::Closed(Closed::NotStarted { begins: Time::from_millis(value.parse().ok()?) }),
        "ended" => Outcome::Closed(Closed::Ended),
        "paused" => Outcome::Closed(Closed::Paused),
        "draw_only" => Outcome::Closed(Closed::DrawOnly),
        "sold_out" => Outcome::Closed(Closed::SoldOut),
        "too_many_tries" => Outcome::Refused(Code::TooManyTries),
        "ticket_required" => Outcome::Refused(Code::TicketRequired),
        "too_fast" => Outcome::Refused(Code::RateLimited),
        // Redis was emptied again, or the call was a stale repeat. A new attempt has a new id.
        "not_loaded" | "id_used" => Outcome::Refused(Code::Busy),
        _ => return None,
    })
}
