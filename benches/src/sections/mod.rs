//! The parts of a run. Each prints its tables and adds its targets.

mod bindings;
mod delivery;
mod keys;
mod lines;
mod memory;
mod operations;
mod pack;
mod postgres;
mod process;
mod scale;
mod store;
mod threads;
mod verify;

use crate::{Result, Run};

type Section = fn(&mut Run) -> Result<()>;

/// Names, titles and code. Those that load the disk come last, so that its writing disturbs no other.
pub const SECTIONS: [(&str, &str, Section); 15] = [
    ("verify", "Verify", verify::run),
    ("near-misses", "Near misses", verify::near_misses),
    ("keys", "Many trusted keys", keys::run),
    ("python", "Verify from Python", bindings::python),
    ("go", "Verify from Go", bindings::go),
    ("threads", "Two threads", threads::run),
    ("pack", "Pack", pack::run),
    ("process", "A new process", process::run),
    ("memory", "Memory", memory::run),
    ("store", "Accept and read", store::run),
    ("operations", "Every operation", operations::run),
    ("delivery", "Delivery folders", delivery::run),
    ("postgres", "PostgreSQL", postgres::run),
    ("lines", "Long lines", lines::run),
    ("scale", "A large store", scale::run),
];
