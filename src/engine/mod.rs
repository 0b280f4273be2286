//! Rows in a snapshot and changes under a lock, on SQLite or PostgreSQL. Nothing here knows a fact.

mod contract;
mod errors;
mod fork;
mod location;
#[cfg(feature = "postgres")]
mod postgres;
mod sqlite;
mod staging;

pub use contract::Erasure;
pub(crate) use contract::{
    Changes, Copies, Engine, Extent, FORMAT, NewRow, NodeLock, PATIENCE, REFUSALS_KEPT, Replacement, Row,
    Rows, StateColumn, Tail,
};
pub(crate) use errors::{damaged, later_format};
pub(crate) use location::Location;
pub(crate) use sqlite::{build_file, place_file, reference_bonds, staging_beside};
pub(crate) use staging::StagingFolder;
