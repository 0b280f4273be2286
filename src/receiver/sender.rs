//! Whether the signer of an object may speak for an issuer, and under which relationship.

use super::arrival::SignerId;
use crate::context::{BondId, IssuerName, RelationshipId};
use crate::error::{Error, Reason, Result};
use crate::ledger::Ledger;
use crate::objects::{Manifest, Runtime};

/// Whether whoever sealed this may speak for the account, and under which relationship.
pub(super) fn check_sender(
    ledger: &mut Ledger<'_>,
    signer: SignerId,
    issuer: &IssuerName,
    manifest: Option<&Manifest>,
) -> Result<Option<RelationshipId>> {
    ledger.check_key(&signer.key)?;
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

    let Runtime { relationship_id, node, .. } = runtime;
    let (relationship, surface) = (check_runtime(ledger, signer, runtime)?, manifest.surface());
    if !relationship.surfaces.iter().any(|scope| scope.covers(&surface)) {
        return Err(Reason::SurfaceNotCovered.because(format!(
            "relationship {relationship_id} does not cover {}.{}",
            surface.context, surface.profile
        )));
    }
    match ledger.attested_until(&signer.key, runtime)? {
        Some(expires_at) if ledger.now < expires_at => Ok(Some(*relationship_id)),
        Some(_) => Err(Reason::AttestationExpired
            .because(format!("the attestation of node {node} has run out; the sender must attest again"))),
        None => Err(Reason::AttestationMissing.because(format!(
            "this runtime of node {node} is not attested here yet; deliver its attestation first"
        ))),
    }
}

/// Refuses a runtime outside an active relationship of its account, or one that has been replaced.
pub(super) fn check_runtime(
    ledger: &mut Ledger<'_>,
    signer: SignerId,
    runtime: &Runtime,
) -> Result<crate::objects::Relationship> {
    let Runtime { relationship_id, node, epoch, public_key } = runtime;
    let relationship = ledger.signed_relationship(relationship_id)?.0.body;
    relationship.other_party(&signer.key)?;
    ledger.check_not_ended(relationship_id)?;
    match ledger.current_runtime(&signer.key, node)? {
        Some((current, runtime))
            if current > *epoch || (current == *epoch && runtime != public_key.fingerprint()) =>
        {
            Err(Reason::RuntimeReplay.because(format!(
                "this is not the current runtime of node {node}, which is at epoch {current}"
            )))
        }
        _ => Ok(relationship),
    }
}

pub(super) fn other_issuer(id: &BondId, owner: &IssuerName, signer: &IssuerName) -> Error {
    Reason::OtherIssuer.because(format!(
        "the line of bond {id} is that of {owner}, and {signer} signed this; sign it with the line's key or, \
         after a rotation, trust both keys under one name and deliver it again"
    ))
}
