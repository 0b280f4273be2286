//! Changing a line that this home sends: a new text, a new lease, or its end.
//!
//! Each runs under the writers' lock and looks at the line there, so nothing follows a withdrawal.

use crate::canonical::Digest;
use crate::context::{BondId, Candidate, CandidateItem, NotesReport, Position};
use crate::error::Result;
use crate::issuer::sign_notice;
use crate::keys::PrivateKey;
use crate::ledger::{Dispatch, Fact, Ledger, Outbound, Peer, Sent, Terms};
use crate::objects::Member;
use crate::policy::Policy;

/// A lease starts this early, or a tenth of its length, to allow for the receiver's clock.
const DATED_EARLY_SECONDS: i64 = 30;

/// A peer's clock may be behind, so a key can sign a notice for this long after its last lease.
const KEY_KEPT_SECONDS: i64 = 600;

/// The present key, and those that it has replaced.
pub(super) struct SigningKeys {
    pub present: PrivateKey,
    pub old: Vec<PrivateKey>,
}

impl SigningKeys {
    /// The old keys that may have a live capsule of a line, each with the end of its last lease.
    pub fn old_with_lease(&self, dispatch: &Dispatch) -> impl Iterator<Item = (&PrivateKey, i64)> {
        let old = self.old.iter().filter(|key| key.public_key() != self.present.public_key());
        old.filter_map(|key| {
            let fingerprint = key.public_key().fingerprint();
            dispatch.signers.iter().find(|(signer, _)| *signer == fingerprint).map(|&(_, end)| (key, end))
        })
    }
}

/// Whether some peer may still be reading under a lease with this end.
pub(super) fn may_be_read(lease_end: i64, now: i64) -> bool {
    now < lease_end + KEY_KEPT_SECONDS
}

pub(super) fn terms(key: &PrivateKey, own: &Policy, peer: &Peer) -> Terms {
    Terms {
        key: key.public_key().fingerprint(),
        own_policy: own.digest(),
        peer_policy: Digest::of(peer.policy.as_bytes()),
    }
}

/// The items that both policies let out, as many as both allow.
pub(super) fn allowed(items: Vec<CandidateItem>, own: &Policy, theirs: &Policy) -> Vec<CandidateItem> {
    let candidate = Candidate::new(items, NotesReport::default());
    let objections = own.objections(&candidate).into_iter().zip(theirs.objections(&candidate));
    let passing = candidate.items().iter().zip(objections).filter(|(_, both)| *both == (None, None));
    passing.map(|(entry, _)| entry.clone()).take(own.max_items().min(theirs.max_items())).collect()
}

/// The items of a line, unless they have been erased.
pub(super) fn items_of(ledger: &mut Ledger<'_>, line: &Outbound) -> Result<Vec<CandidateItem>> {
    match ledger.object(line.record.seq)?.filter(|_| !line.is_withdrawn) {
        Some(kept) => Ok(Candidate::parse(kept)?.items().to_vec()),
        None => Ok(Vec::new()),
    }
}

/// Records a text, as the first of `sent.line` or in place of that of `previous`, and its first lease.
pub(super) fn revise(
    ledger: &mut Ledger<'_>,
    previous: Option<&Outbound>,
    mut sent: Sent,
    items: Vec<CandidateItem>,
    theirs: &Policy,
) -> Result<()> {
    let mut bond_id = sent.line;
    if let Some(previous) = previous {
        // Quick updates run ahead of the clock, so this one must also get past those that were forgotten.
        let position =
            position_of(&previous.sent).updated(ledger.forgotten_leases_end()?.unwrap_or(ledger.now))?;
        (bond_id, sent.revision) = (position.new_id()?, position.revision);
        ledger.erase(previous.record.seq);
        ledger.changes.scrub = true;
    }
    sent.items = items.len();
    let record = ledger.append(Fact::Shared(sent.clone()))?;
    ledger.keep(record.seq, Candidate::new(items, NotesReport::default()).to_json().into());
    lease(ledger, &sent, bond_id, previous.map(|line| &line.dispatch), theirs)
}

pub(super) fn is_renewal_due(line: &Outbound, now: i64) -> bool {
    let Dispatch { issued_at, expires_at, .. } = line.dispatch;
    line.is_live(now)
        && (now < issued_at || (now >= issued_at + line.dispatch.interval() && expires_at < line.sent.until))
}

pub(super) fn renew(ledger: &mut Ledger<'_>, line: &Outbound, theirs: &Policy) -> Result<()> {
    lease(ledger, &line.sent, position_of(&line.sent).new_id()?, Some(&line.dispatch), theirs)
}

/// Erases a line's items, and keeps its notices in their place. Doing it again changes nothing.
pub(super) fn close(ledger: &mut Ledger<'_>, line: &Outbound, keys: &SigningKeys) -> Result<()> {
    if line.is_withdrawn {
        return Ok(());
    }
    // A peer may know either key alone, depending on whether it has trusted the new card.
    let signers = keys.old_with_lease(&line.dispatch).map(|(key, _)| key).chain([&keys.present]);
    let member = Member { bond_id: line.dispatch.bond_id, line: line.sent.line };
    let notices: Vec<_> = signers.map(|key| sign_notice(member, ledger.now, key)).collect();
    ledger.erase(line.record.seq);
    ledger.changes.scrub = true;
    let record = ledger.append(Fact::Withdrawn(line.sent.clone()))?;
    ledger.keep(record.seq, notices.join("\n").into());
    ledger
        .append(Fact::Dispatched(Dispatch { delivered: None, problem: None, ..line.dispatch.clone() }))
        .map(drop)
}

pub(super) fn position_of(sent: &Sent) -> Position {
    Position { tag: sent.line.tag(), revision: sent.revision }
}

fn lease(
    ledger: &mut Ledger<'_>,
    sent: &Sent,
    bond_id: BondId,
    previous: Option<&Dispatch>,
    theirs: &Policy,
) -> Result<()> {
    let length = theirs.lease_seconds().min(sent.seconds.into());
    let issued_at = ledger.now - DATED_EARLY_SECONDS.min(length / 10);
    let expires_at = (issued_at + theirs.lease_seconds()).min(sent.until);
    let mut signers = previous.map_or_else(Vec::new, |previous| previous.signers.clone());
    let own_end = signers.extract_if(.., |(key, _)| *key == sent.terms.key).map(|(_, end)| end).max();
    signers.retain(|&(_, end)| may_be_read(end, ledger.now));
    signers.push((sent.terms.key, own_end.map_or(expires_at, |end| end.max(expires_at))));
    let peer_lease_end = previous.and_then(|previous| previous.peer_lease_end);
    let dispatch =
        Dispatch { bond_id, issued_at, expires_at, signers, peer_lease_end, delivered: None, problem: None };
    ledger.append(Fact::Dispatched(dispatch)).map(drop)
}
