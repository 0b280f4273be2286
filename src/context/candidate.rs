//! What a sender proposes to hand over.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::report::NotesReport;
use super::{Item, ItemId, Kind, MAX_ITEMS, Name, first_repeat, item};
use crate::canonical::read::{self, MAX_OBJECT_BYTES};
use crate::canonical::{self, Digest};
use crate::error::{Reason, Result, words};

/// The items that a sender proposes, before review and policy have had their say.
#[derive(Clone, Debug)]
pub struct Candidate {
    items: Vec<CandidateItem>,
    report: NotesReport,
}

/// An item with the labels that the sender's policy filters on. Labels do not travel.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CandidateItem {
    /// The part that travels.
    #[serde(flatten)]
    pub item: Item,
    /// 1 to 20 labels.
    pub labels: Vec<String>,
}

words! {
    enum Version {
        Current = "parabiont-candidate/v0.1",
    }
}

/// The items that a sender proposes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Candidate")]
struct Document {
    #[serde(rename = "version")]
    _version: Version,
    #[serde(deserialize_with = "read::objects::<_, _, 1, MAX_ITEMS>")]
    #[schemars(length(min = 1, max = MAX_ITEMS))]
    items: Vec<LabelledItem>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LabelledItem {
    id: ItemId,
    kind: Kind,
    topic: Name,
    #[serde(deserialize_with = "item::text")]
    #[schemars(length(min = 1, max = 10_000))]
    text: String,
    #[serde(deserialize_with = "read::list::<_, _, 1, 20>")]
    #[schemars(length(min = 1, max = 20))]
    labels: Vec<String>,
}

impl Candidate {
    /// Reads a `parabiont-candidate/v0.1` document.
    pub fn parse(json: impl AsRef<[u8]>) -> Result<Self> {
        let document: Document =
            read::document(json.as_ref(), Reason::CandidateInvalid).map_err(|error| {
                let fix = "`parabiont candidate` makes a candidate of Markdown, a chat or looser JSON";
                error.reason().because(format!("{}; {fix}", error.message()))
            })?;
        let items: Vec<_> = document
            .items
            .into_iter()
            .map(|LabelledItem { id, kind, topic, text, labels }| CandidateItem {
                item: Item { id, kind, topic, text },
                labels,
            })
            .collect();
        if let Some(id) = first_repeat(items.iter().map(|entry| &entry.item)) {
            return Err(Reason::CandidateInvalid
                .because(format!("items: the id {id} is repeated; give each item its own")));
        }
        Ok(Self { items, report: NotesReport::default() })
    }

    /// A candidate of items that are within the limits, and have ids of their own.
    pub(crate) fn new(items: Vec<CandidateItem>, report: NotesReport) -> Self {
        Self { items, report }
    }

    /// Reads a candidate file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        read::load(path.as_ref(), MAX_OBJECT_BYTES, Self::parse)
    }

    /// The items, in the order in which they would travel.
    pub fn items(&self) -> &[CandidateItem] {
        &self.items
    }

    /// What was masked or left out, if it was read from notes.
    pub fn report(&self) -> &NotesReport {
        &self.report
    }

    /// The candidate as a `parabiont-candidate/v0.1` document, without the report.
    pub fn to_json(&self) -> String {
        let document = serde_json::json!({ "version": Version::Current, "items": self.items });
        canonical::into_string(canonical::bytes(&document))
    }

    pub(crate) fn schema() -> schemars::Schema {
        schemars::schema_for!(Document)
    }
}

impl CandidateItem {
    /// What a review approves: SHA-256 of the canonical item, labels included.
    pub fn digest(&self) -> Digest {
        let Item { id, kind, topic, text } = &self.item;
        let mut json = Vec::with_capacity(text.len() + 512);
        canonical::object(
            &mut json,
            &[("id", id), ("kind", kind), ("labels", &self.labels), ("text", text), ("topic", topic)],
        );
        Digest::of(&json)
    }
}
