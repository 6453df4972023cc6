//! `stampede rehearse`: a sale from start to finish, over HTTP, checked against MySQL.

mod api;
mod buyer;
mod crowd;
mod draw;
pub mod fault_test;
mod scripts;
mod test_sale;
mod verdict;

use std::{path::PathBuf, time::Duration};

use anyhow::{Result, ensure};
use clap::{builder::ArgPredicate::IsPresent, value_parser};
use operator::audit::Printed;
use platform::App;

use self::{crowd::Crowd, test_sale::TestSale};
use crate::local::stack::Stack;

#[derive(clap::Args)]
pub struct Args {
    /// The description of the local stack. The command in .local/bin sets it
    #[arg(long, env = "STAMPEDE_STACK")]
    stack: Option<PathBuf>,
    /// People in the crowd
    #[arg(long, default_value_t = 2000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    buyers: u32,
    /// How often each of them clicks, all at once
    #[arg(long, default_value_t = 2, value_parser = value_parser!(u8).range(1..=100))]
    clicks: u8,
    /// Units on sale. With --faults it starts with 40, and the merchant keeps adding
    #[arg(default_value_if("faults", IsPresent, "40"))]
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=1_000_000))]
    units: u32,
    /// The percentage of the first winners who cancel. With --faults, 30
    #[arg(default_value_if("faults", IsPresent, "30"))]
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u8).range(..=100))]
    cancel: u8,
    /// The percentage of the first winners who never pay. The rest pay
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u8).range(..=100))]
    walk_away: u8,
    /// Seconds to pay. 900 if nobody walks away. With --faults, 4
    #[arg(default_value_if("faults", IsPresent, "4"))]
    #[arg(long, default_value_t = 15, value_parser = value_parser!(u32).range(1..=900))]
    pay_within: u32,
    /// Buyers who are clicking at the same moment
    #[arg(long, default_value_t = 32, value_parser = value_parser!(u16).range(1..=1000))]
    at_once: u16,
    /// How many of the buyers are scripts, which click at once. The others then take 0.3 to 3 s, as people do
    #[arg(long, default_value_t = 0, conflicts_with = "faults")]
    scripts: u32,
    /// Sell by a draw, which takes entries for this many seconds
    #[arg(long, value_name = "SECONDS", conflicts_with = "faults", value_parser = value_parser!(u64).range(1..=900))]
    draw: Option<u64>,
    /// Decides who pays, who cancels and who walks away, and the order and times of the faults
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    fault_test: fault_test::Options,
}

impl Args {
    pub fn has_faults(&self) -> bool {
        !self.fault_test.faults.is_empty()
    }

    fn check(&self) -> Result<()> {
        ensure!(self.cancel + self.walk_away <= 100, "--cancel and --walk-away add up to more than 100");
        ensure!(self.scripts <= self.buyers, "--scripts is more than --buyers, which includes them");
        Ok(())
    }

    fn time_to_pay(&self) -> Duration {
        Duration::from_secs(if self.walk_away == 0 { 900 } else { self.pay_within.into() })
    }
}

/// Whether every promise holds, and MySQL bears out what every buyer was told.
pub async fn run(app: &App, args: Args) -> Result<bool> {
    ensure!(!args.has_faults(), "--faults makes a stack of its own, so it takes no settings");
    args.check()?;
    let stack = Stack::of(app, args.stack.as_deref())?;
    let mut crowd = Crowd::gather(app, &args).await?;
    let sale = TestSale::create(app, stack, &args).await?;

    let rush = crowd.rush(app, &sale, &args).await?;
    let share = scripts::Share::of(&crowd.buyers);
    crowd.follow_plans(&sale, &args).await?;
    crowd.buy_returned_units(app, &sale, &args).await?;
    let findings = verdict::check(app, sale.id, &crowd, &args).await?;
    let statement = sales::statement(app, sale.id).await?;
    sale.end().await?;

    println!("{rush}{share}\n{}\n{}", Printed(&statement), findings);
    Ok(!statement.has_broken_promise() && findings.faults.is_empty())
}
