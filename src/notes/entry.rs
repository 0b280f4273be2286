//! What every reader of notes gives.

use crate::context::{Kind, Name, NotesReport};

/// One item to be, before it is masked, split and given its id.
pub(super) struct Entry {
    /// What its id is made from.
    pub name: String,
    /// What tells it from an earlier entry of the same name, such as the heading above it.
    pub parent: Option<String>,
    pub kind: Kind,
    /// The default topic, unless it is given.
    pub topic: Option<Name>,
    /// The policy's required labels, unless any are given.
    pub labels: Vec<String>,
    pub text: String,
    pub remarks: Vec<String>,
}

impl Entry {
    pub fn new(name: String, text: String) -> Self {
        Self {
            name,
            parent: None,
            kind: Kind::Fact,
            topic: None,
            labels: Vec::new(),
            text,
            remarks: Vec::new(),
        }
    }
}

#[derive(Default)]
pub(super) struct Entries {
    pub entries: Vec<Entry>,
    /// Whether they are the parts of one text, so that neighbours may share an item.
    pub are_sections: bool,
    pub report: NotesReport,
}
