//! The commands that operate a deployment. Both `stampede` and the operator's Lambda function have them.

pub mod admin;
pub mod audit;
pub mod command;
pub mod doctor;
pub mod import;
mod lambda;
pub mod redrive;
pub mod verify_draw;
mod why;
