//! Proposing notes: a draft, which goes nowhere until it is approved.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::handle::Home;
use super::lines::items_of;
use super::names::{made_from, peer_among};
use crate::canonical::read;
use crate::context::{Candidate, CandidateItem, Item, ItemId, Name, NotesReport};
use crate::engine::damaged;
use crate::error::{Reason, Result};
use crate::ledger::{Fact, Ledger, Outbound, Proposal, Record};
use crate::notes::{NotesFormat, NotesOptions};
use crate::policy::{Policy, Withheld};
use crate::store::Access;

const DEFAULT_SECONDS: u32 = 8 * 3600;
const MAX_SECONDS: u32 = 30 * 24 * 3600;
const DRAFT_SECONDS: i64 = 24 * 3600;

/// Options of [`Home::propose`] and [`Home::share`].
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ShareOptions {
    /// The peers to share with. An update also goes to every peer that holds the share.
    pub to: Vec<String>,
    /// What to call the share. A file's is by default its stem, in lower case.
    pub name: Option<Name>,
    /// How long the approval lasts: 30 days at most. By default 8 hours, or as long as the last one did.
    pub for_seconds: Option<u32>,
    /// How the notes are written. By default a file's extension says.
    pub format: Option<NotesFormat>,
    /// The topic of the items that name none. By default it is the share's last one, or else `notes`.
    pub topic: Option<Name>,
}

/// Notes that wait for approval: exactly what would travel, and what would not.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Draft {
    /// What to approve it by. A later draft of the same name has another.
    pub id: String,
    /// The share that it would make or update.
    pub name: Name,
    /// Every peer that would get it.
    pub to: Vec<Name>,
    /// How long the approval would last.
    pub for_seconds: u32,
    /// When it is erased, if nobody has approved it.
    pub expires_at: i64,
    /// What would travel. With none, approving it withdraws the share.
    pub items: Vec<DraftItem>,
    /// What a policy holds back, and why.
    pub withheld: Vec<PeerWithheld>,
    /// What was masked or left out.
    pub report: NotesReport,
}

/// An item of a draft.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct DraftItem {
    /// What travels.
    #[serde(flatten)]
    pub item: Item,
    /// Whether some peer would get it that does not hold it, byte for byte, already.
    pub is_new: bool,
}

/// An item that a policy holds back.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PeerWithheld {
    /// The peer whose policy it is, unless it is this home's own.
    pub peer: Option<Name>,
    /// The item, and why.
    #[serde(flatten)]
    pub withheld: Withheld,
}

/// What is kept beside a draft's record.
#[derive(Serialize, Deserialize)]
pub(super) struct Kept {
    /// The items that some peer may have, as a candidate. A draft that empties its share has none.
    candidate: Option<Box<RawValue>>,
    pub withheld: Vec<PeerWithheld>,
    report: NotesReport,
}

impl Kept {
    pub fn of(ledger: &mut Ledger<'_>, draft: &Record) -> Result<Self> {
        let kept = ledger.object(draft.seq)?.and_then(|kept| serde_json::from_slice(&kept).ok());
        kept.ok_or_else(|| damaged(format_args!("the draft {} cannot be read", draft.reference)))
    }

    pub fn items(&self) -> Result<Vec<CandidateItem>> {
        let candidate = self.candidate.as_ref().map(|json| Candidate::parse(json.get())).transpose()?;
        Ok(candidate.map_or_else(Vec::new, |candidate| candidate.items().to_vec()))
    }

    pub fn withholds(&self, id: &ItemId, peer: Name) -> bool {
        self.withheld.iter().any(|it| it.withheld.id == *id && it.peer == Some(peer))
    }

    /// Fails if the policies hold every one of so many items back from a peer.
    fn check_has_some_for(&self, peer: Name, items: usize) -> Result<()> {
        let stops: Vec<_> = self.withheld.iter().filter(|it| it.peer.is_none_or(|by| by == peer)).collect();
        let Some(first) = stops.first().filter(|_| stops.len() == items) else { return Ok(()) };
        let (whose, Withheld { id, advice, .. }) =
            (first.peer.map_or("this home".into(), |by| by.to_string()), &first.withheld);
        let message = format!(
            "every item is withheld from {peer}; the policy of {whose} stops {id}, for one, because {advice}"
        );
        Err(Reason::NothingToPack.because(message).with("withheld", &self.withheld))
    }

    /// Sorts the items into those that some peer may have and those that a policy holds back.
    fn judge(candidate: &Candidate, own: &Policy, peers: &[(Name, Policy)]) -> Self {
        let theirs: Vec<_> =
            peers.iter().map(|(name, policy)| (*name, policy.objections(candidate))).collect();
        let (mut items, mut withheld) = (Vec::new(), Vec::new());
        for (index, (entry, ours)) in candidate.items().iter().zip(own.objections(candidate)).enumerate() {
            if let Some(objection) = ours {
                withheld.push(PeerWithheld { peer: None, withheld: objection });
                continue;
            }
            let objections = theirs.iter().filter_map(|(peer, objections)| {
                Some(PeerWithheld { peer: Some(*peer), withheld: objections[index].clone()? })
            });
            let objections: Vec<_> = objections.collect();
            items.extend((objections.len() < peers.len()).then(|| entry.clone()));
            withheld.extend(objections);
        }
        let json = (!items.is_empty()).then(|| Candidate::new(items, NotesReport::default()).to_json());
        let report = candidate.report().clone();
        Self { candidate: json.and_then(|json| RawValue::from_string(json).ok()), withheld, report }
    }
}

impl Home {
    /// Makes a draft of a file of notes, with its secrets masked. It replaces any draft of the same name.
    pub fn propose(&self, file: impl AsRef<Path>, options: &ShareOptions) -> Result<Draft> {
        let file = file.as_ref();
        let notes = read::load(file, read::MAX_OBJECT_BYTES, Ok)?;
        let options =
            ShareOptions { format: options.format.or(NotesFormat::of_file(file)), ..options.clone() };
        self.draft(&notes, Some(file), &options)
    }

    /// [`Self::propose`], given the notes themselves. They need a name.
    pub fn propose_notes(&self, notes: impl AsRef<[u8]>, options: &ShareOptions) -> Result<Draft> {
        self.draft(notes.as_ref(), None, options)
    }

    /// The drafts that wait for approval, by name.
    pub fn drafts(&self) -> Result<Vec<Draft>> {
        self.store.read(Access::page(), |ledger| {
            ledger
                .drafts()?
                .into_iter()
                .map(|(proposal, record)| describe(ledger, proposal, &record))
                .collect()
        })
    }

    fn draft(&self, notes: &[u8], file: Option<&Path>, options: &ShareOptions) -> Result<Draft> {
        if options.for_seconds.is_some_and(|seconds| !(1..=MAX_SECONDS).contains(&seconds)) {
            return Err(Reason::ArgumentInvalid.because("a share lasts from a second to 30 days"));
        }
        let (own, name) = (self.policy()?, name_of(file, options)?);
        let source =
            file.map(|file| file.canonicalize().unwrap_or(file.into()).to_string_lossy().into_owned());
        let (peers, holders) = self.store.read(Access::page(), |ledger| {
            let holders = holders(ledger, &name)?;
            Ok((
                recipients(ledger, &options.to, &holders)?,
                holders.into_iter().map(|it| it.sent).collect::<Vec<_>>(),
            ))
        })?;
        if let Some(other) = holders.iter().find(|sent| options.name.is_none() && sent.source != source) {
            return Err(Reason::ArgumentInvalid.because(format!(
                "the share {name} is live, and came from {}; give these notes another name or, to replace it, that one",
                other.source.as_deref().unwrap_or("no file")
            )));
        }

        let topic = options.topic.or(holders.last().and_then(|sent| sent.topic));
        let is_blank =
            read::text(notes, usize::MAX, Reason::CandidateInvalid).is_ok_and(|it| it.trim().is_empty());
        let candidate = if is_blank && !holders.is_empty() {
            Candidate::new(Vec::new(), NotesReport::default())
        } else {
            let strictest = own.with_sizes_and_labels_for(peers.iter().map(|(_, policy)| policy));
            Candidate::from_notes(notes, &strictest, &NotesOptions { format: options.format, topic })
                .map_err(|error| file.iter().fold(error, |error, file| error.about(file.display())))?
        };
        let kept = Kept::judge(&candidate, &own, &peers);
        let mut newcomers = peers.iter().filter(|(peer, _)| holders.iter().all(|sent| sent.peer != *peer));
        newcomers.try_for_each(|(peer, _)| kept.check_has_some_for(*peer, candidate.items().len()))?;

        let seconds =
            options.for_seconds.or(holders.last().map(|sent| sent.seconds)).unwrap_or(DEFAULT_SECONDS);
        let written = self.store.write(Access::default(), |ledger| {
            // Otherwise an update that began before a withdrawal would undo it.
            for sent in &holders {
                if ledger.outbound(sent)?.is_withdrawn {
                    return Err(Reason::ShareAbsent.because(format!(
                        "{name} has just been withdrawn from {}, so it was not updated",
                        sent.peer
                    )));
                }
            }
            let to = peers.iter().map(|(name, _)| *name).collect();
            let proposal =
                Proposal { name, to, seconds, source, topic, expires_at: ledger.now + DRAFT_SECONDS };
            ledger.end_draft(name)?;
            let record = ledger.append(Fact::Drafted(proposal.clone()))?;
            ledger.keep(record.seq, serde_json::to_vec(&kept).expect("a draft is JSON"));
            describe(ledger, proposal, &record)
        })?;
        Ok(written.value)
    }
}

/// The live lines of a share.
pub(super) fn holders(ledger: &mut Ledger<'_>, name: &Name) -> Result<Vec<Outbound>> {
    Ok(ledger.lines_named(name)?.into_iter().filter(|line| line.is_live(ledger.now)).collect())
}

/// The peers that are named and those that hold the share, each with its policy.
fn recipients(
    ledger: &mut Ledger<'_>,
    named: &[String],
    holders: &[Outbound],
) -> Result<Vec<(Name, Policy)>> {
    let peers = ledger.peers()?;
    let known: Vec<_> = peers.iter().map(|peer| peer.name).collect();
    let mut names = named.iter().map(|name| peer_among(name, &known)).collect::<Result<Vec<_>>>()?;
    names.extend(holders.iter().map(|line| line.sent.peer));
    if names.is_empty() {
        return Err(Reason::ArgumentInvalid.because("say which peers to share with"));
    }
    let chosen = peers.iter().filter(|peer| names.contains(&peer.name));
    chosen.map(|peer| Ok((peer.name, Policy::parse(&peer.policy)?))).collect()
}

fn name_of(file: Option<&Path>, options: &ShareOptions) -> Result<Name> {
    let made = || made_from(&file?.file_stem()?.to_string_lossy());
    options.name.or_else(made).ok_or_else(|| {
        Reason::ArgumentInvalid.because(match file {
            Some(_) => "no name can be made of this file's; give the share one",
            None => "give the share a name, to update and withdraw it by; to share a file, give it as a path",
        })
    })
}

fn describe(ledger: &mut Ledger<'_>, proposal: Proposal, record: &Record) -> Result<Draft> {
    let Proposal { name, to, seconds, expires_at, .. } = proposal;
    let (kept, mut live) = (Kept::of(ledger, record)?, Vec::new());
    for line in holders(ledger, &name)? {
        live.push((line.sent.peer, items_of(ledger, &line)?));
    }
    let holds = |peer: Name, item: &Item| {
        live.iter().any(|(holder, items)| *holder == peer && items.iter().any(|entry| entry.item == *item))
    };
    let items = kept.items()?.into_iter().map(|CandidateItem { item, .. }| {
        let is_new = to.iter().any(|&peer| !kept.withholds(&item.id, peer) && !holds(peer, &item));
        DraftItem { item, is_new }
    });
    let items = items.collect();
    let Kept { withheld, report, .. } = kept;
    Ok(Draft {
        id: record.reference.clone(),
        name,
        to,
        for_seconds: seconds,
        expires_at,
        items,
        withheld,
        report,
    })
}
