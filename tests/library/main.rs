//! Everything that needs no store.

#[path = "../common/mod.rs"]
mod common;

mod documents;
mod keys;
mod logs;
mod outbound;
mod packing;
mod parcels;
mod rendering;
mod surfaces;
mod verifying;
