//! Delivering what waits: into a peer's folder, or through whoever carries it to a URL.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::folder::{check_inbox, is_url};
use super::handle::Home;
use super::lines::{SigningKeys, items_of, position_of};
use super::shares::{ShareState, ShareStatus};
use crate::canonical::Digest;
use crate::context::{BondId, Name};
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
    /// The id of its home. Any home that trusts this one takes a withdrawal, so only that one's answer counts.
    pub home_id: Option<BondId>,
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
        let waiting = self.waiting(|line, peer, now| is_url(&peer.address) && is_due(line, peer, now))?;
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

    pub(super) fn signing_keys(&self, ledger: &mut Ledger<'_>) -> Result<SigningKeys> {
        // In this order, a key that is replaced in between is among the old ones.
        let present = self.key()?;
        if ledger.is_key_revoked(&present.public_key().fingerprint())? {
            return Err(Reason::KeyInvalid.because(
                "this home's key has been replaced; copy key.pem and old-keys from the replica that did that, or rotate it again",
            ));
        }
        Ok(SigningKeys { present, old: self.folder.old_keys()?.into_iter().map(|(_, key)| key).collect() })
    }

    /// Delivers what waits of these lines, and says how they stand. It is unknown if any had to be, and is not.
    pub(super) fn send_now(&self, lines: &[Sent]) -> Result<Vec<ShareStatus>> {
        // Whoever withdraws a second time may know that the first notice was lost.
        self.deliver_chosen(|line, peer, now| {
            let is_ours = |ours: &Sent| (ours.name, ours.peer) == (line.sent.name, line.sent.peer);
            lines.iter().any(is_ours) && (line.is_withdrawn || is_due(line, peer, now))
        })?;
        let last_sync = self.last_sync().and_then(|last| last.renewing_at());
        let (mut shares, mut missed) = (Vec::new(), None);
        self.store.read(Access::default(), |ledger| {
            for sent in lines {
                let peer = ledger.peer_of(sent)?;
                let share = ShareStatus::of(&ledger.outbound(sent)?, &peer, last_sync, ledger.now);
                let is_missed = match share.state {
                    ShareState::Delivered | ShareState::Withdrawn => false,
                    ShareState::Withdrawing => true,
                    ShareState::Waiting | ShareState::Lapsed => !is_url(&peer.address),
                };
                missed = missed.take().or_else(|| is_missed.then(|| share.to_string()));
                shares.push(share);
            }
            Ok(())
        })?;
        match missed {
            Some(cause) => Err(Reason::Undelivered.because(cause).with("shares", &shares)),
            None => Ok(shares),
        }
    }

    /// Puts what waits into the peers' folders. A peer that is down does not hold up the others.
    pub(super) fn deliver(&self) -> Result<Round> {
        self.deliver_chosen(is_due)
    }

    fn deliver_chosen(&self, is_wanted: impl Fn(&Outbound, &Peer, i64) -> bool) -> Result<Round> {
        let (mut round, mut failed) = (Round::default(), BTreeMap::new());
        for sent in self.waiting(|line, peer, now| is_wanted(line, peer, now) && !is_url(&peer.address))? {
            let Some((outgoing, peer)) = self.signed(&sent)? else { continue };
            // A share that was made anew must not arrive before the withdrawal of the one that had its name.
            let share = (sent.name, sent.peer);
            let placed = failed.get(&share).cloned().map_or_else(|| self.place(&outgoing, &peer), Err);
            failed.extend(placed.clone().err().map(|error| (share, error)));
            let problem = placed.as_ref().err().map(Error::message);
            let written = self.store.write(Access::default(), |ledger| {
                let line = ledger.outbound(&sent)?;
                record_delivery(ledger, &line, &outgoing.id, problem)?;
                let has_moved_on = (line.is_withdrawn || line.sent.revision != sent.revision)
                    && id_of(&line, &peer) != outgoing.id;
                let is_readable = !line.is_withdrawn || ledger.now < line.dispatch.last_lease_end();
                Ok((is_readable && !has_moved_on, has_moved_on && line.dispatch.delivered.is_some()))
            });
            let (matters, is_overtaken) = written?.value;
            match placed {
                // Its withdrawal or replacement got there first. Until one has, it retires the text before it.
                Ok(files) if is_overtaken => {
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

    /// The open lines that are wanted at this time, withdrawals first.
    fn waiting(&self, is_wanted: impl Fn(&Outbound, &Peer, i64) -> bool) -> Result<Vec<Sent>> {
        self.store.read(Access::page(), |ledger| {
            let (mut lines, mut waiting) = (ledger.open_lines()?, Vec::new());
            lines.sort_by_key(|line| !line.is_withdrawn);
            for line in lines {
                let peer = ledger.peer_of(&line.sent)?;
                if is_wanted(&line, &peer, ledger.now) {
                    waiting.push(line.sent);
                }
            }
            Ok(waiting)
        })
    }

    /// What a line has to send now. Signing gives the same bytes each time, so only its lease is kept.
    fn signed(&self, sent: &Sent) -> Result<Option<(Outgoing, Peer)>> {
        // A policy that cannot be read lets no text out, and must not hold up a notice.
        let own_policy = self.policy().ok().map(|policy| policy.digest());
        self.store.read(Access::default(), |ledger| {
            let (line, peer) = (ledger.outbound(sent)?, ledger.peer_of(sent)?);
            let objects = if line.is_withdrawn {
                let notices = ledger.object(line.record.seq)?.unwrap_or_default();
                String::from_utf8_lossy(&notices).lines().map(Into::into).collect()
            } else if own_policy == Some(line.sent.terms.own_policy) {
                self.envelopes(ledger, &line, &peer)?
            } else {
                Vec::new()
            };
            let outgoing = Outgoing {
                id: id_of(&line, &peer),
                peer: peer.name,
                address: peer.address.clone(),
                home_id: peer.home_id,
                objects,
            };
            Ok((!outgoing.objects.is_empty()).then_some((outgoing, peer)))
        })
    }

    /// There are none if the line must first be renewed, or issued again under other terms.
    fn envelopes(&self, ledger: &mut Ledger<'_>, line: &Outbound, peer: &Peer) -> Result<Vec<String>> {
        let Dispatch { bond_id, issued_at, expires_at, .. } = line.dispatch;
        let (keys, terms) = (self.signing_keys(ledger)?, line.sent.terms);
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
        let files = outgoing.objects.iter().map(place).collect::<Result<_>>()?;
        // It may have been unmounted meanwhile.
        check_peer_inbox(peer).map(|()| files)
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
        peer_lease_end: delivered.map(|_| line.dispatch.expires_at).or(line.dispatch.peer_lease_end),
        problem: problem.map(|problem| claimed(problem, 400)),
        ..line.dispatch.clone()
    }))
}
