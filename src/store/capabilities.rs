//! The capabilities report (CEP 9.3).

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Class, Progress};
use crate::ledger::{Branch, CONSUMERS, Outcome, Reading, ReceiptState, RelationshipState};
use crate::objects::Verdict;

/// What this build records, keeps apart and leaves out.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Capabilities {
    /// The library's version.
    pub version: &'static str,
    /// The storage engines of this build.
    pub engines: Vec<&'static str>,
    /// Every kind of record, with who reads it.
    pub records: Vec<RecordKind>,
    /// Sets of states whose members are never reported as one another.
    pub never_merged: Vec<StateSet>,
    /// What is missing on purpose.
    pub left_out: Vec<&'static str>,
}

/// A kind of record.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RecordKind {
    /// Its `kind` in the history.
    pub kind: &'static str,
    /// The calls that read it.
    pub consumer: &'static str,
}

/// States that are kept apart.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct StateSet {
    /// What they are states of.
    pub of: &'static str,
    /// Their spellings.
    pub states: Vec<String>,
}

/// Says what this build records, keeps apart and leaves out.
pub fn capabilities() -> Capabilities {
    fn set(of: &'static str, states: &[impl ToString]) -> StateSet {
        StateSet { of, states: states.iter().map(ToString::to_string).collect() }
    }
    Capabilities {
        version: env!("CARGO_PKG_VERSION"),
        engines: if cfg!(feature = "postgres") { vec!["sqlite", "postgres"] } else { vec!["sqlite"] },
        records: CONSUMERS.iter().map(|&(kind, consumer)| RecordKind { kind, consumer }).collect(),
        never_merged: vec![
            set("failure", Class::ALL),
            set("progress", Progress::ALL),
            set("decision", Verdict::ALL),
            set("outcome", Outcome::ALL),
            set("receipt", ReceiptState::ALL),
            set("history", Reading::ALL),
            set("restart", Branch::ALL),
            set("relationship", RelationshipState::ALL),
        ],
        left_out: vec![
            "encryption: objects are signed, not hidden",
            "network transport in the core",
            "trusting a key because an object carries it",
            "undoing a revocation",
            "taking back text that a model has already read",
            "escalating or expiring a question by its age",
            "lenient reading for any decision",
            "trust scores",
        ],
    }
}
