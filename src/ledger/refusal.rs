//! A refusal record (CEP 9.2). It proves that something was turned away, and grants nothing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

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
