//! The demo's accounts. Each says in its name that it is one.

use std::collections::BTreeMap;

use accounts::{sessions, users};
use anyhow::Result;
use operator::admin;
use platform::App;
use serde_json::{Value, json};
use types::phone::Phone;
use url::Url;

use super::{
    api::{Account, Api},
    catalog::{Catalog, Language},
};

pub const PASSWORD: &str = "stampede-demo";
pub const SHOPPER: &str = "+8613800000001";
pub const MERCHANT: &str = "+8613800000002";
pub const ADMIN: &str = "+8613800000003";
const FIRST_REVIEWER: u64 = 13_800_000_010;
const FIRST_OF_CROWD: u64 = 13_800_000_100;

/// The extras, who buy and like.
pub const CROWD: usize = 22;
const CREDIT_IN_CENTS: u64 = 100_000;

pub struct People {
    pub admin: Account,
    pub shopper: Account,
    pub reviewers: BTreeMap<String, Account>,
    pub crowd: Vec<Account>,
}

impl People {
    pub async fn gather(app: &App, url: &Url, catalog: &Catalog, language: Language) -> Result<Self> {
        let api = Api::at(url)?;
        let enter = async |phone: &str, name: &str| enter(app, &api, phone, name).await;
        let admin = enter(ADMIN, language.pick("演示·管理员", "Demo Admin")).await?;
        let merchant = enter(MERCHANT, language.pick("演示·商家", "Demo Merchant")).await?;
        let shopper = enter(SHOPPER, language.pick("演示·顾客", "Demo Shopper")).await?;
        admin::grant_admin(app, ADMIN, None).await?;
        for account in [&admin, &merchant, &shopper] {
            give_password(account).await?;
        }

        let mut people = Self { admin, shopper, reviewers: BTreeMap::new(), crowd: Vec::new() };
        for (phone, (key, name)) in (FIRST_REVIEWER..).zip(&catalog.reviewers) {
            people.reviewers.insert(key.clone(), enter(&format!("+86{phone}"), language.of(name)).await?);
        }
        for (phone, number) in (FIRST_OF_CROWD..).zip(1..=CROWD) {
            let (zh, en) = (format!("路人 {number}（演示）"), format!("Buyer {number} (demo)"));
            people.crowd.push(enter(&format!("+86{phone}"), language.pick(&zh, &en)).await?);
        }
        people.grant(&people.shopper, CREDIT_IN_CENTS, "welcome").await?;
        people.make_friends(&people.shopper).await?;
        Ok(people)
    }

    /// Grants credit once for each `occasion`.
    pub async fn grant(&self, to: &Account, cents: u64, occasion: &str) -> Result<()> {
        let grant = json!({"userId": to.id, "amount": cents, "operationId": format!("demo-{occasion}-{}", to.id)});
        self.admin.post::<Value>("/credit/grant", grant).await.map(drop)
    }

    /// The shopper follows all reviewers but one, which leaves somebody to follow. They all follow each other.
    async fn make_friends(&self, shopper: &Account) -> Result<()> {
        let reviewers = || self.reviewers.values();
        let of_shopper = reviewers().skip(1).map(|reviewer| (shopper, reviewer));
        let mutual = reviewers().flat_map(|fan| reviewers().map(move |reviewer| (fan, reviewer)));
        for (fan, reviewer) in of_shopper.chain(mutual).filter(|(fan, reviewer)| fan.id != reviewer.id) {
            fan.put(&format!("/follow/{}/true", reviewer.id), json!({})).await?;
        }
        Ok(())
    }
}

/// The one step that goes round the API, which would want a code by SMS for each account.
async fn enter(app: &App, api: &Api, phone: &str, name: &str) -> Result<Account> {
    let id = users::find_or_register(app, &Phone::parse(phone, &app.settings().allowed_countries)?).await?;
    let account = Account { api: api.clone(), id, token: sessions::open(app, id).await? };
    account.put("/user/info", json!({"nickName": name})).await?;
    Ok(account)
}

async fn give_password(account: &Account) -> Result<()> {
    if account.get::<Value>("/user/password").await?["isSet"] == false {
        account.put("/user/password", json!({"newPassword": PASSWORD})).await?;
    }
    Ok(())
}
