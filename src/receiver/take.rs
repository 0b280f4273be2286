//! What the signed objects that hold no capsule do to the store.

use super::Receiver;
use super::accept::{Decision, replay};
use super::admit::{check_runtime, other_issuer};
use super::examine::Account;
use crate::context::IssuerName;
use crate::error::{Reason, Result};
use crate::objects::{Attestation, Ending, Notice, Relationship, Runtime, Signed, SignedObject, Verdict};
use crate::store::{Closer, Fact, Ledger, Subject};

impl Receiver {
    /// Each effect is harmless to repeat, so it comes first: a stale attestation is no mere replay.
    pub(super) fn take(
        &self,
        ledger: &mut Ledger<'_>,
        account: Account,
        object: &SignedObject,
    ) -> Result<Decision> {
        let mut seen = None;
        match object {
            SignedObject::Notice(notice) => seen = Some(self.withdraw(ledger, account, &notice.body)?),
            SignedObject::Relationship(signed) => {
                let issuer = self.bind(ledger, account)?;
                relate(ledger, account, issuer, signed)?;
            }
            SignedObject::Ending(signed) => end(ledger, account, signed)?,
            SignedObject::Attestation(signed) => attest(ledger, account, &signed.body)?,
            _ => ledger.check_key(&account.key)?,
        }
        let (content_digest, bond_id) = (object.digest(), object.bond_id());
        if let Some(first) = ledger.record(Subject::taken(&content_digest))? {
            return Err(replay(ledger, &first, bond_id)?);
        }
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
    fn withdraw(&self, ledger: &mut Ledger<'_>, account: Account, notice: &Notice) -> Result<bool> {
        // A name that conflicts with the store's is reported, but must not keep the line open.
        let bound = self.bind(ledger, account);
        ledger.check_key(&account.key)?;
        let issuer = ledger.issuer_of(&account.key)?;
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

fn relate(
    ledger: &mut Ledger<'_>,
    peer: Account,
    issuer: IssuerName,
    signed: &Signed<Relationship>,
) -> Result<()> {
    let id = &signed.body.relationship_id;
    ledger.check_key(&peer.key)?;
    ledger.check_not_ended(id)?;
    match ledger.fact(Subject::relationship(id))? {
        Some(Fact::Related { object, .. }) if object.body == signed.body => Ok(()),
        Some(_) => Err(Reason::BondConflict
            .because(format!("relationship {id} already has other terms; offer a new one"))),
        None => {
            ledger.append(Fact::Related { object: signed.clone().into(), peer: peer.key })?;
            ledger.append(Fact::ParcelsOnly { issuer, required: true }).map(drop)
        }
    }
}

fn end(ledger: &mut Ledger<'_>, account: Account, signed: &Signed<Ending>) -> Result<()> {
    let id = &signed.body.relationship_id;
    let relationship = ledger.signed_relationship(id)?.0.body;
    let (other, unilateral) = (relationship.other_party(&account.key)?, signed.countersignature.is_none());
    if !unilateral && !signed.is_countersigned_by(other) {
        return Err(Reason::BadSignature.because("the countersignature is not the other party's"));
    }
    ledger.end_relationship(id, Some(account.key), unilateral).map(drop)
}

fn attest(ledger: &mut Ledger<'_>, account: Account, attestation: &Attestation) -> Result<()> {
    let Attestation { runtime: Runtime { relationship_id, node, epoch, ref public_key }, expires_at, .. } =
        *attestation;
    ledger.check_key(&account.key)?;
    check_runtime(ledger, account, &attestation.runtime)?;
    ledger.raise(Fact::RuntimeMoved {
        account: account.key,
        node,
        epoch,
        runtime: public_key.fingerprint(),
    })?;
    ledger.raise(Fact::Attested { relationship_id, account: account.key, node, epoch, expires_at })
}
