//! Choosing the reader.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use super::assemble::{assemble, unix_line_ends};
use super::entry::Entries;
use super::{chat, delta, items, json, markdown};
use crate::canonical::read::{self, MAX_OBJECT_BYTES};
use crate::context::{Candidate, Name, Remark};
use crate::error::{Reason, Result, words};
use crate::policy::Policy;

words! {
    /// A way of writing notes.
    pub enum NotesFormat {
        /// Markdown, which gives an item for each section.
        Markdown = "markdown",
        /// Plain text, which is read as Markdown is.
        Text = "text",
        /// Whichever of the next three the JSON is.
        Json = "json",
        /// Chat messages in OpenAI's or Anthropic's shape, which give an item for each user or assistant text.
        Chat = "chat",
        /// Items as a model writes them.
        Items = "items",
        /// A `parabiont-delta/v0.1` file of the Python reference.
        Delta = "delta",
    }
}

/// Options of reading notes.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NotesOptions {
    /// How they are written. By default a file's extension says, and else whether they begin as JSON does.
    pub format: Option<NotesFormat>,
    /// The topic of the items that name none; `notes` by default.
    pub topic: Option<Name>,
}

impl Candidate {
    /// Makes items of notes, with secrets masked and within the policy's sizes. They still need a review.
    pub fn from_notes(notes: impl AsRef<[u8]>, policy: &Policy, options: &NotesOptions) -> Result<Self> {
        let text = read::text(notes.as_ref(), MAX_OBJECT_BYTES, Reason::CandidateInvalid)?;
        if text.contains('\0') {
            return Err(Reason::CandidateInvalid
                .because("this has a NUL, so it is not text, or is UTF-16 with no mark; save it as UTF-8"));
        }
        let format = match options.format {
            Some(format) => format,
            None if !text.trim().contains(char::is_whitespace)
                && !text.contains("://")
                && NotesFormat::of_file(text.trim().as_ref()).is_some() =>
            {
                return Err(Reason::ArgumentInvalid.because(
                    "these notes look like the name of a file; give the file as a path, or give its content",
                ));
            }
            None if json::begins(&text) => NotesFormat::Json,
            None => NotesFormat::Markdown,
        };
        let entries = match format {
            NotesFormat::Markdown | NotesFormat::Text => prose(&unix_line_ends(&text)),
            _ => match (format, json::parse(&text)?) {
                (NotesFormat::Chat, value) => chat::read(&value)?,
                (NotesFormat::Delta, value) => delta::read(value)?,
                (NotesFormat::Json, value) if delta::is_one(&value) => delta::read(value)?,
                (NotesFormat::Json, value) if chat::is_one(&value) => chat::read(&value)?,
                (_, value) => items::read(&value)?,
            },
        };
        assemble(entries, policy, options.topic)
    }

    /// [`Self::from_notes`], of a file.
    pub fn from_notes_file(path: impl AsRef<Path>, policy: &Policy, options: &NotesOptions) -> Result<Self> {
        let options = NotesOptions {
            format: options.format.or(NotesFormat::of_file(path.as_ref())),
            ..options.clone()
        };
        read::load(path.as_ref(), MAX_OBJECT_BYTES, |notes| Self::from_notes(notes, policy, &options))
    }
}

/// Reads Markdown, and warns if it looks like JSON notes, whose labels and roles then keep nothing back.
fn prose(text: &str) -> Entries {
    let mut notes = markdown::read(text);
    let has_marks = text.contains("\"labels\"") || text.contains("\"role\"");
    if has_marks && json::parse(text).is_ok_and(|value| chat::is_one(&value) || items::read(&value).is_ok()) {
        let text = "they hold JSON items or messages and were read as prose, so no label or role keeps anything back; give the format json if that was not meant";
        notes.report.remarks.push(Remark { id: None, text: text.into() });
    }
    notes
}

impl NotesFormat {
    pub(crate) fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "md" | "markdown" | "mdx" => Some(NotesFormat::Markdown),
            "txt" | "text" | "rst" | "log" => Some(NotesFormat::Text),
            "json" | "jsonl" | "ndjson" => Some(NotesFormat::Json),
            _ => None,
        }
    }
}
