//! A whole site for each test: its own database, Redis prefix and queues, and a clock that the test can move.

#![allow(clippy::unwrap_used)]

mod client;
mod community;
mod database;
mod fixtures;
mod gateway;
mod lines;
mod notices;
mod proxy;
mod query_counter;
mod sales;
mod services;
mod site;
mod sql;
mod stripe;

use std::time::{Duration, Instant};

pub use crate::{
    client::{Client, Reply},
    fixtures::{merged, new_phone},
    gateway::behind_gateway,
    lines::{ENTERING, TIME_TO_PAY, standings},
    notices::new_email,
    proxy::{Gate, Proxy},
    query_counter::{Cost, QueryCounter},
    sales::{MEMORY, PRICE, rush},
    site::Site,
    sql::{numbers, rows},
    stripe::Stripe,
};

/// Polls until `probe` finds something.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = probe().await {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened that {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}
