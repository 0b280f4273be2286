//! Everything that needs no store.

#[path = "../common/mod.rs"]
mod common;

mod documents;
mod keys;
mod logs;
mod notes;
mod notes_json;
mod outbound;
mod packing;
mod parcels;
mod policies;
mod rendering;
mod surfaces;
mod verifying;
