//! What the proxies are to do to the traffic that passes. Faults set it, and the proxies read it.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use tokio::{
    process::Command,
    sync::{Mutex, Notify, oneshot},
    time::{sleep, timeout},
};

/// A moment in a function's work that can be told from its traffic.
#[derive(Clone, Copy, PartialEq)]
pub enum Point {
    /// Redis has given it a unit, and the reply is on its way.
    Won,
    /// It has read a sale from MySQL under the lease, and is about to tell Redis.
    Loading,
    Sending,
    /// It holds all the locks of a transaction.
    Committing,
    Committed,
    /// Stripe is about to send it a webhook.
    Webhook,
}

#[derive(Clone, Copy)]
pub enum Action {
    Kill,
    Freeze(Duration),
    /// The connection closes.
    Cut,
    /// The connection stays open, and nothing more comes.
    Silence,
    /// Only a webhook can be delayed or repeated.
    Delay(Duration),
    Repeat,
}

struct Breakpoint {
    function: &'static str,
    point: Point,
    action: Action,
    was_hit: oneshot::Sender<()>,
}

#[derive(Default)]
pub struct Switch(AtomicBool);

#[derive(Default)]
pub struct Injector {
    breakpoints: Mutex<Vec<Breakpoint>>,
    pub cut: Notify,
    pub redis_is_slow: Switch,
    pub writers_paused: Switch,
    pub sweeps_paused: Switch,
    pub sqs_refuses: Switch,
    pub sqs_duplicates: Switch,
    pub sqs_delays: Switch,
}

impl Switch {
    pub fn is_on(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn set(&self, on: bool) {
        self.0.store(on, Ordering::Relaxed);
    }

    pub async fn hold(&self, time: Duration) {
        self.set(true);
        sleep(time).await;
        self.set(false);
    }
}

impl Injector {
    /// Acts on the next instance of the function that reaches the point. False if none did in time.
    pub async fn breakpoint(&self, function: &'static str, point: Point, action: Action, max_wait: Duration) -> bool {
        let (was_hit, heard) = oneshot::channel();
        self.breakpoints.lock().await.push(Breakpoint { function, point, action, was_hit });
        timeout(max_wait, heard).await.is_ok()
    }

    /// Takes the breakpoint that is set for this point, if one is.
    pub async fn hit(&self, function: Option<&str>, point: Point) -> Option<Action> {
        let mut breakpoints = self.breakpoints.lock().await;
        breakpoints.retain(|breakpoint| !breakpoint.was_hit.is_closed());
        let is_it = |breakpoint: &Breakpoint| Some(breakpoint.function) == function && breakpoint.point == point;
        let index = breakpoints.iter().position(is_it)?;
        let breakpoint = breakpoints.remove(index);
        breakpoint.was_hit.send(()).ok().map(|()| breakpoint.action)
    }
}

/// One instance, as its proxies know it.
pub struct Target {
    /// `None` for an instance that is exempt from all but the outages.
    pub function: Option<&'static str>,
    pub pid: OnceLock<u32>,
    pub injector: Arc<Injector>,
}

impl Target {
    /// The proxy holds the bytes back meanwhile, so the instance is stopped at exactly this point.
    /// Returns whether the bytes go on.
    pub async fn passes(self: &Arc<Self>, point: Point) -> bool {
        match self.injector.hit(self.function, point).await {
            None | Some(Action::Delay(_) | Action::Repeat) => return true,
            Some(Action::Freeze(time)) => {
                // In a task, so that the instance is thawed even if its connection is cut meanwhile.
                let target = self.clone();
                let freeze = tokio::spawn(async move {
                    target.signal("STOP").await;
                    sleep(time).await;
                    target.signal("CONT").await;
                });
                return freeze.await.is_ok();
            }
            Some(Action::Kill) => self.signal("KILL").await,
            Some(Action::Cut) => {}
            Some(Action::Silence) => std::future::pending().await,
        }
        false
    }

    async fn signal(&self, name: &str) {
        let Some(pid) = self.pid.get() else { return };
        if let Err(error) = Command::new("sh").arg("-c").arg(format!("kill -{name} {pid}")).status().await {
            tracing::error!(%error, name, "a signal was not sent");
        }
    }
}
