//! Triage as open questions (CEP 11.1). A question has no timer: only a failed probe escalates it.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;

use super::chain::Ledger;
use super::fact::{Disagreement, Fact, HeldCapsule};
use super::record::Record;
use super::subject::Subject;
use crate::context::{BondId, IssuerName};
use crate::error::{Reason, Result, words};

words! {
    /// Where a question stands.
    pub enum QuestionState {
        /// It waits for an answer.
        Open = "open",
        /// It waits, and a probe of whoever should answer has failed.
        Escalated = "escalated",
        /// The answer was yes.
        Approved = "approved",
        /// The answer was no.
        Declined = "declined",
        /// Its id, line, key or relationship was closed before any answer.
        Closed = "closed",
    }
}

/// An object that is held until an operator answers.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Question {
    /// The triage decision, by which the question is answered.
    pub decision_ref: String,
    /// Where it stands.
    pub state: QuestionState,
    /// The capsule's id, which is not reserved.
    pub bond_id: BondId,
    /// Who signed the capsule.
    pub issuer: IssuerName,
    /// What a yes would waive.
    pub disagreements: Vec<Disagreement>,
    /// The name that it arrived under.
    pub claimed_name: Option<String>,
    /// The schema that its notification announced.
    pub claimed_schema: Option<String>,
    /// When it was asked.
    pub asked_at: i64,
    /// When the capsule's lease ends. The question outlasts it; a yes does not.
    pub expires_at: i64,
}

impl Ledger<'_> {
    pub fn answer(&mut self, decision_ref: &str) -> Result<Option<bool>> {
        Ok(match self.fact(Subject::answer(decision_ref))? {
            Some(Fact::Answered { yes, .. }) => Some(yes),
            _ => None,
        })
    }

    pub fn question(&mut self, record: &Record) -> Result<Question> {
        let HeldCapsule { bond_id, key, expires_at, disagreements, claimed_name, claimed_schema, .. } =
            held_capsule(record)?.clone();
        let state = match self.answer(&record.reference)? {
            Some(true) => QuestionState::Approved,
            Some(false) => QuestionState::Declined,
            None if self.closure_of_held(held_capsule(record)?)?.is_some() => QuestionState::Closed,
            None => match self.fact(Subject::probe(&record.reference))? {
                Some(Fact::Probed { answered: false, .. }) => QuestionState::Escalated,
                _ => QuestionState::Open,
            },
        };
        let (decision_ref, issuer) = (record.reference.clone(), self.issuer_of(&key)?);
        Ok(Question {
            decision_ref,
            state,
            bond_id,
            issuer,
            disagreements,
            claimed_name,
            claimed_schema,
            asked_at: record.at,
            expires_at,
        })
    }

    /// The record of the question that has been asked about this very disagreement.
    pub fn question_about(&mut self, held: &HeldCapsule) -> Result<Option<Rc<Record>>> {
        self.record(held.subject())
    }

    /// Files a question under its line, where whatever closes the line finds it.
    pub fn file_question(&mut self, question: &Record, held: &HeldCapsule) -> Result<()> {
        let issuer = self.issuer_of(&held.key)?;
        let tag = self.line(&issuer, held.bond_id.position())?.position.tag;
        self.raise(Fact::QuestionFiled { tag, decision_ref: question.reference.clone() })
    }

    /// Settles a question. Its text goes: after a yes, the bond has its own copy.
    pub fn record_answer(&mut self, question: &Record, yes: bool) -> Result<()> {
        self.append(Fact::Answered {
            decision_ref: question.reference.clone(),
            bond_id: held_capsule(question)?.bond_id,
            yes,
        })?;
        self.erase(question.seq);
        self.changes.scrub |= !yes;
        Ok(())
    }
}

pub(crate) fn held_capsule(record: &Record) -> Result<&HeldCapsule> {
    match &record.fact {
        Fact::Questioned(held) => Ok(held),
        _ => Err(Reason::DecisionAbsent.because(format!("record {} is not a question", record.reference))),
    }
}
