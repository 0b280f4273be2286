//! An arriving object, and what is known of it before the store is asked.

use serde::Deserialize;

use crate::canonical::Digest;
use crate::canonical::read;
use crate::context::IssuerName;
use crate::error::{Error, Reason, Result};
use crate::ledger::{Disagreement, Refusal};
use crate::objects::{Attestation, Notification, Parcel, Signed, SignedObject};
use crate::verifier::Signer;

/// Larger junk is not read once more, only for the refusal record to quote it.
const MAX_LOOSE_BYTES: usize = 1 << 20;

/// An arriving object, with what was said of it outside its signature.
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
    call: &'static str,
}

/// Who signed an object: the fingerprint of a trusted key, and the name that the verifier gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SignerId {
    pub key: Digest,
    pub name: Option<IssuerName>,
}

pub(super) struct Examined {
    pub arrival: Arrival,
    /// Who signed it. Until this is known, nothing in the object is believed.
    pub signer: Result<SignerId>,
    /// What the clock and the policy say.
    pub verdict: Result<()>,
}

impl Arrival {
    pub fn new(bytes: &[u8], call: &'static str) -> Self {
        let object = SignedObject::parse(bytes).map_err(|error| match Notification::parse(bytes) {
            Ok(_) if !SignedObject::is_attempted(bytes) => Reason::NotDelivered.because(
                "this is a notification: the object is only referenced, and nothing of it was checked",
            ),
            _ => error,
        });
        let loose_claims = if object.is_err() { loose_claims(bytes) } else { Vec::new() };
        Self { object, loose_claims, name: None, schema: None, waived: Vec::new(), size: bytes.len(), call }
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
        Refusal::new(error, self.call, self.object.as_ref().ok().map(SignedObject::content_digest), claims)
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

    let text = read::text(bytes, MAX_LOOSE_BYTES, Reason::MalformedJson).unwrap_or_default();
    let Ok(Envelope { capsule }) = read::json(&text) else { return Vec::new() };
    let fields = [("bond_id", capsule.bond_id), ("audience", capsule.audience), ("purpose", capsule.purpose)];
    fields.into_iter().filter_map(|(field, text)| Some((field, text?))).collect()
}

impl From<&Signer> for SignerId {
    fn from(signer: &Signer) -> Self {
        Self { key: signer.fingerprint, name: signer.name }
    }
}

impl Examined {
    /// The failure that stands whatever the store says.
    pub fn failure(&self) -> Option<&Error> {
        self.signer.as_ref().err().or(self.verdict.as_ref().err())
    }
}
