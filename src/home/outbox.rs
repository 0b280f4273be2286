//! Delivering what waits: into a peer's folder, or through whoever carries it to a URL.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::folder::{check_inbox, is_url};
use super::handle::Home;
use super::lines::{SigningKeys, items_of, position_of};
use super::shares::{ShareState, ShareStatus};
use crate::canonical::Digest;
use crate::context::Name;
use crate::delivery::{PublishOptions, publish};
use crate::error::{Error, Reason, Result};
use crate::issuer::Issuer;
use crate::ledger::{Delivered, Dispatch, Fact, Ledger, Outbound, Peer, Sent, claimed};
use crate::policy::Policy;
use crate::store::Access;

/// What waits to be carried to a peer that has a URL.
#[derive(Clone, derive_more::Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Outgoing {
    /// What to give to `delivered`.
    pub id: String,
    /// The peer.
    pub peer: Name,
    /// Its URL.
    pub address: String,
    /// What the peer is to accept. There are several only after a new key, and one that it takes is enough.
    #[debug(skip)]
    #[schemars(extend("x-holds-text" = true))]
    pub objects: Vec<String>,
}

/// How a round of deliveries went.
#[derive(Default)]
pub(super) struct Round {
    pub delivered: usize,
    /// The first delivery that failed, and still matters.
    pub failure: Option<Error>,
}

impl Home {
    /// What waits for the peers that have a URL. Carry each there, and tell [`Self::delivered`] how it went.
    pub fn outgoing(&self) -> Result<Vec<Outgoing>> {
        let waiting = self.waiting(|_, peer| is_url(&peer.address))?;
        waiting
            .iter()
            .filter_map(|sent| self.signed(sent).map(|it| it.map(|(it, _)| it)).transpose())
            .collect()
    }

    /// Records that one of [`Self::outgoing`] has been taken or, with a `problem`, why it has not.
    ///
    /// One that something newer has replaced is passed over.
    pub fn delivered(&self, id: &str, problem: Option<&str>) -> Result<()> {
        let record = |ledger: &mut Ledger<'_>| {
            for line in ledger.open_lines()? {
                record_delivery(ledger, &line, id, problem)?;
            }
            Ok(())
        };
        self.store.write(Access::default(), record).map(drop)
    }

    pub(super) fn signing_keys(&self) -> Result<SigningKeys> {
        // In this order, a key that is replaced in between is among the old ones.
        let present = self.key()?;
        Ok(SigningKeys { present, old: self.folder.old_keys()?.into_iter().map(|(_, key)| key).collect() })
    }

    /// Delivers what waits of these lines, and says how they stand. It is unknown if any had to be, and is not.
    pub(super) fn send_now(&self, lines: &[Sent]) -> Result<Vec<ShareStatus>> {
        self.deliver(|sent| lines.iter().any(|ours| ours.line == sent.line))?;
        let last_sync = self.last_sync().map(|last| last.at);
        let shares: Vec<_> = self.store.read(Access::default(), |ledger| {
            let status = |sent| {
                Ok(ShareStatus::of(&ledger.outbound(sent)?, &ledger.peer_of(sent)?, last_sync, ledger.now))
            };
            lines.iter().map(status).collect()
        })?;
        match shares.iter().find(|share| share.state == ShareState::Withdrawing || share.problem.is_some()) {
            Some(share) => Err(Reason::Undelivered.because(format!("{share}")).with("shares", &shares)),
            None => Ok(shares),
        }
    }

    /// Puts what waits into the peers' folders. A peer that is down does not hold up the others.
    pub(super) fn deliver(&self, is_wanted: impl Fn(&Sent) -> bool) -> Result<Round> {
        let mut round = Round::default();
        for sent in self.waiting(|sent, peer| is_wanted(sent) && !is_url(&peer.address))? {
            let Some((outgoing, peer)) = self.signed(&sent)? else { continue };
            let placed = self.place(&outgoing, &peer);
            let problem = placed.as_ref().err().map(Error::message);
            let written = self.store.write(Access::default(), |ledger| {
                let line = ledger.outbound(&sent)?;
                record_delivery(ledger, &line, &outgoing.id, problem)?;
                let matters = !line.is_withdrawn || ledger.now < line.dispatch.last_lease_end();
                Ok((matters, line.is_withdrawn || line.sent.revision != sent.revision, id_of(&line, &peer)))
            });
            let (matters, has_moved_on, id) = written?.value;
            match placed {
                // Its text was withdrawn or replaced while it was on its way.
                Ok(files) if has_moved_on && id != outgoing.id => {
                    files.iter().for_each(|file| drop(std::fs::remove_file(file)));
                }
                Ok(_) => round.delivered += 1,
                Err(error) if matters => {
                    let cause =
                        format!("{} could not be delivered to {}: {}", sent.name, sent.peer, error.message());
                    round.failure.get_or_insert(Reason::Undelivered.because(cause));
                }
                Err(_) => {}
            }
        }
        Ok(round)
    }

    /// The lines that have something to deliver, withdrawals first.
    fn waiting(&self, is_wanted: impl Fn(&Sent, &Peer) -> bool) -> Result<Vec<Sent>> {
        self.store.read(Access::page(), |ledger| {
            let (mut lines, mut waiting) = (ledger.open_lines()?, Vec::new());
            lines.sort_by_key(|line| !line.is_withdrawn);
            for line in lines {
                let peer = ledger.peer_of(&line.sent)?;
                if is_wanted(&line.sent, &peer) && is_due(&line, &peer, ledger.now) {
                    waiting.push(line.sent);
                }
            }
            Ok(waiting)
        })
    }

    /// What a line has to send now. Signing gives the same bytes each time, so only its lease is kept.
    fn signed(&self, sent: &Sent) -> Result<Option<(Outgoing, Peer)>> {
        self.store.read(Access::default(), |ledger| {
            let (line, peer) = (ledger.outbound(sent)?, ledger.peer_of(sent)?);
            let objects = if line.is_withdrawn {
                let notices = ledger.object(line.record.seq)?.unwrap_or_default();
                String::from_utf8_lossy(&notices).lines().map(Into::into).collect()
            } else {
                self.envelopes(ledger, &line, &peer)?
            };
            let outgoing =
                Outgoing { id: id_of(&line, &peer), peer: peer.name, address: peer.address.clone(), objects };
            Ok((!outgoing.objects.is_empty()).then_some((outgoing, peer)))
        })
    }

    /// There are none if the line must first be renewed, or issued again under other terms.
    fn envelopes(&self, ledger: &mut Ledger<'_>, line: &Outbound, peer: &Peer) -> Result<Vec<String>> {
        let Dispatch { bond_id, issued_at, expires_at, .. } = line.dispatch;
        let (keys, terms) = (self.signing_keys()?, line.sent.terms);
        let items: Vec<_> = items_of(ledger, line)?.into_iter().map(|entry| entry.item).collect();
        if items.is_empty()
            || !(issued_at..expires_at).contains(&ledger.now)
            || terms.key != keys.present.public_key().fingerprint()
            || terms.peer_policy != Digest::of(peer.policy.as_bytes())
        {
            return Ok(Vec::new());
        }
        let (policy, mut envelopes) = (Policy::parse(&peer.policy)?, Vec::new());
        // A peer that has yet to trust the new key must not go on reading a text that has been replaced.
        for (key, end) in keys.old_with_lease(&line.dispatch).filter(|&(_, end)| ledger.now + 1 < end) {
            let (id, lease) = (position_of(&line.sent).new_id()?, issued_at - 1..end.min(expires_at - 1));
            envelopes.push(Issuer::new(&policy, key).envelope(items.clone(), id, lease));
        }
        envelopes.push(Issuer::new(&policy, &keys.present).envelope(items, bond_id, issued_at..expires_at));
        Ok(envelopes)
    }

    fn place(&self, outgoing: &Outgoing, peer: &Peer) -> Result<Vec<PathBuf>> {
        check_peer_inbox(peer)?;
        let (inbox, options) =
            (PathBuf::from(&peer.address), PublishOptions { now: self.clock(), ..Default::default() });
        let place = |object| Ok(inbox.join(publish(object, &inbox, &options)?.metadata.envelope_name));
        outgoing.objects.iter().map(place).collect()
    }
}

pub(super) fn check_peer_inbox(peer: &Peer) -> Result<()> {
    let fix = "if it has moved or was made anew, trust its card again";
    peer.home_id.iter().try_for_each(|id| check_inbox(peer.address.as_ref(), id, fix))
}

/// A notice is sent again in place of each renewal, in case the peer has lost it.
fn is_due(line: &Outbound, peer: &Peer, now: i64) -> bool {
    if line.is_withdrawn && !peer.takes_notices() {
        return false;
    }
    line.dispatch.delivered.is_none_or(|Delivered { at, to }| {
        to != peer.destination() || (line.is_withdrawn && !(at..at + line.dispatch.interval()).contains(&now))
    })
}

/// Tells what a line has to send, and where, from all that it has had to send before.
fn id_of(line: &Outbound, peer: &Peer) -> String {
    let what = format!("{}{}{}", line.dispatch.bond_id, line.is_withdrawn, peer.destination());
    format!("{:.32}", Digest::of(what.as_bytes()))
}

fn record_delivery(ledger: &mut Ledger<'_>, line: &Outbound, id: &str, problem: Option<&str>) -> Result<()> {
    let peer = ledger.peer_of(&line.sent)?;
    if id_of(line, &peer) != id || !is_due(line, &peer, ledger.now) {
        return Ok(());
    }
    let delivered = problem.is_none().then(|| Delivered { at: ledger.now, to: peer.destination() });
    ledger.raise(Fact::Dispatched(Dispatch {
        delivered: delivered.or(line.dispatch.delivered),
        problem: problem.map(|problem| claimed(problem, 400)),
        ..line.dispatch.clone()
    }))
}
