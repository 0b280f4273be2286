//! The decision on a statement: a signed object that holds no capsule, such as a notice.

use super::acceptance::{Decision, replay};
use super::arrival::{Examined, SignerId};
use super::handle::Receiver;
use super::sender::{check_runtime, other_issuer};
use crate::error::{Reason, Result};
use crate::ledger::{Closer, Fact, Ledger};
use crate::objects::{Attestation, Ending, Notice, Runtime, Signed, SignedObject, Verdict};

impl Receiver {
    /// Runs every check on a statement, in order.
    pub(super) fn decide_statement(&self, ledger: &mut Ledger<'_>, examined: &Examined) -> Result<Decision> {
        let object = examined.arrival.object()?;

        // 1. A trusted key signed it.
        let signer = examined.signer.clone()?;

        // 2. If it has a lifetime, it is fresh.
        examined.verdict.clone()?;

        // 3. It passes the checks of its kind, and has its effect. Repeating an effect is harmless, and doing
        // this before step 4 means that the attestation of a replaced runtime is refused as that.
        let mut seen = None;
        match object {
            SignedObject::Notice(notice) => seen = Some(self.withdraw(ledger, signer, &notice.body)?),
            SignedObject::Relationship(signed) => {
                let issuer = self.bind(ledger, signer)?;
                ledger.check_key(&signer.key)?;
                ledger.relate(&signer.key, issuer, signed)?;
            }
            SignedObject::Ending(signed) => end(ledger, signer, signed)?,
            SignedObject::Attestation(signed) => attest(ledger, signer, &signed.body)?,
            SignedObject::Receipt(_) => ledger.check_key(&signer.key)?,
            SignedObject::Envelope(_) | SignedObject::Parcel(_) => {
                return Err(object.unexpected("an object that holds no capsule"));
            }
        }

        // 4. It has not arrived before.
        let (content_digest, bond_id) = (object.digest(), object.bond_id());
        if let Some(first) = ledger.first_arrival(&content_digest)? {
            return Err(replay(ledger, &first, bond_id)?);
        }

        // 5. It goes into the history.
        let decision = Verdict::Continue;
        let record = ledger.append(Fact::Taken {
            decision,
            object_type: object.object_type(),
            content_digest,
            bond_id,
            object: object.to_value(),
        })?;
        Ok(Decision { seen, ..self.approve(ledger, &record, object, decision)? })
    }

    /// Closes the line of a notice for its signer, and says whether the store had a capsule of that line.
    fn withdraw(&self, ledger: &mut Ledger<'_>, signer: SignerId, notice: &Notice) -> Result<bool> {
        // A name that conflicts with the store's is reported, but must not keep the line open.
        let bound = self.bind(ledger, signer);
        ledger.check_key(&signer.key)?;
        let issuer = ledger.issuer_of(&signer.key)?;
        let ids = [notice.bond_id, notice.line];
        ids.iter().try_for_each(|id| ledger.close_line(&issuer, id, Closer::Issuer))?;
        bound?;

        let mut seen = false;
        for id in &ids {
            if let Some(owner) = ledger.other_owner(&issuer, id)? {
                return Err(other_issuer(id, &owner, &issuer));
            }
            seen |= ledger.line(&issuer, id.position())?.last.is_some();
        }
        Ok(seen)
    }
}

fn end(ledger: &mut Ledger<'_>, signer: SignerId, signed: &Signed<Ending>) -> Result<()> {
    let id = &signed.body.relationship_id;
    let relationship = ledger.signed_relationship(id)?.0.body;
    let (other, unilateral) = (relationship.other_party(&signer.key)?, signed.countersignature.is_none());
    if !unilateral && !signed.is_countersigned_by(other) {
        return Err(Reason::BadSignature.because("the countersignature is not the other party's"));
    }
    ledger.end_relationship(id, Some(signer.key), unilateral).map(drop)
}

fn attest(ledger: &mut Ledger<'_>, signer: SignerId, attestation: &Attestation) -> Result<()> {
    let Attestation { runtime: Runtime { relationship_id, node, epoch, ref public_key }, expires_at, .. } =
        *attestation;
    ledger.check_key(&signer.key)?;
    check_runtime(ledger, signer, &attestation.runtime)?;
    ledger.raise(Fact::RuntimeMoved {
        account: signer.key,
        node,
        epoch,
        runtime: public_key.fingerprint(),
    })?;
    ledger.raise(Fact::Attested { relationship_id, account: signer.key, node, epoch, expires_at })
}
