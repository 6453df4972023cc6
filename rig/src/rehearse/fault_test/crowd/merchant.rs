//! The merchant, who opens the sales, keeps changing their stock, pauses them, ends one and calls one off.

use std::time::Duration;

use anyhow::Result;
use operator::admin;
use rand::{RngExt, rngs::StdRng};
use serde_json::{Value, json};
use types::{ids::VoucherId, time::Time};
use uuid::Uuid;

use super::{Crowd, MIN_STAY, wait_up_to};
use crate::rehearse::fault_test::{
    deployment::{Deployment, Person},
    sale::{Kind, Sale, Shop},
};

const PHONE: &str = "+8613800000000";

/// An admin, and so staff of every shop. Unlike a buyer, they ask until they have an answer.
pub struct Merchant<'a> {
    deployment: &'a Deployment,
    pub person: Person,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Stop {
    Pause,
    End,
    CallOff,
}

impl<'a> Merchant<'a> {
    pub async fn new(deployment: &'a Deployment) -> Result<Self> {
        let id = admin::grant_admin(&deployment.app, PHONE, None).await?;
        Ok(Self { deployment, person: Person::new((id, admin::token_for(&deployment.app, PHONE, None).await?)) })
    }

    pub async fn open_shop(&self, commission_basis_points: i64) -> Result<Shop> {
        let db = self.deployment.app.db();
        let kind: u64 = sqlx::query_scalar("SELECT MAX(id) FROM shop_types").fetch_one(db).await?;
        let form = json!({"name": "Rehearsal", "typeId": kind, "address": "Nowhere", "x": 0, "y": 0});
        let id = self.deployment.ask_for_data(&self.person, "shop", "POST /shop", &form).await?;
        let commission = json!({"basisPoints": commission_basis_points});
        self.ask(&format!("PUT /merchant/shops/{id}/commission"), &commission).await?;
        Ok(Shop { id, commission_basis_points })
    }

    pub async fn open_sale(&self, mut sale: Sale) -> Result<Sale> {
        sale.id = serde_json::from_value(self.ask("POST /voucher/seckill", &sale.form()).await?)?;
        if sale.kind == Kind::Draw {
            let request = format!("GET /sales/{}/draw", sale.id);
            let draw: Value = self.deployment.ask_for_data(&self.person, "voucher", &request, &Value::Null).await?;
            sale.commitment = draw["commitment"].clone();
        }
        self.deployment.history().sales.insert(sale.id, sale.clone());
        Ok(sale)
    }

    pub async fn stop(&self, id: VoucherId, stop: Stop) -> Result<()> {
        self.ask(&format!("POST /voucher/{id}/{stop}"), &json!({"reason": "Rehearsal"})).await?;
        let mut history = self.deployment.history();
        let sale = history.sale(id);
        sale.stops.push(Time::now()..sale.hours.end);
        (sale.is_ended, sale.is_called_off) = (stop != Stop::Pause, stop == Stop::CallOff);
        Ok(())
    }

    async fn resume(&self, id: VoucherId) -> Result<()> {
        if let Some(pause) = self.deployment.history().sale(id).stops.last_mut() {
            pause.end = Time::now();
        }
        self.ask(&format!("POST /voucher/{id}/resume"), &json!({})).await.map(drop)
    }

    /// Units that are won cannot be taken away, so this may be refused.
    async fn restock(&self, id: VoucherId, delta: i64) -> Result<()> {
        let request = format!("POST /voucher/{id}/stock");
        let change = json!({"delta": delta, "operationId": Uuid::new_v4().to_string()});
        if self.deployment.ask_until_answered(&self.person, "merchant", &request, &change).await?.succeeded() {
            self.deployment.history().sale(id).offered += delta;
        }
        Ok(())
    }

    async fn ask(&self, request: &str, body: &Value) -> Result<Value> {
        self.deployment.ask_for_data(&self.person, "merchant", request, body).await
    }
}

impl Crowd<'_> {
    /// Adds a little at a time, so that the sale is nearly always on the edge of selling out.
    pub(super) async fn manage(&self, sale: &Sale, ending: Option<Stop>, mut rng: StdRng) -> Result<()> {
        let ends_at = self.came + MIN_STAY + Duration::from_secs(rng.random_range(0..45));
        let most_added = i64::from(self.args.units.div_ceil(if sale.kind == Kind::Race { 5 } else { 10 }));
        while self.goes_on() && !sale.is_over() && (ending.is_none() || Time::now() < ends_at) {
            match rng.random_range(0..20) {
                0 if sale.kind != Kind::Race => {
                    self.merchant.stop(sale.id, Stop::Pause).await?;
                    wait_up_to(9000, &mut rng).await;
                    self.merchant.resume(sale.id).await?;
                }
                0..5 => self.merchant.restock(sale.id, -1).await?,
                _ => self.merchant.restock(sale.id, rng.random_range(1..=most_added)).await?,
            }
            wait_up_to(3000, &mut rng).await;
        }
        match ending {
            Some(stop) => self.merchant.stop(sale.id, stop).await,
            None => Ok(()),
        }
    }

    /// With a unit for everybody, no line may be left once the stack has settled.
    pub(super) async fn serve_all_who_wait(&self) -> Result<()> {
        for sale in self.sales.iter().filter(|sale| sale.has_line()) {
            self.merchant.restock(sale.id, self.args.buyers.into()).await?;
        }
        Ok(())
    }
}
