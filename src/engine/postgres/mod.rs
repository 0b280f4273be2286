//! The PostgreSQL engine: one schema for each store, shared by receivers on many machines.

mod address;
mod changes;
mod columns;
mod engine;
mod fault;
mod layout;
mod node_lock;
mod opening;
mod parameters;
mod passfile;
mod pool;
mod process_id;
mod rows;
mod server;
mod session;
mod socket;
mod tail;
mod tls;
mod transaction;
mod watermark;
mod wire;

pub(super) use address::Address;
pub(super) use engine::create;
pub(super) use parameters::with_password;
pub(super) use server::Postgres;
