//! Every setting: an environment variable for the functions, and a flag as well for the `stampede` command.

mod brand;
pub mod messaging;
mod one_server;

use std::{net::IpAddr, num::NonZeroU32, time::Duration};

use clap::{ArgAction, Parser};
use ipnet::IpNet;
use jiff::tz::TimeZone;
use secrecy::SecretString;
use types::{login_method::LoginMethod, phone::Country};

pub use crate::brand::Brand;

pub use crate::one_server::QueueStore;

/// Stripe counts these in whole units or in thousandths, and would misread a price in cents.
const WITHOUT_CENTS: &str = "bif clp djf gnf jpy kmf krw mga pyg rwf ugx vnd vuv xaf xof xpf bhd jod kwd omr tnd";

#[derive(Clone, Debug, Parser)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// MySQL, as mysql://user:password@host/database. Beyond loopback, TLS with a verified certificate is required unless the URL has an ssl-mode
    #[arg(long, env, hide_env_values = true)]
    pub database_url: SecretString,

    /// A secret in Secrets Manager whose `username` and `password` replace those of DATABASE_URL
    #[arg(long, env)]
    pub database_secret_arn: Option<String>,

    /// The most connections to MySQL that the requests of one process share. Reports and the sweeper open their own
    #[arg(long, env, default_value = "2")]
    pub database_pool_size: NonZeroU32,

    /// The most statements, exports, accounts and downloads that MySQL works on at once, for the whole site. Keep it below MySQL's cores
    #[arg(long, env, default_value = "2")]
    pub reports_at_once: NonZeroU32,

    /// Redis or Valkey, as redis://host:port, or rediss://:password@host:port for TLS
    #[arg(long, env, hide_env_values = true)]
    pub redis_url: SecretString,

    /// A secret in Secrets Manager whose `password`, and `username` if any, replace those of REDIS_URL
    #[arg(long, env)]
    pub redis_secret_arn: Option<String>,

    /// A PEM file of the authorities to trust for rediss://, in place of the system's
    #[arg(long, env)]
    pub redis_ca_file: Option<std::path::PathBuf>,

    /// Whether Redis runs in cluster mode
    #[arg(long, env, default_value_t = false, action = ArgAction::Set)]
    pub redis_cluster: bool,

    /// Starts every Redis key, so that deployments can share a server
    #[arg(long, env, default_value = "stampede")]
    pub redis_prefix: String,

    /// How long one call to MySQL, Redis or AWS may take, in milliseconds
    #[arg(long, env, default_value_t = 1500, value_parser = clap::value_parser!(u64).range(1..))]
    pub service_timeout_ms: u64,

    /// An emulator that stands in for AWS
    #[arg(long, env)]
    pub aws_endpoint_url: Option<String>,

    /// Where the queues are: `sqs`, or `mysql` for a table. Without it, they are in the table if PICTURE_DIR is set and no queue has an address
    #[arg(long, env, ignore_case = true)]
    pub queue_store: Option<QueueStore>,

    /// Seconds after which the table delivers a message again, if it was not handled. SQS has its own setting
    #[arg(long, env, default_value = "30")]
    pub queue_retry_seconds: NonZeroU32,

    /// How often the table delivers a message before it becomes a dead letter. SQS has its own setting
    #[arg(long, env, default_value = "5")]
    pub queue_max_receives: NonZeroU32,

    /// The queue that carries won orders to `order-writer`
    #[arg(long, env)]
    pub order_queue_url: Option<String>,

    /// The dead-letter queue of the order queue
    #[arg(long, env)]
    pub order_dead_letter_queue_url: Option<String>,

    /// The queue that carries payment deadlines to `order-expiry`
    #[arg(long, env)]
    pub expiry_queue_url: Option<String>,

    /// The dead-letter queue of the expiry queue
    #[arg(long, env)]
    pub expiry_dead_letter_queue_url: Option<String>,

    /// The queue that carries notices to `notifier`
    #[arg(long, env)]
    pub notice_queue_url: Option<String>,

    /// The dead-letter queue of the notice queue
    #[arg(long, env)]
    pub notice_dead_letter_queue_url: Option<String>,

    /// The queue that wakes `webhook-sender`
    #[arg(long, env)]
    pub webhook_queue_url: Option<String>,

    /// The dead-letter queue of the webhook queue
    #[arg(long, env)]
    pub webhook_dead_letter_queue_url: Option<String>,

    /// Addresses or networks that webhooks may go to although they are not public, by HTTP too, such as 10.1.0.0/16. The owner of any shop can send requests there
    #[arg(long, env, value_delimiter = ',', value_parser = network)]
    pub webhook_allowed_networks: Vec<IpNet>,

    /// The CloudWatch namespace of the metrics. Without it, none is written
    #[arg(long, env)]
    pub metrics_namespace: Option<String>,

    /// The S3 bucket of uploaded pictures
    #[arg(long, env)]
    pub picture_bucket: Option<String>,

    /// A folder for uploaded pictures, in place of the bucket
    #[arg(long, env, conflicts_with = "picture_bucket")]
    pub picture_dir: Option<std::path::PathBuf>,

    /// The address at which people open the site
    #[arg(long, env, default_value = "http://127.0.0.1:8080")]
    pub site_url: url::Url,

    /// Other sites whose pages may call the API with a token, such as https://store.example.com,https://m.example.com
    #[arg(long, env, value_delimiter = ',', value_parser = origin)]
    pub allowed_origins: Vec<String>,

    #[command(flatten)]
    pub brand: Brand,

    /// The sender of mail: an address that SES has verified, or that the SMTP server takes. Without it, no mail is sent
    #[arg(long, env)]
    pub mail_from: Option<String>,

    #[command(flatten)]
    pub messaging: messaging::Messaging,

    /// The zone of times that come without an offset, and of all times that go out
    #[arg(long, env, default_value = "Asia/Shanghai", value_parser = |name: &str| TimeZone::get(name.trim()))]
    pub time_zone: TimeZone,

    /// How login codes are sent: sms, email, or both. The login page opens on the first
    #[arg(long, env, default_value = "sms", value_delimiter = ',')]
    pub login_methods: Vec<LoginMethod>,

    /// Countries whose phones may log in. A number without a country code belongs to the first
    #[arg(long, env, default_value = "CN", value_delimiter = ',')]
    pub allowed_countries: Vec<Country>,

    /// Days without a request after which a session ends
    #[arg(long, env, default_value_t = 25, value_parser = clap::value_parser!(u16).range(1..))]
    pub session_days: u16,

    /// Sessions that are read back from MySQL in a second, by all instances together, after Redis has lost them
    #[arg(long, env, default_value = "5000")]
    pub session_restores_per_second: NonZeroU32,

    /// Addresses or networks of the proxies whose X-Forwarded-For is believed, such as 127.0.0.1,10.0.0.0/8
    #[arg(long, env, value_delimiter = ',', value_parser = network)]
    pub trusted_proxies: Vec<IpNet>,

    /// What CloudFront sends as X-Origin-Secret. Only then is CloudFront-Viewer-Address believed
    #[arg(long, env, hide_env_values = true)]
    pub origin_secret: Option<SecretString>,

    /// Stripe's secret API key. Buyers are offered Stripe only if this and the webhook's secret are set
    #[arg(long, env, hide_env_values = true)]
    pub stripe_secret_key: Option<SecretString>,

    /// The signing secret of the webhook that Stripe sends to /api/payment/stripe/webhook
    #[arg(long, env, hide_env_values = true)]
    pub stripe_webhook_secret: Option<SecretString>,

    /// A secret in Secrets Manager whose `secretKey` and `webhookSecret` replace those two settings
    #[arg(long, env)]
    pub stripe_secret_arn: Option<String>,

    /// Stripe's API, or a stand-in for it
    #[arg(long, env, default_value = "https://api.stripe.com")]
    pub stripe_api_url: url::Url,

    /// What Stripe Checkout offers, such as card,alipay,wechat_pay. Without it, what is turned on in Stripe's dashboard
    #[arg(long, env, value_delimiter = ',', value_parser = word)]
    pub stripe_payment_methods: Vec<String>,

    /// A relay of drand, such as https://api.drand.sh. Without it, no draw can ask for a public beacon
    #[arg(long, env)]
    pub drand_url: Option<url::Url>,

    /// The currency of every price, as an ISO 4217 code. It must be one with cents
    #[arg(long, env, default_value = "cny", value_parser = currency)]
    pub currency: String,

    /// Login codes sent to one phone, or one mail address, in 24 hours
    #[arg(long, env, default_value_t = 10)]
    pub codes_per_phone_per_day: u32,

    /// Login codes asked for from one address in 24 hours
    #[arg(long, env, default_value_t = 500)]
    pub codes_per_address_per_day: u32,

    /// Requests that change something that one user can make in a minute. Buying has limits of its own
    #[arg(long, env, default_value = "300")]
    pub writes_per_minute: NonZeroU32,

    /// Requests that change something that one user can make in a minute as staff or as an admin
    #[arg(long, env, default_value = "6000")]
    pub staff_writes_per_minute: NonZeroU32,

    /// Requests of any kind that one API key can make in a minute
    #[arg(long, env, default_value = "6000")]
    pub key_requests_per_minute: NonZeroU32,

    /// Sessions that one API key can open for a store's customers in a minute, beside its other requests
    #[arg(long, env, default_value = "120000")]
    pub partner_sessions_per_minute: NonZeroU32,

    /// Requests in a minute from one address to each route that changes something without a login, such as logging in
    #[arg(long, env, default_value = "1200")]
    pub writes_per_address_per_minute: NonZeroU32,

    /// Blogs and comments that one user can post in a minute
    #[arg(long, env, default_value = "60")]
    pub posts_per_minute: NonZeroU32,

    /// Pictures that one user can upload in a minute
    #[arg(long, env, default_value = "30")]
    pub uploads_per_minute: NonZeroU32,

    /// Wrong passwords for one phone, or one mail address, in 15 minutes
    #[arg(long, env, default_value_t = 5)]
    pub password_failures_per_phone: u32,

    /// Wrong passwords from one address in 15 minutes
    #[arg(long, env, default_value_t = 100)]
    pub password_failures_per_address: u32,

    /// Purchase attempts a second that one buyer can keep up
    #[arg(long, env, default_value = "5")]
    pub buyer_rate: NonZeroU32,

    /// Purchase attempts that one buyer can make at once
    #[arg(long, env, default_value = "20")]
    pub buyer_burst: NonZeroU32,

    /// Purchase attempts a second that one address can keep up. A mobile carrier puts thousands of people behind one
    #[arg(long, env, default_value = "500")]
    pub address_rate: NonZeroU32,

    /// Purchase attempts that one address can make at once
    #[arg(long, env, default_value = "5000")]
    pub address_burst: NonZeroU32,
}

impl Settings {
    /// What parsing cannot check: how settings fit together, and those whose value must not be shown. It does no I/O.
    pub fn check(&self) -> anyhow::Result<()> {
        self.check_messaging()?;
        anyhow::ensure!(
            !self.login_methods.contains(&LoginMethod::Email) || self.mail_provider() != messaging::MailProvider::None,
            "LOGIN_METHODS has email, but no mail can be sent: set MAIL_FROM and, without AWS, SMTP_URL"
        );
        Ok(())
    }

    pub fn service_timeout(&self) -> Duration {
        Duration::from_millis(self.service_timeout_ms)
    }

    pub fn session_lifetime(&self) -> Duration {
        Duration::from_hours(24 * u64::from(self.session_days))
    }
}

/// A setting that only some functions need.
pub fn required<'a, T>(setting: &'a Option<T>, name: &str) -> anyhow::Result<&'a T> {
    setting.as_ref().ok_or_else(|| anyhow::anyhow!("the setting {name} is missing"))
}

fn word(typed: &str) -> Result<String, &'static str> {
    Some(typed.trim().to_lowercase()).filter(|word| !word.is_empty()).ok_or("it is empty")
}

fn network(typed: &str) -> Result<IpNet, ipnet::AddrParseError> {
    typed.trim().parse::<IpAddr>().map(IpNet::from).or_else(|_| typed.trim().parse())
}

/// As a browser writes it in `Origin`.
fn origin(typed: &str) -> Result<String, &'static str> {
    let is_origin = |url: &url::Url| matches!(url.scheme(), "http" | "https") && url.path() == "/";
    let url = url::Url::parse(typed.trim()).ok().filter(|url| is_origin(url) && !typed.contains('*'));
    let url = url.ok_or("it is not a scheme and a host, such as https://store.example.com, with no path and no *")?;
    Ok(url.origin().ascii_serialization())
}

fn currency(typed: &str) -> Result<String, &'static str> {
    let code = word(typed)?;
    if code == "rmb" || code.len() != 3 || !code.bytes().all(|letter| letter.is_ascii_lowercase()) {
        return Err("it is not an ISO 4217 code, such as cny or usd");
    }
    if WITHOUT_CENTS.contains(&code) { Err("prices are in cents, which this currency lacks") } else { Ok(code) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(flag: &str) -> Result<Settings, String> {
        Settings::try_parse_from(["", "--database-url=", "--redis-url=", flag]).map_err(|error| error.to_string())
    }

    #[test]
    fn lists_are_read_as_people_type_them() {
        let proxies = with("--trusted-proxies=127.0.0.1, 10.0.0.0/8 ,::1").unwrap().trusted_proxies;
        assert_eq!(proxies, ["127.0.0.1/32", "10.0.0.0/8", "::1/128"].map(|network| network.parse::<IpNet>().unwrap()));
        let methods = with("--stripe-payment-methods=Card, wechat_pay").unwrap().stripe_payment_methods;
        assert_eq!(methods, ["card", "wechat_pay"]);
    }

    #[test]
    fn an_origin_is_kept_as_a_browser_sends_it() {
        let origins = with("--allowed-origins=HTTPS://Store.example:443/, http://localhost:3000").unwrap();
        assert_eq!(origins.allowed_origins, ["https://store.example", "http://localhost:3000"]);
        for wrong in ["*", "null", "store.example", "https://*.example", "https://store.example/sale"] {
            assert!(with(&format!("--allowed-origins={wrong}")).unwrap_err().contains("scheme and a host"), "{wrong}");
        }
    }

    #[test]
    fn login_by_mail_needs_a_way_to_send_it() {
        let mut settings = with("--login-methods=Email, SMS").unwrap();
        assert_eq!(settings.login_methods, [LoginMethod::Email, LoginMethod::Sms]);
        assert!(settings.check().unwrap_err().to_string().contains("LOGIN_METHODS"));
        settings.mail_from = Some("shop@example.com".to_owned());
        settings.check().unwrap();
    }

    #[test]
    fn a_currency_must_have_cents() {
        assert_eq!(with("--currency= USD").unwrap().currency, "usd");
        for (wrong, cause) in [("JPY", "cents"), ("kwd", "cents"), ("RMB", "ISO 4217"), ("¥", "ISO 4217")] {
            assert!(with(&format!("--currency={wrong}")).unwrap_err().contains(cause), "{wrong}");
        }
    }
}
