//! What has come of a decision: its outcome (CEP 8.3) and its receipt (CEP 9.1).

use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;

use super::chain::Ledger;
use super::fact::{Admission, Fact, HeldCapsule, Outcome, ReceiptAttempt, Renewal};
use super::record::Record;
use super::subject::Subject;
use crate::canonical::{self, Digest, into_string};
use crate::error::{Reason, Result, words};
use crate::objects::{Body, Head, Receipt, Signed, Verdict};

words! {
    /// Whether a decision has a receipt, and if not, which of three different things that means.
    pub enum ReceiptState {
        /// It has one.
        Present = "present",
        /// None was needed.
        NotNeeded = "not-needed",
        /// One is needed, and nobody has tried to make it.
        NotAttempted = "not-attempted",
        /// One is needed, and its minter refused.
        RefusedByMinter = "refused-by-minter",
    }
}

/// A decision, with what has come of it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct DecisionStatus {
    /// What was decided, and where it stands in the history.
    #[serde(flatten)]
    pub decision: Receipt,
    /// What came of it, for a decision to hand a bond over.
    pub outcome: Option<Outcome>,
    /// Whether it has a receipt, or why not.
    pub receipt_state: ReceiptState,
    /// The signed receipt.
    #[schemars(extend("format" = "signed"))]
    pub receipt: Option<String>,
    /// The refusal of the receipt's minter.
    pub receipt_attempt: Option<ReceiptAttempt>,
    /// The text that an outside minter signs, with Ed25519, to make the receipt.
    #[schemars(extend("format" = "signed"))]
    pub statement: String,
}

impl Ledger<'_> {
    pub fn status(&mut self, decision_ref: &str) -> Result<DecisionStatus> {
        let (record, head) = self.referenced(decision_ref)?;
        let decision = receipt_for(&record, head).ok_or_else(|| {
            Reason::DecisionAbsent.because(format!("record {decision_ref} is not a decision"))
        })?;
        let required = matches!(
            record.fact,
            Fact::Accepted(Admission { receipt_required: true, .. })
                | Fact::Renewed(Renewal { receipt_required: true, .. })
                | Fact::HandedOver { receipt_required: true, .. }
        );
        let (receipt_state, receipt_attempt) = match self.fact(Subject::receipt(&record.reference))? {
            Some(Fact::ReceiptRefused { receipt_attempt, .. }) => {
                (ReceiptState::RefusedByMinter, Some(receipt_attempt))
            }
            Some(_) => (ReceiptState::Present, None),
            None if required => (ReceiptState::NotAttempted, None),
            None => (ReceiptState::NotNeeded, None),
        };
        let receipt = self.receipt(&record.reference)?;
        let statement = into_string(decision.statement());
        Ok(DecisionStatus {
            decision,
            outcome: self.outcome(&record)?,
            receipt_state,
            receipt,
            receipt_attempt,
            statement,
        })
    }

    /// A decision's signed receipt.
    pub fn receipt(&mut self, decision_ref: &str) -> Result<Option<String>> {
        Ok(match self.fact(Subject::receipt(decision_ref))? {
            Some(Fact::Receipted { receipt, .. }) => Some(into_string(canonical::bytes(&receipt))),
            _ => None,
        })
    }

    /// What came of a record, if it is a hand-over.
    pub fn outcome(&mut self, record: &Record) -> Result<Option<Outcome>> {
        if !matches!(record.fact, Fact::HandedOver { .. }) {
            return Ok(None);
        }
        Ok(Some(match self.fact(Subject::outcome(&record.reference))? {
            Some(Fact::Concluded { outcome, .. }) => outcome,
            _ => Outcome::Unresolved,
        }))
    }

    /// The decision that first took an object that holds no capsule.
    pub fn first_arrival(&mut self, object: &Digest) -> Result<Option<Rc<Record>>> {
        self.record(Subject::taken(object))
    }
}

pub(crate) fn receipted(receipt: &Signed<Receipt>) -> Fact {
    Fact::Receipted {
        decision_ref: receipt.body.decision_ref.clone(),
        bond_id: receipt.body.bond_id,
        receipt: serde_json::json!(receipt),
    }
}

/// What a receipt says of a record, if the record is a decision. `head` is the head that it made.
pub(crate) fn receipt_for(record: &Record, head: Head) -> Option<Receipt> {
    let (decision, reason, bond_id, content_digest) = match &record.fact {
        Fact::Accepted(Admission { decision, bond_id, content_digest, .. })
        | Fact::Questioned(HeldCapsule { decision, bond_id, content_digest, .. })
        | Fact::HandedOver { decision, bond_id, content_digest, .. } => {
            (*decision, None, Some(*bond_id), *content_digest)
        }
        Fact::Renewed(renewal) => (Verdict::Continue, None, Some(renewal.bond_id), renewal.content_digest),
        Fact::Taken { decision, bond_id, content_digest, .. } => (*decision, None, *bond_id, *content_digest),
        Fact::Refused(refusal) => {
            let bond_id = refusal.claims.get("claimed_bond_id").and_then(|id| id.parse().ok());
            (Verdict::Refuse, Some(refusal.reason.to_string()), bond_id, refusal.content_digest?)
        }
        _ => return None,
    };
    Some(Receipt {
        decision_ref: record.reference.clone(),
        decision,
        reason,
        bond_id,
        content_digest,
        issued_at: record.at,
        head,
    })
}
