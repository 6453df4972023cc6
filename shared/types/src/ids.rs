//! Typed ids, so that a buyer cannot be passed where a sale is meant.

use std::fmt;

use redis::{FromRedisValue, ParsingError, RedisWrite, ToRedisArgs, ToSingleRedisArg, Value};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{time::Time, whole_number};

macro_rules! stored_in_redis {
    ($name:ident) => {
        impl ToRedisArgs for $name {
            fn write_redis_args<W: ?Sized + RedisWrite>(&self, out: &mut W) {
                self.0.write_redis_args(out);
            }
        }

        impl ToSingleRedisArg for $name {}

        impl FromRedisValue for $name {
            fn from_redis_value(value: Value) -> Result<Self, ParsingError> {
                u64::from_redis_value(value).map(Self)
            }
        }
    };
}

/// Ids of rows are JSON numbers, so they stay within what JavaScript holds exactly.
macro_rules! row_ids {
    ($($name:ident),*) => {$(
        whole_number!(pub $name(u64), 0..=9_007_199_254_740_991);
        stored_in_redis!($name);

        impl From<$name> for u64 {
            fn from(id: $name) -> Self {
                id.0
            }
        }
    )*};
}

row_ids!(UserId, ShopId, ShopTypeId, VoucherId, BlogId, CommentId, ActId);
row_ids!(EntryId, PayoutId, ReportId);
row_ids!(EventCursor, WebhookId, DeliveryId);

/// 63 bits, and a string in JSON, since JavaScript would round it.
///
/// | Bits | Meaning |
/// |---|---|
/// | 31 | Seconds since 2022, as in hm-dianping's ids |
/// | 1 | Always set. hm-dianping's daily counter never gets that far, so imported ids cannot collide with ours |
/// | 10 | The buyer's lane |
/// | 21 | The lane's counter |
///
/// An offer's id has the bits `01` after the seconds, and then 30 of its own.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, sqlx::Type)]
#[sqlx(transparent)]
pub struct OrderId(pub u64);

stored_in_redis!(OrderId);
crate::schema!(OrderId: String, pattern(Some("^[0-9]{1,19}$")));

impl OrderId {
    const EPOCH_SECONDS: i64 = 1_640_995_200;
    pub const LANES: u32 = 1 << 10;
    pub const COUNTER_VALUES: u64 = 1 << 21;

    pub fn new(now: Time, lane: u32, counter: u64) -> Self {
        let of_lane = (u64::from(lane % Self::LANES) << 21) | (counter % Self::COUNTER_VALUES);
        Self(Self::first_at(now).0 | (1 << 31) | of_lane)
    }

    /// Ids that need no Redis and cannot be those of a win. They count up from a random start.
    pub fn for_offers(now: Time) -> impl Iterator<Item = Self> + use<> {
        const OFFER: u64 = 1 << 30;
        (rand::random_range(0..OFFER)..).map(move |count| Self(Self::first_at(now).0 | OFFER | (count % OFFER)))
    }

    /// No id that is made in this second or later is lower.
    pub fn first_at(time: Time) -> Self {
        Self((time.millis() / 1000 - Self::EPOCH_SECONDS).max(0).unsigned_abs() << 32)
    }

    /// Where a counter that was lost starts again.
    pub fn random_count() -> u64 {
        rand::random_range(0..Self::COUNTER_VALUES)
    }

    pub fn lane(self) -> u32 {
        (self.0 >> 21) as u32 % Self::LANES
    }

    /// The second in which the id was made.
    pub fn made_at(self) -> Time {
        Time::from_millis(((self.0 >> 32) as i64 + Self::EPOCH_SECONDS) * 1000)
    }
}

impl fmt::Display for OrderId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for OrderId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for OrderId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::input::whole(deserializer, 0..=i64::MAX.into()).map(|id| Self(id as u64))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn parts() -> impl Strategy<Value = (i64, u32, u64)> {
        (1_700_000_000..3_700_000_000_i64, 0..OrderId::LANES, 0..OrderId::COUNTER_VALUES)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn order_ids_sort_as_their_parts_and_survive_json(a in parts(), b in parts()) {
            let id = |(second, lane, counter): (i64, u32, u64)| OrderId::new(Time::from_millis(second * 1000), lane, counter);
            prop_assert_eq!(id(a).cmp(&id(b)), a.cmp(&b));
            prop_assert!(id(a).0 < 1 << 63);
            prop_assert_eq!(id(a).made_at().millis(), a.0 * 1000);
            let json = serde_json::to_value(id(a)).unwrap();
            prop_assert!(json.is_string());
            prop_assert_eq!(serde_json::from_value::<OrderId>(json).unwrap(), id(a));
        }
    }
}
