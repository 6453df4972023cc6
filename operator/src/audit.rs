//! `stampede audit`: a sale's statement.

use std::fmt::{self, Display};

use anyhow::Result;
use platform::App;
use sales::{Agreement, Statement, Verdict, orders::tally};
use types::ids::VoucherId;

#[derive(clap::Args)]
pub struct Args {
    /// The sale
    voucher_id: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// First tell Redis everything that MySQL knows of the sale, book what its account lacks, and put its figures right. Safe while it runs
    #[arg(long)]
    repair: bool,
}

/// Whether every promise is known to hold.
pub async fn run(app: &App, args: Args) -> Result<bool> {
    let sale = VoucherId(args.voucher_id);
    if args.repair {
        repair(app, sale).await?;
    }
    let statement = sales::statement(app, sale).await?;
    if args.json {
        println!("{}", serde_json::to_string_pretty(&statement)?);
    } else {
        print!("{}", Printed(&statement));
    }
    Ok(statement.ok)
}

async fn repair(app: &App, id: VoucherId) -> Result<()> {
    // Counting anew locks every order for a while.
    if !sales::statement(app, id).await?.figures_agree {
        tally::repair(app, id).await?;
    }
    if sales::find(app.db(), id).await?.is_some() {
        sales::repair(app, id).await?;
    }
    Ok(payments::ledger::repair(app, id).await?)
}

/// A statement for people to read.
pub struct Printed<'a>(pub &'a Statement);

impl Display for Printed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Statement { voucher_id, stock, left, reserved, live, orders, money, elsewhere, promises, .. } = self.0;
        let by_status = orders.iter().map(|(&status, count)| format!("{count} {}", <&str>::from(status)));
        let by_status = by_status.collect::<Vec<_>>().join(", ");
        let [paid, refunded, owed, disputed, kept] =
            [money.paid, money.refunded, money.owed, money.disputed, money.kept].map(as_money);
        let [backlog, dead] =
            [self.0.queue_backlog, self.0.dead_letters].map(|count| count.map_or("?".into(), |n| n.to_string()));
        let redis = match self.0.redis {
            Agreement::Agreed => "agrees with MySQL",
            Agreement::Changing => "is catching up with MySQL, which is taking orders",
            Agreement::Drifted => "DISAGREES with MySQL; the next sweep repairs it, and so does --repair",
            Agreement::NotLoaded => "holds no copy of this sale",
        };
        writeln!(f, "Statement of sale {voucher_id}")?;
        writeln!(
            f,
            "  Units     {stock} in stock: {live} in live orders, {reserved} reserved (the outbox), {left} left"
        )?;
        writeln!(
            f,
            "  Orders    {} in MySQL{}{by_status}",
            orders.values().sum::<u64>(),
            if orders.is_empty() { "" } else { ": " }
        )?;
        writeln!(f, "  Money     {paid} paid, {refunded} refunded, {owed} owed, {disputed} disputed, {kept} kept")?;
        if elsewhere.paid > 0 {
            let [paid, refunded, owed, kept] =
                [elsewhere.paid, elsewhere.refunded, elsewhere.owed, elsewhere.kept].map(as_money);
            writeln!(f, "  Elsewhere {paid} paid, {refunded} refunded, {owed} owed, {kept} kept")?;
        }
        writeln!(f, "  Queue     {backlog} waiting, {dead} dead letters")?;
        writeln!(f, "  Redis     {redis}")?;
        if !self.0.figures_agree {
            writeln!(f, "  Figures   DISAGREE with the orders; --repair counts them anew")?;
        }
        for (index, promise) in promises.iter().enumerate() {
            let title = if index == 0 { "Promises" } else { "" };
            let verdict = match promise.verdict {
                Verdict::Holds => "holds ",
                Verdict::Broken => "BROKEN",
                Verdict::Unknown => "CANNOT TELL",
            };
            writeln!(f, "  {title:8}  {verdict}  {}", promise.name.replace('_', " "))?;
        }
        Ok(())
    }
}

fn as_money(cents: u64) -> String {
    format!("{}.{:02}", cents / 100, cents % 100)
}
