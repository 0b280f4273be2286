//! The one error type, and the states that it reports.

mod class;
mod failure;
mod reason;
mod visible;
mod words;

pub use class::{Class, Progress};
pub(crate) use failure::parse_spelled;
pub use failure::{Error, Result};
pub use reason::Reason;
pub(crate) use visible::{is_invisible, reveal};
pub use visible::{visible, visible_json};
pub(crate) use words::{Spelled, SpelledVisitor, spelled, words};
