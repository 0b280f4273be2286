//! The receiver and its store. With `PARABIONT_TEST_POSTGRES` set, these run on that server.
//!
//! `CEP 7.2-1` marks a test of the first requirement in section 7.2, and so on.
#![cfg(feature = "store")]

#[path = "../common/mod.rs"]
mod common;

mod backup;
mod bonds;
mod capabilities;
mod defects;
mod folders;
mod handoff;
mod history;
mod issuers;
mod lines;
mod model;
mod moving;
mod nodes;
mod opening;
mod outcomes;
mod promise;
mod pruning;
mod publishing;
mod receipts;
mod refusals;
mod relationships;
mod triage;
mod upgrade;
