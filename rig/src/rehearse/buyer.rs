//! One person in the crowd, and all that they were told.

use std::{collections::BTreeSet, time::Duration};

use anyhow::{Result, bail};
use futures::future::try_join_all;
use sales::orders::Status;
use serde::Deserialize;
use serde_json::json;
use types::{
    Code,
    ids::{OrderId, UserId},
};

use super::test_sale::TestSale;

const MAX_WAITS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Plan {
    Pay,
    Cancel,
    WalkAway,
}

pub struct Buyer {
    pub id: UserId,
    pub token: String,
    pub is_script: bool,
    /// Whether they have tried to buy or, in a draw, have a number.
    pub took_part: bool,
    /// Every order id that came in a reply.
    pub told: BTreeSet<OrderId>,
    /// How many replies said "you have won".
    pub wins: usize,
    /// What the buyer knows must become of their order.
    pub expects: Option<Status>,
}

#[derive(Deserialize)]
struct Seen {
    status: Status,
}

impl Buyer {
    pub fn new(id: UserId, token: String, is_script: bool) -> Self {
        Self { id, token, is_script, took_part: false, told: BTreeSet::new(), wins: 0, expects: None }
    }

    /// Clicks several times at once. Returns how long each answer took.
    pub async fn click(&mut self, sale: &TestSale, clicks: u8) -> Result<Vec<Duration>> {
        let path = format!("/voucher-order/seckill/{}", sale.id);
        let answers = try_join_all((0..clicks).map(|_| sale.api.post(&self.token, &path, None))).await?;
        self.took_part = true;
        for answer in &answers {
            match answer.code {
                None | Some(Code::AlreadyOrdered) => {
                    self.wins += usize::from(answer.code.is_none());
                    self.told.insert(OrderId::deserialize(&answer.data)?);
                }
                Some(Code::SoldOut) => {}
                Some(_) => bail!("a buyer did not expect {answer:?}"),
            }
        }
        Ok(answers.iter().map(|answer| answer.took).collect())
    }

    /// Waits for the order to come through the queue, as the site does, and then carries the plan out.
    pub async fn follow(&mut self, sale: &TestSale, plan: Plan) -> Result<()> {
        let Some(order) = self.told.last().map(|id| format!("/voucher-order/{id}")) else { return Ok(()) };
        self.wait_until_stored(sale, &order).await?;
        let (answer, hoped_for) = match plan {
            Plan::WalkAway => {
                self.expects = Some(Status::Expired);
                return Ok(());
            }
            Plan::Cancel => (sale.api.post(&self.token, &format!("{order}/cancel"), None).await?, Status::Cancelled),
            Plan::Pay => {
                sale.give_credit(self.id).await?;
                let by_credit = Some(json!({"method": "balance"}));
                (sale.api.post(&self.token, &format!("{order}/pay"), by_credit).await?, Status::Paid)
            }
        };
        self.expects = Some(match answer.code {
            None => hoped_for,
            // On a busy machine the time to pay can run out first.
            Some(Code::WrongStatus) if answer.data == "expired" => Status::Expired,
            Some(_) => bail!("a winner did not expect {answer:?}"),
        });
        Ok(())
    }

    async fn wait_until_stored(&self, sale: &TestSale, order: &str) -> Result<()> {
        for _ in 0..MAX_WAITS {
            let seen: Seen = sale.api.get(&self.token, &format!("{order}?wait=3")).await?.into_data()?;
            if seen.status != Status::Reserved {
                return Ok(());
            }
        }
        bail!("{order} never came through the queue")
    }
}
