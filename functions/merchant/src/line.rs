//! Giving a sale a waiting list or a draw. Its terms can change only before it begins, and so before anybody has entered.

use draws::{beacon, rule};
use platform::App;
use sales::{SoldBy, line::LineDue};
use sqlx::MySqlConnection;
use types::{Code, Error, Result, ids::VoucherId, text, text::Text, time::Time};

/// With none of these, the sale is a plain race.
#[derive(Clone, Copy)]
pub struct LineTerms {
    pub waiting_list: bool,
    pub draw_time: Option<Time>,
    pub uses_beacon: bool,
    pub needs_phone: bool,
    pub registered_before: Option<Time>,
}

/// The terms of a sale that its line has to fit.
pub struct Frame {
    pub begins: Time,
    pub ends: Time,
    pub has_time_to_pay: bool,
}

impl LineTerms {
    /// Each field's name, and whether it asks for something.
    pub fn fields(&self) -> [(&'static str, bool); 5] {
        [
            ("waitingList", self.waiting_list),
            ("drawTime", self.draw_time.is_some()),
            ("usesBeacon", self.uses_beacon),
            ("needsPhone", self.needs_phone),
            ("registeredBefore", self.registered_before.is_some()),
        ]
    }

    pub fn has_line(&self) -> bool {
        self.waiting_list || self.draw_time.is_some()
    }

    pub fn sold_by(&self) -> SoldBy {
        if self.draw_time.is_some() { SoldBy::Draw } else { SoldBy::Race }
    }

    pub fn check(&self, app: &App, frame: &Frame) -> Result<()> {
        if self.uses_beacon && self.draw_time.is_none() {
            return Err(wrong("usesBeacon", text!("usesBeacon 须与 drawTime 同用", "usesBeacon needs drawTime")));
        }
        if let Some((field, _)) = self.fields().into_iter().find(|&(_, asks)| asks && !self.has_line()) {
            let text = text!("{field} 须与 waitingList 或 drawTime 同用", "{field} needs waitingList or drawTime");
            return Err(wrong(field, text));
        }
        if self.has_line() && !frame.has_time_to_pay {
            let text =
                text!("候补和抽签须设置付款时限 payWithinSeconds", "A waiting list or a draw needs payWithinSeconds");
            return Err(wrong("payWithinSeconds", text));
        }
        self.draw_time.map_or(Ok(()), |time| self.check_draw(app, frame, time))
    }

    fn check_draw(&self, app: &App, frame: &Frame, time: Time) -> Result<()> {
        let (field, text) = if time <= frame.begins || time >= frame.ends {
            (
                "drawTime",
                text!(
                    "开奖时间须在活动开始之后、结束之前",
                    "drawTime must be after the sale begins, and before it ends"
                ),
            )
        } else if time <= app.now() {
            ("drawTime", text!("开奖时间已过", "drawTime has passed"))
        } else if self.uses_beacon && app.settings().drand_url.is_none() {
            (
                "usesBeacon",
                text!("本站未设置 DRAND_URL，不能使用随机信标", "This site has no DRAND_URL, and so no beacon"),
            )
        } else if self.uses_beacon && beacon::time_of(beacon::round_for(time)) >= frame.ends {
            (
                "drawTime",
                text!("随机信标要等一分钟，届时活动已结束", "The beacon takes a minute, and the sale ends before that"),
            )
        } else {
            return Ok(());
        };
        Err(wrong(field, text))
    }

    /// A draw that is edited keeps its seed, and so its commitment.
    pub async fn save(&self, db: &mut MySqlConnection, id: VoucherId) -> Result<()> {
        let line = if self.has_line() {
            let save = sqlx::query(
                "INSERT INTO sale_lines (needs_phone, registered_before, voucher_id) VALUES (?, ?, ?) AS new
                 ON DUPLICATE KEY UPDATE needs_phone = new.needs_phone, registered_before = new.registered_before",
            );
            save.bind(self.needs_phone).bind(self.registered_before)
        } else {
            sqlx::query("DELETE FROM sale_lines WHERE voucher_id = ?")
        };
        line.bind(id).execute(&mut *db).await?;
        let draw = if let Some(time) = self.draw_time {
            let save = sqlx::query(
                "INSERT INTO draws (draw_at, beacon_round, seed, voucher_id) VALUES (?, ?, ?, ?) AS new
                 ON DUPLICATE KEY UPDATE draw_at = new.draw_at, beacon_round = new.beacon_round",
            );
            save.bind(time).bind(self.uses_beacon.then(|| beacon::round_for(time))).bind(rule::new_seed())
        } else {
            sqlx::query("DELETE FROM draws WHERE voucher_id = ?")
        };
        draw.bind(id).execute(db).await?;
        Ok(())
    }

    /// After the commit. The sweeper does it too, so a failure is not worth failing the request for.
    pub async fn schedule_draw(&self, app: &App, id: VoucherId) {
        if let Some(time) = self.draw_time
            && let Err(error) = LineDue::schedule(app, id, time).await
        {
            tracing::warn!(%error, sale = %id, "a draw is left to the sweeper");
        }
    }
}

fn wrong(field: &str, text: Text) -> Error {
    Code::InvalidInput.because(text).at_field(field)
}
