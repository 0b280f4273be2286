//! Looking a decision up, and adding what came of it: an outcome (CEP 8.3) or a receipt (CEP 9.1).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Store;
use super::fact::{Admission, Doubt, Fact, Renewal};
use super::ledger::Ledger;
use super::record::Record;
use super::subject::Subject;
use crate::canonical::{self, into_string};
use crate::error::{Reason, Result, words};
use crate::keys::{PublicKey, Signature};
use crate::objects::{Body, Head, Receipt, Signed, Verdict};

const MAX_MINTER_REASON_BYTES: usize = 1024;

words! {
    /// What came of handing a bond to a model.
    pub enum Outcome {
        /// The model got it.
        Executed = "executed",
        /// Handing it over was tried, and failed.
        Failed = "failed",
        /// Handing it over was never tried.
        Never = "never",
        /// No outcome is recorded. This is neither success nor failure, and cannot be recorded.
        Unresolved = "unresolved",
    }
}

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

/// A minter's refusal to make a receipt, in the shape of CEP 14.4.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ReceiptAttempt {
    /// Always `receipt_refused_by_minter`.
    pub state: String,
    /// The component that the refusal itself names, or `unattributed`.
    pub owner: String,
    /// The minter's own words, cut to 1 KiB.
    pub reason: String,
    /// What this record does not say.
    pub is_not: Vec<String>,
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

impl Store {
    /// Looks up a decision by its reference.
    pub fn decision(&self, decision_ref: &str) -> Result<DecisionStatus> {
        self.read(|ledger| ledger.status(decision_ref))
    }

    /// Records what came of a hand-over. Repeating an outcome is harmless; changing one is refused.
    pub fn record_outcome(&self, decision_ref: &str, outcome: Outcome) -> Result<DecisionStatus> {
        if outcome == Outcome::Unresolved {
            return Err(Reason::ArgumentInvalid.because("outcome: expected executed, failed or never"));
        }
        self.settle(decision_ref, |status| match (status.outcome, status.decision.bond_id) {
            (Some(Outcome::Unresolved), Some(bond_id)) => {
                Ok(Some(Fact::Concluded { decision_ref: decision_ref.into(), bond_id, outcome }))
            }
            (Some(known), _) if known == outcome => Ok(None),
            (Some(known), _) => {
                Err(Reason::AlreadySettled.because(format!("the outcome is already recorded as {known}")))
            }
            (None, _) => {
                Err(Reason::ArgumentInvalid.because("only the decision of a hand-over has an outcome"))
            }
        })
    }

    /// Attaches an outside minter's signature of a decision's `statement` as its receipt.
    pub fn attach_receipt(
        &self,
        decision_ref: &str,
        minter: &PublicKey,
        signature: Signature,
    ) -> Result<DecisionStatus> {
        self.settle(decision_ref, |status| {
            let receipt = Signed::attach(status.decision.clone(), signature);
            match &status.receipt {
                _ if !receipt.is_signed_by(minter) => {
                    Err(Reason::BadSignature.because("that key did not sign this decision's statement"))
                }
                Some(known) if *known == receipt.to_json() => Ok(None),
                Some(_) => Err(Reason::AlreadySettled.because("the decision already has another receipt")),
                None => Ok(Some(receipted(&receipt))),
            }
        })
    }

    /// Records that a minter refused to make a receipt. The decision stands.
    ///
    /// Give `owner` only if the refusal itself names the component.
    pub fn refuse_receipt(
        &self,
        decision_ref: &str,
        reason: &str,
        owner: Option<&str>,
    ) -> Result<DecisionStatus> {
        let cut = |text: &str, limit| text[..text.floor_char_boundary(limit)].to_owned();
        let attempt = ReceiptAttempt {
            state: "receipt_refused_by_minter".into(),
            owner: cut(owner.filter(|owner| !owner.is_empty()).unwrap_or("unattributed"), 128),
            reason: cut(reason, MAX_MINTER_REASON_BYTES),
            is_not: [
                "no receipt was needed",
                "the decision was refused",
                "a precondition of the decision failed",
            ]
            .map(Into::into)
            .into(),
        };
        self.settle(decision_ref, |status| match status.receipt {
            Some(_) => Err(Reason::AlreadySettled.because("the decision already has a receipt")),
            None => Ok(Some(Fact::ReceiptRefused {
                decision_ref: decision_ref.into(),
                bond_id: status.decision.bond_id,
                receipt_attempt: attempt.clone(),
            })),
        })
    }

    fn settle(
        &self,
        decision_ref: &str,
        news: impl Fn(&DecisionStatus) -> Result<Option<Fact>>,
    ) -> Result<DecisionStatus> {
        self.write(|ledger| {
            if let Some(fact) = news(&ledger.status(decision_ref)?)? {
                ledger.append(fact)?;
            }
            ledger.status(decision_ref)
        })
    }
}

impl Ledger<'_> {
    fn status(&mut self, decision_ref: &str) -> Result<DecisionStatus> {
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
    pub(super) fn outcome(&mut self, record: &Record) -> Result<Option<Outcome>> {
        if !matches!(record.fact, Fact::HandedOver { .. }) {
            return Ok(None);
        }
        Ok(Some(match self.fact(Subject::outcome(&record.reference))? {
            Some(Fact::Concluded { outcome, .. }) => outcome,
            _ => Outcome::Unresolved,
        }))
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
        | Fact::Questioned(Doubt { decision, bond_id, content_digest, .. })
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
