//! What every function has in common: its `main` and, for HTTP, the extractors, the envelope and the middleware.

mod address;
mod auth;
mod cookie;
mod envelope;
mod extract;
pub mod lambda;
mod origins;
mod public;
mod routes;
mod service;
mod staff;
mod writes;

#[doc(hidden)]
pub use pastey::paste;

pub use self::{
    address::Peer,
    auth::{Buyer, Caller, Credential},
    cookie::{SessionCookie, SetCookie},
    envelope::{Data, Done, Reply},
    extract::{Json, OptionalJson, Path, Query, Why},
    public::Public,
    routes::Routes,
    service::{BODY_LIMIT, service},
    staff::{Admin, InPerson, Partner, Staff},
};
