//! Entries into items: masked first, so that no cut can hide half of a secret, and then split and named.

use std::collections::HashMap;

use super::entry::{Entries, Entry};
use super::split::pieces;
use crate::canonical::Digest;
use crate::context::{
    Candidate, CandidateItem, Item, ItemId, Masked, Name, Remark, ScreenRule, line_and_column, longer_than,
};
use crate::error::{Reason, Result};
use crate::policy::{Policy, secrets};

/// How much of an id comes from a name. The rest is room for telling ids apart.
const SLUG_BYTES: usize = 48;

/// An item, with the byte at which each of its masks stands.
struct Piece {
    item: CandidateItem,
    masks: Vec<(ScreenRule, usize)>,
}

pub(super) fn unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

pub(super) fn assemble(notes: Entries, policy: &Policy, topic: Option<Name>) -> Result<Candidate> {
    let Entries { entries, are_sections, mut report } = notes;
    let (max_items, max_chars) = (policy.max_items(), policy.max_item_chars());
    let too_much = || {
        Reason::TooManyItems.because(format!(
            "the notes do not fit the policy's {max_items} items of {max_chars} characters; share less at a time, or raise max_items or max_item_chars"
        ))
    };
    let default_topic = topic.unwrap_or_else(|| "notes".parse().expect("it is a name"));

    let (mut ids, mut all, mut total_chars) = (Ids::default(), Vec::new(), 0);
    for Entry { name, parent, kind, topic, labels, text, remarks } in entries {
        let (text, masks) = secrets::mask(&unix_line_ends(&text));
        total_chars += text.chars().filter(|c| !c.is_whitespace()).count();
        if total_chars > max_items * max_chars {
            return Err(too_much());
        }
        let labels = labelled(labels, policy);
        let (mut masks, mut first_id) = (masks.into_iter().peekable(), None);
        for (index, range) in pieces(&text, max_chars).into_iter().enumerate() {
            let id = match first_id {
                None => *first_id.insert(ids.first(&name, parent.as_deref(), are_sections)),
                Some(first) => ids.unique(format!("{first:.SLUG_BYTES$}-part-{}", index + 1)),
            };
            let item =
                Item { id, kind, topic: topic.unwrap_or(default_topic), text: text[range.clone()].into() };
            let masks = std::iter::from_fn(|| masks.next_if(|mask| mask.range.start < range.end));
            let masks = masks.map(|mask| (mask.rule, mask.range.start - range.start)).collect();
            all.push(Piece { item: CandidateItem { item, labels: labels.clone() }, masks });
        }
        report.remarks.extend(remarks.into_iter().map(|text| Remark { id: first_id, text }));
    }

    if are_sections && all.len() > max_items {
        all = joined(all, max_chars);
    }
    if all.is_empty() {
        return Err(Reason::CandidateInvalid.because("the notes have no text that could be shared"));
    }
    if all.len() > max_items {
        return Err(too_much());
    }
    for Piece { item: CandidateItem { item, .. }, masks } in &all {
        report.masked.extend(masks.iter().map(|&(rule, at)| {
            let (line, column) = line_and_column(&item.text, at);
            Masked { id: item.id, rule, line, column }
        }));
    }
    report.remarks.iter_mut().for_each(|remark| remark.text = secrets::mask(&remark.text).0);
    Ok(Candidate::new(all.into_iter().map(|piece| piece.item).collect(), report))
}

/// The given labels, with any required one spelled as the policy does, or else the required ones.
fn labelled(given: Vec<String>, policy: &Policy) -> Vec<String> {
    if given.is_empty() {
        return policy.required_labels().map(Into::into).collect();
    }
    let respelled = |label: String| {
        policy
            .required_labels()
            .find(|required| required.eq_ignore_ascii_case(&label))
            .map_or(label, Into::into)
    };
    given.into_iter().map(respelled).collect()
}

/// Lets neighbouring sections share an item, where there are more of them than a capsule may have items.
fn joined(pieces: Vec<Piece>, max_chars: usize) -> Vec<Piece> {
    let mut joined: Vec<Piece> = Vec::new();
    for piece in pieces {
        let text = &piece.item.item.text;
        let room = max_chars.saturating_sub(text.chars().count() + 2);
        match joined.last_mut().filter(|last| !longer_than(&last.item.item.text, room)) {
            Some(last) => {
                let shift = last.item.item.text.len() + 2;
                last.item.item.text.extend(["\n\n", text]);
                last.masks.extend(piece.masks.iter().map(|&(rule, at)| (rule, at + shift)));
            }
            None => joined.push(piece),
        }
    }
    joined
}

/// The ids that are taken, each with the last number that was tried after it.
#[derive(Default)]
struct Ids(HashMap<String, usize>);

impl Ids {
    /// The id of an entry's first item. It depends on others only if one of them has the same name.
    fn first(&mut self, name: &str, parent: Option<&str>, is_heading: bool) -> ItemId {
        let slug = |name: &str| if is_heading { slug(name).to_ascii_lowercase() } else { slug(name) };
        let own = slug(name);
        self.unique(match parent {
            Some(parent) if self.0.contains_key(&own) => format!("{:.24}-{own:.30}", slug(parent)),
            _ => own,
        })
    }

    fn unique(&mut self, wanted: String) -> ItemId {
        let mut id = wanted.clone();
        while self.0.contains_key(&id) {
            let number = self.0.get_mut(&wanted).expect("it was the first to be found taken");
            *number += 1;
            id = format!("{wanted:.54}-{number}");
        }
        self.0.insert(id.clone(), 1);
        id.parse().expect("it has 1 to 64 ASCII letters, digits and hyphens")
    }
}

/// A name's ASCII letters and digits, with hyphens between its words. One that has none goes by its digest.
fn slug(name: &str) -> String {
    let (name, _) = secrets::mask(name);
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug = format!("{:.SLUG_BYTES$}", words.collect::<Vec<_>>().join("-"));
    if slug.is_empty() || !secrets::find(&slug).is_empty() {
        return format!("note-{:.8}", Digest::of(name.as_bytes()));
    }
    slug.trim_end_matches('-').into()
}
