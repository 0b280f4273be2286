//! Showing items to their reviewer, and asking which of them may travel.

use std::io;

use parabiont::{CandidateItem, Item, ItemId, LeftOut, NotesReport, Reason, Result, Withheld};
use serde_json::json;

use crate::output::{Output, count, item_lines};

/// Up to this many items are asked about one by one.
const FEW: usize = 5;

/// An item that is up for review.
pub trait Proposed {
    fn item(&self) -> &Item;

    /// All that its reviewer sees of it.
    fn shown(&self) -> Vec<String> {
        item_lines(self.item(), "")
    }
}

impl Proposed for CandidateItem {
    fn item(&self) -> &Item {
        &self.item
    }

    fn shown(&self) -> Vec<String> {
        item_lines(&self.item, &format!(", labelled {}", json!(self.labels)))
    }
}

#[cfg(feature = "store")]
impl Proposed for parabiont::DraftItem {
    fn item(&self) -> &Item {
        &self.item
    }
}

pub fn withheld_line(Withheld { id, reason, advice, .. }: &Withheld) -> String {
    format!("withheld {id} ({reason}): {advice}")
}

/// What was masked and left out, and what else the notes say for a reviewer.
pub fn report_lines(report: &NotesReport) -> Vec<String> {
    let masked =
        report.masked.iter().map(|it| format!("masked {} in {}, line {}", it.rule.noun(), it.id, it.line));
    let LeftOut { system, tool, thinking, other, .. } = report.left_out;
    let parts =
        [(system, "system message"), (tool, "tool part"), (thinking, "thinking part"), (other, "other part")];
    let left_out = parts
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| format!("left out {}", count(number, noun)));
    let remarks = report
        .remarks
        .iter()
        .map(|it| format!("about {}: {}", it.id.as_ref().map_or("these notes", ItemId::as_str), it.text));
    masked.chain(left_out).chain(remarks).collect()
}

/// Shows the items on the terminal, and returns the ids of those that are approved.
pub fn ask(items: &[&impl Proposed], out: &Output) -> Result<Vec<ItemId>> {
    if items.len() <= FEW {
        return ask_each(items, out);
    }
    for (index, entry) in items.iter().enumerate() {
        let mut lines = entry.shown();
        lines[1].insert_str(0, &format!("{}. ", index + 1));
        lines.iter().for_each(|line| out.note(line));
    }
    loop {
        let reply = answer(&format!(
            "\nApprove these {} items? [y]es, [N]o, [e]ach in turn, or all `but 3 7-9 ID`:",
            items.len()
        ))?;
        let dropped = match reply.to_ascii_lowercase().as_str() {
            "y" | "yes" => Some(Vec::new()),
            "" | "n" | "no" => return Ok(Vec::new()),
            "e" | "each" => return ask_each(items, out),
            // Ids keep their case, so they are taken from the reply as it was typed.
            lower if lower.trim_start_matches("all ").starts_with("but ") => {
                lower.find("but ").and_then(|at| dropped(items, &reply[at + "but ".len()..]))
            }
            _ => None,
        };
        match dropped {
            Some(dropped) => {
                return Ok(items
                    .iter()
                    .map(|entry| entry.item().id)
                    .filter(|id| !dropped.contains(id))
                    .collect());
            }
            None => out.note("that is none of the answers, or names an item that is not here"),
        }
    }
}

/// The items that are named by number, range or id, unless one of the names is wrong.
fn dropped(items: &[&impl Proposed], named: &str) -> Option<Vec<ItemId>> {
    let mut ids = Vec::new();
    for name in named.split([' ', ',']).filter(|name| !name.is_empty()) {
        let (first, last) = name.split_once('-').unwrap_or((name, name));
        match (first.parse::<usize>(), last.parse::<usize>()) {
            (Ok(first), Ok(last)) if first <= last => {
                ids.extend(items.get(first.checked_sub(1)?..last)?.iter().map(|entry| entry.item().id))
            }
            _ => ids.push(items.iter().find(|entry| entry.item().id.as_str() == name)?.item().id),
        }
    }
    Some(ids).filter(|ids| !ids.is_empty())
}

fn ask_each(items: &[&impl Proposed], out: &Output) -> Result<Vec<ItemId>> {
    let mut approved = Vec::new();
    for entry in items {
        entry.shown().iter().for_each(|line| out.note(line));
        if yes_or_no(&format!("Approve {}? [y/N]", entry.item().id))? {
            approved.push(entry.item().id);
        }
    }
    Ok(approved)
}

fn yes_or_no(question: &str) -> Result<bool> {
    loop {
        match answer(question)?.to_lowercase().as_str() {
            "y" | "yes" => return Ok(true),
            "" | "n" | "no" => return Ok(false),
            _ => {}
        }
    }
}

fn answer(question: &str) -> Result<String> {
    eprint!("{question} ");
    match io::stdin().lines().next() {
        Some(Ok(line)) => Ok(line.trim().into()),
        _ => Err(Reason::ArgumentInvalid.because("the review was broken off, so nothing was approved")),
    }
}
