//! A shop and a buyer, whose things every role then tries to reach.

use std::time::Duration;

use harness::{Client, Site, merged, new_email, new_phone};
use serde_json::{Value, json};
use types::ids::{OrderId, VoucherId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Anonymous,
    Buyer,
    OtherBuyer,
    Cashier,
    Staff,
    ShopOwner,
    OtherStaff,
    Admin,
    /// API keys: made by the shop's staff, its owner and an admin.
    StaffKey,
    OwnerKey,
    ReadOnlyKey,
    AdminsKeyOfOtherShop,
    SiteKey,
    ReadOnlySiteKey,
}

impl Role {
    /// For a key: the person whose powers it has at most.
    pub fn key_acts_as(self) -> Option<Self> {
        match self {
            Self::StaffKey => Some(Self::Staff),
            Self::OwnerKey | Self::ReadOnlyKey => Some(Self::ShopOwner),
            Self::AdminsKeyOfOtherShop => Some(Self::OtherStaff),
            Self::SiteKey | Self::ReadOnlySiteKey => Some(Self::Admin),
            _ => None,
        }
    }
}

pub struct Scene {
    site: Site,
    shop: u64,
    buyer: Client,
    pub cast: Vec<(Role, Client)>,
}

impl Scene {
    pub async fn set_up() -> Self {
        let site = Site::start_with_mail().await;
        let site = site.instance(|settings| {
            settings.picture_bucket = Some(settings.redis_prefix.clone());
            // The buyer writes a blog for each call that needs one.
            settings.posts_per_minute = settings.writes_per_minute;
        });
        let site = site.await;
        pictures::client(&site.app).await.create_bucket().bucket(site.name()).send().await.unwrap();
        let (shop, other_shop) = (site.new_shop(json!({})).await, site.new_shop(json!({})).await);
        let buyer = site.user_with_credit(100_000_000).await;
        let (staff, owner, admin) =
            (site.staff_of(shop).await, site.appointed("owner", shop).await, site.admin().await);
        let cast = vec![
            (Role::Anonymous, site.anonymous()),
            (Role::Buyer, buyer.clone()),
            (Role::OtherBuyer, site.user_with_credit(100_000_000).await),
            (Role::Cashier, site.appointed("cashier", shop).await),
            (Role::Staff, staff.clone()),
            (Role::ShopOwner, owner.clone()),
            (Role::OtherStaff, site.appointed("owner", other_shop).await),
            (Role::Admin, admin.clone()),
            (Role::StaffKey, staff.new_key(json!({"shopId": shop})).await),
            (Role::OwnerKey, owner.new_key(json!({"shopId": shop})).await),
            (Role::ReadOnlyKey, owner.new_key(json!({"shopId": shop, "readOnly": true})).await),
            (Role::AdminsKeyOfOtherShop, admin.new_key(json!({"shopId": other_shop})).await),
            (Role::SiteKey, admin.new_key(json!({})).await),
            (Role::ReadOnlySiteKey, admin.new_key(json!({"readOnly": true})).await),
        ];
        Self { site, shop, buyer, cast }
    }

    /// In a new session, since a call may end one, and a user keeps only the newest.
    pub async fn afresh(&self, client: &Client) -> Client {
        let has_session = client.token.as_ref().is_some_and(|token| !token.starts_with("stampede_"));
        if has_session { self.site.log_in_as(client.id).await } else { client.clone() }
    }

    /// Puts a new thing in place of each `$name`.
    pub async fn fill_in(&self, template: &str) -> String {
        let mut pieces = template.split('$');
        let mut filled = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_at(piece.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(piece.len()));
            let thing = Box::pin(self.make(name)).await;
            filled += &thing.as_str().map_or_else(|| thing.to_string(), str::to_owned);
            filled += rest;
        }
        filled
    }

    async fn make(&self, name: &str) -> Value {
        let (site, shop, buyer) = (&self.site, &self.shop, self.afresh(&self.buyer).await);
        match name {
            "phone" => json!(new_phone()),
            "email" => json!(new_email()),
            "shop" => json!(shop),
            "spare" => json!(site.new_shop(json!({})).await),
            "buyer" => json!(buyer.id),
            "stranger" => json!(site.user().await.id),
            "cashier" => json!(site.appointed("cashier", *shop).await.id),
            "key" => json!(site.admin().await.new_key(json!({"shopId": shop})).await.id),
            "picture" => json!(format!("/blogs/{}/a.jpg", buyer.id)),
            "blog" => json!(buyer.publish(*shop).await),
            "comment" => {
                let comment = json!({"blogId": buyer.publish(*shop).await, "content": "同意"});
                buyer.post("/blog-comments", comment).await.data()
            }
            "receiver" => json!(self.receiver().await),
            "webhook" => self.webhook().await,
            "delivery" => {
                let webhook = self.webhook().await;
                let test = site.admin().await.post(&format!("/merchant/webhooks/{webhook}/test"), Value::Null).await;
                json!(format!("{webhook} {}", test.data()))
            }
            "form" => site.sale_form(*shop),
            "voucher" => {
                let voucher = json!({"shopId": shop, "title": "券", "payValue": 1, "actualValue": 2});
                site.admin().await.post("/voucher", voucher).await.data()
            }
            "sale" => json!(self.sale(json!({})).await),
            "coming" => json!(self.sale(json!({"beginTime": site.app.now() + Duration::from_hours(1)})).await),
            "draw" => json!(site.new_draw(json!({"shopId": shop})).await),
            "unpaid" => json!(buyer.win(self.sale(json!({})).await).await),
            "paid" => json!(self.paid_order(&buyer, "voucher").await),
            "goods" => json!(self.paid_order(&buyer, "goods").await),
            "code" => buyer.order(self.paid_order(&buyer, "voucher").await).await["redeemCode"].take(),
            _ => panic!("the table names ${name}, which the scene cannot make"),
        }
    }

    /// A URL for which the shop has room. Nothing is sent there, since the sender does not run.
    async fn receiver(&self) -> String {
        sqlx::query("DELETE FROM webhooks").execute(self.site.app.db()).await.unwrap();
        self.site.url.clone()
    }

    async fn webhook(&self) -> Value {
        let form = json!({"url": self.receiver().await, "shopId": self.shop});
        self.site.admin().await.post("/merchant/webhooks", form).await.data()["id"].take()
    }

    async fn sale(&self, changes: Value) -> VoucherId {
        self.site.new_sale(merged(json!({"shopId": self.shop}), changes)).await
    }

    async fn paid_order(&self, buyer: &Client, kind: &str) -> OrderId {
        let order = buyer.win(self.sale(json!({"kind": kind})).await).await;
        let payment = json!({"method": "balance", "address": {"name": "李", "phone": "13900000000", "line": "一号路"}});
        buyer.post(&format!("/voucher-order/{order}/pay"), payment).await.data();
        order
    }
}
