//! People and things for a test to start from.

use accounts::sessions;
use operator::admin;
use serde_json::{Value, json};
use types::{ids::UserId, phone::Phone};

use crate::{Client, Proxy, Reply, Site, client::HTTP, services::service_url};

/// A Chinese mobile number that no other test uses.
pub fn new_phone() -> String {
    format!("139{:08}", rand::random_range(0..100_000_000))
}

/// `base`, with the fields of `changes` in place of its own.
pub fn merged(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}

impl Client {
    /// Makes an API key, and calls with it.
    pub async fn new_key(&self, changes: Value) -> Self {
        let made = self.post("/merchant/keys", merged(json!({"name": "ERP"}), changes)).await.data();
        let (token, id) = (made["key"].as_str().map(str::to_owned), UserId(made["id"].as_u64().unwrap()));
        Self { token, id, ..self.clone() }
    }

    /// A store's own customer, whom this key logs in.
    pub async fn customer(&self, external_id: &str) -> Self {
        let token = self.post("/partner/sessions", json!({"externalId": external_id})).await.data();
        let client = Self { token: token.as_str().map(str::to_owned), ..self.clone() };
        Self { id: UserId(client.get("/user/me").await.data()["id"].as_u64().unwrap()), ..client }
    }
}

impl Site {
    pub fn anonymous(&self) -> Client {
        Client { url: self.url.clone(), token: None, id: UserId(0) }
    }

    /// A new session for a user who exists.
    pub async fn log_in_as(&self, id: UserId) -> Client {
        Client { token: Some(sessions::open(&self.app, id).await.unwrap().to_string()), id, ..self.anonymous() }
    }

    /// A new user, without a phone.
    pub async fn user(&self) -> Client {
        self.users(1).await.remove(0)
    }

    pub async fn users(&self, count: usize) -> Vec<Client> {
        let buyers = admin::new_buyers(&self.app, count).await.unwrap().into_iter();
        buyers.map(|(id, token)| Client { token: Some(token.to_string()), id, ..self.anonymous() }).collect()
    }

    pub async fn admin(&self) -> Client {
        self.log_in_as(admin::grant_admin(&self.app, "13800000000", None).await.unwrap()).await
    }

    /// Every SMS that was sent to a phone, oldest first.
    pub async fn inbox(&self, phone: &str) -> Vec<String> {
        let phone = Phone::parse(phone, &self.app.settings().allowed_countries).unwrap();
        let request = HTTP.get(format!("{}/_ministack/sns/sms-messages", service_url("AWS_ENDPOINT_URL")));
        let sent: Value = request.query(&[("phoneNumber", phone.e164())]).send().await.unwrap().json().await.unwrap();
        let messages = sent["sms_messages"][phone.e164()].as_array().cloned().unwrap_or_default();
        messages.iter().map(|sms| sms["Message"].as_str().unwrap().to_owned()).collect()
    }

    pub async fn request_code(&self, phone: &str) -> Reply {
        Reply::to(self.anonymous().request(reqwest::Method::POST, "/user/code").query(&[("phone", phone)])).await
    }

    /// Asks for a login code, and reads it from the SMS.
    pub async fn code_for(&self, phone: &str) -> String {
        self.request_code(phone).await.data();
        let sms = self.inbox(phone).await.pop().unwrap();
        sms.split(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() == 6).unwrap().to_owned()
    }

    /// Logs in as a person does.
    pub async fn log_in_by_sms(&self, phone: &str) -> Client {
        let login = json!({"phone": phone, "code": self.code_for(phone).await});
        self.client_of(&self.anonymous().post("/user/login", login).await).await
    }

    /// The user whom a reply has logged in.
    pub async fn client_of(&self, login: &Reply) -> Client {
        let client = Client { token: login.data().as_str().map(str::to_owned), ..self.anonymous() };
        Client { id: UserId(client.get("/user/me").await.data()["id"].as_u64().unwrap()), ..client }
    }

    pub async fn new_shop(&self, changes: Value) -> u64 {
        let shop = json!({"name": "面馆", "typeId": 1, "address": "一号路", "x": 120.15, "y": 30.28});
        self.admin().await.post("/shop", merged(shop, changes)).await.data().as_u64().unwrap()
    }

    /// An instance that reaches Redis through a proxy. It is no cluster client, which would find its way around.
    pub async fn with_redis_proxy(&self) -> (Self, Proxy) {
        let proxy = Proxy::to(&service_url("TEST_REDIS_URL")).await;
        let instance =
            self.instance(|settings| (settings.redis_url, settings.redis_cluster) = (proxy.url.clone().into(), false));
        (instance.await, proxy)
    }

    pub async fn with_mysql_proxy(&self) -> (Self, Proxy) {
        let proxy = Proxy::to(&service_url("TEST_DATABASE_URL")).await;
        let url = format!("{}/{}?ssl-mode=disabled", proxy.url, self.database_name());
        (self.instance(|settings| settings.database_url = url.into()).await, proxy)
    }

    pub async fn with_aws_proxy(&self) -> (Self, Proxy) {
        let proxy = Proxy::to(&service_url("AWS_ENDPOINT_URL")).await;
        (self.instance(|settings| settings.aws_endpoint_url = Some(proxy.url.clone())).await, proxy)
    }
}
