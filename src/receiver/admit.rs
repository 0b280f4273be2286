//! Whether an authentic capsule becomes a bond.

use super::Receiver;
use super::accept::{Decision, replay};
use super::examine::{Account, Examined};
use crate::canonical;
use crate::context::{IssuerName, RelationshipId};
use crate::error::{Class, Error, Reason, Result};
use crate::objects::{Envelope, Manifest, Runtime, Verdict};
use crate::store::{Admission, Fact, Held, Ledger, Subject};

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
        let issuer = self.bind(ledger, account)?;

        // Descent is recorded whatever becomes of this bond, so that arrival order does not matter.
        let standing = check_sender(ledger, account, &issuer, manifest).and_then(|relationship| {
            manifest.iter().try_for_each(|manifest| {
                ledger.record_descent(&issuer, id, manifest.descent(), Some(claims.issued_at))
            })?;
            Ok(relationship)
        });
        if let Err(error) = &standing
            && error.class() != Class::Refused
        {
            return Err(error.clone());
        }
        examined.verdict.clone()?;
        ledger.check_open(id, &account.key, None)?;
        if let Some(held) = ledger.bond_of(None, id)? {
            return Err(again(ledger, &held, &issuer, envelope, standing.is_ok())?);
        }
        let relationship_id = standing?;

        let descent = ledger.descent(&issuer, id)?;
        let new_fork = match descent.fork_of {
            Some(closed) if ledger.record(Subject::fork(&descent.line, &issuer))?.is_none() => Some(closed),
            _ => None,
        };
        self.triage(ledger, examined, account, relationship_id, new_fork)?;
        if new_fork.is_some() {
            ledger.append(Fact::ForkAdmitted { issuer, line: descent.line })?;
        }
        let decision = if new_fork.is_some() { Verdict::Fork } else { Verdict::Continue };
        let record = ledger.append(Fact::Accepted(Admission {
            decision,
            bond_id: *id,
            key: account.key,
            content_digest: envelope.content_digest(),
            signature: envelope.signature,
            policy_digest: claims.policy_digest,
            audience: claims.audience,
            purpose: claims.purpose,
            issued_at: claims.issued_at,
            expires_at: claims.expires_at,
            items: claims.state.len(),
            relationship_id,
            receipt_required: self.receipts_required,
        }))?;
        ledger.keep(&record, canonical::bytes(envelope));
        self.approve(ledger, &record, examined.arrival.object()?, decision)
    }
}

/// The refusal for an id that is taken. A replay from a sender in good standing restores pruned text.
fn again(
    ledger: &mut Ledger<'_>,
    held: &Held,
    issuer: &IssuerName,
    envelope: &Envelope,
    in_good_standing: bool,
) -> Result<Error> {
    let Admission { bond_id, key, content_digest, signature, relationship_id, .. } = &held.admission;
    if *content_digest != envelope.content_digest() || ledger.issuer_of(key)? != *issuer {
        return Ok(Reason::BondConflict
            .because(format!("bond {bond_id} already holds other content; pack again under a new id")));
    }
    ledger.check_open(bond_id, key, relationship_id.as_ref())?;
    if in_good_standing && *signature == envelope.signature {
        ledger.keep(&held.record, canonical::bytes(envelope));
    }
    replay(ledger, &held.record, Some(*bond_id))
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
        return match ledger.fact(Subject::parcels(issuer))? {
            Some(Fact::ParcelsOnly { required: true, .. }) => Err(Reason::ParcelRequired
                .because(format!("{issuer} has had a relationship here, so its capsules must come in parcels that its current runtime sealed"))),
            _ => Ok(None),
        };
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
