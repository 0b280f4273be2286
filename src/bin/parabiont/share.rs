//! Sending from a home: `share`, `approve` and `withdraw`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use parabiont::interface::format_time;
use parabiont::{Draft, Home, Name, Reason, Result, ShareOptions, ShareStatus};
use serde::Deserialize;
use serde_json::json;

use crate::args::{parsed, read};
use crate::asking::{ask, report_lines, withheld_line};
use crate::home_args::{HomeArg, seconds};
use crate::output::{Exit, Output, count};
use crate::review::NotesArgs;

/// Review a file of notes, and share it or update its share
#[derive(Args)]
pub struct Share {
    /// Markdown, text, chat messages or a model's JSON
    #[arg(required_unless_present = "to")]
    file: Option<PathBuf>,
    /// The peers to share with; an update also goes to all that hold the share
    #[arg(long, value_name = "PEER", num_args = 1.., value_delimiter = ',')]
    to: Vec<String>,
    /// What to call the share [default: the file's stem, in lower case]
    #[arg(long, value_parser = parsed::<Name>)]
    name: Option<Name>,
    /// How long the approval lasts, 30d at most [default: 8h, or as long as the last one]
    #[arg(long = "for", value_name = "TIME", value_parser = seconds)]
    seconds: Option<u32>,
    #[command(flatten)]
    notes: NotesArgs,
    /// Approve every item, without asking
    #[arg(long)]
    approve_all: bool,
    #[command(flatten)]
    home: HomeArg,
}

impl Share {
    pub fn run(mut self, out: &Output) -> Exit {
        // A file that follows --to has been taken for one more peer.
        let last = (self.file.is_none() && self.to.len() > 1).then(|| self.to.pop()).flatten();
        let Some(file) = self.file.or(last.map(Into::into)) else {
            return Err(Reason::ArgumentInvalid.because("say which file to share"));
        };
        let (home, notes) = (self.home.open()?, self.notes.options());
        let options = ShareOptions {
            to: self.to,
            name: self.name,
            for_seconds: self.seconds,
            format: notes.format,
            topic: notes.topic,
        };
        let draft = match file == Path::new("-") {
            true => home.propose_notes(read(&file)?, &options),
            false => home.propose(&file, &options),
        }?;
        report_shares(out, review(out, &home, &draft, self.approve_all), lapse_warning)
    }
}

/// Review the drafts that wait, and share them
#[derive(Args)]
pub struct Approve {
    /// The share's name, or the draft's id [default: each draft that waits]
    name: Option<String>,
    /// Approve every item, without asking
    #[arg(long)]
    approve_all: bool,
    #[command(flatten)]
    home: HomeArg,
}

impl Approve {
    pub fn run(self, out: &Output) -> Exit {
        let home = self.home.open()?;
        let drafts = match &self.name {
            Some(name) => vec![home.draft_named(name)?],
            None => home.drafts()?,
        };
        // One draft that fails does not hold up the others.
        let (mut shares, mut failure) = (Vec::new(), None);
        for draft in &drafts {
            match review(out, &home, draft, self.approve_all) {
                Ok(shared) => shares.extend(shared),
                Err(error) => {
                    failure.replace(error).iter().for_each(|earlier| out.note(&earlier.to_string()))
                }
            }
        }
        match failure {
            Some(error) => {
                shares.iter().for_each(|share| out.note(&share.to_string()));
                report_shares(out, Err(error), lapse_warning)
            }
            None if drafts.is_empty() => report_shares(out, Ok(shares), |_| vec!["no draft waits".into()]),
            None => report_shares(out, Ok(shares), lapse_warning),
        }
    }
}

/// Take a share back
#[derive(Args)]
pub struct Withdraw {
    /// The share's name
    name: String,
    /// Only from this peer
    #[arg(long, value_name = "PEER")]
    to: Option<String>,
    #[command(flatten)]
    home: HomeArg,
}

impl Withdraw {
    pub fn run(self, out: &Output) -> Exit {
        report_shares(out, self.home.open()?.withdraw(&self.name, self.to.as_deref()), |shares| {
            Vec::from_iter(
                shares.is_empty().then(|| format!("{}: erased its draft; nothing had been sent", self.name)),
            )
        })
    }
}

/// Shows a draft to its reviewer, and approves what they choose.
fn review(out: &Output, home: &Home, draft: &Draft, approve_all: bool) -> Result<Vec<ShareStatus>> {
    report_lines(&draft.report).iter().for_each(|line| out.note(line));
    for item in &draft.withheld {
        let whose = item.peer.map_or("this home".into(), |peer| peer.to_string());
        out.note(&format!("by the policy of {whose}, {}", withheld_line(&item.withheld)));
    }
    if approve_all {
        return home.approve_all(&draft.id);
    }
    if !io::stdin().is_terminal() || out.is_json() {
        return Err(draft.still_waits("there is no terminal to ask"));
    }
    let (new, unchanged): (Vec<_>, Vec<_>) = draft.items.iter().partition(|entry| entry.is_new);
    let peers: Vec<_> = draft.to.iter().map(Name::as_str).collect();
    let (name, peers, new_items) = (draft.name, peers.join(", "), count(new.len(), "new item"));
    out.note(&format!("{name}, for {peers}: {new_items}, and {} unchanged", unchanged.len()));
    let mut ids = ask(&new, out)?;
    if ids.is_empty() && !new.is_empty() {
        return Err(draft.still_waits("no item was approved"));
    }
    ids.extend(unchanged.iter().map(|entry| entry.item.id));
    home.approve(&draft.id, &ids)
}

fn lapse_warning(shares: &[ShareStatus]) -> Vec<String> {
    let first = shares.iter().filter(|share| share.will_lapse).map(|share| share.lapses_at).min();
    let warn = |at| {
        format!(
            "it lapses at {} unless `parabiont sync` runs here; --watch keeps that going",
            format_time(at)
        )
    };
    first.map(warn).into_iter().collect()
}

/// Prints how each share stands, also when some have not been delivered, and then the remarks.
pub fn report_shares(
    out: &Output,
    result: Result<Vec<ShareStatus>>,
    remarks: impl FnOnce(&[ShareStatus]) -> Vec<String>,
) -> Exit {
    match result {
        Ok(shares) => out.report(&json!({ "shares": shares }), || {
            shares.iter().map(ToString::to_string).chain(remarks(&shares))
        }),
        Err(error) if error.reason() == Reason::Undelivered => {
            let shares = error.detail("shares").and_then(|list| Vec::<ShareStatus>::deserialize(list).ok());
            shares
                .iter()
                .filter(|all| all.len() > 1)
                .flatten()
                .for_each(|share| out.note(&share.to_string()));
            Err(error)
        }
        Err(error) => Err(error),
    }
}
