//! The crowd: its rush at the start, and its second chance at the units that come back.

use std::{
    fmt,
    time::{Duration, Instant},
};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use hdrhistogram::Histogram;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use operator::admin;
use platform::App;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use sales::orders::{self, Status};

use super::{
    Args,
    buyer::{Buyer, Plan},
    draw, scripts,
    test_sale::TestSale,
};

/// Beyond the time to pay, how long returned units may take to be sold again.
const MAX_RESALE_TIME: Duration = Duration::from_mins(2);
const POLL: Duration = Duration::from_millis(250);

pub struct Crowd {
    pub buyers: Vec<Buyer>,
}

/// How fast the rush was answered.
pub struct Rush {
    took: Duration,
    micros: Histogram<u64>,
    winners: usize,
}

impl Crowd {
    pub async fn gather(app: &App, args: &Args) -> Result<Self> {
        let accounts = admin::new_buyers(app, args.buyers as usize).await?.into_iter();
        let buyers = accounts.zip(1..).map(|((id, token), nth)| Buyer::new(id, token.to_string(), nth <= args.scripts));
        Ok(Self { buyers: buyers.collect() })
    }

    pub fn winners(&self) -> impl Iterator<Item = &Buyer> {
        self.buyers.iter().filter(|buyer| !buyer.told.is_empty())
    }

    /// Everybody clicks, and learns whether they have won.
    pub async fn rush(&mut self, app: &App, sale: &TestSale, args: &Args) -> Result<Rush> {
        let bar = progress("Clicking", u64::from(args.buyers) * u64::from(args.clicks))?;
        let (started, mut micros) = (Instant::now(), Histogram::new(3)?);
        let clicking =
            stream::iter(self.buyers.iter_mut().zip(scripts::delays(args))).map(|(buyer, delay)| async move {
                tokio::time::sleep(delay.saturating_sub(started.elapsed())).await;
                match sale.draw_time {
                    Some(_) => buyer.enter(sale, args.clicks).await,
                    None => buyer.click(sale, args.clicks).await,
                }
            });
        let mut clicking = clicking.buffer_unordered(args.at_once.into());
        while let Some(times) = clicking.try_next().await? {
            bar.inc(times.len() as u64);
            times.into_iter().try_for_each(|took| micros.record(took.as_micros() as u64))?;
        }
        drop((clicking, bar));
        let took = started.elapsed();
        if let Some(time) = sale.draw_time {
            draw::wait_for_offers(app, sale, time).await?;
            draw::tell_of_offers(app, sale, &mut self.buyers).await?;
        }
        Ok(Rush { took, micros, winners: self.winners().count() })
    }

    /// The winners pay, cancel or walk away.
    pub async fn follow_plans(&mut self, sale: &TestSale, args: &Args) -> Result<()> {
        let (bar, mut rng) = (progress("Paying", self.winners().count() as u64)?, StdRng::seed_from_u64(args.seed));
        let winners = self.buyers.iter_mut().filter(|buyer| !buyer.told.is_empty());
        let following = stream::iter(winners).map(|winner| {
            let plan = match rng.random_range(0..100) {
                lot if lot < args.cancel => Plan::Cancel,
                lot if lot < args.cancel + args.walk_away => Plan::WalkAway,
                _ => Plan::Pay,
            };
            winner.follow(sale, plan)
        });
        following.buffer_unordered(args.at_once.into()).inspect(|_| bar.inc(1)).try_collect().await
    }

    /// Those who lost get the units that come back, and pay, until no hold is left and no unit either.
    pub async fn buy_returned_units(&mut self, app: &App, sale: &TestSale, args: &Args) -> Result<()> {
        let (bar, deadline) =
            (progress("Reselling", args.units.into())?, Instant::now() + args.time_to_pay() + MAX_RESALE_TIME);
        while Instant::now() < deadline {
            let counts = orders::count_by_status(app.db(), sale.id).await?;
            let paid = counts.get(&Status::Paid).copied().unwrap_or(0);
            bar.set_position(paid);
            let is_wanted = self.buyers.iter().any(|buyer| buyer.told.is_empty());
            if !counts.contains_key(&Status::Unpaid) && (paid >= args.units.into() || !is_wanted) {
                break;
            }
            match sale.draw_time {
                Some(_) => self.take_offers(app, sale, args).await?,
                None => self.try_again(app, sale, args).await?,
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(())
    }

    async fn try_again(&mut self, app: &App, sale: &TestSale, args: &Args) -> Result<()> {
        let left = sales::survey(app, sale.id).await?.map_or(1, |survey| survey.left.max(0) as usize);
        let losers = self.buyers.iter_mut().filter(|buyer| buyer.told.is_empty());
        let trying = stream::iter(losers.take(left)).map(|buyer| async {
            buyer.click(sale, 1).await?;
            buyer.follow(sale, Plan::Pay).await
        });
        trying.buffer_unordered(args.at_once.into()).try_collect().await
    }

    async fn take_offers(&mut self, app: &App, sale: &TestSale, args: &Args) -> Result<()> {
        let told = draw::tell_of_offers(app, sale, &mut self.buyers).await?;
        let paying = stream::iter(told).map(|buyer| buyer.follow(sale, Plan::Pay));
        paying.buffer_unordered(args.at_once.into()).try_collect().await
    }
}

fn progress(what: &'static str, length: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg:10} {bar:40} {human_pos}/{human_len}")?;
    Ok(ProgressBar::new(length).with_style(style).with_message(what).with_finish(ProgressFinish::AndClear))
}

impl fmt::Display for Rush {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (requests, seconds) = (self.micros.len(), self.took.as_secs_f64());
        let [p50, p99] = [0.5, 0.99].map(|quantile| self.micros.value_at_quantile(quantile) as f64 / 1000.0);
        writeln!(f, "The rush")?;
        writeln!(f, "  Requests  {requests} in {seconds:.1} s: {:.0} requests/s", requests as f64 / seconds)?;
        writeln!(f, "  Latency   p50 {p50:.1} ms, p99 {p99:.1} ms")?;
        writeln!(f, "  Winners   {}", self.winners)
    }
}
