//! Looking a decision up, and adding what came of it: an outcome, a receipt or the result of a probe.

use super::handle::{Access, Store};
use crate::error::{Reason, Result};
use crate::keys::{PublicKey, Signature};
use crate::ledger::{
    DecisionStatus, Fact, Outcome, Question, QuestionState, ReceiptAttempt, claimed, receipted,
};
use crate::objects::Signed;

const MAX_MINTER_REASON_BYTES: usize = 1024;

impl Store {
    /// Looks up a decision by its reference.
    pub fn decision(&self, decision_ref: &str) -> Result<DecisionStatus> {
        self.read(Access::default(), |ledger| ledger.status(decision_ref))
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
        self.write(Access::default(), |ledger| {
            if let Some(fact) = news(&ledger.status(decision_ref)?)? {
                ledger.append(fact)?;
            }
            ledger.status(decision_ref)
        })
        .map(|written| written.value)
    }

    /// Records whether `channel`, by which the question's answerer is reached, responded to a probe.
    pub fn report_probe(&self, decision_ref: &str, channel: &str, answered: bool) -> Result<Question> {
        self.write(Access::default(), |ledger| {
            let (record, _) = ledger.referenced(decision_ref)?;
            let question = ledger.question(&record)?;
            if question.state > QuestionState::Escalated {
                return Err(
                    Reason::AlreadySettled.because(format!("the question is already {}", question.state))
                );
            }
            ledger.append(Fact::Probed {
                decision_ref: question.decision_ref,
                bond_id: question.bond_id,
                channel: claimed(channel, 200),
                answered,
            })?;
            ledger.question(&record)
        })
        .map(|written| written.value)
    }
}
