//! Building a candidate item by item, for a language that has no JSON at hand.

use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use crate::context::Candidate;
use crate::error::Result;
use crate::notes::{NotesFormat, NotesOptions};
use crate::policy::Policy;

/// Gathers items, which are then read as a model's would be.
#[derive(Default)]
pub struct CandidateBuilder(Mutex<Vec<Value>>);

impl CandidateBuilder {
    /// Adds an item. Any field but the text may be empty, for its default.
    pub fn add(&self, id: &str, kind: &str, topic: &str, labels: &str, text: &str) {
        let [id, kind, topic, labels] =
            [id, kind, topic, labels].map(|field| Some(field).filter(|field| !field.is_empty()));
        let item = json!({ "id": id, "kind": kind, "topic": topic, "labels": labels, "text": text });
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(item);
    }

    /// The candidate of the items so far.
    pub fn build(&self, policy: &Policy) -> Result<Candidate> {
        let items = json!(*self.0.lock().unwrap_or_else(PoisonError::into_inner)).to_string();
        Candidate::from_notes(items, policy, &NotesOptions { format: Some(NotesFormat::Items), topic: None })
    }
}
