//! Work on a line that no request waits for.

use std::time::Duration;

use platform::{
    App,
    queue::{MAX_DELAY, Queue},
};
use serde::{Deserialize, Serialize};
use types::{Result, ids::VoucherId, time::Time};

/// Asks `order-expiry` to take the next step for a line, whichever that is. So it may be early, late or repeated.
#[derive(Debug, Deserialize, Serialize)]
pub struct LineDue {
    pub line: VoucherId,
}

impl LineDue {
    /// A time beyond SQS's reach is left to the sweeper, which calls this again when it draws near.
    pub async fn schedule(app: &App, line: VoucherId, at: Time) -> Result<()> {
        match Duration::from_secs(at.since(app.now()).as_millis().div_ceil(1000) as u64) {
            delay if delay > MAX_DELAY => Ok(()),
            delay => Queue::Expiries.send_all(app, &[(Self { line }, delay)]).await,
        }
    }
}
