//! Waiting lists and draws.

use std::time::Duration;

use platform::queue::Queue;
use sales::line::LineDue;
use serde_json::{Value, json};
use types::ids::{OrderId, VoucherId};

use crate::{Client, Reply, Site, merged};

pub const TIME_TO_PAY: Duration = Duration::from_mins(10);
/// How long a draw takes entries. Too long for its own message, so the test decides when it is made.
pub const ENTERING: Duration = Duration::from_mins(30);

impl Site {
    pub async fn new_waiting_list(&self, changes: Value) -> VoucherId {
        self.new_sale(merged(json!({"waitingList": true, "payWithinSeconds": TIME_TO_PAY.as_secs()}), changes)).await
    }

    pub async fn new_draw(&self, changes: Value) -> VoucherId {
        let draw = json!({"drawTime": self.app.now() + ENTERING, "payWithinSeconds": TIME_TO_PAY.as_secs()});
        self.new_sale(merged(draw, changes)).await
    }

    /// Delivers a line's message. False if it failed.
    pub async fn step_line(&self, line: VoucherId) -> bool {
        self.deliver(Queue::Expiries, &[LineDue { line }]).await.is_empty()
    }

    /// Moves the clock to the draw's time, and does what its message sets going.
    pub async fn make_draw(&self, sale: VoucherId) {
        self.advance(ENTERING);
        assert!(self.step_line(sale).await);
        self.drain(Queue::Expiries).await;
    }

    /// New users who enter one after the other. What that sets going is done too.
    pub async fn entrants(&self, sale: VoucherId, count: usize) -> Vec<Client> {
        let users = self.users(count).await;
        for user in &users {
            user.enter(sale).await.data();
        }
        self.drain(Queue::Expiries).await;
        users
    }
}

impl Client {
    pub async fn enter(&self, sale: VoucherId) -> Reply {
        self.put(&format!("/sales/{sale}/entry"), Value::Null).await
    }

    pub async fn leave(&self, sale: VoucherId) -> Reply {
        self.delete(&format!("/sales/{sale}/entry")).await
    }

    /// `Value::Null` without one.
    pub async fn entry(&self, sale: VoucherId) -> Value {
        self.get(&format!("/sales/{sale}/entry")).await.data()
    }

    /// The entry's state, or its place while it waits, or `none`.
    pub async fn standing(&self, sale: VoucherId) -> String {
        let entry = self.entry(sale).await;
        match entry["state"].as_str() {
            Some("waiting") => entry["place"].to_string(),
            state => state.unwrap_or("none").to_owned(),
        }
    }

    /// Asserts that there is one.
    pub async fn offer(&self, sale: VoucherId) -> OrderId {
        let mut entry = self.entry(sale).await;
        assert_eq!(entry["state"], "offered", "{entry}");
        serde_json::from_value(entry["orderId"].take()).unwrap()
    }
}

/// Each user's [`Client::standing`], with spaces between.
pub async fn standings<'a>(users: impl IntoIterator<Item = &'a Client>, sale: VoucherId) -> String {
    futures::future::join_all(users.into_iter().map(|user| user.standing(sale))).await.join(" ")
}
