//! Refusal records (CEP 9.2). They prove that something was turned away, and grant nothing.

use std::collections::BTreeMap;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Store;
use super::engine::REFUSALS_KEPT;
use super::fact::Fact;
use super::ledger::Ledger;
use super::page::{Page, PageQuery, Paging};
use super::record::{Record, damaged};
use crate::canonical::Digest;
use crate::error::{Error, Progress, Reason, Result, visible};
use crate::objects::Verdict;

/// Why an object was turned away, and what it said of itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Refusal {
    decision: Verdict,
    pub reason: Reason,
    stopped_at: Option<Progress>,
    refused_by: String,
    grants_nothing: bool,
    /// Computed here, of an object that was at least well formed.
    pub content_digest: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signature_halves: Option<Value>,
    /// Every key starts with `claimed_`.
    #[serde(flatten, deserialize_with = "claims")]
    pub claims: BTreeMap<String, String>,
}

/// Picks the claims out of a record's other fields.
fn claims<'de, D: serde::Deserializer<'de>>(input: D) -> Result<BTreeMap<String, String>, D::Error> {
    let fields = BTreeMap::<String, Value>::deserialize(input)?
        .into_iter()
        .filter(|(key, _)| key.starts_with("claimed_"));
    Ok(fields.filter_map(|(key, claim)| Some((key, claim.as_str()?.to_owned()))).collect())
}

impl Refusal {
    pub fn new(
        error: &Error,
        refused_by: &str,
        content_digest: Option<Digest>,
        claims: Vec<(&str, String)>,
    ) -> Self {
        let claim = |(field, text): (&str, String)| {
            (
                format!("claimed_{field}"),
                claimed(&text, if matches!(field, "name" | "consumer") { 200 } else { 64 }),
            )
        };
        Self {
            decision: Verdict::Refuse,
            reason: error.reason(),
            stopped_at: error.stopped_at(),
            refused_by: refused_by.to_owned(),
            grants_nothing: true,
            content_digest,
            signature_halves: error.detail("signature_halves").cloned(),
            claims: claims.into_iter().map(claim).collect(),
        }
    }
}

/// A stranger's text, made visible and cut to take at most `limit` bytes as JSON.
pub(crate) fn claimed(text: &str, limit: usize) -> String {
    let mut size = 0;
    let fits = |c: &char| {
        size += c.len_utf8() + usize::from(matches!(c, '"' | '\\'));
        size <= limit
    };
    visible(&text[..text.floor_char_boundary(limit)]).chars().take_while(fits).collect()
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
    /// Lists the refusals that are outside the chain: those of objects that no trusted key signed,
    /// and repeats of a refusal that the history already holds.
    pub fn refusals(&self, query: &PageQuery) -> Result<Refusals> {
        let mut paging = Paging::numbered(query.after.as_deref(), query.limit)?;
        self.scan(|ledger| {
            while paging.wants_more() {
                let rows = ledger.rows.refusals(paging.cursor, paging.step())?;
                paging.take(
                    rows,
                    |(number, _)| *number,
                    |(number, text)| {
                        serde_json::from_str(&text)
                            .map(Some)
                            .map_err(|_| damaged(format_args!("refusal {number} cannot be read")))
                    },
                )?;
            }
            let ends = ledger.rows.ends()?;
            let kept = ends.refusals_kept.min(REFUSALS_KEPT);
            Ok((kept, ends.refusals_kept - kept + ends.refusals_dropped))
        })
        .map(|(kept, dropped)| Refusals { page: paging.finish(), kept, dropped })
    }
}

impl Ledger<'_> {
    /// Records a refusal, and returns its record if it went into the chain.
    ///
    /// Only the first refusal of an authentic object does: anyone can send one again and again.
    pub fn record_refusal(&mut self, refusal: Refusal, authentic: bool) -> Result<Option<Rc<Record>>> {
        let fact = Fact::Refused(refusal);
        if let Some(subject) = fact.subject().filter(|_| authentic)
            && self.record(subject)?.is_none()
        {
            return self.append(fact).map(Some);
        }
        let number = self.ends()?.refusals_kept + self.changes.refusals.len() as i64 + 1;
        let mut entry = serde_json::json!(fact);
        entry["at"] = self.now.into();
        self.changes.refusals.push((number, entry.to_string()));
        Ok(None)
    }
}
