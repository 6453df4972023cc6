//! What was measured while a service was down.

use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};

const REFUSE_WITHIN: Duration = Duration::from_secs(2);
const RECOVER_WITHIN: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize, strum::Display, strum::VariantArray)]
pub enum Service {
    #[strum(to_string = "MySQL")]
    MySql,
    Redis,
    #[strum(to_string = "Redis (full)")]
    FullRedis,
    #[strum(to_string = "SQS")]
    Sqs,
    #[strum(to_string = "The queue table")]
    QueueTable,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Outage {
    pub service: Service,
    pub lasted: Duration,
    pub slowest_refusal: Duration,
    /// Requests that do not need the service: those that worked, and all.
    pub others: (usize, usize),
    pub recovery: Duration,
}

impl Outage {
    /// Two outages of one service, as their sums and their worst times.
    pub fn and(self, other: Self) -> Self {
        Self {
            service: self.service,
            lasted: self.lasted + other.lasted,
            slowest_refusal: self.slowest_refusal.max(other.slowest_refusal),
            others: (self.others.0 + other.others.0, self.others.1 + other.others.1),
            recovery: self.recovery.max(other.recovery),
        }
    }
}

impl fmt::Display for Outage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { service, lasted, slowest_refusal, others: (worked, asked), recovery } = self;
        let against = |took: &Duration, limit: Duration| {
            format!("{:.2} s{}", took.as_secs_f64(), if *took > limit { " (LATE)" } else { "" })
        };
        write!(
            f,
            "{service} down for {:.1} s: slowest 503 in {}; {worked} of {asked} other requests worked; all worked again in {}",
            lasted.as_secs_f64(),
            against(slowest_refusal, REFUSE_WITHIN),
            against(recovery, RECOVER_WITHIN),
        )
    }
}
