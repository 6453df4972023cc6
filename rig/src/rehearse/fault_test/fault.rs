//! The faults that `--faults` can name.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Fault {
    /// Every fault below
    All,
    /// Kill `seckill` between the script and the send
    KillSeckill,
    /// Kill `order-writer` between its commit and its acknowledgement
    KillWriter,
    /// Kill `order-expiry` between its commit and its acknowledgement
    KillExpiry,
    /// Kill `payment` just before or just after a commit
    KillPayment,
    /// Freeze a function that holds a transaction's locks, and thaw it later
    FreezeTransaction,
    /// Drop Redis's reply after a buyer has won
    DropReply,
    /// Hold up what the writer tells Redis, so that later news overtakes it
    SlowRedis,
    /// Make Redis forget its scripts
    FlushScripts,
    /// Close every connection to MySQL and Redis, idle or not
    CutConnections,
    /// Deliver messages twice, the second time later
    SqsDuplicate,
    /// Delay and reorder messages
    SqsDelay,
    /// Hold up one of Stripe's webhooks until its order's time to pay is over
    StripeLate,
    /// Send one of Stripe's webhooks twice at once, and again later
    StripeRepeat,
    /// Lose one of Stripe's webhooks
    StripeLose,
    /// Lose Stripe's answers to calls that it has carried out
    StripeDropReply,
    /// Run instances whose clocks are up to 5 s wrong (Linux on x86-64)
    SkewClock,
    /// Empty Redis while orders are in the queue
    EmptyRedis,
    /// Empty Redis, and freeze the function that holds the lease to load it again
    FreezeLease,
    /// Leave Redis no memory, so that it refuses writes or drops the keys that have a lifetime
    FillRedis,
    /// Hang Redis, kill it, and start it from a snapshot in which stopped sales still run
    RollBackRedis,
    /// Promote a replica that lags, and make the old primary read-only
    FailOver,
    /// Hang MySQL, kill it, and start it once orders have used up their retries
    StopMysql,
    /// Make the queues refuse every call
    SqsRefuse,
}

impl Fault {
    pub fn expand(chosen: &[Self]) -> Vec<Self> {
        let is_chosen = |fault: &Self| *fault != Self::All && (chosen.contains(fault) || chosen.contains(&Self::All));
        Self::value_variants().iter().copied().filter(is_chosen).collect()
    }

    /// These come one at a time, so that each outage can be measured. The others come on top of them.
    pub fn hits_a_service(self) -> bool {
        self >= Self::EmptyRedis
    }
}
