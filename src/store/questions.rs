//! Triage as open questions (CEP 11.1). A question has no timer: only a failed probe escalates it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Store;
use super::fact::{Doubt, Fact};
use super::ledger::Ledger;
use super::page::{Page, Paging};
use super::record::Record;
use super::refusals::claimed;
use super::subject::Subject;
use crate::context::{BondId, IssuerName};
use crate::error::{Reason, Result, words};

words! {
    /// Why an authentic object is held.
    pub enum Disagreement {
        /// Its name contradicts what is sealed.
        Name = "name",
        /// Its notification announces another schema.
        Schema = "schema",
        /// It goes on from a line that this receiver revoked.
        Fork = "fork",
    }
}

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

/// Which questions to list.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct QuestionQuery {
    /// Also those that no longer wait for an answer.
    pub all: bool,
    /// The `next` of the page before.
    pub after: Option<String>,
    /// The size of the page: 100 by default, 10,000 at most.
    pub limit: Option<usize>,
}

impl Store {
    /// Lists the questions that wait for an answer, by bond id.
    pub fn questions(&self, query: &QuestionQuery) -> Result<Page<Question>> {
        self.list_subjects(
            "question",
            Paging::new(query.after.clone().unwrap_or_default(), query.limit)?,
            |ledger, record| {
                Ok(Some(ledger.question(record)?)
                    .filter(|question| query.all || question.state <= QuestionState::Escalated))
            },
        )
    }

    /// Records whether `channel`, by which the question's answerer is reached, responded to a probe.
    pub fn report_probe(&self, decision_ref: &str, channel: &str, answered: bool) -> Result<Question> {
        self.write(|ledger| {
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
    }
}

impl Ledger<'_> {
    pub fn answer(&mut self, decision_ref: &str) -> Result<Option<bool>> {
        Ok(match self.fact(Subject::answer(decision_ref))? {
            Some(Fact::Answered { yes, .. }) => Some(yes),
            _ => None,
        })
    }

    pub fn question(&mut self, record: &Record) -> Result<Question> {
        let Doubt { bond_id, key, expires_at, disagreements, claimed_name, claimed_schema, .. } =
            doubt(record)?.clone();
        let state = match self.answer(&record.reference)? {
            Some(true) => QuestionState::Approved,
            Some(false) => QuestionState::Declined,
            None if self.closure_of_held(doubt(record)?)?.is_some() => QuestionState::Closed,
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

    /// Files a question under its line, where whatever closes the line finds it.
    pub fn file_question(&mut self, question: &Record, held: &Doubt) -> Result<()> {
        let issuer = self.issuer_of(&held.key)?;
        let tag = self.line(&issuer, held.bond_id.position())?.position.tag;
        self.raise(Fact::QuestionFiled { tag, decision_ref: question.reference.clone() })
    }

    /// Settles a question. Its text goes: after a yes, the bond has its own copy.
    pub fn record_answer(&mut self, question: &Record, yes: bool) -> Result<()> {
        self.append(Fact::Answered {
            decision_ref: question.reference.clone(),
            bond_id: doubt(question)?.bond_id,
            yes,
        })?;
        self.erase(question.seq);
        self.changes.scrub |= !yes;
        Ok(())
    }
}

pub(crate) fn doubt(record: &Record) -> Result<&Doubt> {
    match &record.fact {
        Fact::Questioned(doubt) => Ok(doubt),
        _ => Err(Reason::DecisionAbsent.because(format!("record {} is not a question", record.reference))),
    }
}
