//! Whether a label is a denied one, however either is spelled.

use std::collections::HashSet;

use super::handle::Policy;

/// The spellings of a policy's denied labels.
#[derive(Debug)]
pub(super) struct Denied(HashSet<String>);

impl Denied {
    pub fn of(policy: &Policy) -> Self {
        let mut denied: HashSet<_> =
            policy.denied_labels().iter().flat_map(|label| readings(label)).collect();
        // A part of a denied phrase, as in "not technical", must not deny what every item has to have.
        for required in policy.required_labels().flat_map(readings) {
            if policy.denied_labels().iter().all(|label| squashed(label) != required) {
                denied.remove(&required);
            }
        }
        Self(denied)
    }

    pub fn includes(&self, label: &str) -> bool {
        readings(label).any(|reading| self.0.contains(&reading))
    }
}

/// All that a label may be meant as: itself, each entry if it is a list, and each of its words.
fn readings(label: &str) -> impl Iterator<Item = String> {
    let is_separator = |c| matches!(c, ',' | ';' | '|' | '/' | '+' | '&' | '\n' | '，' | '、');
    let words = label.split(move |c: char| is_separator(c) || c.is_whitespace());
    let parts = label.split(is_separator).chain(words).map(squashed).filter(|part| !part.is_empty());
    [squashed(label)].into_iter().chain(parts)
}

/// Only the letters and digits, in lower case and at their usual width. A label that has none stays as it is.
fn squashed(label: &str) -> String {
    let narrow = |c| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(c) - 0xfee0) as u8),
        _ => c,
    };
    let letters: String =
        label.chars().map(narrow).flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect();
    if letters.is_empty() { label.trim().into() } else { letters }
}
