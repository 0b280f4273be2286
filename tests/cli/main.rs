//! The command line, as real processes.
#![cfg(all(feature = "cli", feature = "store"))]

#[path = "../common/mod.rs"]
mod common;

mod delivery;
mod desk;
mod homes;
mod lines;
mod main_job;
mod notes;
mod out;
mod records;
mod reference;
mod restarts;
mod terminal;
