//! What a home has shared, holds, waits for and has refused.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::advice::advice;
use super::context::Lapsed;
use super::handle::Home;
use super::holding::{LiveLine, lapses};
use super::peers::PeerStatus;
use super::shares::ShareStatus;
use crate::canonical::Digest;
use crate::context::{BondId, IssuerName, Name};
use crate::error::{Reason, Result};
use crate::ledger::{Ledger, Refusal, claimed};
use crate::store::Access;

const REFUSALS_FOR_SECONDS: i64 = 24 * 3600;
const MAX_REFUSALS: usize = 100;

/// Options of [`Home::status`].
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StatusOptions {
    /// Of what is held, only what this consumer has been given.
    pub consumer: Option<String>,
    /// Only the refusals for this reason. Without it, those of mere repeats are passed over.
    pub reason: Option<Reason>,
    /// How far back to list refusals; a day by default. The latest 100 are given.
    pub within_seconds: Option<u32>,
}

/// How a home stands.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Status {
    /// What its card calls it.
    pub name: Name,
    /// That of its key.
    pub fingerprint: Digest,
    /// Where peers deliver.
    pub address: String,
    /// The homes that it trusts.
    pub peers: Vec<PeerStatus>,
    /// What it has shared, with each peer.
    pub shares: Vec<ShareStatus>,
    /// What waits for approval.
    pub drafts: Vec<WaitingDraft>,
    /// What peers have shared, and is live.
    pub held: Vec<Holding>,
    /// What peers have shared and not renewed, from the last day.
    pub lapsed: Vec<Lapsed>,
    /// How many files wait in the inbox because their sender's clock is ahead.
    pub early: usize,
    /// What it has refused, latest first.
    pub refused: Vec<RefusedFile>,
    /// When it last synced.
    pub synced_at: Option<i64>,
    /// What failed in that sync, and what keeps it from reading its context now.
    pub problems: Vec<String>,
}

/// A draft that waits for approval.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct WaitingDraft {
    /// What to approve it by.
    pub id: String,
    /// The share that it would make or update.
    pub name: Name,
    /// The peers that would get it.
    pub to: Vec<Name>,
    /// When it is erased.
    pub expires_at: i64,
}

/// A live share from a peer.
#[derive(Clone, derive_more::Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Holding {
    /// The peer.
    pub sender: IssuerName,
    /// How its text begins.
    #[debug(skip)]
    #[schemars(extend("x-holds-text" = true))]
    pub heading: String,
    /// How many items it has that this home's policy allows.
    pub items: usize,
    /// When it lapses, unless it is renewed.
    pub lapses_at: i64,
    /// What the store's history calls it.
    pub line: BondId,
    /// Who has been given it.
    pub used_by: Vec<Use>,
}

/// A consumer that has been given a share.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Use {
    /// Its name.
    pub consumer: String,
    /// When it first got the text that it had last.
    pub at: i64,
    /// Whether that is the share's present text.
    pub is_current: bool,
}

/// Something that arrived, and was turned away.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RefusedFile {
    /// When.
    pub at: i64,
    /// Why.
    pub reason: Reason,
    /// The name that it came under.
    pub file: Option<String>,
    /// The cause and the fix, for people.
    pub advice: String,
}

impl Home {
    /// Takes the inbox, and says how this home stands. A broken policy or inbox is among its `problems`.
    pub fn status(&self, options: &StatusOptions) -> Result<Status> {
        let last_sync = self.last_sync();
        let synced_at = last_sync.as_ref().map(|last| last.at);
        let renewing_at = last_sync.as_ref().and_then(|last| last.renewing_at());
        let mut problems = Vec::from_iter(last_sync.and_then(|last| last.problem));
        let read = self.current().and_then(|current| {
            let early = self.take_inbox(&current)?.early;
            Ok((early, self.live_lines(&current, |_| true)?))
        });
        let (early, lines) =
            read.inspect_err(|error| problems.push(error.message().into())).unwrap_or_default();
        problems.dedup();

        let (peers, mut status) = self.store.read(Access::page(), |ledger| {
            let mut shares = Vec::new();
            for line in ledger.open_lines()? {
                shares.push(ShareStatus::of(&line, &ledger.peer_of(&line.sent)?, renewing_at, ledger.now));
            }
            let drafts = ledger.drafts()?.into_iter().map(|(draft, record)| WaitingDraft {
                id: record.reference,
                name: draft.name,
                to: draft.to,
                expires_at: draft.expires_at,
            });
            let peers = ledger.peers()?;
            let lapsed = lapses(ledger)?
                .into_iter()
                .filter(|it| peers.iter().any(|peer| it.sender == peer.name.into()))
                .map(|it| Lapsed { sender: it.sender, lapsed_at: it.at });
            let status = Status {
                name: *self.name(),
                fingerprint: self.key()?.public_key().fingerprint(),
                address: self.folder.address(),
                peers: Vec::new(),
                shares,
                drafts: drafts.collect(),
                held: lines.iter().map(|line| holding(ledger, line)).collect::<Result<_>>()?,
                lapsed: lapsed.collect(),
                early,
                refused: refused(ledger, options)?,
                synced_at,
                problems,
            };
            Ok((peers, status))
        })?;
        // Their folders may be slow, so they are tried outside the snapshot.
        status.peers = peers.iter().map(PeerStatus::of).collect();
        if let Some(consumer) = options.consumer.as_deref().map(|consumer| claimed(consumer, 200)) {
            status.held.iter_mut().for_each(|held| held.used_by.retain(|it| it.consumer == consumer));
            status.held.retain(|held| !held.used_by.is_empty());
        }
        Ok(status)
    }
}

fn holding(ledger: &mut Ledger<'_>, line: &LiveLine) -> Result<Holding> {
    let uses = ledger.uses_of(&line.line)?.into_iter();
    let mut used_by: Vec<_> = uses
        .map(|(it, at)| Use { consumer: it.consumer, at, is_current: it.revision == line.revision })
        .collect();
    used_by.sort_by(|a, b| a.consumer.cmp(&b.consumer));
    let first = line.items.iter().flat_map(|item| item.lines()).find(|text| !text.trim().is_empty());
    Ok(Holding {
        sender: line.sender,
        heading: format!("{:.80}", first.unwrap_or_default().trim_start_matches('#').trim()),
        items: line.items.len(),
        lapses_at: line.expires_at,
        line: line.line,
        used_by,
    })
}

fn refused(ledger: &mut Ledger<'_>, options: &StatusOptions) -> Result<Vec<RefusedFile>> {
    let since = ledger.now - options.within_seconds.map_or(REFUSALS_FOR_SECONDS, i64::from);
    let is_wanted = |refusal: &Refusal| match options.reason {
        Some(reason) => refusal.reason == reason,
        None => !matches!(refusal.reason, Reason::Replay | Reason::Superseded),
    };
    let refusals = ledger.refusals_since(since)?.into_iter().filter(|(_, refusal)| is_wanted(refusal));
    let describe = |(at, mut refusal): (i64, Refusal)| RefusedFile {
        at,
        reason: refusal.reason,
        file: refusal.claims.remove("claimed_name"),
        advice: advice(refusal.reason).into(),
    };
    Ok(refusals.take(MAX_REFUSALS).map(describe).collect())
}
