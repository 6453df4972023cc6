//! `stampede doctor`: tries each service that the product depends on, and says what is wrong and what to do.
//!
//! It sends no SMS and no mail, moves no money, and removes what it writes.

mod beacon;
mod lambda;
mod mail;
mod mysql;
mod pictures;
mod queues;
mod redis;
mod report;
mod sms;
mod stripe;

use std::error::Error;

use anyhow::Result;
use aws_sdk_sns::error::{ProvideErrorMetadata, SdkError};
use futures::{FutureExt, future::join_all};
use platform::{App, aws};

pub use self::{
    lambda::Limits,
    report::{Check, Report, Status},
};

#[derive(clap::Args)]
pub struct Args {
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: Limits,
}

/// Returns whether no check failed.
pub async fn run(app: &App, args: Args) -> Result<bool> {
    let report = examine(app, args.limits).await;
    if args.json {
        println!("{}", serde_json::to_string_pretty(&report)?);
    } else {
        print!("{report}");
    }
    Ok(report.ok)
}

/// The services are tried at once, so that those that do not answer share one timeout.
pub async fn examine(app: &App, limits: Limits) -> Report {
    let services = [
        mysql::check(app).boxed_local(),
        redis::check(app).boxed_local(),
        queues::check(app).boxed_local(),
        pictures::check(app).boxed_local(),
        sms::check(app).boxed_local(),
        mail::check(app).boxed_local(),
        stripe::check(app).boxed_local(),
        beacon::check(app).boxed_local(),
    ];
    Report::of(join_all(services).await.into_iter().flatten().chain(lambda::check(limits)).collect())
}

/// Why AWS did not say. The SDK's own wording of a refusal is several lines long.
fn unanswered<E: Error + ProvideErrorMetadata + Send + Sync + 'static>(error: SdkError<E>) -> String {
    match error.code() {
        Some(code) => format!("AWS answered {code}. {}", error.message().unwrap_or_default()),
        None => aws::unavailable(error).to_string(),
    }
}
