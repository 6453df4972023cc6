//! `stampede rehearse --faults`: sales on a stack of their own, while that stack is broken from outside.
//!
//! The functions are the deployable binaries, and hold no switch for any of this. `runs` gives each seed a stack and a
//! process. There, in `run`, the `crowd` writes what it is told into the `history` while the `schedule` brings the
//! faults, and the `verdict` holds that history against a `snapshot` of what is left.

mod crowd;
mod deployment;
mod fault;
mod figures;
mod history;
mod injector;
mod lambda;
mod outage;
mod probes;
mod promise;
mod queue_table;
mod report;
mod run;
mod runs;
mod sale;
mod schedule;
mod services;
mod snapshot;
mod sqs;
mod traffic;
mod verdict;
mod watch;
mod webhooks;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::value_parser;
use platform::settings::QueueStore;
use tokio::{runtime, task::block_in_place};

use self::{fault::Fault, services::Description};
use super::Args;

#[derive(clap::Args)]
#[command(next_help_heading = "Faults")]
pub struct Options {
    /// Run on a stack of its own, and break it in these ways
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    pub(super) faults: Vec<Fault>,
    /// Where the queues are
    #[arg(long, default_value = "sqs", requires = "faults", ignore_case = true)]
    queue: QueueStore,
    /// Run Redis in cluster mode, with two shards
    #[arg(long, requires = "faults")]
    cluster: bool,
    /// Let the seed choose the queues and Redis's mode. Four seeds in a row have every pairing
    #[arg(long, requires = "faults", conflicts_with_all = ["queue", "cluster"])]
    mix: bool,
    /// The crowd stays until it has made this many purchase attempts [default: every buyer's clicks]
    #[arg(long, requires = "faults")]
    attempts: Option<u64>,
    /// Run this many times, each with the next seed
    #[arg(long, default_value_t = 1, requires = "faults", value_parser = value_parser!(u16).range(1..))]
    runs: u16,
    /// Runs at the same time. With more than one, each report goes to a file
    #[arg(long, default_value_t = 1, requires = "faults", value_parser = value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// Seconds between sweeps. On AWS it is 60
    #[arg(long, default_value_t = 2, requires = "faults", value_parser = value_parser!(u64).range(1..=60))]
    sweep_every: u64,
    /// Seconds that the stack has to put everything right, once the crowd has left
    #[arg(long, default_value_t = 180, requires = "faults", value_parser = value_parser!(u64).range(1..=3600))]
    settle_within: u64,
    /// The folder for each seed's page and log [default: .local/rehearsals in the checkout]
    #[arg(long, requires = "faults")]
    reports: Option<PathBuf>,
}

/// Whether every promise held in every run.
pub async fn run(args: &Args) -> Result<bool> {
    args.check()?;
    let checkout = checkout()?;
    let reports = args.fault_test.reports.clone().unwrap_or_else(|| checkout.join(".local/rehearsals"));
    fs::create_dir_all(&reports).with_context(|| format!("cannot create {}", reports.display()))?;
    let Some(description) = Description::of_this_process()? else { return runs::all(args, &checkout, &reports).await };
    // On one thread, since waking another for each packet that a proxy relays costs more than relaying it.
    let one_seed = Box::pin(run::one(args, description, &reports));
    block_in_place(|| runtime::Builder::new_current_thread().enable_all().build()?.block_on(one_seed))
}

/// The one that this command lies in, or else the one that it was built from.
fn checkout() -> Result<PathBuf> {
    let command = env::current_exe()?;
    let mut folders = command.ancestors().chain(Path::new(env!("CARGO_MANIFEST_DIR")).ancestors());
    let checkout = folders.find(|folder| folder.join("infra/local/stack").is_dir());
    checkout.map(Path::to_owned).context("the fault test needs a checkout of Stampede")
}
