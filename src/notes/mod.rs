//! Notes as people and models write them, into a candidate.
//!
//! Each format's reader gives entries. `assemble` masks, splits and names them.

mod assemble;
mod chat;
mod delta;
mod entry;
mod items;
mod json;
mod markdown;
mod read;
mod split;

pub use read::{NotesFormat, NotesOptions};
