//! Buyers, who click on one sale after another.

use futures::future::join_all;
use rand::{RngExt, rngs::StdRng};
use sales::orders::Status;
use serde::Deserialize;
use serde_json::Value;
use types::ids::{OrderId, VoucherId};

use super::{Crowd, holder::Holder, wait_up_to};
use crate::rehearse::fault_test::{
    deployment::{Deployment, Person, Reply},
    lambda::Function,
    sale::{Kind, Sale},
};

const RECENT_WINNERS: usize = 20;

impl Crowd<'_> {
    pub(super) async fn keep_buying(&self, mut rng: StdRng) {
        while self.goes_on() {
            wait_up_to(600, &mut rng).await;
            let visit = self.visits.replace(self.visits.get() + 1);
            let newcomer = (visit % self.buyers.len(), rng.random_range(0..self.sales.len()));
            // Winners come back: to try again, or because they are not sure that they won.
            let winner = self.winners.borrow().iter().rev().nth(rng.random_range(0..RECENT_WINNERS)).copied();
            let visitor = winner.filter(|_| rng.random_bool(0.15)).unwrap_or(newcomer);
            let (buyer, sale) = (&self.buyers[visitor.0], &self.sales[visitor.1]);
            if let Some(order) = self.click(buyer, sale).await {
                self.winners.borrow_mut().push(visitor);
                Holder { crowd: self, buyer, sale, order }.follow(&mut rng).await;
            }
        }
    }

    /// Several times at once. Returns the order, if one of the clicks won.
    async fn click(&self, buyer: &Person, sale: &Sale) -> Option<OrderId> {
        let (deployment, seckill) = (self.deployment, self.deployment.function("seckill"));
        let mut query = String::new();
        if sale.kind == Kind::Tickets {
            let request = format!("POST /voucher-order/seckill/{}/ticket", sale.id);
            let reply = deployment.ask(buyer, seckill, &request, &Value::Null).await;
            query.extend(reply.data.as_str().filter(|_| reply.succeeded()).map(|ticket| format!("?ticket={ticket}")));
        }
        let clicks = join_all((0..self.args.clicks).map(|_| buy(deployment, buyer, seckill, sale.id, &query))).await;
        OrderId::deserialize(&clicks.iter().find(|reply| reply.succeeded())?.data).ok()
    }
}

/// One click.
pub async fn buy(deployment: &Deployment, buyer: &Person, seckill: &Function, sale: VoucherId, query: &str) -> Reply {
    let request = format!("POST /voucher-order/seckill/{sale}{query}");
    let reply = deployment.ask(buyer, seckill, &request, &Value::Null).await;
    let mut history = deployment.history();
    history.attempts += 1;
    if let Ok(order) = OrderId::deserialize(&reply.data) {
        history.tell(buyer.id, order, Status::Reserved);
        if reply.succeeded() {
            history.this_second().wins += 1;
            history.wins.insert(order, reply.during.clone());
        }
    }
    reply
}
