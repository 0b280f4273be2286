//! The Python reference's `parabiont-delta/v0.1`: what a receiving agent proposes back.

use serde::Deserialize;
use serde_json::Value;

use super::entry::{Entries, Entry};
use crate::canonical::read;
use crate::context::{ItemId, Kind, Name, Remark, longer_than};
use crate::error::{Reason, Result, words};

const MAX_BYTES: usize = 1 << 20;

words! {
    enum Version {
        Current = "parabiont-delta/v0.1",
    }
}

words! {
    enum Status {
        Proposal = "untrusted-proposal",
    }
}

words! {
    enum Confidence {
        Verified = "verified",
        OperatorStated = "operator-stated",
        Inferred = "inferred",
        Unknown = "unknown",
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Delta {
    #[serde(rename = "version")]
    _version: Version,
    #[serde(rename = "status")]
    _status: Status,
    created_at: String,
    source_runtime: String,
    summary: String,
    #[serde(deserialize_with = "read::objects::<_, _, 1, 100>")]
    items: Vec<Proposed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Proposed {
    id: ItemId,
    kind: Kind,
    topic: Name,
    #[serde(deserialize_with = "read::list::<_, _, 1, 20>")]
    labels: Vec<Name>,
    text: String,
    #[serde(deserialize_with = "read::list::<_, _, 1, 20>")]
    provenance: Vec<String>,
    confidence: Confidence,
    #[serde(deserialize_with = "read::list::<_, _, 0, 20>")]
    supersedes: Vec<ItemId>,
}

pub(super) fn is_one(value: &Value) -> bool {
    value["version"].as_str().is_some_and(|version| version.starts_with("parabiont-delta/"))
}

pub(super) fn read(value: Value) -> Result<Entries> {
    let json = value.to_string();
    let delta = match json.len() {
        ..=MAX_BYTES => read::tracked(&json).and_then(|delta| check(&delta).map(|()| delta)),
        _ => Err("a delta is at most 1 MiB".into()),
    };
    let Delta { created_at, source_runtime, summary, items, .. } =
        delta.map_err(|fault| Reason::CandidateInvalid.because(fault))?;
    let mut notes = Entries { entries: items.into_iter().map(entry).collect(), ..Entries::default() };
    let text = format!("proposed by {source_runtime} at {created_at}: {summary}");
    notes.report.remarks.push(Remark { id: None, text });
    Ok(notes)
}

/// The rules that the types do not hold.
fn check(delta: &Delta) -> Result<(), String> {
    let within = |field: &str, text: &str, limit| match text.trim().is_empty() || longer_than(text, limit) {
        true => Err(format!("{field}: expected 1 to {limit} characters")),
        false => Ok(()),
    };
    if delta.created_at.parse::<jiff::Timestamp>().is_err()
        && delta.created_at.parse::<jiff::civil::DateTime>().is_err()
    {
        return Err("created_at: expected a date and time".into());
    }
    within("source_runtime", &delta.source_runtime, 120)?;
    within("summary", &delta.summary, 4000)?;
    for (index, item) in delta.items.iter().enumerate() {
        within(&format!("items[{index}].text"), &item.text, 3000)?;
        if item.provenance.iter().any(|source| longer_than(source, 500)) {
            return Err(format!("items[{index}].provenance: expected at most 500 characters each"));
        }
        if delta.items[..index].iter().any(|earlier| earlier.id == item.id)
            || repeats(&item.labels)
            || repeats(&item.supersedes)
        {
            return Err(format!("items[{index}]: an id or a label is repeated"));
        }
    }
    Ok(())
}

fn repeats<T: PartialEq>(list: &[T]) -> bool {
    list.iter().enumerate().any(|(index, entry)| list[..index].contains(entry))
}

fn entry(item: Proposed) -> Entry {
    let mut remarks =
        vec![format!("confidence: {}", item.confidence), format!("from: {}", item.provenance.join("; "))];
    if !item.supersedes.is_empty() {
        remarks.push(format!(
            "supersedes: {}",
            item.supersedes.iter().map(ItemId::as_str).collect::<Vec<_>>().join(", ")
        ));
    }
    let labels = item.labels.iter().map(Name::to_string).collect();
    Entry {
        kind: item.kind,
        topic: Some(item.topic),
        labels,
        remarks,
        ..Entry::new(item.id.to_string(), item.text)
    }
}
