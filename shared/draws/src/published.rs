//! What is published of a draw, and checking it.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use types::time::Time;
use utoipa::ToSchema;

use crate::{
    beacon,
    rule::{self, ListDigest, Lots},
};

/// Each optional field appears when its step is done.
#[skip_serializing_none]
#[derive(Clone, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Draw)]
pub struct Published {
    pub draw_time: Time,
    /// The hash of the seed.
    pub commitment: String,
    /// The round of drand's quicknet that the draw waits for. Absent if it has no beacon.
    pub beacon_round: Option<u64>,
    /// How many numbers were frozen.
    pub entries: Option<u32>,
    /// The hash of the frozen numbers.
    pub digest: Option<String>,
    /// The randomness of the round.
    pub beacon: Option<String>,
    pub beacon_signature: Option<String>,
    /// Present once the draw is made.
    pub seed: Option<String>,
}

impl Published {
    /// Works out the line from the whole frozen text, or fails with the first thing that is wrong.
    pub fn check<'a>(&self, numbers: &'a str) -> Result<Vec<&'a str>> {
        let (Some(seed), Some(digest)) = (&self.seed, &self.digest) else { bail!("the draw has not been made yet") };
        ensure!(rule::commitment(seed) == self.commitment, "the seed is not the one that was committed to");
        let mut of_numbers = ListDigest::default();
        of_numbers.add(numbers);
        ensure!(of_numbers.finish() == *digest, "the numbers do not have the published digest");
        let mut line: Vec<&str> = numbers.split_terminator('\n').collect();
        ensure!(line.iter().all(|number| is_number(number)), "the list holds something that is no number");
        ensure!(line.is_sorted_by(|a, b| a < b), "the numbers are out of order, or one is there twice");
        ensure!(self.entries == line.len().try_into().ok(), "there are not as many numbers as entries");
        self.check_beacon()?;
        let lots = Lots::new(seed, digest, self.beacon.as_deref());
        line.sort_by_cached_key(|number| lots.of(number));
        Ok(line)
    }

    fn check_beacon(&self) -> Result<()> {
        let Some(round) = self.beacon_round else {
            ensure!(self.beacon.is_none(), "there is a beacon, but no round was named");
            return Ok(());
        };
        ensure!(round == beacon::round_for(self.draw_time), "round {round} is not the one for the draw's time");
        let signature = self.beacon_signature.as_deref().context("the beacon's signature is missing")?;
        beacon::verify(round, signature)?;
        ensure!(self.beacon == Some(beacon::randomness(signature)?), "the beacon is not that of round {round}");
        Ok(())
    }
}

fn is_number(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn published(numbers: &str) -> Published {
        let (seed, mut digest) = ("5".repeat(64), ListDigest::default());
        digest.add(numbers);
        Published {
            draw_time: beacon::time_of(980),
            commitment: rule::commitment(&seed),
            beacon_round: None,
            entries: Some(numbers.lines().count() as u32),
            digest: Some(digest.finish()),
            beacon: None,
            beacon_signature: None,
            seed: Some(seed),
        }
    }

    fn list(digits: &str) -> String {
        digits.chars().map(|digit| digit.to_string().repeat(32) + "\n").collect()
    }

    #[test]
    fn each_way_of_cheating_is_named() {
        let (numbers, honest) = (list("1ab"), published(&list("1ab")));
        assert_eq!(honest.check(&numbers).unwrap().len(), 3);
        let with_beacon = |round, beacon_signature| Published {
            beacon_round: round,
            beacon: Some("0".repeat(64)),
            beacon_signature,
            ..honest.clone()
        };
        for (draw, numbers, cause) in [
            (Published { seed: None, ..honest.clone() }, list("1ab"), "not been made"),
            (Published { seed: Some("6".repeat(64)), ..honest.clone() }, list("1ab"), "committed"),
            (Published { entries: Some(2), ..honest.clone() }, list("1ab"), "as many"),
            (honest.clone(), list("1ac"), "digest"),
            (published(&list("1aa")), list("1aa"), "twice"),
            (published(&list("1az")), list("1az"), "no number"),
            (with_beacon(None, None), list("1ab"), "no round"),
            (with_beacon(Some(1001), None), list("1ab"), "draw's time"),
            (with_beacon(Some(1000), Some("8".repeat(96))), list("1ab"), "not drand's signature"),
        ] {
            let error = draw.check(&numbers).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
