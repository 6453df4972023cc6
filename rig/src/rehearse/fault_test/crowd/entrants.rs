//! People who enter a draw or join a waiting list, watch their place, and take an offer, leave or forget about it.

use std::{cell::RefCell, time::Duration};

use futures::future::join_all;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use sales::orders::Status;
use serde::Deserialize;
use serde_json::Value;
use types::{ids::OrderId, time::Time};

use super::{Crowd, holder::Holder, wait_up_to};
use crate::rehearse::fault_test::{deployment::Person, history::Stay, sale::Sale};

/// People come in waves, so that the line runs dry and the sale goes back to the race.
const WAVE_SECONDS: u64 = 22;
const COMING_SECONDS: u64 = 12;

impl Crowd<'_> {
    pub(super) async fn fill_line(&self, sale: &Sale, at_once: u16, mut rng: StdRng) {
        let newcomers = RefCell::new(self.buyers.iter());
        let keep_entering = async |mut rng: StdRng| {
            while self.goes_on() {
                wait_up_to(2000, &mut rng).await;
                let are_coming = Time::now().since(self.came).as_secs() % WAVE_SECONDS < COMING_SECONDS;
                let newcomer = if are_coming { newcomers.borrow_mut().next() } else { None };
                if let Some(buyer) = newcomer
                    && let Some(order) = self.stay(buyer, sale, &mut rng).await
                {
                    Holder { crowd: self, buyer, sale, order }.follow(&mut rng).await;
                }
            }
        };
        join_all((0..at_once).map(|_| keep_entering(StdRng::from_rng(&mut rng)))).await;
    }

    /// Returns their offer, if they waited long enough to hear of one.
    async fn stay(&self, buyer: &Person, sale: &Sale, rng: &mut StdRng) -> Option<OrderId> {
        let ask = async |method: &str| {
            let request = format!("{method} /sales/{}/entry", sale.id);
            self.deployment.try_for(buyer, "entry", &request, &Value::Null).await
        };
        let (began, mut reply) = (Time::now(), ask("PUT").await);
        if !reply.succeeded() {
            return None;
        }
        let (joining, number) = (began..reply.during.end, reply.data["number"].as_str().map(str::to_owned));
        let mut stay = Stay { sale: sale.id, buyer: buyer.id, joining, number, waiting: None, asked_to_leave: false };
        let patient_until = began + Duration::from_millis(rng.random_range(0..15_000));
        let offer = loop {
            match reply.data["state"].as_str() {
                Some("waiting") => {
                    let since = stay.waiting.as_ref().map_or(reply.during.end, |waiting| waiting.start);
                    stay.waiting = Some(since..reply.during.start);
                }
                Some("offered" | "missed") => break OrderId::deserialize(&reply.data["orderId"]).ok(),
                _ => {}
            }
            if Time::now() >= patient_until || !self.goes_on() {
                break None;
            }
            wait_up_to(2000, rng).await;
            reply = ask("GET").await;
        };
        match offer {
            Some(order) => self.deployment.history().tell(buyer.id, order, Status::Unpaid),
            None if rng.random_bool(0.6) => {
                stay.asked_to_leave = true;
                ask("DELETE").await;
            }
            None => {}
        }
        self.deployment.history().stays.push(stay);
        offer
    }
}
