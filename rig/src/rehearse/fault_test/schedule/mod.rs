//! The order in which the faults come, and how each is brought about.

mod redis_faults;

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use anyhow::Result;
use futures::future::{try_join, try_join_all};
use platform::{queue::Queue, settings::QueueStore};
use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};
use tokio::time::sleep;

use super::{
    deployment::{Deployment, eventually},
    fault::Fault,
    injector::{Action, Point},
    outage::Service,
    probes::Probes,
    services::Services,
};

/// Longer than a call's timeout.
const FAULT_DURATION: Duration = Duration::from_secs(2);
/// Longer than the time to pay.
const WEBHOOK_LATE_BY: Duration = Duration::from_secs(5);
const BREAKPOINT_TIMEOUT: Duration = Duration::from_secs(4);
/// How often a fault is tried again when its breakpoint was not hit.
const MAX_ROUNDS: usize = 8;

pub struct Schedule<'a> {
    pub deployment: &'a Deployment,
    pub probes: Probes<'a>,
}

impl Schedule<'_> {
    pub async fn run(&self, faults: &[Fault], rng: &mut StdRng) -> Result<()> {
        let (mut large, small): (Vec<Fault>, Vec<Fault>) = faults.iter().partition(|fault| fault.hits_a_service());
        large.shuffle(rng);
        let is_over = Cell::new(false);
        let small: Vec<_> =
            small.into_iter().map(|fault| self.repeat(fault, StdRng::from_rng(rng), &is_over)).collect();
        let large = async {
            sleep(FAULT_DURATION).await;
            for fault in large {
                for _ in (0..MAX_ROUNDS).take_while(|_| !self.deployment.history().was_injected(fault)) {
                    self.probes.all_work().await?;
                    sleep(Duration::from_millis(rng.random_range(0..1000))).await;
                    self.inject(fault, rng).await?;
                }
            }
            is_over.set(true);
            Ok(())
        };
        try_join(large, try_join_all(small)).await.map(drop)
    }

    /// Again and again while the services are being broken, and in any case until it was injected once.
    async fn repeat(&self, fault: Fault, mut rng: StdRng, is_over: &Cell<bool>) -> Result<()> {
        for round in 0.. {
            let due = Instant::now() + Duration::from_millis(rng.random_range(500..12_000));
            while Instant::now() < due && !is_over.get() {
                sleep(Duration::from_millis(100)).await;
            }
            if is_over.get() && (round >= MAX_ROUNDS || self.deployment.history().was_injected(fault)) {
                break;
            }
            self.inject(fault, &mut rng).await?;
        }
        Ok(())
    }

    async fn inject(&self, fault: Fault, rng: &mut StdRng) -> Result<()> {
        let (injector, began) = (&self.deployment.platform.injector, Instant::now());
        if let Some((function, point, action)) = breakpoint_for(fault, rng) {
            if injector.breakpoint(function, point, action, BREAKPOINT_TIMEOUT).await {
                self.deployment.history().note_injection(fault, Instant::now());
            }
            return Ok(());
        }
        let mut was_injected = true;
        match fault {
            Fault::SlowRedis => injector.redis_is_slow.hold(FAULT_DURATION).await,
            Fault::SqsDuplicate => injector.sqs_duplicates.hold(FAULT_DURATION).await,
            Fault::SqsDelay => injector.sqs_delays.hold(FAULT_DURATION).await,
            Fault::CutConnections => injector.cut.notify_waiters(),
            Fault::FlushScripts => was_injected = self.services().tell_primaries("SCRIPT FLUSH").await.is_ok(),
            Fault::StripeDropReply => self.lose_stripes_answers().await,
            Fault::FillRedis => self.fill_redis(rng.random()).await?,
            Fault::SkewClock => was_injected = self.skew_clocks(rng).await?,
            Fault::StopMysql => self.stop_mysql().await?,
            Fault::SqsRefuse => self.refuse_messages().await?,
            _ => was_injected = self.lose_redis_data(fault).await?,
        }
        if was_injected {
            self.deployment.history().note_injection(fault, began);
        }
        Ok(())
    }

    async fn lose_stripes_answers(&self) {
        self.deployment.stripe.account().loses_answers = true;
        sleep(FAULT_DURATION / 2).await;
        self.deployment.stripe.account().loses_answers = false;
    }

    async fn stop_mysql(&self) -> Result<()> {
        self.probes.warm_redis().await?;
        let services = self.services();
        let restart = async {
            sleep(FAULT_DURATION).await;
            services.order("kill mysql").await?;
            let dead_letters =
                async || Queue::DeadOrders.backlog(&self.deployment.app).await.ok().filter(|&count| count > 0);
            // A queue that is down with MySQL delivers nothing, and so uses up no retries.
            if self.deployment.app.settings().queue_store() == QueueStore::Sqs {
                eventually("orders to use up their retries", dead_letters).await?;
            }
            services.order("start mysql").await
        };
        self.probes.measure(Service::MySql, services.order("pause mysql"), restart).await
    }

    async fn refuse_messages(&self) -> Result<()> {
        let refuses = &self.deployment.platform.injector.sqs_refuses;
        refuses.set(true);
        let restore = async {
            refuses.hold(FAULT_DURATION).await;
            Ok(())
        };
        let service = match self.deployment.app.settings().queue_store() {
            QueueStore::Sqs => Service::Sqs,
            QueueStore::Mysql => Service::QueueTable,
        };
        self.probes.measure(service, async { Ok(()) }, restore).await
    }

    async fn skew_clocks(&self, rng: &mut StdRng) -> Result<bool> {
        if self.services().description.clock_library.is_none() {
            return Ok(false);
        }
        for name in ["seckill", "order-writer", "order-expiry", "payment", "sweeper"].sample(rng, 2) {
            let seconds = rng.random_range(1..=5) * if rng.random() { 1 } else { -1 };
            self.deployment.function(name).add_skewed_instance(seconds, FAULT_DURATION).await?;
        }
        sleep(FAULT_DURATION).await;
        Ok(true)
    }

    fn services(&self) -> &Services {
        &self.deployment.platform.services
    }
}

fn breakpoint_for(fault: Fault, rng: &mut StdRng) -> Option<(&'static str, Point, Action)> {
    let heads = rng.random();
    Some(match fault {
        Fault::KillSeckill => ("seckill", Point::Sending, Action::Kill),
        Fault::KillWriter => ("order-writer", Point::Committed, Action::Kill),
        Fault::KillExpiry => ("order-expiry", Point::Committed, Action::Kill),
        Fault::KillPayment => ("payment", if heads { Point::Committing } else { Point::Committed }, Action::Kill),
        Fault::FreezeTransaction => {
            (if heads { "order-writer" } else { "payment" }, Point::Committing, Action::Freeze(FAULT_DURATION))
        }
        Fault::DropReply => ("seckill", Point::Won, if heads { Action::Cut } else { Action::Silence }),
        Fault::StripeLate => ("payment", Point::Webhook, Action::Delay(WEBHOOK_LATE_BY)),
        Fault::StripeRepeat => ("payment", Point::Webhook, Action::Repeat),
        Fault::StripeLose => ("payment", Point::Webhook, Action::Cut),
        _ => return None,
    })
}
