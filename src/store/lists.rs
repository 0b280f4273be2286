//! Listing bonds, questions, refusals and relationships.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::handle::{Access, Store};
use super::page::{Page, PageQuery, Paging};
use crate::context::{IssuerName, Name};
use crate::engine::{REFUSALS_KEPT, damaged};
use crate::error::Result;
use crate::ledger::{Bond, BondState, Ledger, Question, QuestionState, Record, Relationship};

/// Which bonds to list. Every filter that is given must match.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BondQuery {
    /// Only bonds in this state.
    pub state: Option<BondState>,
    /// Only this issuer's, by name or key fingerprint.
    pub issuer: Option<IssuerName>,
    /// Only those for this purpose.
    pub purpose: Option<Name>,
    /// The `next` of the page before.
    pub after: Option<String>,
    /// The size of the page: 100 by default, 10,000 at most.
    pub limit: Option<usize>,
}

impl BondQuery {
    fn matches(&self, bond: &Bond) -> bool {
        self.state.is_none_or(|state| state == bond.state)
            && self.issuer.is_none_or(|issuer| issuer == bond.issuer || issuer == bond.key.into())
            && self.purpose.is_none_or(|purpose| purpose == bond.purpose)
    }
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

/// A page of the refusal log.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Refusals {
    /// The records, oldest first, in the shape of CEP 14.5.
    #[serde(flatten)]
    pub page: Page<Value>,
    /// How many records the log holds.
    pub kept: i64,
    /// How many more there have been. The log keeps the latest 30,000.
    pub dropped: i64,
}

impl Store {
    /// Lists bonds in the order in which they were accepted.
    pub fn bonds(&self, query: &BondQuery) -> Result<Page<Bond>> {
        let mut paging = Paging::numbered(query.after.as_deref(), query.limit)?;
        while paging.wants_more() {
            self.read(Access::page(), |ledger| {
                let rows = ledger.bond_rows(paging.cursor, paging.step())?;
                paging.fill(
                    rows,
                    |row| row.seq,
                    |row| {
                        let bond = ledger.listed(&Record::from_row(&row)?)?;
                        Ok(bond.filter(|bond| query.matches(bond)))
                    },
                )
            })?;
        }
        Ok(paging.finish())
    }

    /// The live bond that was accepted last, among those of the query's issuer and purpose.
    pub fn newest(&self, query: &BondQuery) -> Result<Bond> {
        self.read(Access::page(), |ledger| ledger.newest(|_, bond| query.matches(bond)))
    }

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

    /// Lists the refusals that are outside the chain: those of objects that no trusted key signed,
    /// and repeats of a refusal that the history already holds.
    pub fn refusals(&self, query: &PageQuery) -> Result<Refusals> {
        let mut paging = Paging::numbered(query.after.as_deref(), query.limit)?;
        self.read(Access::page(), |ledger| {
            while paging.wants_more() {
                let rows = ledger.rows.refusals(paging.cursor, paging.step())?;
                paging.fill(
                    rows,
                    |(number, _)| *number,
                    |(number, text)| {
                        serde_json::from_str(&text)
                            .map(Some)
                            .map_err(|_| damaged(format_args!("refusal {number} cannot be read")))
                    },
                )?;
            }
            let tail = ledger.rows.tail()?;
            let kept = tail.latest_refusal.min(REFUSALS_KEPT);
            Ok((kept, tail.latest_refusal - kept + tail.refusals_dropped))
        })
        .map(|(kept, dropped)| Refusals { page: paging.finish(), kept, dropped })
    }

    /// Lists relationships, by id.
    pub fn relationships(&self, query: &PageQuery) -> Result<Page<Relationship>> {
        self.list_subjects(
            "relationship",
            Paging::new(query.after.clone().unwrap_or_default(), query.limit)?,
            |ledger, record| record.fact.relationship_id().map(|id| ledger.relationship(&id)).transpose(),
        )
    }

    /// Pages through the latest record of each subject under `folder`.
    fn list_subjects<T>(
        &self,
        folder: &str,
        mut paging: Paging<String, T>,
        describe: impl Fn(&mut Ledger<'_>, &Record) -> Result<Option<T>>,
    ) -> Result<Page<T>> {
        while paging.wants_more() {
            self.read(Access::page(), |ledger| {
                let subjects = ledger.subjects_in(folder, &paging.cursor, paging.step())?;
                paging.fill(
                    subjects,
                    |subject| subject.0.clone(),
                    |subject| ledger.record(subject)?.map_or(Ok(None), |record| describe(ledger, &record)),
                )
            })?;
        }
        Ok(paging.finish())
    }
}
