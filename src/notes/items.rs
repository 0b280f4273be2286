//! Items as a model writes them. Spelling is forgiven, nothing is guessed, and all problems come at once.

use serde_json::Value;

use super::entry::{Entries, Entry};
use crate::context::{Kind, Name};
use crate::error::{Reason, Result, Spelled};
use crate::policy::secrets;

const MAX_LABELS: usize = 20;
const MAX_PROBLEMS: usize = 500;

pub(super) fn read(value: &Value) -> Result<Entries> {
    let (mut entries, mut problems) = (Vec::new(), Vec::new());
    for (index, item) in listed(value, &mut problems).iter().enumerate() {
        let mut own = Vec::new();
        entries.push(entry(item, index + 1, &mut own));
        problems.extend(own.iter().map(|problem| format!("item {}: {problem}", index + 1)));
    }
    problems.truncate(MAX_PROBLEMS);
    match &problems[..] {
        [] => Ok(Entries { entries, ..Entries::default() }),
        [only] => Err(Reason::CandidateInvalid.because(only).with("problems", problems)),
        all => Err(Reason::CandidateInvalid
            .because(format!("{} problems: {}", all.len(), all.join("; ")))
            .with("problems", problems)),
    }
}

/// The items of a list, of a document that has `items`, or of one item alone.
fn listed<'a>(value: &'a Value, problems: &mut Vec<String>) -> &'a [Value] {
    let Some(document) =
        value.as_object().filter(|document| document.keys().any(|key| plain(key) == "items"))
    else {
        return value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    };
    let mut items = None;
    for (key, field) in document {
        match (plain(key).as_str(), field) {
            ("items", Value::Array(list)) if items.is_none() => items = Some(list.as_slice()),
            ("items", _) => problems.push("items: expected one list".into()),
            ("version" | "$schema", _) => {}
            _ => problems.push(format!("{} is unknown here; expected version and items", unknown(key))),
        }
    }
    items.unwrap_or_default()
}

fn entry(item: &Value, number: usize, problems: &mut Vec<String>) -> Entry {
    let mut entry = Entry::new(format!("item-{number}"), item.as_str().unwrap_or_default().into());
    let mut seen = Vec::new();
    for (key, field) in item.as_object().into_iter().flatten().filter(|(_, field)| !field.is_null()) {
        let (name, text) = (plain(key), field.as_str());
        let problem = match name.as_str() {
            _ if seen.contains(&name) => Some("it is given twice".into()),
            "id" if text.is_some_and(|id| id.trim().is_empty()) => None,
            "id" => put(
                &mut entry.name,
                text.map(Into::into).or(field.as_i64().map(|id| id.to_string())),
                "a string",
            ),
            "kind" => {
                put(&mut entry.kind, text.and_then(|kind| Kind::from_text(&plain(kind))), &Kind::spelling())
            }
            "topic" => put(
                &mut entry.topic,
                text.and_then(|topic| Name::from_text(&plain(topic))).map(Some),
                "1 to 64 ASCII letters, digits, hyphens or spaces",
            ),
            "labels" => put(&mut entry.labels, labels(field), "a list of at most 20 strings"),
            "text" => put(&mut entry.text, text.map(Into::into), "a string"),
            _ => {
                problems
                    .push(format!("{} is unknown; expected id, kind, topic, labels and text", unknown(key)));
                continue;
            }
        };
        problems.extend(problem.map(|problem| format!("{name}: {problem}")));
        seen.push(name);
    }
    if entry.text.trim().is_empty() && problems.iter().all(|problem| !problem.starts_with("text:")) {
        problems.push("it has no text".into());
    }
    entry
}

/// Sets a field to a value that could be read, or else says what was expected.
fn put<T>(field: &mut T, value: Option<T>, expected: &str) -> Option<String> {
    let Some(value) = value else { return Some(format!("expected {expected}")) };
    *field = value;
    None
}

fn labels(field: &Value) -> Option<Vec<String>> {
    let given = field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice);
    let lists = given.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?;
    let labels =
        lists.iter().flat_map(|list| list.split(',')).map(str::trim).filter(|label| !label.is_empty());
    Some(labels.map(Into::into).collect::<Vec<_>>()).filter(|labels| labels.len() <= MAX_LABELS)
}

/// In lower case, with hyphens between the words.
fn plain(name: &str) -> String {
    let words = name.split(|c: char| c.is_whitespace() || c == '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

/// Names a key, unless it could be a note or a secret.
fn unknown(key: &str) -> String {
    let is_a_word = key.len() <= 24
        && key.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
        && secrets::find(key).is_empty();
    if is_a_word { format!("the field `{key}`") } else { "a field".into() }
}
