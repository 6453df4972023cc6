//! The demo's shops, and what they sell.

use std::time::Duration;

use anyhow::Result;
use sales::orders::Kind;
use serde::Deserialize;
use serde_json::{Value, json};
use types::{
    ids::{ShopId, VoucherId},
    time::Time,
};

use super::{
    Demo,
    api::Account,
    catalog::{Prices, Sale, Shop},
    people::MERCHANT,
};

const SECONDS_TO_PAY: u32 = 15 * 60;
const VALID_FOR: Duration = Duration::from_hours(90 * 24);

#[derive(Deserialize)]
struct KnownShop {
    id: ShopId,
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct KnownVoucher {
    title: String,
    /// Absent for a plain voucher.
    end_time: Option<Time>,
}

impl Demo<'_> {
    /// Also returns the sales that it had to make.
    pub(super) async fn open_shop<'a>(&self, shop: &'a Shop) -> Result<(ShopId, Vec<(VoucherId, &'a Sale)>)> {
        let admin = &self.people.admin;
        let id = match self.find_shop(shop).await? {
            Some(id) => id,
            None => self.add_shop(shop).await?,
        };
        if shop.staffed {
            admin
                .post::<Value>(&format!("/merchant/shops/{id}/staff"), json!({"phone": MERCHANT, "role": "owner"}))
                .await?;
        }
        self.set_commission(id).await?;
        let known: Vec<KnownVoucher> = admin.get(&format!("/voucher/list/{id}")).await?;
        if let Some(prices) = &shop.voucher
            && known.iter().all(|voucher| voucher.end_time.is_some())
        {
            self.add_voucher(id, shop, prices).await?;
        }
        let not_ended = || known.iter().filter(|voucher| voucher.end_time.is_some_and(|end| end > self.app.now()));
        let mut made = Vec::new();
        for sale in shop.sales.iter().filter(|sale| !not_ended().any(|known| sale.title.are(&known.title))) {
            let sale_id = self.add_sale(id, sale).await?;
            self.sell(sale_id, sale).await?;
            self.fill_line(sale_id, sale).await?;
            made.push((sale_id, sale));
        }
        self.pay_out(id).await.map(|()| (id, made))
    }

    async fn find_shop(&self, shop: &Shop) -> Result<Option<ShopId>> {
        for name in [&shop.name.zh, &shop.name.en] {
            let search = format!("/shop/of/name?{}", serde_urlencoded::to_string([("name", name)])?);
            let found: Vec<KnownShop> = self.people.admin.get(&search).await?;
            if let Some(known) = found.iter().find(|known| known.name == *name) {
                return Ok(Some(known.id));
            }
        }
        Ok(None)
    }

    async fn add_shop(&self, shop: &Shop) -> Result<ShopId> {
        let (admin, language) = (&self.people.admin, self.language);
        let form = json!({
            "name": language.of(&shop.name),
            "typeId": shop.type_id,
            "images": self.pictures(&shop.pictures).await?,
            "area": language.of(&shop.area),
            "address": language.of(&shop.address),
            "x": shop.x,
            "y": shop.y,
            "avgPrice": shop.avg_price,
            "score": shop.score,
            "sold": shop.sold,
            // The reviews that the score stands for, so that one rating does not replace it.
            "comments": shop.sold / 100,
            "openHours": shop.open_hours,
        });
        admin.post("/shop", form).await
    }

    async fn add_voucher(&self, id: ShopId, shop: &Shop, prices: &Prices) -> Result<VoucherId> {
        let (admin, language, yuan) = (&self.people.admin, self.language, prices.actual_value / 100);
        let form = json!({
            "shopId": id,
            "title": language.pick(&format!("{yuan} 元代金券"), &format!("¥{yuan} to spend")),
            "subTitle": language.pick("全场通用，无需预约", "On anything, any day"),
            "images": self.pictures(&shop.pictures[..1]).await?,
            "payValue": prices.pay_value,
            "actualValue": prices.actual_value,
        });
        admin.post("/voucher", form).await
    }

    async fn add_sale(&self, shop: ShopId, sale: &Sale) -> Result<VoucherId> {
        let (admin, language) = (&self.people.admin, self.language);
        let images = self.pictures(&sale.pictures).await?;
        let begins = self.app.now() + Duration::from_mins(sale.begins_in_minutes);
        let rules = match sale.kind {
            Kind::Voucher => language.pick("使用前可随时退款。", "Refundable at any time until it is used."),
            Kind::Goods => language.pick("发货前可随时退款。", "Refundable at any time until it is shipped."),
        };
        let form = json!({
            "shopId": shop,
            "kind": sale.kind,
            "title": language.of(&sale.title),
            "subTitle": language.of(&sale.sub_title),
            "description": language.of(&sale.description),
            "rules": rules,
            "images": images,
            "payValue": sale.prices.pay_value,
            "actualValue": sale.prices.actual_value,
            "stock": sale.stock,
            "beginTime": begins,
            "endTime": begins + Duration::from_hours(sale.lasts_hours),
            "validUntil": (sale.kind == Kind::Voucher).then_some(begins + VALID_FOR),
            "payWithinSeconds": SECONDS_TO_PAY,
            "waitingList": sale.entrants > 0 && sale.draw_in_seconds.is_none(),
            "drawTime": sale.draw_in_seconds.map(|seconds| begins + Duration::from_secs(seconds)),
        });
        admin.post("/voucher/seckill", form).await
    }

    async fn sell(&self, id: VoucherId, sale: &Sale) -> Result<()> {
        for (number, buyer) in self.people.crowd[..sale.sold].iter().enumerate() {
            let order: String = buyer.post(&format!("/voucher-order/seckill/{id}"), json!({})).await?;
            self.pay(buyer, &order, id, sale).await?;
            if number < sale.sold / 3 {
                self.hand_over(buyer, &order, sale.kind).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn pay(&self, buyer: &Account, order: &str, id: VoucherId, sale: &Sale) -> Result<()> {
        self.people.grant(buyer, sale.prices.pay_value, &id.to_string()).await?;
        let address = json!({
            "name": self.language.pick("演示收货人", "Demo Recipient"),
            "phone": MERCHANT,
            "line": self.language.pick("演示路 1 号", "1 Demo Street"),
        });
        let payment = json!({"method": "balance", "address": (sale.kind == Kind::Goods).then_some(address)});
        buyer.post::<Value>(&format!("/voucher-order/{order}/pay"), payment).await.map(drop)
    }
}
