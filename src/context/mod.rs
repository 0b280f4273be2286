//! Context items, the candidate that proposes them and the review that approves them.

mod candidate;
mod item;
mod names;
mod position;
mod report;
mod review;

pub use candidate::{Candidate, CandidateItem};
pub use item::{Item, Kind};
pub(crate) use item::{MAX_ITEMS, first_repeat, longer_than};
#[cfg(feature = "store")]
pub(crate) use names::Tag;
pub use names::{BondId, IssuerName, ItemId, Name, RelationshipId};
pub(crate) use position::Position;
pub(crate) use report::line_and_column;
pub use report::{LeftOut, Masked, NotesReport, Remark, ScreenRule};
pub use review::Review;
