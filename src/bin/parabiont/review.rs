//! `review`: showing a candidate, and writing down what the operator approves.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use parabiont::{Candidate, CandidateItem, Reason, Result, Review};
use serde_json::json;

use crate::args::load;
use crate::destination::{Destination, Document};
use crate::output::{Exit, Output, count, item_lines};

/// Show a candidate's items, and record which of them you approve
#[derive(Args)]
pub struct ReviewCommand {
    /// The items that the sender proposes
    candidate: PathBuf,
    /// The ids to approve; without this, each item is shown, and a terminal is asked
    #[arg(long, value_name = "ID", num_args = 1..)]
    approve: Option<Vec<String>>,
    #[command(flatten)]
    destination: Destination,
}

impl ReviewCommand {
    pub fn run(self, out: &Output) -> Exit {
        self.destination.check(Document::Review, &[&self.candidate])?;
        let candidate = load(&self.candidate, Candidate::parse)?;
        let mut ids = match self.approve {
            Some(ids) => ids,
            None if io::stdin().is_terminal() && !out.is_json() => ask(&candidate, out)?,
            None => {
                let shown = || {
                    out.report(&json!({ "items": candidate.items() }), || {
                        candidate.items().iter().flat_map(lines)
                    })
                };
                if self.destination.out.is_none() {
                    return shown();
                }
                if !out.is_json() {
                    shown()?;
                }
                return Err(Reason::ArgumentInvalid.because(
                    "there is no terminal to ask, so nothing was approved; name the items with --approve",
                ));
            }
        };
        ids.sort_unstable();
        ids.dedup();
        let review = Review::approve(&candidate, &ids)?;
        let summary = format!("approved {} of {}", ids.len(), count(candidate.items().len(), "item"));
        self.destination.deliver(out, "review", &review.to_json(), json!({ "approved": ids }), vec![summary])
    }
}

fn lines(entry: &CandidateItem) -> Vec<String> {
    item_lines(&entry.item, &format!(", labelled {}", json!(entry.labels)))
}

fn ask(candidate: &Candidate, out: &Output) -> Result<Vec<String>> {
    let (mut approved, mut answers) = (Vec::new(), io::stdin().lines());
    for entry in candidate.items() {
        lines(entry).iter().for_each(|line| out.note(line));
        eprint!("Approve {}? [y/N] ", entry.item.id);
        let Some(Ok(answer)) = answers.next() else {
            return Err(Reason::ArgumentInvalid.because("the review was broken off, so nothing was written"));
        };
        if ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
            approved.push(entry.item.id.to_string());
        }
    }
    Ok(approved)
}
