//! What the command line and the other languages share, and a Rust program has no need of.
//!
//! It is public only so that the command and the generator of the bindings can reach it.

mod flags;
mod gathering;
mod shapes;

pub use flags::*;
pub use gathering::*;
pub use shapes::*;

pub use crate::canonical::read::{MAX_OBJECT_BYTES, read_bounded};
pub use crate::clock::format_time;
pub use crate::error::visible_json;
#[cfg(feature = "store")]
pub use crate::home::{HOME_KEY, HOME_POLICY, check_home, store_at};
