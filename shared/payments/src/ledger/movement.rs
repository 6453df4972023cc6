use serde::Serialize;
use sqlx::{FromRow, mysql::MySqlRow};
use utoipa::ToSchema;

use super::amounts::Amounts;

/// What an entry tells of. Its amounts say so.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Movement {
    Payment,
    /// The order was redeemed or shipped.
    Use,
    RefundDue,
    Refund,
    RefundAsCredit,
    /// A refund that had succeeded came back.
    RefundFailed,
    Dispute,
    DisputeWon,
    /// Money went back at Stripe although the payment was refunded already.
    SecondReturn,
    SecondReturnUndone,
}

impl FromRow<'_, MySqlRow> for Movement {
    fn from_row(row: &MySqlRow) -> sqlx::Result<Self> {
        Ok(match Amounts::from_row(row)? {
            Amounts { paid: 1.., .. } => Self::Payment,
            Amounts { disputed: 1.., .. } => Self::Dispute,
            Amounts { disputed: ..=-1, .. } => Self::DisputeWon,
            Amounts { credited: 1.., .. } => Self::RefundAsCredit,
            Amounts { refunded: 1.., .. } => Self::Refund,
            Amounts { refunded: ..=-1, .. } => Self::RefundFailed,
            Amounts { lost: 1.., .. } => Self::SecondReturn,
            Amounts { lost: ..=-1, .. } => Self::SecondReturnUndone,
            Amounts { owed: 1.., .. } => Self::RefundDue,
            _ => Self::Use,
        })
    }
}
