//! What an accept comes to, and how that becomes the public `Result<Decision>`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::context::BondId;
use crate::error::{Class, Error, Progress, Reason, Result};
use crate::ledger::{Ledger, Record};
use crate::objects::{ObjectType, Verdict};

/// The decision to take an object, synced to disk.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Decision {
    /// Always `continuation-approved`: anything less is an error.
    pub verification_state: Progress,
    /// `continue` or `fork`.
    pub decision: Verdict,
    /// The decision's reference in the history.
    pub decision_ref: String,
    /// The kind of object.
    pub object_type: ObjectType,
    /// The bond that it makes or concerns. Relationships and attestations have none.
    pub bond_id: Option<BondId>,
    /// How many items the bond has.
    pub items: usize,
    /// The signed receipt, if the receiver has an identity.
    #[schemars(extend("format" = "signed"))]
    pub receipt: Option<String>,
    /// For a notice, whether the store knew its line. If not, the line is blocked all the same.
    pub seen: Option<bool>,
}

/// What became of an arriving object.
pub(crate) enum Acceptance {
    Accepted(Decision),
    /// It is kept in the store until an operator answers a question.
    Held(Held),
    Refused(Refused),
    /// It could not be checked, or the decision could not be committed. It should be delivered again.
    Undecided(Error),
}

/// The question that a capsule is held under.
pub(crate) struct Held {
    pub decision_ref: String,
    pub receipt: Option<String>,
    /// Each disagreement, in words.
    pub causes: Vec<String>,
}

/// Why the answer is no, and whether the store has a record of that.
pub(crate) struct Refused {
    pub error: Error,
    pub recorded: bool,
}

impl Acceptance {
    /// The outcome of a failure of which nothing was written.
    pub(super) fn unrecorded(error: Error) -> Self {
        match error.class() {
            Class::Refused => Self::Refused(Refused { error, recorded: false }),
            Class::Invalid | Class::Absent | Class::Unknown => Self::Undecided(error),
        }
    }

    /// Whether the store has accepted the object, now or at an earlier arrival.
    pub(super) fn is_accepted_or_replay(&self) -> bool {
        match self {
            Self::Accepted(_) => true,
            Self::Refused(refused) => refused.error.reason() == Reason::Replay,
            Self::Held(_) | Self::Undecided(_) => false,
        }
    }

    /// The public form, in which anything short of acceptance is an error.
    pub fn into_result(self) -> Result<Decision> {
        match self {
            Self::Accepted(decision) => Ok(decision),
            Self::Held(Held { decision_ref, receipt, causes }) => {
                let error = Reason::Triage.because(format!(
                    "held as question {decision_ref}, since {}; an operator must answer it",
                    causes.join(" and ")
                ));
                Err(cite(error, &decision_ref, receipt).with("recorded", true))
            }
            Self::Refused(refused) => Err(refused.into_error()),
            Self::Undecided(error) => Err(error),
        }
    }
}

impl Refused {
    /// Whether the object can never be of use again, whatever keys or policies the receiver is given.
    pub fn is_final(&self) -> bool {
        use Reason::{IssuerRevoked, RelationshipEnded, Replay, Revoked, Superseded};

        matches!(self.error.reason(), Replay | Revoked | Superseded | IssuerRevoked | RelationshipEnded)
    }

    pub(super) fn into_error(self) -> Error {
        self.error.with("recorded", self.recorded)
    }
}

/// Makes an error name a decision, and carry its receipt if there is one.
pub(super) fn cite(error: Error, decision_ref: &str, receipt: Option<String>) -> Error {
    receipt
        .into_iter()
        .fold(error.with("decision_ref", decision_ref), |error, receipt| error.with("receipt", receipt))
}

/// The answer to an object that has come before, with what its sender missed the first time.
pub(super) fn replay(ledger: &mut Ledger<'_>, first: &Record, bond_id: Option<BondId>) -> Result<Error> {
    let error = Reason::Replay.because(format!("this has already arrived, as decision {}", first.reference));
    Ok(cite(error, &first.reference, ledger.receipt(&first.reference)?).with("bond_id", bond_id))
}
