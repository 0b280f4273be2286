//! Crashes, crowds, faults and bad input. Quick by default; `run` sets `STRESS=long`.
#![cfg(all(feature = "store", target_os = "linux"))]

#[path = "../common/mod.rs"]
mod common;

mod checks;
mod peer;
mod rig;

mod crowds;
mod erasure;
mod faults;
mod folders;
mod kills;
#[cfg(feature = "cli")]
mod limits;
mod mutations;
mod refusals;
