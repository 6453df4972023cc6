//! The stack that a rehearsal runs on, and the sale that it makes there.

use std::time::Duration;

use anyhow::Result;
use platform::App;
use serde_json::{Value, json};
use types::{
    ids::{ShopId, UserId, VoucherId},
    time::Time,
};

use super::{Args, api::Api};
use crate::local::stack::Stack;

const SHOP_NAME: &str = "Rehearsal";
const PRICE: u64 = 990;

pub struct TestSale {
    pub api: Api,
    pub id: VoucherId,
    /// Absent for a race.
    pub draw_time: Option<Time>,
    admin_token: String,
}

impl TestSale {
    pub async fn create(app: &App, stack: Stack, args: &Args) -> Result<Self> {
        let Stack { api_url, admin_token, .. } = stack;
        let api = Api::new(api_url.as_str())?;
        let shop = shop(app, &api, &admin_token).await?;
        let draw_time = args.draw.map(|seconds| app.now() + Duration::from_secs(seconds));
        let sale = json!({
            "shopId": shop,
            "title": "Rehearsal",
            "payValue": PRICE,
            "actualValue": 2 * PRICE,
            "stock": args.units,
            "beginTime": app.now() - Duration::from_mins(1),
            "endTime": app.now() + Duration::from_hours(1),
            "payWithinSeconds": args.time_to_pay().as_secs(),
            "drawTime": draw_time,
        });
        let id = api.post(&admin_token, "/voucher/seckill", Some(sale)).await?.into_data()?;
        Ok(Self { api, id, draw_time, admin_token })
    }

    /// Gives a buyer the price of one unit.
    pub async fn give_credit(&self, buyer: UserId) -> Result<()> {
        let grant = json!({"userId": buyer, "amount": PRICE, "operationId": format!("rehearsal-{}", self.id)});
        self.api.post(&self.admin_token, "/credit/grant", Some(grant)).await?.into_data::<Value>().map(drop)
    }

    /// Ends the sale, which takes it off the site's front page.
    pub async fn end(&self) -> Result<()> {
        self.api.post(&self.admin_token, &format!("/voucher/{}/end", self.id), None).await?.into_data()
    }
}

/// All rehearsals share one shop, far from anybody.
async fn shop(app: &App, api: &Api, admin_token: &str) -> Result<ShopId> {
    let earlier = sqlx::query_scalar("SELECT id FROM shops WHERE name = ? AND x = 0 AND y = 0").bind(SHOP_NAME);
    if let Some(shop) = earlier.fetch_optional(&app.db().with_long_timeout()).await? {
        return Ok(shop);
    }
    let kind: u64 = sqlx::query_scalar("SELECT MAX(id) FROM shop_types").fetch_one(app.db()).await?;
    let shop = json!({"name": SHOP_NAME, "typeId": kind, "address": "Nowhere", "x": 0, "y": 0});
    api.post(admin_token, "/shop", Some(shop)).await?.into_data()
}
