//! The receipt: a receiver's signed decision.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, ObjectType};
use crate::canonical::{Digest, read};
use crate::context::BondId;
use crate::error::{Error, Reason, Result, words};

words! {
    /// What a receiver decided about an object.
    pub enum Verdict {
        /// It was taken.
        Continue = "continue",
        /// It was taken, as a new line after a closed one.
        Fork = "fork",
        /// It is held until an operator answers.
        Triage = "triage",
        /// It was turned away.
        Refuse = "refuse",
    }
}

/// A point in a history: a record's number and hash. Written `SEQ:HASH` on the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Head {
    /// The record's number, from 1.
    #[serde(deserialize_with = "read::whole")]
    pub seq: i64,
    /// SHA-256 of the record.
    pub hash: Digest,
}

impl std::fmt::Display for Head {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.seq, self.hash)
    }
}

impl std::str::FromStr for Head {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let head = text
            .split_once(':')
            .and_then(|(seq, hash)| Some(Self { seq: seq.parse().ok()?, hash: hash.parse().ok()? }));
        head.ok_or_else(|| {
            Reason::ArgumentInvalid.because("expected SEQ:HASH, as `history verify` prints it")
        })
    }
}

/// What a receiver decided, and where that decision stands in its history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Receipt {
    /// The decision's reference in the receiver's history.
    pub decision_ref: String,
    /// What was decided.
    pub decision: Verdict,
    /// The reason code of a refusal.
    pub reason: Option<String>,
    /// The bond, where the decision concerns one.
    pub bond_id: Option<BondId>,
    /// SHA-256 of the canonical capsule, or of the whole object where it holds none.
    pub content_digest: Digest,
    /// When it was decided, in Unix seconds.
    #[serde(deserialize_with = "read::whole")]
    pub issued_at: i64,
    /// The history's head once the decision was recorded.
    pub head: Head,
}

impl Body for Receipt {
    const TYPE: ObjectType = ObjectType::Receipt;
}
