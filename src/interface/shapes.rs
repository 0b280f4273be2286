//! Options and results of the calls whose Rust forms take plain arguments, or give borrowed values.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::canonical::Digest;
use crate::context::{Candidate, CandidateItem, ItemId, Kind, Name, NotesReport};
use crate::policy::{Policy, Screen, ToolRule, Withheld};
#[cfg(feature = "store")]
pub use with_store::*;

/// A path that the system can be given whole.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(extend("format" = "path"))]
pub struct FilePath(PathBuf);

impl FilePath {
    /// Why some bytes are no path.
    pub fn fault(path: &[u8]) -> Option<&'static str> {
        (path.is_empty() || path.contains(&0)).then_some("is empty, or holds a NUL")
    }
}

impl TryFrom<String> for FilePath {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        Self::fault(path.as_bytes())
            .map_or_else(|| Ok(Self(path.into())), |fault| Err(format!("the path {fault}")))
    }
}

impl AsRef<Path> for FilePath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

/// What a policy says of itself.
#[derive(Serialize, JsonSchema)]
pub struct PolicyDescription {
    /// What a capsule names its policy by. Sender and receiver must agree on it.
    digest: Digest,
    /// The policy's name.
    policy_id: Name,
    /// Whom its capsules are for.
    audience: Name,
    /// What its capsules are for.
    purpose: Name,
    /// How long its capsules stay readable.
    lease_seconds: i64,
    /// The topics that may travel.
    topics: Vec<String>,
    /// The kinds of item that may travel.
    kinds: Vec<Kind>,
    /// The labels that an item needs, all of them.
    required_labels: Vec<String>,
    /// The labels that keep an item from travelling.
    denied_labels: Vec<String>,
    /// How many items a capsule may have.
    max_items: usize,
    /// How many characters an item may have.
    max_item_chars: usize,
    /// How the shared screen is narrowed, if it is.
    screen: Option<Screen>,
    /// What it says of each tool. One that it does not list is denied.
    tools: Vec<ToolRule>,
}

impl From<&Policy> for PolicyDescription {
    fn from(policy: &Policy) -> Self {
        Self {
            digest: policy.digest(),
            policy_id: *policy.policy_id(),
            audience: *policy.audience(),
            purpose: *policy.purpose(),
            lease_seconds: policy.lease_seconds(),
            topics: policy.topics().into(),
            kinds: policy.kinds().into(),
            required_labels: policy.required_labels().map(Into::into).collect(),
            denied_labels: policy.denied_labels().into(),
            max_items: policy.max_items(),
            max_item_chars: policy.max_item_chars(),
            screen: policy.screen(),
            tools: policy.tools().into(),
        }
    }
}

/// A candidate's items, and what was done to the notes that it was made from.
#[derive(Serialize, JsonSchema)]
pub struct CandidateDescription {
    /// The items, in the order in which they would travel.
    items: Vec<CandidateItem>,
    #[serde(flatten)]
    report: NotesReport,
}

impl From<&Candidate> for CandidateDescription {
    fn from(candidate: &Candidate) -> Self {
        Self { items: candidate.items().into(), report: candidate.report().clone() }
    }
}

/// Options of `select`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SelectOptions {
    /// Fail if an item that the review approves is withheld.
    pub strict: bool,
}

/// What packing would send and withhold.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Selection")]
pub struct SelectedIds {
    /// The ids of the items that would travel, in order.
    items: Vec<ItemId>,
    /// The items that would not.
    withheld: Vec<Withheld>,
}

impl From<crate::policy::Selection<'_>> for SelectedIds {
    fn from(selection: crate::policy::Selection<'_>) -> Self {
        Self { items: selection.items.iter().map(|item| item.id).collect(), withheld: selection.withheld }
    }
}

#[cfg(feature = "store")]
mod with_store {
    use super::{Deserialize, JsonSchema, Serialize};
    use crate::error::{Error, Result};
    use crate::keys::PrivateKey;
    use crate::receiver::{Decision, Receiver};
    use crate::store::Store;
    use crate::verifier::Verifier;

    /// Options of a new receiver.
    #[derive(Default, Deserialize, JsonSchema)]
    #[serde(default, deny_unknown_fields)]
    pub struct ReceiverOptions {
        /// Refuse to read a bond until its decision has a receipt.
        pub require_receipts: bool,
    }

    impl ReceiverOptions {
        /// A receiver with these options.
        pub fn receiver(
            &self,
            verifier: &Verifier,
            store: &Store,
            identity: Option<&PrivateKey>,
        ) -> Receiver {
            let receiver = identity.into_iter().fold(Receiver::new(verifier, store), Receiver::with_identity);
            if self.require_receipts { receiver.require_receipts() } else { receiver }
        }
    }

    /// Options of `attest`.
    #[derive(Default, Deserialize, JsonSchema)]
    #[serde(default, deny_unknown_fields)]
    pub struct AttestOptions {
        /// How long the attestations last: an hour by default, and a day at most.
        pub seconds: Option<u32>,
    }

    /// What came of one object of a batch: either its decision or its error.
    #[derive(Serialize, JsonSchema)]
    pub struct BatchResult {
        /// The decision that took it.
        #[serde(skip_serializing_if = "Option::is_none")]
        decision: Option<Decision>,
        /// Why it was not taken.
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<Error>,
    }

    impl From<Result<Decision>> for BatchResult {
        fn from(result: Result<Decision>) -> Self {
            Self { error: result.as_ref().err().cloned(), decision: result.ok() }
        }
    }

    /// What clearing a delivery folder did.
    #[derive(Serialize, JsonSchema)]
    pub struct Cleared {
        /// How many files were removed.
        pub removed: u64,
    }
}

/// What a home is called, and where it is.
#[cfg(feature = "store")]
#[derive(Serialize, JsonSchema)]
pub struct HomeDescription {
    /// What tells it from every other home.
    id: crate::context::BondId,
    /// What its card calls it.
    name: crate::context::Name,
    /// Its folder.
    path: String,
    /// Its clock, if that is fixed.
    now: Option<i64>,
}

#[cfg(feature = "store")]
impl From<&crate::home::Home> for HomeDescription {
    fn from(home: &crate::home::Home) -> Self {
        Self {
            id: *home.id(),
            name: *home.name(),
            path: home.path().to_string_lossy().into(),
            now: home.clock(),
        }
    }
}
