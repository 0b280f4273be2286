//! Whether an authentic capsule becomes a bond.

use super::Receiver;
use super::accept::{Decision, replay};
use super::examine::{Account, Arrival, Examined};
use crate::context::{BondId, IssuerName, RelationshipId};
use crate::error::{Class, Error, Reason, Result};
use crate::objects::{Descent, Envelope, Lease, Manifest, Runtime, Verdict};
use crate::store::{Admission, Closure, Fact, Ledger, Placement, Rank, Subject};

impl Receiver {
    pub(super) fn admit(
        &self,
        ledger: &mut Ledger<'_>,
        examined: &Examined,
        account: Account,
        envelope: &Envelope,
        manifest: Option<&Manifest>,
    ) -> Result<Decision> {
        let (claims, id) = (&envelope.claims, &envelope.claims.bond_id);
        let descent = Descent::claimed(envelope, manifest);
        let (issuer, standing) = self.note(ledger, examined, account, envelope, manifest)?;
        examined.verdict.clone()?;

        let line = ledger.line(&issuer, descent.position_of(id))?;
        if let Some(closure) =
            ledger.first_closure(&account.key, line.mark.closed.map(Closure::Revoked), None)?
        {
            return Err(closure.error(id));
        }
        if let Some(owner) = line.other_owner.or(ledger.other_owner(&issuer, id)?) {
            return Err(match examined.arrival.object()?.starts_a_line() {
                true => conflict(id),
                false => other_issuer(id, &owner, &issuer),
            });
        }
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
                if standing.is_ok() {
                    ledger.restore_text(current, envelope)?;
                }
                return Err(replay(ledger, &current.decision, Some(*id))?);
            }
        }
        let relationship_id = standing?;

        let new_fork = line.mark.fork_of.filter(|_| line.last.is_none());
        self.triage(ledger, examined, account, relationship_id, new_fork)?;
        let decision = if new_fork.is_some() { Verdict::Fork } else { Verdict::Continue };
        let admission = Admission {
            decision,
            bond_id: *id,
            key: account.key,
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
        self.approve(ledger, &record, examined.arrival.object()?, decision)
    }

    /// Lets an update that is too early to decide retire the text that it corrects.
    pub(crate) fn note_early(&self, arrival: Arrival) -> Result<()> {
        if arrival.object()?.position().is_none_or(|position| position.revision == 0) {
            return Ok(());
        }
        let examined = self.examine(arrival);
        let object = examined.arrival.object()?;
        let (Ok(account), Some(envelope)) = (&examined.account, object.envelope()) else { return Ok(()) };
        let note = |ledger: &mut Ledger<'_>| {
            self.note(ledger, &examined, *account, envelope, object.manifest()).map(|_| ledger.has_changes())
        };
        // The file is met on every round until its time comes, and only the first round has news.
        if self.store.read(note)? { self.store.write(note).map(drop) } else { Ok(()) }
    }

    /// Records where a capsule stands, if its sender may speak for the line, whatever then becomes of it.
    ///
    /// Returns the issuer, and the capsule's relationship or else why its sender may not speak.
    fn note(
        &self,
        ledger: &mut Ledger<'_>,
        examined: &Examined,
        account: Account,
        envelope: &Envelope,
        manifest: Option<&Manifest>,
    ) -> Result<(IssuerName, Result<Option<RelationshipId>>)> {
        let issuer = self.bind(ledger, account)?;
        let standing = check_sender(ledger, account, &issuer, manifest);
        let is_permitted =
            examined.failure().is_none_or(|error| error.reason() != Reason::PolicyNotPermitted);
        match &standing {
            Ok(_) if is_permitted => {
                ledger.note_capsule(&account.key, envelope, Descent::claimed(envelope, manifest))?;
            }
            Err(error) if error.class() != Class::Refused => return Err(error.clone()),
            _ => {}
        }
        Ok((issuer, standing))
    }
}

fn conflict(id: &BondId) -> Error {
    Reason::BondConflict.because(format!("bond {id} already holds other content; pack again under a new id"))
}

pub(super) fn other_issuer(id: &BondId, owner: &IssuerName, signer: &IssuerName) -> Error {
    Reason::OtherIssuer.because(format!(
        "the line of bond {id} is that of {owner}, and {signer} signed this; sign it with the line's key or, \
         after a rotation, trust both keys under one name and deliver it again"
    ))
}

/// Whether whoever sealed this may speak for the account, and under which relationship.
fn check_sender(
    ledger: &mut Ledger<'_>,
    account: Account,
    issuer: &IssuerName,
    manifest: Option<&Manifest>,
) -> Result<Option<RelationshipId>> {
    ledger.check_key(&account.key)?;
    let Some((manifest, runtime)) =
        manifest.and_then(|manifest| Some((manifest, manifest.runtime.as_ref()?)))
    else {
        if ledger.needs_parcels(issuer)? {
            return Err(Reason::ParcelRequired.because(format!(
                "{issuer} has had a relationship here, so its capsules must come in parcels that its current runtime sealed"
            )));
        }
        return Ok(None);
    };

    let Runtime { relationship_id, node, epoch, .. } = runtime;
    let (relationship, surface) = (check_runtime(ledger, account, runtime)?, manifest.surface());
    if !relationship.surfaces.iter().any(|scope| scope.covers(&surface)) {
        return Err(Reason::SurfaceNotCovered.because(format!(
            "relationship {relationship_id} does not cover {}.{}",
            surface.context, surface.profile
        )));
    }
    match ledger.fact(Subject::attested(relationship_id, &account.key, node))? {
        Some(Fact::Attested { epoch: attested, expires_at, .. })
            if attested == *epoch && ledger.now < expires_at =>
        {
            Ok(Some(*relationship_id))
        }
        Some(Fact::Attested { epoch: attested, .. }) if attested == *epoch => Err(Reason::AttestationExpired
            .because(format!("the attestation of node {node} has run out; the sender must attest again"))),
        _ => Err(Reason::AttestationMissing.because(format!(
            "this runtime of node {node} is not attested here yet; deliver its attestation first"
        ))),
    }
}

/// Refuses a runtime outside an active relationship of its account, or one that has been replaced.
pub(super) fn check_runtime(
    ledger: &mut Ledger<'_>,
    account: Account,
    runtime: &Runtime,
) -> Result<crate::objects::Relationship> {
    let Runtime { relationship_id, node, epoch, public_key } = runtime;
    let relationship = ledger.signed_relationship(relationship_id)?.0.body;
    relationship.other_party(&account.key)?;
    ledger.check_not_ended(relationship_id)?;
    match ledger.fact(Subject::runtime(&account.key, node))? {
        Some(Fact::RuntimeMoved { epoch: current, runtime, .. })
            if current > *epoch || (current == *epoch && runtime != public_key.fingerprint()) =>
        {
            Err(Reason::RuntimeReplay.because(format!(
                "this is not the current runtime of node {node}, which is at epoch {current}"
            )))
        }
        _ => Ok(relationship),
    }
}
