//! All that can be known of an arriving object before the store is asked, and so outside its lock.

use serde::Deserialize;

use super::Receiver;
use crate::canonical::Digest;
use crate::canonical::read::{self, MAX_OBJECT_BYTES};
use crate::context::IssuerName;
use crate::error::{Error, Reason, Result};
use crate::keys::PublicKey;
use crate::objects::{Attestation, Body, Notification, Parcel, Signed, SignedObject};
use crate::store::{Disagreement, Refusal};
use crate::verifier::{Signer, untrusted};

/// An object at the door, with what was said of it outside.
pub(crate) struct Arrival {
    pub(super) object: Result<SignedObject>,
    /// What an object too ill-formed to parse says of itself.
    loose_claims: Vec<(&'static str, String)>,
    pub(super) name: Option<String>,
    pub(super) schema: Option<String>,
    /// The disagreements that an operator has said yes to.
    pub(super) waived: Vec<Disagreement>,
    /// How many bytes it came as.
    pub size: usize,
    /// The call that it came by, for the refusal record.
    door: &'static str,
}

/// The trusted account behind an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Account {
    pub key: Digest,
    pub name: Option<IssuerName>,
}

pub(super) struct Examined {
    pub arrival: Arrival,
    /// Who signed it. Until this is known, nothing in the object is believed.
    pub account: Result<Account>,
    /// What the clock and the policy say.
    pub verdict: Result<()>,
}

impl Arrival {
    pub fn new(bytes: &[u8], door: &'static str) -> Self {
        let object = SignedObject::parse(bytes).map_err(|error| match Notification::parse(bytes) {
            Ok(_) if !SignedObject::is_attempted(bytes) => Reason::NotDelivered.because(
                "this is a notification: the object is only referenced, and nothing of it was checked",
            ),
            _ => error,
        });
        let loose_claims = if object.is_err() { loose_claims(bytes) } else { Vec::new() };
        Self { object, loose_claims, name: None, schema: None, waived: Vec::new(), size: bytes.len(), door }
    }

    pub fn announced(self, name: Option<String>, notification: Option<&Notification>) -> Self {
        let metadata = notification.map(|notification| &notification.metadata);
        Self {
            name: name.or_else(|| metadata.map(|metadata| metadata.envelope_name.clone())),
            schema: metadata.and_then(|metadata| metadata.schema.clone()),
            ..self
        }
    }

    pub fn object(&self) -> Result<&SignedObject> {
        self.object.as_ref().map_err(Error::clone)
    }

    pub(super) fn refusal(&self, error: &Error) -> Refusal {
        let mut claims = match &self.object {
            Ok(SignedObject::Envelope(envelope) | SignedObject::Parcel(Parcel { envelope, .. })) => {
                let claims = &envelope.claims;
                vec![
                    ("bond_id", claims.bond_id.to_string()),
                    ("audience", claims.audience.to_string()),
                    ("purpose", claims.purpose.to_string()),
                ]
            }
            Ok(SignedObject::Notice(notice)) => vec![("bond_id", notice.body.bond_id.to_string())],
            Ok(SignedObject::Attestation(Signed { body: Attestation { account, runtime, .. }, .. })) => vec![
                ("relation_id", runtime.relationship_id.to_string()),
                ("account", account.fingerprint().to_string()),
                ("runtime_pubkey", runtime.public_key.to_string()),
            ],
            Ok(SignedObject::Relationship(signed)) => {
                vec![("relation_id", signed.body.relationship_id.to_string())]
            }
            Ok(SignedObject::Ending(signed)) => {
                vec![("relation_id", signed.body.relationship_id.to_string())]
            }
            Ok(SignedObject::Receipt(_)) => Vec::new(),
            Err(_) => self.loose_claims.clone(),
        };
        claims.extend(self.object.iter().map(|object| ("type", object.object_type().noun().to_owned())));
        claims.extend(self.name.clone().map(|name| ("name", name)));
        Refusal::new(error, self.door, self.object.as_ref().ok().map(SignedObject::content_digest), claims)
    }
}

fn loose_claims(bytes: &[u8]) -> Vec<(&'static str, String)> {
    #[derive(Deserialize)]
    struct Envelope {
        capsule: Capsule,
    }

    #[derive(Deserialize)]
    struct Capsule {
        bond_id: Option<String>,
        audience: Option<String>,
        purpose: Option<String>,
    }

    let text = read::text(bytes, MAX_OBJECT_BYTES, Reason::MalformedJson).unwrap_or_default();
    let Ok(Envelope { capsule }) = read::json(&text) else { return Vec::new() };
    let fields = [("bond_id", capsule.bond_id), ("audience", capsule.audience), ("purpose", capsule.purpose)];
    fields.into_iter().filter_map(|(field, text)| Some((field, text?))).collect()
}

impl From<&Signer> for Account {
    fn from(signer: &Signer) -> Self {
        Self { key: signer.fingerprint, name: signer.name }
    }
}

impl Examined {
    /// The failure that stands whatever the store says.
    pub fn failure(&self) -> Option<&Error> {
        self.account.as_ref().err().or(self.verdict.as_ref().err())
    }
}

impl Receiver {
    pub(super) fn examine(&self, arrival: Arrival) -> Examined {
        let account = arrival.object().and_then(|object| self.authenticate(object));
        let verdict = match (&account, &arrival.object) {
            (Ok(account), Ok(object)) => self.judge(*account, object),
            _ => Ok(()),
        };
        Examined { arrival, account, verdict }
    }

    /// Applies the clock and the policy to an authentic object.
    pub(super) fn judge(&self, account: Account, object: &SignedObject) -> Result<()> {
        match (object, object.envelope().zip(self.verifier.signer(account.key))) {
            (SignedObject::Attestation(signed), _) => self.judge_attestation(&signed.body),
            (_, Some((envelope, signer))) => {
                self.verifier.judge(signer, &envelope.claims, self.verifier.now()).map(drop)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn authenticate(&self, object: &SignedObject) -> Result<Account> {
        match object {
            SignedObject::Envelope(envelope) => self.verifier.authenticate(envelope, None).map(Account::from),
            SignedObject::Parcel(parcel) => {
                self.verifier.authenticate(&parcel.envelope, Some(&parcel.seal)).map(Account::from)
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
                    .map(|_| Account { key: ended_by.fingerprint(), name: None });
                self.trusted(ended_by).or(own).filter(|_| signed.is_signed_by(ended_by)).ok_or_else(untrusted)
            }
            SignedObject::Attestation(signed) => self.authenticate_attestation(signed),
        }
    }

    fn any_signer(&self, signed: &Signed<impl Body>) -> Result<Account> {
        self.verifier
            .find_signer(&signed.body.statement(), &signed.signature.ok_or_else(untrusted)?)
            .map(Account::from)
    }

    pub(super) fn trusted(&self, key: &PublicKey) -> Option<Account> {
        self.verifier.signer(key.fingerprint()).map(Account::from)
    }

    fn authenticate_relationship(&self, signed: &Signed<crate::objects::Relationship>) -> Result<Account> {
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
    fn authenticate_attestation(&self, signed: &Signed<Attestation>) -> Result<Account> {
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
