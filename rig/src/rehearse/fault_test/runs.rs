//! Many seeds, each with a stack and a process of its own, and their totals.

use std::{
    env,
    fs::{self, File},
    path::Path,
    process::Stdio,
};

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, stream};
use platform::settings::QueueStore;
use tokio::process::Command;

use super::{figures::Figures, services::Setup};
use crate::rehearse::Args;

/// A seed that fails keeps no other from running.
pub async fn all(args: &Args, checkout: &Path, reports: &Path) -> Result<bool> {
    let options = &args.fault_test;
    let seeds = (0..options.runs).map(|run| args.seed.wrapping_add(run.into()));
    let runs = stream::iter(seeds).map(|seed| async move { (seed, supervise(args, seed, checkout, reports).await) });
    let mut runs = runs.buffer_unordered(options.jobs.into());
    let (mut totals, mut broken, mut unfinished) = (Figures::default(), Vec::new(), Vec::new());
    while let Some((seed, outcome)) = runs.next().await {
        match outcome {
            Ok(figures) => {
                if options.jobs > 1 {
                    println!("Seed {seed}: {}", figures.summary());
                }
                broken.extend(figures.is_broken.then_some(seed));
                totals = totals.and(figures);
            }
            Err(error) => {
                eprintln!("Seed {seed}: {error:#}");
                unfinished.push(seed);
            }
        }
    }
    if options.runs > 1 {
        println!("\n==> In all: {}\n{}", totals.summary(), totals.table());
        println!("Seeds that broke a promise: {broken:?}\nEach seed's report is in {}", reports.display());
    }
    ensure!(unfinished.is_empty(), "these seeds did not finish: {unfinished:?}");
    Ok(broken.is_empty())
}

async fn supervise(args: &Args, seed: u64, checkout: &Path, reports: &Path) -> Result<Figures> {
    let file = |extension: &str| reports.join(format!("seed-{seed}.{extension}"));
    // So that an earlier run's figures cannot pass for this one's.
    File::create(file("json")).with_context(|| format!("cannot write to {}", reports.display()))?;
    let tools = checkout.join(env::var_os("TOOLS_DIR").unwrap_or_else(|| ".tools".into()));
    let mut command = Command::new(tools.join("run/bin/python"));
    command.args(["-s", "-m", "stack.scratch"]).env("PYTHONPATH", checkout.join("infra/local"));
    command.arg(serde_json::to_string(&setup(args, seed))?).arg(env::current_exe()?).args(env::args_os().skip(1));
    if args.fault_test.jobs > 1 {
        let text = File::create(file("txt"))?;
        command.stdout(text.try_clone()?).stderr(text);
    }
    // It clears up when its input closes, however this process ends. Ctrl-C must not interrupt that.
    let spawned = command.stdin(Stdio::piped()).process_group(0).spawn();
    let mut supervisor =
        spawned.with_context(|| format!("there are no tools in {}; run `make tools`", tools.display()))?;
    let _input = supervisor.stdin.take();
    let ended = supervisor.wait().await?;
    serde_json::from_slice(&fs::read(file("json"))?).ok().with_context(|| format!("it did not finish ({ended})"))
}

fn setup(args: &Args, seed: u64) -> Setup {
    let options = &args.fault_test;
    let (has_sqs, is_cluster) =
        if options.mix { (seed % 2 == 1, seed % 4 >= 2) } else { (options.queue == QueueStore::Sqs, options.cluster) };
    Setup { seed, has_sqs, is_cluster }
}
