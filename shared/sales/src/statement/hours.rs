//! Holds the hourly sums of a shop's account to the ledger.

use std::collections::BTreeSet;

use sqlx::MySqlConnection;
use types::{Result, ids::ShopId, time::Time};

const HOUR_IN_MILLIS: i64 = 3_600_000;

/// Counted from 1970.
#[derive(Default)]
pub struct Hours(BTreeSet<i64>);

impl Hours {
    pub fn include(&mut self, time: Time) {
        self.0.insert(time.millis().div_euclid(HOUR_IN_MILLIS));
    }

    /// One query for each run of hours. With the hours in a subquery, MySQL would read the shop's whole ledger for each.
    pub async fn are_summed_right(&self, db: &mut MySqlConnection, shop: ShopId) -> Result<bool> {
        let hours: Vec<i64> = self.0.iter().copied().collect();
        let runs: Vec<[Time; 2]> = hours.chunk_by(|one, next| one + 1 == *next).map(bounds).collect();
        for [from, to] in runs {
            let wrong = sqlx::query(include_str!("hours.sql")).bind(shop).bind(from).bind(to);
            if wrong.bind(shop).bind(from).bind(to).fetch_optional(&mut *db).await?.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn bounds(run: &[i64]) -> [Time; 2] {
    [run[0], run[0] + run.len() as i64].map(|hour| Time::from_millis(hour * HOUR_IN_MILLIS))
}
