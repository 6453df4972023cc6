//! Every Redis key. Keys that one script touches share a `{hash tag}`, which puts them in one slot of a cluster.

use std::fmt::{self, Display, Write};

use redis::{RedisWrite, ToRedisArgs};

use crate::{
    http::Address,
    id_filter::Table,
    ids::{OrderId, UserId, VoucherId},
    mail::Email,
    phone::Phone,
};

const USUAL_LENGTH: usize = 48;

pub struct Keys {
    prefix: String,
}

/// The part of a user's id that their tokens start with, and that names their keys.
#[derive(Clone, Copy, Debug)]
pub struct UserTag(pub u32);

impl From<UserId> for UserTag {
    fn from(user: UserId) -> Self {
        Self(user.0 as u32)
    }
}

impl UserTag {
    /// Users are dealt into lanes, each with its own slot and its own counter of order ids.
    pub fn lane(self) -> u32 {
        self.0 % OrderId::LANES
    }
}

/// What Redis knows of a sale. None of it expires while the sale lives.
pub struct SaleKeys {
    /// Hash: whether the sale is loaded, its terms with their MySQL version, and the checksum of stored holders.
    pub terms: String,
    /// Hash: each order that holds a unit, to its buyer.
    pub holders: String,
    /// Hash: each buyer, to the order that they hold.
    pub buyers: String,
    /// Sorted set: the holders that MySQL is not known to have, by time.
    pub outbox: String,
    /// Set: tombstones, the orders that gave their unit back.
    pub ended: String,
    /// Hash: each buyer, to how many of their orders have ended.
    pub tries: String,
    /// Hash: each operation that is taking stock away, to `units:time`.
    pub withdrawals: String,
}

/// Every script about a sale takes all its keys, in this order.
impl ToRedisArgs for SaleKeys {
    fn write_redis_args<W: ?Sized + RedisWrite>(&self, out: &mut W) {
        let Self { terms, holders, buyers, outbox, ended, tries, withdrawals } = self;
        (terms, holders, buyers, outbox, ended, tries, withdrawals).write_redis_args(out);
    }
}

impl Keys {
    pub(crate) fn new(prefix: &str) -> Self {
        Self { prefix: format!("{prefix}:") }
    }

    /// With room from the start: a purchase names a dozen keys, and `format!` would grow each of them several times.
    fn key(&self, name: fmt::Arguments<'_>) -> String {
        let mut key = String::with_capacity(self.prefix.len() + USUAL_LENGTH) + &self.prefix;
        key.write_fmt(name).expect("a string takes any text");
        key
    }

    /// String: a cached value, with the version that it was loaded under.
    pub fn cache_entry(&self, cache: &str, key: impl Display, page: impl Display) -> String {
        self.key(format_args!("cache:{{{cache}:{key}}}:entry:{page}"))
    }

    /// String: a random number that each eviction of the key replaces.
    pub fn cache_version(&self, cache: &str, key: impl Display) -> String {
        self.key(format_args!("cache:{{{cache}:{key}}}:version"))
    }

    /// Lease: held by the one reader that loads an entry.
    pub fn cache_lease(&self, entry: &str, version: u64) -> String {
        format!("{entry}:lease:{version}")
    }

    /// String: when the whole cache was last invalidated.
    pub fn cache_cleared_at(&self) -> String {
        self.key(format_args!("cache:cleared"))
    }

    /// String: the Bloom filter of a table's ids.
    pub fn id_filter(&self, table: Table) -> String {
        self.key(format_args!("ids:{}", table.name()))
    }

    /// Lease: held by the one request that starts a table's filter.
    pub fn id_filter_lease(&self, table: Table) -> String {
        self.key(format_args!("ids:{}:lease", table.name()))
    }

    /// Never written: the health check asks whether it exists.
    pub fn health(&self) -> String {
        self.key(format_args!("health"))
    }

    /// Hash: the login code of a phone, when it was sent, and the wrong tries.
    pub fn login_code(&self, phone: &Phone) -> String {
        self.key(format_args!("code:{{{}}}", phone.e164()))
    }

    /// Counter: login codes sent to a phone within a day.
    pub fn codes_to_phone(&self, phone: &Phone) -> String {
        self.key(format_args!("code:{{{}}}:sent", phone.e164()))
    }

    /// Counter: login codes asked for from an address within a day.
    pub fn codes_from_address(&self, address: Address) -> String {
        self.key(format_args!("address:{address}:codes"))
    }

    /// Counter: codes that a user has had mailed within a day.
    pub fn mail_codes_for(&self, user: UserId) -> String {
        self.key(format_args!("mail:user:{user}:codes"))
    }

    /// Counter: codes mailed to an address within a day, for whichever user.
    pub fn mail_codes_to(&self, email: &Email) -> String {
        self.key(format_args!("mail:to:{}:codes", email.as_str()))
    }

    /// Counter: wrong passwords for a phone, whether or not it has an account.
    pub fn password_failures(&self, phone: &Phone) -> String {
        self.key(format_args!("password:{}:failures", phone.e164()))
    }

    /// Counter: wrong passwords from an address.
    pub fn password_failures_from(&self, address: Address) -> String {
        self.key(format_args!("address:{address}:failures"))
    }

    /// HyperLogLog: the visitors of one shop on one day.
    pub fn visitors(&self, lane: u64, shop_and_day: &str) -> String {
        self.key(format_args!("{{visitors:{lane}}}:{shop_and_day}"))
    }

    /// Hash: each `shop:day` to its estimate of visitors, until MySQL has that.
    pub fn unstored_visitors(&self, lane: u64) -> String {
        self.key(format_args!("{{visitors:{lane}}}:unstored"))
    }

    /// Token bucket: purchase attempts from an address.
    pub fn address_bucket(&self, address: Address) -> String {
        self.key(format_args!("address:{address}:bucket"))
    }

    /// Hash: the digest of each of a user's tokens, to `user id:expiry`.
    pub fn sessions(&self, user: UserTag) -> String {
        self.of_user(user, "sessions")
    }

    /// Token bucket: a buyer's purchase attempts.
    pub fn buyer_bucket(&self, user: UserTag) -> String {
        self.of_user(user, "bucket")
    }

    /// Token bucket: a user's blogs and comments.
    pub fn post_bucket(&self, user: UserTag) -> String {
        self.of_user(user, "posts")
    }

    /// Token bucket: a user's uploads.
    pub fn upload_bucket(&self, user: UserTag) -> String {
        self.of_user(user, "uploads")
    }

    /// Token bucket: the codes that a member of staff tries to redeem.
    pub fn redeem_bucket(&self, user: UserTag) -> String {
        self.of_user(user, "redeem")
    }

    /// Sorted set: the sales that a buyer has lately tried, by time.
    pub fn tried_sales(&self, user: UserTag) -> String {
        self.of_user(user, "tried")
    }

    /// Counter: the low bits of the order ids of a lane.
    pub fn order_counter(&self, user: UserTag) -> String {
        self.key(format_args!("{{lane:{}}}:orders", user.lane()))
    }

    fn of_user(&self, user: UserTag, name: &str) -> String {
        self.key(format_args!("{{lane:{}}}:{}:{name}", user.lane(), user.0))
    }

    pub fn sale(&self, sale: VoucherId) -> SaleKeys {
        let stem = self.of_sale(sale, "");
        let key = |name| [stem.as_str(), name].concat();
        SaleKeys {
            terms: key("terms"),
            holders: key("holders"),
            buyers: key("buyers"),
            outbox: key("outbox"),
            ended: key("ended"),
            tries: key("tries"),
            withdrawals: key("withdrawals"),
        }
    }

    /// Lease: held by the one caller that loads a sale.
    pub fn sale_lease(&self, sale: VoucherId) -> String {
        self.of_sale(sale, "lease")
    }

    /// Lease: held by the one writer that repairs a sale after rejecting an order.
    pub fn sale_repair_lease(&self, sale: VoucherId) -> String {
        self.of_sale(sale, "repair")
    }

    fn of_sale(&self, sale: VoucherId, name: &str) -> String {
        self.key(format_args!("{{sale:{sale}}}:{name}"))
    }
}
