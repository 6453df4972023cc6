//! The test rig: stand-ins for AWS and Stripe, the demo's data, the rehearsal and the fault test. No deployment runs any of it.

pub mod local;
pub mod proxy;
pub mod rehearse;
mod runtime_api;
pub mod seed;
pub mod stripe;
