//! Looking into a home: `context` and `status`.

use clap::Args;
use parabiont::interface::format_time;
use parabiont::{
    ContextOptions, Holding, Lapsed, Name, PeerStatus, Reason, ShareStatus, Status, StatusOptions,
    WaitingDraft,
};

use crate::args::parsed;
use crate::home_args::{HomeArg, seconds};
use crate::output::{Exit, Output, count};

/// Print what peers have shared, as one block for a prompt
#[derive(Args)]
pub struct Context {
    /// Only what this peer has shared; repeat it for several
    #[arg(long, value_name = "PEER", value_delimiter = ',')]
    from: Option<Vec<String>>,
    /// Keep the block within this size; each share gets a fair part
    #[arg(long, value_name = "N")]
    max_bytes: Option<usize>,
    /// Who gets it, for `status` and the history [default: the home's name]
    #[arg(long, value_name = "NAME")]
    consumer: Option<String>,
    #[command(flatten)]
    home: HomeArg,
}

impl Context {
    pub fn run(self, out: &Output) -> Exit {
        let options = ContextOptions {
            senders: self.from,
            lines: None,
            max_bytes: self.max_bytes,
            consumer: self.consumer,
        };
        let context = self.home.open()?.context(&options)?;
        if out.is_json() {
            return out.report(&context, Vec::new);
        }
        for item in &context.omitted {
            item.denied
                .iter()
                .for_each(|why| out.note(&format!("left out {} from {}: {why}", item.id, item.sender)));
        }
        match context.omitted.iter().filter(|item| item.denied.is_none()).count() {
            0 => {}
            number => out.note(&format!("left out {} to fit --max-bytes", count(number, "item"))),
        }
        context.lapsed.iter().for_each(|lapsed| out.note(&lapsed_line(lapsed)));
        if context.text.is_empty() {
            out.note("nothing is shared with this home now");
        }
        out.raw(&context.text)
    }
}

/// Say what a home has shared, holds, waits for and has refused
#[derive(Args)]
pub struct StatusCommand {
    /// Of what it holds, only what this consumer has been given
    #[arg(long, value_name = "NAME")]
    consumer: Option<String>,
    /// Only the refusals for this reason
    #[arg(long, value_parser = parsed::<Reason>)]
    reason: Option<Reason>,
    /// How far back to list refusals [default: 1d]
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    within: Option<u32>,
    #[command(flatten)]
    home: HomeArg,
}

impl StatusCommand {
    pub fn run(self, out: &Output) -> Exit {
        let options =
            StatusOptions { consumer: self.consumer, reason: self.reason, within_seconds: self.within };
        let status = self.home.open()?.status(&options)?;
        out.report(&status, || status_lines(&status))
    }
}

fn status_lines(status: &Status) -> Vec<String> {
    let mut lines = vec![
        format!("{}, at {}", status.name, status.address),
        format!("fingerprint  {}", status.fingerprint),
        format!("last sync    {}", status.synced_at.map_or("never".into(), format_time)),
    ];
    let early = (status.early > 0)
        .then(|| format!("{} in the inbox, dated ahead of this clock", count(status.early, "file")));
    let refused =
        status.refused.iter().map(|it| format!("{}  {}: {}", format_time(it.at), it.reason, it.advice));
    let sections: [(&str, Vec<String>); 6] = [
        ("Problems", status.problems.clone()),
        ("Peers", status.peers.iter().map(peer_line).collect()),
        ("Shared", status.shares.iter().map(share_line).collect()),
        (
            "Held",
            status.held.iter().flat_map(held_lines).chain(status.lapsed.iter().map(lapsed_line)).collect(),
        ),
        ("Waiting", status.drafts.iter().map(draft_line).chain(early).collect()),
        ("Refused", refused.collect()),
    ];
    for (title, entries) in sections.into_iter().filter(|(_, entries)| !entries.is_empty()) {
        lines.extend([String::new(), title.into()]);
        lines.extend(entries.iter().map(|entry| format!("  {entry}")));
    }
    lines
}

fn peer_line(PeerStatus { name, fingerprint, address, problem, .. }: &PeerStatus) -> String {
    let fingerprint = fingerprint.as_ref().map_or("no key", |fingerprint| fingerprint.as_str());
    format!("{name}  {fingerprint:.16}  {}", problem.as_ref().unwrap_or(address))
}

fn share_line(share: &ShareStatus) -> String {
    match share.will_lapse && share.state != parabiont::ShareState::Lapsed {
        true => {
            format!("{share}; no renewal is getting there, so it lapses at {}", format_time(share.lapses_at))
        }
        false => share.to_string(),
    }
}

fn held_lines(held: &Holding) -> Vec<String> {
    let Holding { sender, heading, items, lapses_at, used_by, .. } = held;
    let first = format!(
        "from {sender}: \"{heading}\", {}, fresh until {}",
        count(*items, "item"),
        format_time(*lapses_at)
    );
    let uses = used_by.iter().map(|it| {
        let text = if it.is_current { "this text" } else { "an earlier text" };
        format!("  {} has had {text} since {}", it.consumer, format_time(it.at))
    });
    [first].into_iter().chain(uses).collect()
}

fn lapsed_line(Lapsed { sender, lapsed_at, .. }: &Lapsed) -> String {
    format!("a share from {sender} lapsed at {}", format_time(*lapsed_at))
}

fn draft_line(WaitingDraft { name, to, .. }: &WaitingDraft) -> String {
    let peers: Vec<_> = to.iter().map(Name::as_str).collect();
    format!("a draft of {name} for {}; `parabiont approve {name}` reviews it", peers.join(", "))
}
