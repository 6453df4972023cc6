//! The people, who each write into the history what they were told. They judge nothing.

mod buyers;
mod entrants;
mod holder;
mod merchant;
mod store;

use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

use anyhow::Result;
use futures::future::{join_all, try_join_all};
use operator::admin;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};
use tokio::time::sleep;
use types::time::Time;

pub use self::{
    buyers::buy,
    merchant::{Merchant, Stop},
};
use super::{
    deployment::{Deployment, Person},
    sale::{Kind, Sale},
};
use crate::rehearse::Args;

/// The first is never ended, since faults need winners.
const KINDS: [Kind; 6] = [Kind::Race, Kind::Tickets, Kind::WaitingList, Kind::Draw, Kind::Goods, Kind::RunsOut];
const COMMISSIONS: [i64; 2] = [250, 1234];
/// By then the draw's time has come, and the vouchers that run out have done so.
const MIN_STAY: Duration = Duration::from_secs(14);
const MIN_ENTRANTS: u16 = 8;

pub struct Crowd<'a> {
    deployment: &'a Deployment,
    args: &'a Args,
    merchant: &'a Merchant<'a>,
    /// As they were opened.
    sales: Vec<Sale>,
    buyers: Vec<Person>,
    /// Each a buyer and a sale, by their places in those lists.
    winners: RefCell<Vec<(usize, usize)>>,
    visits: Cell<usize>,
    came: Time,
    pub faults_are_over: Cell<bool>,
}

impl<'a> Crowd<'a> {
    pub async fn gather(
        deployment: &'a Deployment,
        args: &'a Args,
        merchant: &'a Merchant<'a>,
        rng: &mut StdRng,
    ) -> Result<Self> {
        let buyers = admin::new_buyers(&deployment.app, args.buyers as usize).await?;
        let buyers = buyers.into_iter().map(Person::new).collect();
        let shops = try_join_all(COMMISSIONS.map(|commission| merchant.open_shop(commission))).await?;
        let (mut sales, in_seconds) = (Vec::new(), |seconds: u64| Time::now() + Duration::from_secs(seconds));
        for (kind, &shop) in KINDS.into_iter().zip(shops.iter().cycle()) {
            // Few, so that a line has more people than units.
            let units = if kind == Kind::Race { args.units } else { args.units.div_ceil(10) };
            let sale = Sale {
                pay_within_seconds: Some(args.pay_within),
                draw_time: (kind == Kind::Draw).then(|| in_seconds(rng.random_range(6..=12))),
                valid_until: (kind == Kind::RunsOut).then(|| in_seconds(rng.random_range(10..=MIN_STAY.as_secs()))),
                ..Sale::new(kind, shop, units)
            };
            sales.push(merchant.open_sale(sale).await?);
        }
        let (winners, visits, faults_are_over) = Default::default();
        Ok(Self { deployment, args, merchant, sales, buyers, winners, visits, came: Time::now(), faults_are_over })
    }

    /// Until the faults are over, and the buyers have made their attempts.
    pub async fn run(&self, rng: &mut StdRng) -> Result<()> {
        let mut endings = [Some(Stop::End), Some(Stop::CallOff), None, None];
        endings.shuffle(rng);
        let endings = [None].into_iter().chain(endings).chain([None]);
        let mut dice = || StdRng::from_rng(rng);
        let buyers = join_all((0..self.args.at_once).map(|_| self.keep_buying(dice())));
        let managers = self.sales.iter().zip(endings).map(|(sale, ending)| self.manage(sale, ending, dice()));
        let managers = try_join_all(managers);
        let lines = self.sales.iter().filter(|sale| sale.has_line());
        let lines = join_all(lines.map(|sale| self.fill_line(sale, MIN_ENTRANTS.max(self.args.at_once / 4), dice())));
        tokio::try_join!(managers, async { anyhow::Ok(tokio::join!(buyers, lines)) })?;
        self.serve_all_who_wait().await
    }

    fn goes_on(&self) -> bool {
        let once_each = u64::from(self.args.buyers) * u64::from(self.args.clicks);
        let has_attempts_left = self.deployment.history().attempts < self.args.fault_test.attempts.unwrap_or(once_each);
        !self.faults_are_over.get() || has_attempts_left || Time::now() < self.came + MIN_STAY
    }
}

async fn wait_up_to(millis: u64, rng: &mut StdRng) {
    sleep(Duration::from_millis(rng.random_range(0..millis))).await;
}
