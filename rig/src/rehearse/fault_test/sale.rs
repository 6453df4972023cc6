//! A sale as its merchant knows it: what they asked for, and what they were told.

use std::{ops::Range, time::Duration};

use serde_json::{Value, json};
use types::{
    ids::{ShopId, VoucherId},
    time::Time,
};

/// The manual's limit: a win this near to either end of a stop may stand.
pub const STOP_GRACE: Duration = Duration::from_secs(3);
const LASTS: Duration = Duration::from_hours(24);

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Race,
    Tickets,
    WaitingList,
    Draw,
    Goods,
    /// Its vouchers run out during the test.
    RunsOut,
    /// A race that the crowd does not know of.
    Probes,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub struct Shop {
    pub id: ShopId,
    pub commission_basis_points: i64,
}

#[derive(Clone)]
pub struct Sale {
    pub id: VoucherId,
    pub kind: Kind,
    pub shop: Shop,
    pub price: i64,
    /// The first stock and every change of it.
    pub offered: i64,
    pub hours: Range<Time>,
    pub pay_within_seconds: Option<u32>,
    pub draw_time: Option<Time>,
    /// As it was published before anybody entered the draw.
    pub commitment: Value,
    pub valid_until: Option<Time>,
    /// Each from when the merchant was told that it had stopped, until they asked for it to go on.
    pub stops: Vec<Range<Time>>,
    pub is_ended: bool,
    pub is_called_off: bool,
}

impl Sale {
    /// It has no id until it is opened.
    pub fn new(kind: Kind, shop: Shop, units: u32) -> Self {
        Self {
            id: VoucherId(0),
            kind,
            shop,
            // Each kind has its own, so that cents which go astray between sales do not cancel out.
            price: 990 + 101 * kind as i64,
            offered: units.into(),
            hours: Time::now() - Duration::from_mins(1)..Time::now() + LASTS,
            pay_within_seconds: None,
            draw_time: None,
            commitment: Value::Null,
            valid_until: None,
            stops: Vec::new(),
            is_ended: false,
            is_called_off: false,
        }
    }

    pub fn form(&self) -> Value {
        json!({
            "shopId": self.shop.id,
            "title": self.kind.to_string(),
            "kind": if self.kind == Kind::Goods { "goods" } else { "voucher" },
            "payValue": self.price,
            "actualValue": 2 * self.price,
            "stock": self.offered,
            "beginTime": self.hours.start,
            "endTime": self.hours.end,
            "payWithinSeconds": self.pay_within_seconds,
            "needsTicket": self.kind == Kind::Tickets,
            "waitingList": self.kind == Kind::WaitingList,
            "drawTime": self.draw_time,
            "validUntil": self.valid_until,
            "operationId": uuid::Uuid::new_v4().to_string(),
        })
    }

    pub fn has_line(&self) -> bool {
        matches!(self.kind, Kind::WaitingList | Kind::Draw)
    }

    pub fn has_run_out(&self, now: Time) -> bool {
        self.valid_until.is_some_and(|until| now >= until)
    }

    pub fn is_over(&self) -> bool {
        self.is_ended || self.has_run_out(Time::now())
    }
}
