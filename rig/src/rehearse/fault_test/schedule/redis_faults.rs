//! The faults that hit Redis as a whole.

use std::{sync::atomic::Ordering, time::Duration};

use anyhow::Result;
use futures::future::{join, try_join_all};
use operator::admin;
use platform::queue::Queue;
use tokio::time::{Instant, sleep, sleep_until};

use super::{BREAKPOINT_TIMEOUT, FAULT_DURATION, Schedule};
use crate::rehearse::fault_test::{
    deployment::eventually,
    fault::Fault,
    injector::{Action, Point},
    outage::Service,
    sale::STOP_GRACE,
    services::{HOST, tell_redis},
};

/// Longer than a loader's lease.
const FROZEN_FOR: Duration = Duration::from_millis(3500);

impl Schedule<'_> {
    /// ElastiCache drops the keys that have a lifetime, and Redis by default drops none. Neither loses a win.
    pub(super) async fn fill_redis(&self, drops_keys: bool) -> Result<()> {
        let policy = if drops_keys { "volatile-lru" } else { "noeviction" };
        let fill = format!("CONFIG SET maxmemory-policy {policy} maxmemory 1");
        let free = async {
            sleep(FAULT_DURATION).await;
            self.services().tell_primaries("CONFIG SET maxmemory 0").await
        };
        self.probes.measure(Service::FullRedis, self.services().tell_primaries(&fill), free).await
    }

    pub(super) async fn lose_redis_data(&self, fault: Fault) -> Result<bool> {
        self.deployment.history().redis_epoch += 1;
        let mut was_injected = true;
        match fault {
            Fault::RollBackRedis => self.roll_back_redis().await?,
            Fault::FailOver => self.fail_over().await?,
            Fault::FreezeLease => was_injected = self.freeze_loader().await?,
            _ => self.empty_redis().await?,
        }
        self.deployment.history().redis_epoch += 1;
        Ok(was_injected)
    }

    /// The writers pause from before the loss until after it, so that there are winners whom only the queue knows of.
    async fn empty_redis(&self) -> Result<()> {
        let paused = &self.deployment.platform.injector.writers_paused;
        paused.set(true);
        sleep(FAULT_DURATION / 2).await;
        let queued = async || Queue::Orders.backlog(&self.deployment.app).await.ok().filter(|&count| count > 0);
        eventually("orders to be in the queue", queued).await?;
        self.services().tell_primaries("FLUSHALL").await?;
        paused.hold(FAULT_DURATION / 2).await;
        Ok(())
    }

    async fn freeze_loader(&self) -> Result<bool> {
        let injector = &self.deployment.platform.injector;
        let breakpoint = injector.breakpoint("seckill", Point::Loading, Action::Freeze(FROZEN_FOR), BREAKPOINT_TIMEOUT);
        let (was_injected, emptied) = join(breakpoint, self.services().tell_primaries("FLUSHALL")).await;
        emptied.map(|()| was_injected)
    }

    /// The snapshot has sales that were stopped since, and a session that was ended since. Buyers reach those sales
    /// before the sweeper does, as they would when it comes once a minute.
    async fn roll_back_redis(&self) -> Result<()> {
        let (deployment, services) = (self.deployment, self.services());
        let sales = self.probes.open_sales_to_stop().await?;
        let token = admin::new_buyers(&deployment.app, 1).await?[0].1.to_string();
        deployment.platform.injector.sweeps_paused.set(true);
        services.tell_primaries("SAVE").await?;

        try_join_all(sales.iter().map(|&(sale, stop)| self.probes.merchant.stop(sale, stop))).await?;
        // An order's id has only whole seconds.
        let too_late_to_win = Instant::now() + STOP_GRACE + Duration::from_secs(1);
        let is_logged_out = async || {
            deployment.refuses(&token, "login", "POST /user/logout").await;
            deployment.refuses(&token, "payment", "GET /credit").await.then_some(())
        };
        eventually("a logout", is_logged_out).await?;
        deployment.history().ended_sessions.push(token);
        sleep(FAULT_DURATION / 2).await;

        let restart = async {
            sleep(FAULT_DURATION).await;
            services.order_primaries("kill").await?;
            services.order_primaries("start").await
        };
        self.probes.measure(Service::Redis, services.order_primaries("pause"), restart).await?;
        sleep_until(too_late_to_win).await;
        for (sale, _) in sales {
            self.probes.try_to_buy(sale).await;
        }
        deployment.platform.injector.sweeps_paused.set(false);
        Ok(())
    }

    /// In a cluster this is one shard of two, so the other keeps what this one forgets.
    async fn fail_over(&self) -> Result<()> {
        let services = self.services();
        let ((primary, replica), is_cluster) = (services.redis_ports(), services.description.setup.is_cluster);
        if !is_cluster {
            tell_redis::<()>(replica, &format!("REPLICAOF {HOST} {primary}")).await?;
        }
        let is_in_step = async || {
            let state = tell_redis::<String>(replica, "INFO replication").await.ok()?;
            state.contains("master_link_status:up").then_some(())
        };
        eventually("the replica to catch up", is_in_step).await?;
        // From here on it lags, since the primary refuses it when it connects again.
        tell_redis::<()>(replica, "CONFIG SET masterauth wrong").await?;
        tell_redis::<()>(replica, "CLIENT KILL TYPE master").await?;
        sleep(FAULT_DURATION / 2).await;
        if is_cluster {
            tell_redis::<()>(replica, "CLUSTER FAILOVER TAKEOVER").await?;
        } else {
            tell_redis::<()>(replica, "REPLICAOF NO ONE").await?;
            tell_redis::<()>(primary, &format!("REPLICAOF {HOST} {replica}")).await?;
        }
        services.primary.store(replica, Ordering::Relaxed);
        self.probes.all_work().await?;
        // A login writes in a transaction, which a replica refuses in another form than a single command.
        admin::new_buyers(&self.deployment.app, 1).await?;
        Ok(())
    }
}
