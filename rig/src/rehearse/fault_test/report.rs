//! A fault test's report, as text and as a page.

use std::{collections::BTreeSet, fmt};

use askama::Template;
use strum::VariantArray;

use super::{
    fault::Fault,
    figures::Figures,
    history::{History, Injection, Second},
    promise::{Breaches, Promise},
};

const BREACHES_SHOWN: usize = 5;
/// Of the chart, in its own units.
const WIDTH: f64 = 800.0;
const HEIGHT: f64 = 160.0;

#[derive(Template)]
#[template(path = "fault_test.html")]
pub struct Report<'a> {
    pub seed: u64,
    pub faults: &'a [Fault],
    pub history: &'a History,
    pub figures: &'a Figures,
    pub breaches: &'a Breaches,
    /// Of every sale.
    pub statements: String,
}

impl Report<'_> {
    /// Each promise, with the first of its breaches.
    fn promises(&self) -> Vec<(Promise, Vec<&str>)> {
        let of =
            |promise| self.breaches.iter().filter(move |(broken, _)| *broken == promise).map(|(_, what)| what.as_str());
        Promise::VARIANTS.iter().map(|&promise| (promise, of(promise).take(BREACHES_SHOWN).collect())).collect()
    }

    fn missed(&self) -> String {
        listed(self.faults.iter().filter(|&&fault| !self.history.was_injected(fault)))
    }

    fn begun_in(&self, second: usize) -> String {
        let begun = self.history.injections.iter().filter(|injection| injection.from.as_secs() as usize == second);
        listed(begun.map(|injection| &injection.fault).collect::<BTreeSet<_>>())
    }

    fn injections_of(&self, fault: &Fault) -> Vec<&Injection> {
        self.history.injections.iter().filter(|injection| injection.fault == *fault).collect()
    }

    fn peak(&self) -> u32 {
        self.history.seconds.iter().map(|second| second.answered + second.failed).max().unwrap_or(0).max(1)
    }

    fn x(&self, seconds: f64) -> f64 {
        (seconds * WIDTH / self.history.seconds.len().max(1) as f64 * 10.0).round() / 10.0
    }

    /// Where an injection's mark begins, and its width.
    fn span(&self, injection: &Injection) -> (f64, f64) {
        (self.x(injection.from.as_secs_f64()), self.x((injection.until - injection.from).as_secs_f64()).max(3.0))
    }

    /// For each second: its figures, where its bar begins, and the heights of its answers and of its failures.
    fn bars(&self) -> Vec<(Second, f64, f64, f64)> {
        let height = |count: u32| (f64::from(count) * HEIGHT / f64::from(self.peak())).round();
        let seconds = self.history.seconds.iter().zip(0_u32..);
        seconds
            .map(|(&second, at)| (second, self.x(at.into()), height(second.answered), height(second.failed)))
            .collect()
    }

    pub fn text(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            writeln!(f, "Second  Answered  Failed  Wins  Faults")?;
            for (at, Second { answered, failed, wins }) in self.history.seconds.iter().enumerate() {
                writeln!(
                    f,
                    "{}",
                    format!("{at:6}  {answered:8}  {failed:6}  {wins:4}  {}", self.begun_in(at)).trim_end()
                )?;
            }
            writeln!(f, "\n{}\n{}", self.statements, self.figures.table())?;
            writeln!(f, "What people were told, against MySQL")?;
            for (promise, breaches) in self.promises() {
                writeln!(f, "  {}  {promise}", if breaches.is_empty() { "holds " } else { "BROKEN" })?;
                breaches.iter().try_for_each(|breach| writeln!(f, "            {breach}"))?;
            }
            write!(f, "\nSeed {}: {}", self.seed, self.figures.summary())
        })
    }
}

fn listed<'a>(faults: impl IntoIterator<Item = &'a Fault>) -> String {
    faults.into_iter().map(Fault::to_string).collect::<Vec<_>>().join(", ")
}
