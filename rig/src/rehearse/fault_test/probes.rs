//! Measuring an outage: how fast requests that need the service are refused, whether the others work, and how soon
//! all work again. The probes have instances and a sale of their own, so that no other fault is in their figures.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use anyhow::Result;
use futures::future::{join, join_all};
use operator::admin;
use platform::settings::QueueStore;
use redis::AsyncCommands;
use serde_json::Value;
use tokio::time::sleep;
use types::{Code, ids::VoucherId};

use super::{
    crowd::{self, Merchant, Stop},
    deployment::{Deployment, Person, RETRY_AFTER, eventually},
    lambda::Function,
    outage::{Outage, Service},
    promise::Promise,
    sale::{Kind, Sale, Shop},
};

const BUYERS: u32 = 500;
/// More than the purchases that are tried during an outage.
const WARM_SESSIONS: usize = 80;
const LATE_BUYERS: u32 = 3;

#[derive(Clone, Copy, Debug)]
enum Probe {
    Purchase,
    Credit,
    Shop,
}

const PROBES: [Probe; 3] = [Probe::Purchase, Probe::Credit, Probe::Shop];

impl Probe {
    fn needs(self, service: Service, queue_store: QueueStore) -> bool {
        match self {
            Self::Purchase => service != Service::MySql || queue_store == QueueStore::Mysql,
            Self::Credit => matches!(service, Service::MySql | Service::Redis | Service::FullRedis),
            // From the cache or from MySQL, whichever is there.
            Self::Shop => false,
        }
    }
}

pub struct Probes<'a> {
    deployment: &'a Deployment,
    pub merchant: &'a Merchant<'a>,
    functions: [Function; 3],
    shop: Shop,
    sale: VoucherId,
    buyers: Vec<Person>,
    turn: Cell<usize>,
}

impl<'a> Probes<'a> {
    pub async fn new(deployment: &'a Deployment, merchant: &'a Merchant<'a>) -> Result<Self> {
        let functions = ["seckill", "payment", "shop"].map(|name| Function::new(&deployment.platform, name, true));
        let shop = merchant.open_shop(0).await?;
        let sale = merchant.open_sale(Sale::new(Kind::Probes, shop, BUYERS)).await?.id;
        let buyers = admin::new_buyers(&deployment.app, BUYERS as usize).await?.into_iter().map(Person::new).collect();
        Ok(Self { deployment, merchant, functions, shop, sale, buyers, turn: Cell::new(0) })
    }

    /// `stop` returns when the service is down, and `restore`, after a while, when it is back.
    pub async fn measure(
        &self,
        service: Service,
        stop: impl Future<Output = Result<()>>,
        restore: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        stop.await?;
        let (stopped, back) = (Instant::now(), Cell::new(None));
        let restore = async { (restore.await, back.set(Some(Instant::now()))).0 };
        let (restored, seen) = join(restore, join_all(PROBES.map(|probe| self.repeat(probe, &back)))).await;
        restored?;
        self.all_work().await?;

        let (back, mut others, mut slowest_refusal) = (back.get().unwrap_or(stopped), (0, 0), Duration::ZERO);
        for (probe, seen) in PROBES.into_iter().zip(seen) {
            if probe.needs(service, self.deployment.app.settings().queue_store()) {
                let refusals = seen.iter().filter(|(code, _)| *code == Some(Code::Busy));
                slowest_refusal = refusals.map(|&(_, took)| took).fold(slowest_refusal, Duration::max);
                continue;
            }
            let worked = seen.iter().filter(|(code, _)| code.is_none()).count();
            others = (others.0 + worked, others.1 + seen.len());
            if worked == 0 {
                self.deployment
                    .breach(Promise::FailsCleanly, format!("{probe:?} never worked while {service} was down"));
            }
        }
        let outage = Outage { service, lasted: back - stopped, slowest_refusal, others, recovery: back.elapsed() };
        self.deployment.history().outages.push(outage);
        Ok(())
    }

    pub async fn all_work(&self) -> Result<()> {
        let works = async |probe| eventually("requests to work", async || self.works(probe).await.then_some(())).await;
        join_all(PROBES.map(works)).await.into_iter().collect()
    }

    /// Sales with units to spare, one for each way of stopping a sale.
    pub async fn open_sales_to_stop(&self) -> Result<Vec<(VoucherId, Stop)>> {
        let mut sales = Vec::new();
        for stop in [Stop::Pause, Stop::End, Stop::CallOff] {
            sales.push((self.merchant.open_sale(Sale::new(Kind::Probes, self.shop, LATE_BUYERS)).await?.id, stop));
        }
        Ok(sales)
    }

    pub async fn try_to_buy(&self, sale: VoucherId) {
        let seckill = &self.functions[Probe::Purchase as usize];
        for buyer in &self.buyers[..LATE_BUYERS as usize] {
            crowd::buy(self.deployment, buyer, seckill, sale, "").await;
        }
    }

    /// What works without MySQL needs Redis to have the shop and the buyers' sessions, which it may have lost.
    pub async fn warm_redis(&self) -> Result<()> {
        let (app, payment) = (&self.deployment.app, &self.functions[Probe::Credit as usize]);
        let next = self.buyers.iter().cycle().skip(self.turn.get()).take(WARM_SESSIONS);
        join_all(next.map(|buyer| self.deployment.ask(buyer, payment, "GET /credit", &Value::Null))).await;
        // A read that goes around Redis, as the first one after a failover may, works but leaves nothing in the cache.
        let key = platform::cache::entry_key(app, "shop-v2", self.shop.id, "");
        eventually("the shop to be cached", async || {
            self.works(Probe::Shop).await;
            app.redis().exists(&key).await.unwrap_or(false).then_some(())
        })
        .await
    }

    async fn repeat(&self, probe: Probe, back: &Cell<Option<Instant>>) -> Vec<(Option<Code>, Duration)> {
        let mut seen = Vec::new();
        while back.get().is_none() {
            let asked = Instant::now();
            seen.push((self.refusal_of(probe).await, asked.elapsed()));
            sleep(RETRY_AFTER).await;
        }
        seen
    }

    async fn works(&self, probe: Probe) -> bool {
        self.refusal_of(probe).await.is_none()
    }

    async fn refusal_of(&self, probe: Probe) -> Option<Code> {
        let (deployment, function) = (self.deployment, &self.functions[probe as usize]);
        let buyer = &self.buyers
            [self.turn.replace(self.turn.get() + usize::from(matches!(probe, Probe::Purchase))) % self.buyers.len()];
        let reply = match probe {
            Probe::Purchase => crowd::buy(deployment, buyer, function, self.sale, "").await,
            Probe::Credit => deployment.ask(buyer, function, "GET /credit", &Value::Null).await,
            Probe::Shop => deployment.ask(buyer, function, &format!("GET /shop/{}", self.shop.id), &Value::Null).await,
        };
        reply.code.filter(|&code| code != Code::AlreadyOrdered)
    }
}
