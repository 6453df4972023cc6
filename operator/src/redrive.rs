//! `stampede redrive`: gives dead letters back to their queue, once the cause of their failure is mended.

use std::time::Duration;

use accounts::acts::{Act, Action, Subject};
use anyhow::Result;
use clap::ValueEnum;
use platform::{App, queue::Queue};

use crate::why::Why;

#[derive(clap::Args)]
pub struct Args {
    /// The queues whose dead letters to move; all, if none is named
    #[arg(ignore_case = true)]
    queues: Vec<Source>,
    /// Only count them
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    why: Why,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Source {
    Orders,
    Expiries,
    Notices,
    Webhooks,
}

impl Source {
    /// The queue and its dead-letter queue.
    pub fn queues(self) -> (Queue, Queue) {
        match self {
            Self::Orders => (Queue::Orders, Queue::DeadOrders),
            Self::Expiries => (Queue::Expiries, Queue::DeadExpiries),
            Self::Notices => (Queue::Notices, Queue::DeadNotices),
            Self::Webhooks => (Queue::Webhooks, Queue::DeadWebhooks),
        }
    }
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let sources = if args.queues.is_empty() { Source::value_variants() } else { &args.queues };
    for &source in sources {
        // A site that has no webhooks need not have their queue.
        if args.queues.is_empty()
            && matches!(source, Source::Webhooks)
            && Queue::DeadWebhooks.ensure_configured(app).is_err()
        {
            continue;
        }
        if args.dry_run {
            println!("{source:?}: about {} dead letters", source.queues().1.backlog(app).await?);
        } else {
            let moved = redrive(app, source).await?;
            println!("{source:?}: moved {moved} back");
            if moved > 0 {
                let reason = args.why.reason.as_ref();
                let act = Act { by: None, action: Action::Redrive, subject: Subject::Site, shop: None, reason };
                let detail = format!("{source:?}: {moved}");
                app.db().transaction(async |db| act.record_with(db, app.now(), &detail).await).await?;
            }
        }
    }
    Ok(())
}

/// Returns how many messages it moved. Every consumer takes a repeat, so it is safe to interrupt and to run again.
pub async fn redrive(app: &App, source: Source) -> Result<u64> {
    let (queue, dead_letters) = source.queues();
    // A message that still fails comes back, so the count at the start is what ends the loop.
    let waiting = dead_letters.backlog(app).await?;
    let mut moved = 0;
    while moved < waiting {
        let messages = dead_letters.receive(app, Duration::from_secs(1), None).await?;
        if messages.is_empty() {
            break;
        }
        queue.send_copies(app, &messages).await?;
        dead_letters.delete(app, &messages.iter().collect::<Vec<_>>()).await?;
        moved += messages.len() as u64;
    }
    Ok(moved)
}
