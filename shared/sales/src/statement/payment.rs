//! What a payment's row says of its cents. These rules are the statement's own, so that they check the ledger's.

use serde::Serialize;
use types::{ids::OrderId, stored_as_word};
use utoipa::ToSchema;

/// After this many, a refund waits for an admin.
const REFUND_TRIES: u32 = 3;

/// In cents.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Money {
    /// All that buyers have paid.
    pub paid: u64,
    pub refunded: u64,
    /// Refunds that are due to buyers and not yet made.
    pub owed: u64,
    /// Taken back by buyers' banks.
    pub disputed: u64,
    /// What stays with the shop.
    pub kept: u64,
}

#[derive(Clone, Copy, Eq, PartialEq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Stage {
    Open,
    Abandoned,
    Captured,
    Refunding,
    Refunded,
    Disputed,
}

stored_as_word!(Stage);

#[derive(sqlx::FromRow)]
pub struct Payment {
    #[sqlx(rename = "payment_status")]
    stage: Stage,
    method: String,
    paid_order_id: Option<OrderId>,
    amount: u64,
    refunded_in_part: u64,
    undisputed: u64,
    went_back_twice: bool,
    refund_tries: u32,
    /// The sum of its entries.
    #[sqlx(skip)]
    pub booked: Booking,
}

/// The ledger's constraint makes `refunded` follow from these.
#[derive(Default, Eq, PartialEq, sqlx::FromRow)]
pub struct Booking {
    paid: i64,
    held: i64,
    owed: i64,
    disputed: i64,
    commission: i64,
    earned: i64,
}

impl Booking {
    pub fn include(&mut self, entry: &Self) {
        self.paid += entry.paid;
        self.held += entry.held;
        self.owed += entry.owed;
        self.disputed += entry.disputed;
        self.commission += entry.commission;
        self.earned += entry.earned;
    }
}

impl Payment {
    pub fn is_elsewhere(&self) -> bool {
        self.method == "elsewhere"
    }

    pub fn paid_its_order(&self) -> bool {
        self.paid_order_id.is_some()
    }

    pub fn is_stuck(&self) -> bool {
        self.went_back_twice || (self.stage == Stage::Refunding && self.refund_tries >= REFUND_TRIES)
    }

    /// What it gives toward the price. An order that was used stays so, even if its money was then taken back at Stripe.
    pub fn toward_price(&self, is_used: bool) -> u64 {
        let counts = self.stage == Stage::Captured || (self.method == "stripe" && self.paid_its_order() && is_used);
        if counts { self.amount } else { 0 }
    }

    pub fn add_to(&self, money: &mut Money, is_used: bool) {
        let own = self.money(is_used);
        money.paid += own.paid;
        money.refunded += own.refunded;
        money.owed += own.owed;
        money.disputed += own.disputed;
        money.kept += own.kept;
    }

    pub fn is_booked_right(&self, is_used: bool, basis_points: u16) -> bool {
        let money = self.money(is_used);
        let [paid, owed, disputed, kept] = [money.paid, money.owed, money.disputed, money.kept].map(u64::cast_signed);
        let shared = if is_used && self.paid_its_order() { kept } else { 0 };
        let commission = shared * i64::from(basis_points) / 10_000;
        self.booked == Booking { paid, held: kept - shared, owed, disputed, commission, earned: shared - commission }
    }

    fn money(&self, is_used: bool) -> Money {
        let arrived = Money { paid: self.amount, refunded: self.refunded_in_part, ..Money::default() };
        let rest = self.amount.saturating_sub(self.refunded_in_part);
        let (left_by_bank, disputed) = (self.undisputed, rest.saturating_sub(self.undisputed));
        match self.stage {
            Stage::Open | Stage::Abandoned => Money::default(),
            Stage::Captured => Money { kept: rest, ..arrived },
            Stage::Refunding => Money { owed: rest, ..arrived },
            Stage::Refunded => Money { refunded: self.amount, ..arrived },
            Stage::Disputed if is_used && self.paid_its_order() => Money { kept: left_by_bank, disputed, ..arrived },
            Stage::Disputed => Money { owed: left_by_bank, disputed, ..arrived },
        }
    }
}
