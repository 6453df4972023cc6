//! A draw as an outsider sees it: its rule, its public beacon, and what is published of it. No database is in here.

pub mod beacon;
mod published;
pub mod rule;

pub use published::Published;
