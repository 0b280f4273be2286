//! Facts, the chain that holds them, and the rules of bonds, lines and issuers. No SQL, and no files.
//!
//! `chain` defines [`Ledger`]. Most other files add the lookups and changes of one topic to it.

mod admitting;
mod bonds;
mod chain;
mod closing;
mod decisions;
mod fact;
mod format1;
mod handoffs;
mod home_facts;
mod homes;
mod issuers;
mod lines;
mod marks;
mod merge;
mod nodes;
mod questions;
mod record;
mod refusal;
mod refusal_log;
mod relationships;
mod salvage;
mod service;
mod subject;
mod summary;
mod sweep;
mod upgrade;
mod walk;

pub(crate) use admitting::Rank;
pub use bonds::{Bond, BondState};
pub(crate) use chain::{Ledger, PAGE};
pub use decisions::{DecisionStatus, ReceiptState};
pub(crate) use decisions::{receipt_for, receipted};
pub(crate) use fact::{
    Admission, CONSUMERS, Fact, HeldCapsule, Identity, Placement, Route, Run, Service, Window,
};
pub use fact::{Branch, Disagreement, Outcome, ReceiptAttempt};
pub(crate) use handoffs::WindowState;
pub(crate) use home_facts::{Delivered, Dispatch, Lapse, Peer, PeerKey, Proposal, Sent, Terms, Usage};
pub(crate) use homes::Outbound;
pub(crate) use lines::{Bonded, Closure, Line};
pub use marks::Closer;
pub(crate) use nodes::LastRun;
pub(crate) use questions::held_capsule;
pub use questions::{Question, QuestionState};
pub(crate) use record::{Record, bad, state_column};
pub(crate) use refusal::{Refusal, claimed};
pub use relationships::{Relationship, RelationshipState};
pub(crate) use service::first_changes;
pub(crate) use subject::Prefetch;
pub(crate) use sweep::Sweep;
pub(crate) use walk::Walk;
pub use walk::{CleanHistory, Reading};
