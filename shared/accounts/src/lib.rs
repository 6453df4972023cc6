//! Users, their sessions, keys and roles, and the rate limits that go with a user or an address.

pub mod acts;
pub mod address_limit;
pub mod api_keys;
pub mod barred;
pub mod keys;
pub mod links;
pub mod login;
pub mod operations;
pub mod roles;
pub mod sessions;
mod signer;
pub mod users;
