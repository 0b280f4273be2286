//! The public operations that need no key.

mod capabilities;
mod copy;
mod decisions;
mod handle;
mod history;
mod import;
mod lists;
mod page;
mod prune;
mod relocate;
mod restore;
mod revoke;

pub use capabilities::{Capabilities, RecordKind, StateSet, capabilities};
pub(crate) use handle::Access;
pub use handle::Store;
pub use history::{Entry, HistoryQuery, verify_export, verify_export_file};
pub use import::Imported;
pub use lists::{BondQuery, QuestionQuery, Refusals};
pub(crate) use page::checked_limit;
pub use page::{Page, PageQuery};
pub use prune::{PruneOptions, Pruned};
pub use restore::{RestoreOptions, Restored};
pub use revoke::{KeyRevocation, Revocation, RevokeKeyOptions};
