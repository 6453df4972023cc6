//! The places in which a cent can be, and the rule that says which.

use std::ops::{Add, Sub};

use sales::orders::{BasisPoints, Status};
use serde::Serialize;
use utoipa::ToSchema;

use crate::payment::{Method, Payment, PaymentStatus};

/// In cents. `paid` is always the sum of `held`, `refunded`, `owed`, `commission` and `earned`.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Serialize, ToSchema, sqlx::FromRow)]
pub struct Amounts {
    pub paid: i64,
    /// For orders that are not yet redeemed or shipped.
    pub held: i64,
    /// Back with the buyers.
    pub refunded: i64,
    /// Refunds that are due and not yet made.
    pub owed: i64,
    pub commission: i64,
    /// By the shop, after commission.
    pub earned: i64,
    /// The part of `refunded` that buyers' banks took back.
    pub disputed: i64,
    /// The part of `refunded` that was paid in money and went back as store credit.
    pub credited: i64,
    /// What went back a second time. It is the operator's loss, and no part of `paid`.
    pub lost: i64,
}

impl Amounts {
    /// In the order of [`Self::values`].
    pub(super) const COLUMNS: [&str; 9] =
        ["paid", "held", "refunded", "owed", "commission", "earned", "disputed", "credited", "lost"];

    /// Where a payment's cents belong now.
    pub(super) fn of(payment: &Payment, order: Status, rate: BasisPoints) -> Self {
        let (paid, refunded) = (payment.amount.0.cast_signed(), payment.refunded_in_part.0.cast_signed());
        let (credited, lost) = (payment.credited_in_part.0.cast_signed(), payment.returned_twice.0.cast_signed());
        let (rest, base) = (paid - refunded, Self { paid, refunded, credited, ..Self::default() });
        let is_used = payment.paid_order_id.is_some() && order.is_used();
        let shared = |cents: i64, base: Self| {
            // A part of a cent is the shop's.
            let commission = cents * i64::from(rate.0) / 10_000;
            Self { commission, earned: cents - commission, ..base }
        };
        match payment.status {
            PaymentStatus::Open | PaymentStatus::Abandoned => Self::default(),
            PaymentStatus::Captured if is_used => shared(rest, base),
            PaymentStatus::Captured => Self { held: rest, ..base },
            PaymentStatus::Refunding => Self { owed: rest, ..base },
            PaymentStatus::Refunded if payment.refunded_as_credit && payment.method != Method::Balance => {
                Self { refunded: paid, credited: credited + rest, lost, ..base }
            }
            PaymentStatus::Refunded => Self { refunded: paid, lost, ..base },
            PaymentStatus::Disputed => {
                let left = payment.undisputed.0.cast_signed();
                let base = Self { refunded: paid - left, disputed: rest - left, ..base };
                if is_used { shared(left, base) } else { Self { owed: left, ..base } }
            }
        }
    }

    /// What came in, less what went back the same way. For Stripe, the change of the balance there before fees.
    pub fn net(self) -> i64 {
        self.paid - self.refunded + self.credited - self.lost
    }

    /// SQL that selects the sum of each column.
    pub(super) fn sums() -> String {
        Self::COLUMNS.map(|column| format!("CAST(IFNULL(SUM({column}), 0) AS SIGNED) AS {column}")).join(", ")
    }

    pub(super) fn values(self) -> [i64; 9] {
        [
            self.paid,
            self.held,
            self.refunded,
            self.owed,
            self.commission,
            self.earned,
            self.disputed,
            self.credited,
            self.lost,
        ]
    }

    fn combine(self, other: Self, how: fn(i64, i64) -> i64) -> Self {
        let [paid, held, refunded, owed, commission, earned, disputed, credited, lost] =
            std::array::from_fn(|column| how(self.values()[column], other.values()[column]));
        Self { paid, held, refunded, owed, commission, earned, disputed, credited, lost }
    }
}

impl Add for Amounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, i64::add)
    }
}

impl Sub for Amounts {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, i64::sub)
    }
}
