//! Scripts among the buyers: how much sooner they click than people do, and what that gains them.

use std::{fmt, iter::repeat_n, ops::Range, time::Duration};

use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{Args, buyer::Buyer};

/// From the start of a sale to a person's click.
const HUMAN_DELAY_IN_MILLIS: Range<u64> = 300..3000;

/// For each buyer in the crowd's order, which has the scripts first. Without scripts, nobody waits.
pub fn delays(args: &Args) -> Vec<Duration> {
    let prompt = if args.scripts == 0 { args.buyers } else { args.scripts };
    let mut rng = StdRng::seed_from_u64(args.seed);
    let people = (prompt..args.buyers).map(|_| Duration::from_millis(rng.random_range(HUMAN_DELAY_IN_MILLIS)));
    let mut delays: Vec<Duration> = repeat_n(Duration::ZERO, prompt as usize).chain(people).collect();
    delays.sort_unstable();
    delays
}

/// The scripts' part of those who took part, and of the first winners.
pub struct Share {
    of_crowd: Fraction,
    of_units: Fraction,
}

struct Fraction {
    scripts: usize,
    all: usize,
}

impl Share {
    pub fn of(buyers: &[Buyer]) -> Self {
        let among = |counts: fn(&Buyer) -> bool| {
            let counted = || buyers.iter().filter(|buyer| counts(buyer));
            Fraction { scripts: counted().filter(|buyer| buyer.is_script).count(), all: counted().count() }
        };
        Self { of_crowd: among(|buyer| buyer.took_part), of_units: among(|buyer| !buyer.told.is_empty()) }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.of_crowd.scripts == 0 {
            return Ok(());
        }
        writeln!(f, "  Scripts   {} of those who took part, with {} of the units", self.of_crowd, self.of_units)
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scripts, all } = *self;
        write!(f, "{:.0}% ({scripts} of {all})", 100.0 * scripts as f64 / all.max(1) as f64)
    }
}
