//! What a fault test must not break: the seven promises, and what else the manual says of faults.

use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, strum::Display, strum::VariantArray)]
pub enum Promise {
    #[strum(to_string = "Never oversold")]
    NeverOversold,
    #[strum(to_string = "One live order per buyer")]
    OneOrderEach,
    #[strum(to_string = "No order id vanishes")]
    NoOrderVanishes,
    #[strum(to_string = "No unit is stranded")]
    NoUnitStranded,
    #[strum(to_string = "Money follows the order")]
    MoneyFollows,
    #[strum(to_string = "Redis converges on MySQL")]
    RedisConverges,
    #[strum(to_string = "Nobody is passed over")]
    NobodyPassedOver,
    #[strum(to_string = "A stopped sale stays stopped")]
    StopsHold,
    #[strum(to_string = "The feed tells each change once")]
    FeedIsWhole,
    #[strum(to_string = "Sessions last until they are ended")]
    SessionsLast,
    #[strum(to_string = "Outages fail cleanly")]
    FailsCleanly,
    #[strum(to_string = "The statements find nothing broken")]
    StatementsAgree,
}

pub type Breaches = BTreeSet<(Promise, String)>;
