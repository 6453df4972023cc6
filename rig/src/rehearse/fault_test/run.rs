//! One seed, on the services that were started for it.

use std::{
    env,
    fs::{self, File},
    num::NonZeroU32,
    path::Path,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use askama::Template;
use clap::Parser;
use operator::audit::Printed;
use platform::{
    App,
    settings::{Settings, required},
};
use rand::{SeedableRng, rngs::StdRng};
use sales::Agreement;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use types::ids::VoucherId;

use super::{
    crowd::{Crowd, Merchant},
    deployment::{Deployment, Person},
    fault::Fault,
    figures::Figures,
    injector::Target,
    lambda::Platform,
    probes::Probes,
    promise::Promise,
    report::Report,
    schedule::Schedule,
    services::{Description, Services},
    snapshot::Snapshot,
    traffic, verdict, watch, webhooks,
};
use crate::{rehearse::Args, stripe::Stripe};

/// The fault test's own calls are not under test, and should not fail because the machine is busy.
const OWN_TIMEOUT_MS: u64 = 10_000;
const OWN_CONNECTIONS: NonZeroU32 = NonZeroU32::new(8).expect("it is not zero");

/// Whether every promise held.
pub async fn one(args: &Args, description: Description, reports: &Path) -> Result<bool> {
    let (setup, faults) = (description.setup, Fault::expand(&args.fault_test.faults));
    let file = |extension: &str| reports.join(format!("seed-{}.{extension}", setup.seed));
    println!("==> Running the fault test with seed {}, on {}", setup.seed, setup.name());
    let deployment = deploy(Services::new(description)?, &file("log")).await?;
    let (snapshot, settled_in) = rehearse(&deployment, args, &faults, StdRng::seed_from_u64(setup.seed)).await?;
    let statements = read_statements(&deployment).await?;

    let history = deployment.history();
    let figures = Figures::of(setup, &faults, &history, &snapshot, settled_in);
    let breaches = &history.breaches;
    let report =
        Report { seed: setup.seed, faults: &faults, history: &history, figures: &figures, breaches, statements };
    fs::write(file("html"), report.render()?)?;
    fs::write(file("json"), serde_json::to_string(&figures)?)?;
    println!("{}\nThe same as a page: {}", report.text(), file("html").display());
    Ok(!figures.is_broken)
}

async fn deploy(services: Services, log: &Path) -> Result<Deployment> {
    let injector = Arc::default();
    let target = Arc::new(Target { function: None, pid: OnceLock::new(), injector: Arc::clone(&injector) });
    let redis = traffic::relay_redis(&services, &target, &CancellationToken::new()).await?;
    let flags = [format!("--redis-url={redis}"), format!("--service-timeout-ms={OWN_TIMEOUT_MS}")];
    let settings = Settings::try_parse_from([String::new()].into_iter().chain(flags))?;
    let app = App::new(Settings { database_pool_size: OWN_CONNECTIONS, ..settings })?;
    migrate::run(&app).await?;
    let (stripe, stripe_url) = Stripe::listen().await?;
    stripe.account().has_long_pages = true;
    let platform = Platform {
        services,
        injector,
        binaries: env::current_exe()?.with_file_name(""),
        log: File::create(log).with_context(|| format!("cannot write {}", log.display()))?,
        http: reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?,
        aws_endpoint: required(&app.settings().aws_endpoint_url, "AWS_ENDPOINT_URL")?.clone(),
        stripe_url,
    };
    Ok(Deployment::new(app, platform, stripe))
}

/// Returns what is left, and how long it took to settle once the crowd had gone.
async fn rehearse(
    deployment: &Deployment,
    args: &Args,
    faults: &[Fault],
    mut rng: StdRng,
) -> Result<(Snapshot, Duration)> {
    let merchant = Merchant::new(deployment).await?;
    let schedule = Schedule { deployment, probes: Probes::new(deployment, &merchant).await? };
    let crowd = Crowd::gather(deployment, args, &merchant, &mut rng).await?;
    let sales = async {
        let mut schedule_rng = StdRng::from_rng(&mut rng);
        let schedule =
            async { schedule.run(faults, &mut schedule_rng).await.map(|()| crowd.faults_are_over.set(true)) };
        tokio::try_join!(schedule, crowd.run(&mut rng))?;
        let left = Instant::now();
        anyhow::Ok((settle(deployment, args, &merchant.person).await?, left.elapsed()))
    };
    let triggers = deployment.run_triggers(Duration::from_secs(args.fault_test.sweep_every));
    let background = async { tokio::join!(triggers, webhooks::carry(deployment), watch::watch(deployment)) };
    tokio::select! {
        outcome = Box::pin(sales) => outcome,
        Err(error) = Box::pin(crowd.read_feed()) => Err(error),
        _ = Box::pin(background) => unreachable!("they go on for ever"),
    }
}

/// Nobody helps: the queues and the sweeper put things right, or the time runs out.
async fn settle(deployment: &Deployment, args: &Args, admin: &Person) -> Result<Snapshot> {
    let deadline = Instant::now() + Duration::from_secs(args.fault_test.settle_within);
    loop {
        let snapshot = Snapshot::read(deployment, admin).await?;
        let breaches = verdict::check(&deployment.history(), &snapshot);
        if (breaches.is_empty() && is_redis_at_rest(deployment).await?) || Instant::now() >= deadline {
            deployment.history().breaches.extend(breaches);
            return Ok(snapshot);
        }
        skip_the_wait_for_stripe(&deployment.app).await?;
        sleep(Duration::from_secs(1)).await;
    }
}

/// Time runs faster here than on AWS, where the sweeper leaves a payment a minute before it asks Stripe about it.
async fn skip_the_wait_for_stripe(app: &App) -> Result<()> {
    let waiting =
        sqlx::query_scalar("SELECT id FROM payments WHERE status IN ('open', 'refunding') AND method <> 'elsewhere'");
    let waiting: Vec<u64> = waiting.fetch_all(app.db()).await?;
    for id in waiting {
        sqlx::query("UPDATE payments SET check_at = ? WHERE id = ?").bind(app.now()).bind(id).execute(app.db()).await?;
    }
    Ok(())
}

async fn is_redis_at_rest(deployment: &Deployment) -> Result<bool> {
    for sale in sales_of(deployment) {
        if matches!(sales::compare(&deployment.app, sale).await?, Agreement::Changing | Agreement::Drifted) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The product's own word, which comes on top of the verdict.
async fn read_statements(deployment: &Deployment) -> Result<String> {
    let mut printed = Vec::new();
    for sale in sales_of(deployment) {
        let statement = sales::statement(&deployment.app, sale).await?;
        if statement.has_broken_promise() {
            deployment.breach(Promise::StatementsAgree, format!("that of sale {sale} finds a promise broken"));
        }
        printed.push(Printed(&statement).to_string());
    }
    Ok(printed.join("\n"))
}

fn sales_of(deployment: &Deployment) -> Vec<VoucherId> {
    deployment.history().sales.keys().copied().collect()
}
