//! The decision on a capsule, bare or in a parcel.

use super::acceptance::{Acceptance, replay};
use super::arrival::{Arrival, Examined, SignerId};
use super::handle::Receiver;
use super::sender::{check_sender, other_issuer};
use super::triage::find_disagreements;
use crate::context::{BondId, IssuerName, RelationshipId};
use crate::error::{Class, Error, Reason, Result};
use crate::ledger::{Admission, Closure, Ledger, Placement, Rank};
use crate::objects::{Descent, Envelope, Lease, Verdict};
use crate::store::Access;

/// Whether a capsule's sender may speak for its issuer.
enum Standing {
    /// It may, under this relationship if a runtime sealed the capsule.
    Allowed(Option<RelationshipId>),
    Refused(Error),
}

impl Receiver {
    /// Runs every check on a capsule. The order decides which reason a sender hears, and is part of the API.
    pub(super) fn decide_capsule(
        &self,
        ledger: &mut Ledger<'_>,
        examined: &Examined,
        envelope: &Envelope,
    ) -> Result<Acceptance> {
        let (object, claims, id) = (examined.arrival.object()?, &envelope.claims, &envelope.claims.bond_id);
        let descent = Descent::claimed(envelope, object.manifest());

        // 1. A trusted key signed it.
        let signer = examined.signer.clone()?;

        // 2. The store knows that key under no other name.
        let issuer = self.bind(ledger, signer)?;

        // 3. A higher revision retires the lower ones now, even if a later step refuses it.
        let standing = note_revision(ledger, examined, signer, &issuer, envelope)?;

        // 4. It is fresh, and the policy allows it.
        examined.verdict.clone()?;

        // 5. Neither its key nor its line has been revoked.
        let line = ledger.line(&issuer, descent.position_of(id))?;
        if let Some(closure) =
            ledger.first_closure(&signer.key, line.mark.closed.map(Closure::Revoked), None)?
        {
            return Err(closure.error(id));
        }

        // 6. The line is not another issuer's.
        if let Some(owner) = line.other_owner.or(ledger.other_owner(&issuer, id)?) {
            return Err(match object.starts_a_line() {
                true => conflict(id),
                false => other_issuer(id, &owner, &issuer),
            });
        }

        // 7. It is ahead of the line's current capsule.
        let (lease, items_digest, now) = (envelope.lease(), envelope.items_digest(), ledger.now);
        let is_fresh =
            |lease: &Lease| self.verifier.check_fresh(lease.issued_at, lease.expires_at, now).is_ok();
        match ledger.rank(&line, &lease, items_digest, is_fresh)? {
            Rank::Ahead => {}
            Rank::Behind { successor } => return Err(Closure::Superseded { successor }.error(id)),
            Rank::Conflict => return Err(conflict(id)),
            Rank::Replay(current) => {
                if let Some(closure) = ledger.closure(id, &current.admission)? {
                    return Err(closure.error(id));
                }
                if matches!(standing, Standing::Allowed(_)) {
                    ledger.restore_text(current, envelope)?;
                }
                return Err(replay(ledger, &current.decision, Some(*id))?);
            }
        }

        // 8. Its sender may speak for the issuer. This comes after step 7 so that a replay from a runtime that
        // has since been replaced is still answered as a replay.
        let relationship_id = match standing {
            Standing::Allowed(relationship_id) => relationship_id,
            Standing::Refused(error) => return Err(error),
        };

        // 9. Nothing outside its signature disagrees with it. Otherwise an operator must decide.
        let new_fork = line.mark.fork_of.filter(|_| line.last.is_none());
        let disagreements = find_disagreements(ledger, &examined.arrival, &issuer, new_fork)?;
        if !disagreements.is_empty() {
            let held =
                self.hold(ledger, &examined.arrival, envelope, signer, relationship_id, disagreements)?;
            return Ok(Acceptance::Held(held));
        }

        // 10. It becomes the line's current capsule.
        let decision = if new_fork.is_some() { Verdict::Fork } else { Verdict::Continue };
        let admission = Admission {
            decision,
            bond_id: *id,
            key: signer.key,
            content_digest: lease.content_digest,
            signature: lease.signature,
            policy_digest: claims.policy_digest,
            audience: claims.audience,
            purpose: claims.purpose,
            issued_at: claims.issued_at,
            expires_at: claims.expires_at,
            items: claims.state.len(),
            relationship_id,
            receipt_required: self.receipts_required,
            placement: None,
        };
        let placement = Placement {
            tag: line.position.tag,
            revision: line.position.revision,
            items_digest: Some(items_digest),
            line: line.last.as_ref().map_or(descent.line, |last| last.placement.line),
            generation: line.last.as_ref().map_or(0, |last| last.generation() + 1).max(descent.generation),
        };
        let record = ledger.admit(&line, admission, placement, envelope)?;
        self.approve(ledger, &record, object, decision).map(Acceptance::Accepted)
    }

    /// Lets an update that is too early to decide retire the text that it corrects.
    pub(crate) fn note_early(&self, arrival: Arrival) -> Result<()> {
        if arrival.object()?.position().is_none_or(|position| position.revision == 0) {
            return Ok(());
        }
        let examined = self.examine(arrival);
        let object = examined.arrival.object()?;
        let (Ok(signer), Some(envelope)) = (&examined.signer, object.envelope()) else { return Ok(()) };
        let note = |ledger: &mut Ledger<'_>| {
            let issuer = self.bind(ledger, *signer)?;
            note_revision(ledger, &examined, *signer, &issuer, envelope).map(|_| ledger.has_changes())
        };
        // The file is met on every round until its time comes, and only the first round has news.
        if self.store.read(Access::default(), note)? {
            self.store.write(Access::default(), note).map(drop)
        } else {
            Ok(())
        }
    }
}

/// Records a capsule's place in its line, if its sender may speak for the issuer and may use its policy.
fn note_revision(
    ledger: &mut Ledger<'_>,
    examined: &Examined,
    signer: SignerId,
    issuer: &IssuerName,
    envelope: &Envelope,
) -> Result<Standing> {
    let manifest = examined.arrival.object()?.manifest();
    let relationship_id = match check_sender(ledger, signer, issuer, manifest) {
        Ok(relationship_id) => relationship_id,
        Err(error) if error.class() == Class::Refused => return Ok(Standing::Refused(error)),
        Err(error) => return Err(error),
    };
    if examined.failure().is_none_or(|error| error.reason() != Reason::PolicyNotPermitted) {
        ledger.note_capsule(&signer.key, envelope, Descent::claimed(envelope, manifest))?;
    }
    Ok(Standing::Allowed(relationship_id))
}

fn conflict(id: &BondId) -> Error {
    Reason::BondConflict.because(format!("bond {id} already holds other content; pack again under a new id"))
}
