//! How long a delivery waits after a failure, and how long new events wait for a receiver that takes nothing.

use std::time::Duration;

use types::time::Time;

const RETRY_FOR: Duration = Duration::from_hours(72);
const LONGEST_RETRY_PAUSE: Duration = Duration::from_hours(6);
/// Failed rounds in a row after which a receiver counts as down.
pub const DOWN_AFTER: u32 = 3;
/// Also the longest that a receiver waits for its backlog once it is back.
const LONGEST_DOWN_PAUSE: Duration = Duration::from_mins(5);

/// `None` once an attempt has failed three days after the first.
pub fn next_attempt(attempts: u32, first: Time, now: Time) -> Option<Time> {
    (now.since(first) < RETRY_FOR).then(|| now + doubled(attempts).min(LONGEST_RETRY_PAUSE))
}

pub fn of_receiver(failed_rounds: u32) -> Duration {
    failed_rounds.checked_sub(DOWN_AFTER).map_or(Duration::ZERO, |times| doubled(times).min(LONGEST_DOWN_PAUSE))
}

fn doubled(times: u32) -> Duration {
    Duration::from_secs(2_u64.saturating_pow(times))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delivery_is_retried_25_times_in_three_days_with_growing_pauses() {
        let mut times = vec![Time::from_millis(0)];
        while let Some(next) = next_attempt(times.len() as u32, times[0], times[times.len() - 1]) {
            times.push(next);
        }
        let pauses: Vec<u64> = times.windows(2).map(|pair| pair[1].since(pair[0]).as_secs()).collect();
        assert!(pauses.starts_with(&[2, 4, 8]) && pauses.is_sorted(), "{pauses:?}");
        assert!(pauses.iter().sum::<u64>() >= RETRY_FOR.as_secs());
        assert_eq!(times.len(), 26, "the first attempt, and 25 more");
    }

    #[test]
    fn a_receiver_is_paused_only_when_it_is_down_and_never_for_long() {
        assert_eq!([0, 2, 3, 4, u32::MAX].map(|rounds| of_receiver(rounds).as_secs()), [0, 0, 1, 2, 300]);
    }
}
