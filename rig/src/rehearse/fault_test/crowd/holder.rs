//! What becomes of one order: its buyer and the shop's staff pay, cancel, use and refund it, or walk away.

use std::time::Duration;

use futures::future::{join, join_all};
use rand::{RngExt, rngs::StdRng};
use sales::orders::Status;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;
use types::{Code, ids::OrderId};

use super::{Crowd, wait_up_to};
use crate::rehearse::fault_test::{
    deployment::{Person, Reply, TRIES},
    promise::Promise,
    sale::{Kind, Sale},
};

const REASON: &str = "Rehearsal";

pub(super) struct Holder<'a> {
    pub crowd: &'a Crowd<'a>,
    pub buyer: &'a Person,
    pub sale: &'a Sale,
    pub order: OrderId,
}

impl Holder<'_> {
    pub async fn follow(&self, rng: &mut StdRng) {
        wait_up_to(700, rng).await;
        let (args, lot) = (self.crowd.args, rng.random_range(0..100));
        if lot < args.cancel && rng.random_bool(0.25) {
            self.staff_step("cancel", &json!({"reason": REASON}), Status::Cancelled).await;
        } else if lot < args.cancel {
            self.own_step("order", "cancel", &Value::Null, Status::Cancelled).await;
        } else if lot >= args.cancel + args.walk_away {
            match rng.random_range(0..10) {
                0..3 => self.pay_with_credit().await,
                3..8 => self.pay_at_stripe(rng).await,
                _ => self.pay_elsewhere().await,
            }
            self.use_or_refund(rng).await;
        }
    }

    async fn pay_with_credit(&self) {
        let grant = json!({"userId": self.buyer.id, "amount": self.sale.price, "operationId": self.order});
        if self.crowd.deployment.try_for(self.staff(), "payment", "POST /credit/grant", &grant).await.succeeded() {
            self.own_step("payment", "pay", &json!({"method": "balance", "address": address()}), Status::Paid).await;
        }
    }

    /// Some pay at the last moment, and some give the page up and pay another way, but pay there after all.
    async fn pay_at_stripe(&self, rng: &mut StdRng) {
        let form = json!({"method": "stripe", "address": address()});
        let reply = self.own_step("payment", "pay", &form, Status::Paid).await;
        let (is_slow, pays_twice) = (rng.random_bool(0.1), rng.random_bool(0.1));
        let at_stripe = async {
            sleep(Duration::from_secs(if is_slow { self.crowd.args.pay_within.into() } else { 0 })).await;
            wait_up_to(200, rng).await;
            self.crowd.deployment.stripe.complete_if_open(&reply.data["checkoutUrl"]);
        };
        let with_credit = async {
            if pays_twice {
                self.pay_with_credit().await;
            }
        };
        join(at_stripe, with_credit).await;
    }

    /// A store that has taken money keeps asking until it knows whether to give it back.
    async fn pay_elsewhere(&self) {
        let (deployment, order) = (self.crowd.deployment, self.order);
        let request = format!("POST /merchant/orders/{order}/paid");
        let form = json!({"reference": order, "address": address()});
        deployment.history().asked_for.insert((order, Status::Paid));
        let reply = deployment.ask_until_answered(self.staff(), "merchant", &request, &form).await;
        if reply.is_ok_and(|reply| reply.succeeded()) {
            deployment.history().paid_elsewhere.insert(order);
            self.hear(Status::Paid);
        }
    }

    /// A refund races with the till or the parcel for some orders, and two tills race for others.
    async fn use_or_refund(&self, rng: &mut StdRng) {
        let Some(seen) = self.wait_until_paid(rng).await else { return };
        let (refund, tills) = (rng.random_range(0..10), rng.random_range(0..=2));
        let refund = async {
            match refund {
                0 => {
                    drop(self.staff_step("refund", &json!({"reason": REASON, "seen": "paid"}), Status::Refunding).await)
                }
                1..3 => drop(self.own_step("payment", "refund", &Value::Null, Status::Refunding).await),
                _ => {}
            }
        };
        let ((), used) = join(refund, join_all((0..tills).map(|_| self.make_use(&seen["redeemCode"])))).await;
        if used.contains(&true) && rng.random_bool(0.15) {
            self.staff_step("refund", &json!({"reason": REASON}), Status::Refunding).await;
        }
    }

    /// Stripe's webhook takes a moment.
    async fn wait_until_paid(&self, rng: &mut StdRng) -> Option<Value> {
        let request = format!("GET /voucher-order/{}", self.order);
        for _ in 0..TRIES {
            wait_up_to(600, rng).await;
            let seen = self.crowd.deployment.try_for(self.buyer, "order", &request, &Value::Null).await.data;
            let status = Status::deserialize(&seen["status"]).ok()?;
            self.hear(status);
            if status != Status::Unpaid {
                return (status == Status::Paid).then_some(seen);
            }
        }
        None
    }

    async fn make_use(&self, code: &Value) -> bool {
        if self.sale.kind == Kind::Goods {
            return self.staff_step("ship", &json!({}), Status::Shipped).await.succeeded();
        }
        let form = json!({"code": code});
        let reply = self.step(self.staff(), "merchant", "POST /merchant/redeem", &form, Status::Redeemed).await;
        if reply.succeeded() {
            self.crowd.deployment.history().redeemed.push((self.order, reply.during.start));
        }
        reply.succeeded()
    }

    async fn own_step(&self, function: &str, step: &str, body: &Value, leads_to: Status) -> Reply {
        let request = format!("POST /voucher-order/{}/{step}", self.order);
        let reply = self.step(self.buyer, function, &request, body, leads_to).await;
        if reply.code == Some(Code::NotFound) {
            self.crowd.deployment.breach(Promise::NoOrderVanishes, format!("{request} found no such order"));
        }
        reply
    }

    async fn staff_step(&self, step: &str, body: &Value, leads_to: Status) -> Reply {
        let request = format!("POST /merchant/orders/{}/{step}", self.order);
        self.step(self.staff(), "merchant", &request, body, leads_to).await
    }

    async fn step(&self, who: &Person, function: &str, request: &str, body: &Value, leads_to: Status) -> Reply {
        self.crowd.deployment.history().asked_for.insert((self.order, leads_to));
        let reply = self.crowd.deployment.try_for(who, function, request, body).await;
        match (reply.code, Status::deserialize(&reply.data)) {
            (None, _) => self.hear(Status::deserialize(&reply.data["status"]).unwrap_or(leads_to)),
            // Said as soon as the time is up, although money that is on its way may yet pay the order.
            (Some(Code::WrongStatus), Ok(Status::Expired)) => self.hear(Status::Unpaid),
            (Some(Code::WrongStatus), Ok(status)) => self.hear(status),
            _ => {}
        }
        reply
    }

    fn hear(&self, status: Status) {
        self.crowd.deployment.history().tell(self.buyer.id, self.order, status);
    }

    fn staff(&self) -> &Person {
        &self.crowd.merchant.person
    }
}

/// Only goods need it.
fn address() -> Value {
    json!({"name": "Rehearsal", "phone": "13800000000", "line": "Nowhere"})
}
