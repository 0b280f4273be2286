//! The checks that need no store: signature, time and policy. They run before the writers' lock is taken.

use super::arrival::{Arrival, Examined, SignerId};
use super::handle::Receiver;
use crate::error::{Reason, Result};
use crate::keys::PublicKey;
use crate::objects::{Attestation, Body, Signed, SignedObject};
use crate::verifier::untrusted;

impl Receiver {
    pub(super) fn examine(&self, arrival: Arrival) -> Examined {
        let signer = arrival.object().and_then(|object| self.authenticate(object));
        let verdict = match (&signer, &arrival.object) {
            (Ok(signer), Ok(object)) => self.judge(*signer, object),
            _ => Ok(()),
        };
        Examined { arrival, signer, verdict }
    }

    /// Gives an arrival back, and says whether its signature, its time and its policy pass.
    pub(crate) fn check_without_store(&self, arrival: Arrival) -> (Arrival, bool) {
        let examined = self.examine(arrival);
        let passes = examined.failure().is_none();
        (examined.arrival, passes)
    }

    /// Applies the clock and the policy to an authentic object.
    pub(super) fn judge(&self, account: SignerId, object: &SignedObject) -> Result<()> {
        match (object, object.envelope().zip(self.verifier.signer(account.key))) {
            (SignedObject::Attestation(signed), _) => self.judge_attestation(&signed.body),
            (_, Some((envelope, signer))) => {
                self.verifier.judge(signer, &envelope.claims, self.verifier.now()).map(drop)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn authenticate(&self, object: &SignedObject) -> Result<SignerId> {
        match object {
            SignedObject::Envelope(envelope) => {
                self.verifier.authenticate(envelope, None).map(SignerId::from)
            }
            SignedObject::Parcel(parcel) => {
                self.verifier.authenticate(&parcel.envelope, Some(&parcel.seal)).map(SignerId::from)
            }
            SignedObject::Notice(signed) => self.any_signer(signed),
            SignedObject::Receipt(signed) => self.any_signer(signed),
            SignedObject::Relationship(signed) => self.authenticate_relationship(signed),
            SignedObject::Ending(signed) => {
                let ended_by = &signed.body.ended_by;
                let own = self
                    .identity
                    .as_ref()
                    .filter(|key| key.public_key() == *ended_by)
                    .map(|_| SignerId { key: ended_by.fingerprint(), name: None });
                self.trusted(ended_by).or(own).filter(|_| signed.is_signed_by(ended_by)).ok_or_else(untrusted)
            }
            SignedObject::Attestation(signed) => self.authenticate_attestation(signed),
        }
    }

    fn any_signer(&self, signed: &Signed<impl Body>) -> Result<SignerId> {
        self.verifier
            .find_signer(&signed.body.statement(), &signed.signature.ok_or_else(untrusted)?)
            .map(SignerId::from)
    }

    pub(super) fn trusted(&self, key: &PublicKey) -> Option<SignerId> {
        self.verifier.signer(key.fingerprint()).map(SignerId::from)
    }

    fn authenticate_relationship(&self, signed: &Signed<crate::objects::Relationship>) -> Result<SignerId> {
        let (by, to, own) = (&signed.body.offered_by, &signed.body.offered_to, self.identity()?.public_key());
        if !signed.is_signed_by(by) || (signed.countersignature.is_some() && !signed.is_countersigned_by(to))
        {
            return Err(Reason::BadSignature.because("the relationship was altered after it was signed"));
        }
        if (*by == own) == (*to == own) {
            return Err(Reason::NotAParty
                .because("the relationship is not between this receiver's account and another"));
        }
        let peer = self.trusted(if *by == own { to } else { by }).ok_or_else(untrusted)?;
        match signed.countersignature {
            Some(_) => Ok(peer),
            None => Err(Reason::NotCountersigned
                .because("this is only an offer; countersign it to make a relationship")),
        }
    }

    /// Checks the two signatures apart, as their combination narrows down what went wrong (CEP 9.2).
    fn authenticate_attestation(&self, signed: &Signed<Attestation>) -> Result<SignerId> {
        let trusted = self.trusted(&signed.body.account);
        let verdict = |good| if good { "valid" } else { "invalid" };
        let account = signed.signature.map_or("missing", |_| {
            trusted.map_or("untrusted", |_| verdict(signed.is_signed_by(&signed.body.account)))
        });
        let runtime = signed
            .countersignature
            .map_or("missing", |_| verdict(signed.is_countersigned_by(&signed.body.runtime.public_key)));
        trusted.filter(|_| [account, runtime] == ["valid"; 2]).ok_or_else(|| {
            Reason::BadSignature
                .because(format!(
                    "the attestation's account signature is {account}, and its runtime signature is {runtime}"
                ))
                .with("signature_halves", serde_json::json!({ "account": account, "runtime": runtime }))
        })
    }

    fn judge_attestation(&self, attestation: &Attestation) -> Result<()> {
        self.verifier.check_fresh(attestation.issued_at, attestation.expires_at, self.verifier.now())?;
        if attestation.expires_at.saturating_sub(attestation.issued_at) > Attestation::MAX_SECONDS {
            return Err(Reason::LeaseTooLong
                .because(format!("an attestation lasts at most {} seconds", Attestation::MAX_SECONDS)));
        }
        Ok(())
    }
}
