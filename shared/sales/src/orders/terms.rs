//! What a buyer was promised. An order keeps the terms on which it was made, whatever becomes of its voucher.

use std::time::Duration;

use serde::Serialize;
use serde_with::skip_serializing_none;
use sqlx::MySqlConnection;
use types::{
    Result,
    ids::{OrderId, VoucherId},
    input::Cents,
    time::Time,
    whole_number,
};
use utoipa::ToSchema;

use super::validity::Validity;

whole_number!(
    /// A shop's commission, in hundredths of a percent.
    pub BasisPoints(u16), 0..=10_000
);

/// Read from the columns of [`terms_columns!`](crate::terms_columns).
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Terms {
    pub title: String,
    pub sub_title: Option<String>,
    pub rules: Option<String>,
    /// What the shop's own systems call it.
    pub sku: Option<String>,
    /// What the voucher is worth, or the list price of the goods.
    pub actual_value: Cents,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub validity: Validity,
}

/// For a query that has `orders`, `vouchers` and [`terms_join!`](crate::terms_join). An order that names no
/// terms was made by a release that knew of no validity, and has none.
#[macro_export]
macro_rules! terms_columns {
    () => {
        " IFNULL(old_title, title) AS title, IFNULL(old_actual_value, actual_value) AS actual_value,
          IF(old_number IS NULL, sub_title, old_sub_title) AS sub_title, IF(old_number IS NULL, rules, old_rules) AS rules,
          IF(old_number IS NULL, sku, old_sku) AS sku,
          IF(made_on_terms = terms_number, valid_from, old_valid_from) AS valid_from,
          IF(made_on_terms = terms_number, valid_until, old_valid_until) AS valid_until "
    };
}

#[macro_export]
macro_rules! terms_join {
    () => {
        " LEFT JOIN old_terms ON old_voucher_id = orders.voucher_id AND old_number = made_on_terms "
    };
}

/// Call it before editing a voucher, in the same transaction.
pub async fn keep_terms(db: &mut MySqlConnection, voucher: VoucherId, now: Time) -> Result<()> {
    // First, so that the row is locked while it is copied.
    let renumber = sqlx::query("UPDATE vouchers SET terms_number = terms_number + 1 WHERE id = ?");
    renumber.bind(voucher).execute(&mut *db).await?;
    let copy = sqlx::query(
        "INSERT INTO old_terms (old_voucher_id, old_number, old_title, old_sub_title, old_rules, old_actual_value,
                                old_sku, old_valid_from, old_valid_until, old_until)
         SELECT id, terms_number - 1, title, sub_title, rules, actual_value, sku, valid_from, valid_until, ?
         FROM vouchers WHERE id = ?",
    );
    copy.bind(now).bind(voucher).execute(db).await?;
    Ok(())
}

/// Which terms a sale had when. Its wording may be corrected while wins are still in the queue.
pub struct TermsInTime {
    /// Each number with the time of its replacement, oldest first.
    replaced: Vec<(u32, Time)>,
    current: u32,
}

impl TermsInTime {
    pub async fn since(db: &mut MySqlConnection, voucher: VoucherId, current: u32, oldest: Time) -> Result<Self> {
        if current == 1 {
            return Ok(Self { replaced: Vec::new(), current });
        }
        let replaced = sqlx::query_as(
            "SELECT old_number, old_until FROM old_terms WHERE old_voucher_id = ? AND old_until > ? ORDER BY old_number",
        );
        Ok(Self { replaced: replaced.bind(voucher).bind(oldest).fetch_all(db).await?, current })
    }

    /// An id tells only the second of its win. A win in the second of an edit gets the new terms.
    pub fn number_for(&self, order: OrderId) -> u32 {
        let won_by = order.made_at() + Duration::from_secs(1);
        self.replaced.iter().find(|&&(_, until)| won_by <= until).map_or(self.current, |&(number, _)| number)
    }
}
