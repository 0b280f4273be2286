//! How an arriving capsule ranks in its line, and recording one that becomes current.

use std::cmp::Ordering;
use std::rc::Rc;

use super::chain::Ledger;
use super::fact::{Admission, Fact, Placement, Renewal};
use super::lines::{Bonded, Line};
use super::marks::Floor;
use super::record::Record;
use crate::canonical::{self, Digest};
use crate::context::BondId;
use crate::error::Result;
use crate::objects::{Envelope, Lease};

/// How many capsules of one second a line remembers, so that none of them is admitted twice.
const MAX_TIED: usize = 8;

/// Where a fresh capsule stands against its line.
pub(crate) enum Rank<'a> {
    /// It is the current capsule again.
    Replay(&'a Bonded),
    /// Its id is that of other content.
    Conflict,
    Behind {
        successor: BondId,
    },
    /// It becomes the current capsule.
    Ahead,
}

impl Ledger<'_> {
    /// The highest revision wins, then the greater digest of the items, and then the later lease. Within
    /// one second the later to arrive wins, unless it is the line's first capsule.
    pub fn rank<'l>(
        &mut self,
        line: &'l Line,
        lease: &Lease,
        items_digest: Digest,
        is_fresh: impl Fn(&Lease) -> bool,
    ) -> Result<Rank<'l>> {
        let revision = line.position.revision;
        if let Some(floor) =
            line.mark.floor.filter(|floor| floor.retires(revision, Some(items_digest), lease))
        {
            return Ok(Rank::Behind { successor: line.latest_id().unwrap_or(floor.bond_id) });
        }
        Ok(match line.current() {
            Some(current) if !self.is_key_revoked(&current.admission.key)? => {
                current.rank(revision, lease, items_digest, is_fresh)
            }
            _ => Rank::Ahead,
        })
    }
}

impl Bonded {
    fn rank(
        &self,
        revision: u32,
        lease: &Lease,
        items_digest: Digest,
        is_fresh: impl Fn(&Lease) -> bool,
    ) -> Rank<'_> {
        let (first, latest) = (self.admission.lease(), self.lease());
        let has_other_content =
            |known: &Lease| known.bond_id == lease.bond_id && known.content_digest != lease.content_digest;
        if has_other_content(&first) || has_other_content(&latest) {
            return Rank::Conflict;
        }
        if latest.bond_id == lease.bond_id {
            return Rank::Replay(self);
        }
        // Format 1 recorded no digest of the items, so one that it had erased is taken to be the same.
        let text = (self.placement.revision, self.placement.items_digest.unwrap_or(items_digest));
        let is_ahead = match ((revision, items_digest).cmp(&text), lease.issued_at.cmp(&latest.issued_at)) {
            (Ordering::Equal, _) if !is_fresh(&latest) => true,
            (Ordering::Equal, Ordering::Equal) if revision == 0 && !lease.bond_id.continues_a_line() => false,
            (Ordering::Equal, Ordering::Equal) => !self.has_had(&lease.bond_id),
            (Ordering::Equal, by_time) => by_time.is_gt(),
            (by_text, _) => by_text.is_gt(),
        };
        if is_ahead { Rank::Ahead } else { Rank::Behind { successor: latest.bond_id } }
    }

    fn tied(&self) -> &[String] {
        self.renewal.as_ref().map_or(&[], |renewal| &renewal.tied)
    }

    fn has_had(&self, id: &BondId) -> bool {
        self.admission.bond_id == *id || self.tied().iter().any(|end| id.as_str().ends_with(end))
    }

    /// The ends of the ids that a renewal issued at this time ties with.
    fn tied_at(&self, issued_at: i64) -> Vec<String> {
        if self.lease().issued_at != issued_at {
            return Vec::new();
        }
        let kept = &self.tied()[self.tied().len().saturating_sub(MAX_TIED - 1)..];
        let replaced = self.renewal.as_ref().map(|renewal| renewal.bond_id.as_str()[28..].to_owned());
        kept.iter().cloned().chain(replaced).collect()
    }

    /// The envelope that is kept for this admission, rebuilt from any of its renewals.
    fn kept_form(&self, envelope: &Envelope) -> Vec<u8> {
        canonical::bytes(&envelope.clone().with_lease(&self.admission.lease()))
    }
}

impl Ledger<'_> {
    /// Makes a capsule that is ahead the current one, and returns the record of that decision.
    pub fn admit(
        &mut self,
        line: &Line,
        admission: Admission,
        placement: Placement,
        envelope: &Envelope,
    ) -> Result<Rc<Record>> {
        if let Some(current) = line.current() {
            if self.is_renewal(current, &admission, &placement, envelope)? {
                return self.append(Fact::Renewed(Renewal {
                    tag: placement.tag,
                    admission: current.admitted.reference.clone(),
                    bond_id: admission.bond_id,
                    content_digest: admission.content_digest,
                    signature: admission.signature,
                    issued_at: admission.issued_at,
                    expires_at: admission.expires_at,
                    generation: placement.generation,
                    tied: current.tied_at(admission.issued_at),
                    receipt_required: admission.receipt_required,
                }));
            }
            // An admission is stored once, and what it closes must be stored twice.
            if current.placement.items_digest.is_some_and(|known| Some(known) != placement.items_digest) {
                let floor = Floor::at(placement.revision, admission.bond_id, Some(admission.key));
                let floor = Floor { items_digest: placement.items_digest, ..floor };
                self.changes.scrub |= self.raise_floor(&line.mark.issuer, placement.tag, floor)?;
            }
        }
        line.last.iter().try_for_each(|last| self.erase_text(last))?;
        let record = self.append(Fact::Accepted(Admission { placement: Some(placement), ..admission }))?;
        self.keep(record.seq, canonical::bytes(envelope));
        Ok(record)
    }

    /// Whether all that is new is the lease, and the text is still there and sound.
    fn is_renewal(
        &mut self,
        current: &Bonded,
        admission: &Admission,
        placement: &Placement,
        envelope: &Envelope,
    ) -> Result<bool> {
        let terms =
            |admission: &Admission| (admission.key, admission.relationship_id, admission.receipt_required);
        if terms(&current.admission) != terms(admission) || current.placement.revision != placement.revision {
            return Ok(false);
        }
        let seq = self.text_seq(current)?;
        Ok(self.object(seq)?.is_some_and(|kept| kept == current.kept_form(envelope)))
    }

    /// Puts back a text that was pruned or lost, from the current capsule delivered again.
    pub fn restore_text(&mut self, current: &Bonded, envelope: &Envelope) -> Result<()> {
        let seq = self.text_seq(current)?;
        self.keep(seq, current.kept_form(envelope));
        Ok(())
    }
}
