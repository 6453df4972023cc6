use std::{io::stdout, process::ExitCode};

use anyhow::Result;
use clap::{Parser, Subcommand};
use operator::verify_draw;
use platform::{App, settings::Settings};
use rig::{local, rehearse, seed};
use server::{openapi, serve};

/// Operates a Stampede deployment. The settings come from the environment, or as flags before the command.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(flatten)]
    settings: Settings,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Operator(operator::command::Command),
    /// Run a sale with a crowd on the local stack, and check it. Exits with 1 if anything is wrong
    Rehearse(rehearse::Args),
    /// Run the API, the queues' consumers and the schedule in one process, without Lambda
    Serve(serve::Args),
    /// Add the demo's shops, sales and accounts to the local stack, and renew its sales that have ended
    Seed(seed::Args),
    /// Print the last SMS that the local stack sent to a phone, or the last mail to an address
    Inbox(local::inbox::Args),
    /// Check a draw from what its site publishes. Needs no settings. Exits with 1 if it is wrong
    VerifyDraw(verify_draw::Args),
    /// Print the OpenAPI document. Needs no settings
    Openapi,
    /// The stand-ins for AWS that `make up` starts
    #[command(subcommand)]
    Local(local::Command),
}

/// These are parsed without the settings. A rehearsal with faults makes its own stack.
#[derive(Parser)]
enum WithoutSettings {
    Rehearse(rehearse::Args),
    VerifyDraw(verify_draw::Args),
}

#[tokio::main]
async fn main() -> ExitCode {
    // Before parsing, which insists on the addresses of MySQL and Redis.
    if std::env::args_os().skip(1).eq(["openapi"]) {
        print!("{}", openapi::printed());
        return ExitCode::SUCCESS;
    }
    let outcome = match WithoutSettings::try_parse() {
        Ok(WithoutSettings::Rehearse(args)) if args.has_faults() => rehearse::fault_test::run(&args).await,
        Ok(WithoutSettings::VerifyDraw(args)) => verify_draw::run(args, stdout()).await,
        _ => run(Cli::parse()).await,
    };
    operator::command::exit_code(outcome)
}

async fn run(cli: Cli) -> Result<bool> {
    platform::logging::init();
    let app = App::new(cli.settings)?;
    match cli.command {
        Command::Operator(command) => return operator::command::run(&app, command).await,
        Command::Rehearse(args) => return rehearse::run(&app, args).await,
        Command::VerifyDraw(args) => return verify_draw::run(args, stdout()).await,
        Command::Serve(args) => serve::run(app, args).await?,
        Command::Seed(args) => seed::run(&app, args).await?,
        Command::Inbox(args) => local::inbox::run(&app, args).await?,
        Command::Openapi => print!("{}", openapi::printed()),
        Command::Local(command) => local::run(app, command).await?,
    }
    Ok(true)
}
