//! The policy that both sides hold: its document, its item rules and its text screens.

mod candidate_schema;
mod document;
mod handle;
mod hidden;
mod items;
mod labels;
mod screen;
pub(crate) mod secrets;
mod tools;
mod withheld;

pub use document::{Screen, ToolRule};
pub use handle::Policy;
pub use items::Selection;
pub use tools::{Tool, ToolCall};
pub use withheld::{Withheld, WithholdReason};
