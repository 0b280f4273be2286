//! `candidate` and `review`: making items of notes, and writing down which of them are approved.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use parabiont::{Candidate, Name, NotesFormat, NotesOptions, Policy, Reason, Review};
use serde_json::json;

use crate::args::{load, one_of, parsed, read};
use crate::asking::{Proposed, ask, report_lines, withheld_line};
use crate::destination::{Destination, Document};
use crate::output::{Exit, Output, count};

// How a file of notes is read.
#[derive(Args)]
pub struct NotesArgs {
    /// How the notes are written [default: by the file's extension]
    #[arg(long, value_parser = one_of(NotesFormat::ALL, NotesFormat::as_str))]
    format: Option<NotesFormat>,
    /// The topic of the items that name none [default: notes]
    #[arg(long, value_parser = parsed::<Name>)]
    topic: Option<Name>,
}

impl NotesArgs {
    pub fn options(&self) -> NotesOptions {
        NotesOptions { format: self.format, topic: self.topic }
    }
}

/// Make items of notes, with secrets masked
#[derive(Args)]
pub struct CandidateCommand {
    /// Markdown, text, chat messages, a model's JSON, or a delta file
    file: PathBuf,
    /// The policy, whose sizes the items are cut to
    #[arg(long, value_name = "FILE")]
    policy: PathBuf,
    #[command(flatten)]
    notes: NotesArgs,
    #[command(flatten)]
    destination: Destination,
}

impl CandidateCommand {
    pub fn run(self, out: &Output) -> Exit {
        self.destination.check(Document::Candidate, &[&self.file, &self.policy])?;
        let (policy, options) = (load(&self.policy, Policy::parse)?, self.notes.options());
        let candidate = match self.file == Path::new("-") {
            true => Candidate::from_notes(read(&self.file)?, &policy, &options),
            false => Candidate::from_notes_file(&self.file, &policy, &options),
        }?;
        let withheld: Vec<_> = policy.objections(&candidate).into_iter().flatten().collect();
        let ids: Vec<_> = candidate.items().iter().map(|entry| entry.item.id).collect();

        let mut lines = report_lines(candidate.report());
        lines.extend(withheld.iter().map(|item| format!("would be {}", withheld_line(item))));
        lines.push(format!("made {}; review them next", count(ids.len(), "item")));
        let mut value = json!(candidate.report());
        (value["items"], value["withheld"]) = (json!(ids), json!(withheld));
        self.destination.deliver(out, "candidate", &candidate.to_json(), value, lines)
    }
}

/// Show a candidate's items, and record which of them you approve
#[derive(Args)]
pub struct ReviewCommand {
    /// The items that the sender proposes
    candidate: PathBuf,
    /// The ids to approve; without this, the items are shown, and a terminal is asked
    #[arg(long, value_name = "ID", num_args = 1..)]
    approve: Option<Vec<String>>,
    /// Approve every item, without asking
    #[arg(long, conflicts_with = "approve")]
    approve_all: bool,
    /// Say first what this policy would withhold, and do not ask about that
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    destination: Destination,
}

impl ReviewCommand {
    pub fn run(self, out: &Output) -> Exit {
        let inputs: Vec<_> = self.policy.iter().chain([&self.candidate]).map(PathBuf::as_path).collect();
        self.destination.check(Document::Review, &inputs)?;
        let candidate = load(&self.candidate, Candidate::parse)?;
        let objections = match &self.policy {
            Some(policy) => load(policy, Policy::parse)?.objections(&candidate),
            None => vec![None; candidate.items().len()],
        };
        let passing = candidate.items().iter().zip(&objections).filter(|(_, objection)| objection.is_none());
        let passing: Vec<_> = passing.map(|(entry, _)| entry).collect();
        let withheld: Vec<_> = objections.iter().flatten().collect();
        withheld.iter().for_each(|item| out.note(&format!("will be {}", withheld_line(item))));

        let mut ids = match self.approve {
            Some(ids) => ids,
            None if self.approve_all => {
                candidate.items().iter().map(|entry| entry.item.id.to_string()).collect()
            }
            None if io::stdin().is_terminal() && !out.is_json() => {
                ask(&passing, out)?.iter().map(ToString::to_string).collect()
            }
            None => {
                let value = json!({ "items": passing, "withheld": withheld });
                let show = || out.report(&value, || passing.iter().flat_map(|entry| entry.shown()));
                if self.destination.out.is_none() {
                    return show();
                }
                if !out.is_json() {
                    show()?;
                }
                return Err(Reason::ArgumentInvalid.because(
                    "there is no terminal to ask, so nothing was approved; give --approve with the ids, or --approve-all",
                ));
            }
        };
        ids.sort_unstable();
        ids.dedup();
        let review = Review::approve(&candidate, &ids)?;
        let summary = format!("approved {} of {}", ids.len(), count(candidate.items().len(), "item"));
        let value = json!({ "approved": ids, "withheld": withheld });
        self.destination.deliver(out, "review", &review.to_json(), value, vec![summary])
    }
}
