//! A shop's account: what its buyers paid, where that is now, and what the operator has sent it.

pub mod commission;
pub mod entries;
pub mod export;
pub mod figures;
mod line;
pub mod payouts;
mod period;
