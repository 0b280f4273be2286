//! The SQLite engine: one file in WAL mode, shared by the threads and processes of one machine.

mod create;
mod database;
mod engine;
mod errors;
mod guards;
mod locks;
mod paths;
mod pool;
mod reference;
mod rows;

pub(super) use create::create;
pub(crate) use create::{build_file, place_file, staging_beside};
pub(super) use engine::Sqlite;
pub(crate) use reference::reference_bonds;
