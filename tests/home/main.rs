//! What a home promises its user. Quick by default; `STRESS=long` gives the model more seeds and steps.
#![cfg(all(feature = "store", target_os = "linux"))]

#[path = "../common/mod.rs"]
mod common;

mod expected;
mod rig;
mod worker;

mod context;
mod drafts;
mod inbox;
mod init;
mod leases;
mod mishaps;
mod model;
mod policies;
mod replicas;
mod rotation;
mod status;
mod trust;
mod urls;
mod withdrawing;
mod words;
