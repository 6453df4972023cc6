//! A sale as MySQL has it.

use sqlx::{Executor, MySql, MySqlConnection};
use types::{
    Code, Error, Result,
    ids::{ShopId, VoucherId},
    input::{Cents, Version},
    stored_as_word, text,
    time::Time,
};

/// A buyer who has let this many orders of a sale end cannot order in it again, and so cannot hold a unit for ever.
pub const MAX_TRIES: u32 = 3;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Sale {
    #[sqlx(rename = "voucher_id")]
    pub id: VoucherId,
    pub shop_id: ShopId,
    pub pay_value: Cents,
    pub terms_number: u32,
    pub commission_basis_points: u16,
    pub listed: bool,
    pub called_off: bool,
    pub valid_until: Option<Time>,
    pub stock: u32,
    pub taken: u32,
    pub begins_at: Time,
    pub ends_at: Time,
    pub paused: bool,
    pub pay_within_seconds: Option<u32>,
    pub wins_per_second: Option<u32>,
    pub ticket_key: Option<String>,
    pub version: u64,
    pub settled_at: Option<Time>,
    pub has_line: bool,
    pub sold_by: SoldBy,
    pub(crate) handovers: u32,
}

/// Who gives out a sale's units. A sale without a line is always a race.
#[derive(Clone, Copy, Debug, Eq, PartialEq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum SoldBy {
    /// Redis, to whoever comes first.
    Race,
    /// Nobody. The race has stopped for the line, and its last wins are on their way to MySQL.
    Handover,
    /// MySQL, to the head of the line.
    Line,
    /// Nobody, until the draw is made.
    Draw,
}

stored_as_word!(SoldBy);

impl Sale {
    pub(crate) fn is_stopped(&self) -> bool {
        self.paused || !self.listed
    }

    /// Whether Redis may pick winners during the sale's hours.
    pub(crate) fn is_racing(&self) -> bool {
        !self.is_stopped() && self.sold_by == SoldBy::Race
    }

    pub(crate) fn is_running(&self, now: Time) -> bool {
        !self.is_stopped() && !self.called_off && (self.begins_at..self.ends_at).contains(&now)
    }

    /// The version that an edit names. A change of hands is news to Redis, but no conflict for staff.
    pub fn version_for_staff(&self) -> Version {
        Version(self.version - u64::from(self.handovers))
    }

    /// The units that no order in MySQL holds.
    pub fn left(&self) -> u32 {
        self.stock - self.taken
    }
}

macro_rules! select_sale {
    ($suffix:literal) => {
        concat!(
            // In a subquery, which `FOR UPDATE` does not reach: the sales of a shop must not share a lock.
            "SELECT sales.*, shop_id, pay_value, terms_number, listed, called_off, valid_until,
                    (SELECT commission_basis_points FROM shops WHERE shops.id = shop_id) AS commission_basis_points
             FROM sales JOIN vouchers ON id = voucher_id WHERE voucher_id = ?",
            $suffix
        )
    };
}

pub async fn find(db: impl Executor<'_, Database = MySql>, id: VoucherId) -> Result<Option<Sale>> {
    Ok(sqlx::query_as(select_sale!("")).bind(id).fetch_optional(db).await?)
}

/// For the inventory, which takes this lock before any other, so that no two changes can deadlock.
pub(crate) async fn lock(db: &mut MySqlConnection, id: VoucherId) -> Result<Option<Sale>> {
    Ok(sqlx::query_as(select_sale!(" FOR UPDATE")).bind(id).fetch_optional(db).await?)
}

pub fn not_found() -> Error {
    Code::NotFound.because(text!("秒杀活动不存在或已下架", "No such sale"))
}
