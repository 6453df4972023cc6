//! Random lives of a sale with a line, on the real services, held against a simple model after every step.

use std::collections::{BTreeSet, HashMap, VecDeque};

use futures::future::join_all;
use harness::{Client, MEMORY, Site, TIME_TO_PAY, standings};
use platform::queue::Queue;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use sales::MAX_TRIES;
use serde_json::{Value, json};
use types::ids::{OrderId, VoucherId};

use crate::draws::in_drawn_order;

const PEOPLE: usize = 8;
const STOCK: usize = 2;
const STEPS: usize = 50;

#[derive(Clone, Default)]
struct Person {
    /// Their live order.
    order: Option<OrderId>,
    orders_ended: u32,
    /// What they see while they are not in the line or the draw.
    standing: Option<&'static str>,
}

/// The real thing, and beside it what it should be.
struct World {
    site: Site,
    sale: VoucherId,
    clients: Vec<Client>,
    people: Vec<Person>,
    stock: usize,
    is_paused: bool,
    /// Present until the draw is made.
    entered: Option<BTreeSet<usize>>,
    line: VecDeque<usize>,
    seen: BTreeSet<String>,
}

impl World {
    async fn new(is_draw: bool) -> Self {
        let (site, stock) = (Site::start_stopped().await, json!({"stock": STOCK}));
        let sale = if is_draw { site.new_draw(stock).await } else { site.new_waiting_list(stock).await };
        let (clients, people) = (site.users(PEOPLE).await, vec![Person::default(); PEOPLE]);
        let (entered, line, seen) = (is_draw.then(BTreeSet::new), VecDeque::new(), BTreeSet::new());
        Self { site, sale, clients, people, stock: STOCK, is_paused: false, entered, line, seen }
    }

    fn left(&self) -> usize {
        self.stock - self.people.iter().filter(|person| person.order.is_some()).count()
    }

    fn has_entry(&self, who: usize) -> bool {
        self.line.contains(&who) || self.entered.as_ref().is_some_and(|entered| entered.contains(&who))
    }

    fn expect(&mut self, reply: &harness::Reply, wanted: &str) {
        assert_eq!(reply.code(), wanted);
        self.seen.insert(wanted.to_owned());
    }

    /// The win stays in the queue, for a later step or the line to bring to MySQL.
    async fn buy(&mut self, who: usize) {
        let wanted = match &self.people[who] {
            Person { order: Some(_), .. } => "already_ordered",
            _ if self.is_paused => "paused",
            _ if self.entered.is_some() => "draw_only",
            _ if self.left() == 0 => "sold_out",
            person if person.orders_ended >= MAX_TRIES => "too_many_tries",
            _ => "ok",
        };
        self.site.advance(MEMORY);
        let reply = self.clients[who].buy(self.sale).await;
        self.expect(&reply, wanted);
        if reply.succeeded() {
            self.people[who].order = Some(serde_json::from_value(reply.data()).unwrap());
        }
    }

    async fn enter(&mut self, who: usize) {
        let stands = self.has_entry(who) || self.people[who].standing == Some("offered");
        let wanted = match &self.people[who] {
            _ if stands => "ok",
            _ if self.is_paused => "paused",
            Person { order: Some(_), .. } => "already_ordered",
            person if person.orders_ended >= MAX_TRIES => "too_many_tries",
            _ if self.entered.is_none() && self.left() > 0 => "not_sold_out",
            _ => "ok",
        };
        let reply = self.clients[who].enter(self.sale).await;
        self.expect(&reply, wanted);
        match &mut self.entered {
            _ if stands || !reply.succeeded() => return,
            Some(entered) => entered.extend([who]),
            None => self.line.push_back(who),
        }
        self.people[who].standing = None;
    }

    async fn leave(&mut self, who: usize) {
        self.clients[who].leave(self.sale).await.data();
        self.line.retain(|&other| other != who);
        self.entered.iter_mut().for_each(|entered| entered.retain(|&other| other != who));
        if self.people[who].standing == Some("offered") {
            self.free_unit_of(who);
        }
    }

    async fn end_order(&mut self, who: usize, expires: bool) {
        let Some(order) = self.people[who].order else { return };
        if expires {
            self.site.drain(Queue::Orders).await;
            self.site.advance(TIME_TO_PAY);
            self.site.deliver_expiry(order).await;
        } else {
            self.clients[who].cancel(order).await.data();
        }
        self.free_unit_of(who);
    }

    fn free_unit_of(&mut self, who: usize) {
        let person = &mut self.people[who];
        (person.order, person.standing) = (None, person.standing.map(|_| "missed"));
        person.orders_ended += 1;
    }

    async fn restock(&mut self, delta: isize, operation: usize) {
        let reply = self.site.admin().await.change_stock(self.sale, delta as i64, &operation.to_string()).await;
        let fits = self.left().checked_add_signed(delta).is_some();
        self.expect(&reply, if fits { "ok" } else { "not_enough_left" });
        self.stock = self.stock.saturating_add_signed(if fits { delta } else { 0 });
    }

    async fn pause_or_resume(&mut self) {
        let verb = if self.is_paused { "resume" } else { "pause" };
        self.site.admin().await.post(&format!("/voucher/{}/{verb}", self.sale), Value::Null).await.data();
        self.is_paused = !self.is_paused;
    }

    /// With nothing in flight, so that no order is rejected.
    async fn lose_redis(&mut self) {
        self.site.drain(Queue::Orders).await;
        self.site.empty_redis().await;
        sales::sync_all(&self.site.app, self.sale).await.unwrap();
        self.clients = join_all(self.clients.iter().map(|client| self.site.log_in_as(client.id))).await;
    }

    async fn draw(&mut self) {
        let Some(entered) = self.entered.take() else { return };
        self.site.make_draw(self.sale).await;
        let entrants: Vec<Client> = entered.iter().map(|&who| self.clients[who].clone()).collect();
        for entrant in in_drawn_order(&self.site, self.sale, &entrants).await {
            self.line.extend(self.clients.iter().position(|client| client.id == entrant.id));
        }
    }

    async fn take_a_step(&mut self, step: usize, rng: &mut StdRng) {
        let who = rng.random_range(0..PEOPLE);
        match rng.random_range(0..40) {
            _ if step == STEPS / 3 => self.draw().await,
            0..9 => self.buy(who).await,
            9..23 => self.enter(who).await,
            23..26 => self.leave(who).await,
            26..34 => {
                let holder = (0..PEOPLE).map(|next| (who + next) % PEOPLE).find(|&it| self.people[it].order.is_some());
                self.end_order(holder.unwrap_or(who), rng.random()).await;
            }
            34..37 => self.restock([-1, 1, 2][rng.random_range(0..3)], step).await,
            _ if self.is_paused => self.pause_or_resume().await,
            37 => self.pause_or_resume().await,
            _ => self.lose_redis().await,
        }
    }

    /// The whole rule: while the sale runs, each free unit goes to the head of the line.
    async fn serve(&mut self) {
        self.site.drain(Queue::Expiries).await;
        while !self.is_paused
            && self.left() > 0
            && let Some(head) = self.line.pop_front()
        {
            let offer = self.clients[head].offer(self.sale).await;
            (self.people[head].order, self.people[head].standing) = (Some(offer), Some("offered"));
            self.seen.insert("offer".to_owned());
        }
    }

    async fn check(&self) {
        let wanted = (0..PEOPLE).map(|who| match self.line.iter().position(|&other| other == who) {
            Some(index) => (index + 1).to_string(),
            None if self.has_entry(who) => "entered".to_owned(),
            None => self.people[who].standing.unwrap_or("none").to_owned(),
        });
        assert_eq!(standings(&self.clients, self.sale).await, wanted.collect::<Vec<_>>().join(" "));
        let (keys, mut redis) = (sales::SaleKeys::of(&self.site.app, self.sale), self.site.app.redis());
        let holders: HashMap<OrderId, u64> = redis::AsyncCommands::hgetall(&mut redis, keys.holders).await.unwrap();
        let people = self.people.iter().zip(&self.clients);
        assert_eq!(holders, people.filter_map(|(person, client)| Some((person.order?, client.id.0))).collect());
    }
}

async fn live_through(is_draw: bool, outcomes: &[&str]) {
    let mut seen = BTreeSet::new();
    for seed in 0..3 {
        println!("seed {seed}");
        let (mut world, mut rng) = (World::new(is_draw).await, StdRng::seed_from_u64(seed));
        for step in 0..STEPS {
            world.take_a_step(step, &mut rng).await;
            world.serve().await;
            world.check().await;
        }
        world.site.drain(Queue::Orders).await;
        let statement = sales::statement(&world.site.app, world.sale).await.unwrap();
        let rejected = statement.orders.get(&sales::orders::Status::Rejected);
        assert_eq!((statement.left, rejected), (world.left() as u64, None));
        // Only the orders that the model picks expire, so others may be overdue.
        assert!(statement.promises.iter().all(|it| it.holds || it.name == "no_unit_stranded"), "{statement:#?}");
        seen.append(&mut world.seen);
    }
    assert!(outcomes.iter().all(|outcome| seen.contains(*outcome)), "the seeds reach only {seen:?}");
}

#[tokio::test]
async fn a_waiting_list_is_served_in_the_order_of_coming() {
    live_through(false, &["offer", "sold_out", "not_sold_out", "already_ordered"]).await;
}

#[tokio::test]
async fn a_draw_is_served_in_the_order_of_its_lots() {
    live_through(true, &["offer", "sold_out", "draw_only"]).await;
}
