//! A capsule that has passed every check.

use serde::Serialize;
use serde_json::value::RawValue;

use super::signer::Signer;
use crate::canonical::Digest;
use crate::context::{BondId, IssuerName, Item, Name};
use crate::objects::Envelope;
use crate::policy::Policy;

/// Verified context. Only verifying or reading makes one; it serialises as the signed capsule.
#[derive(Clone, Debug)]
pub struct Capsule {
    envelope: Envelope,
    issuer: IssuerName,
    key: Digest,
    policy: Policy,
}

impl Capsule {
    pub(crate) fn new(envelope: Envelope, signer: &Signer, policy: &Policy) -> Self {
        Self { envelope, issuer: signer.issuer(), key: signer.fingerprint, policy: policy.clone() }
    }

    /// The bond's id.
    pub fn bond_id(&self) -> &BondId {
        &self.envelope.claims.bond_id
    }

    /// The name under which the signing key is trusted, or else that key's fingerprint.
    pub fn issuer(&self) -> &IssuerName {
        &self.issuer
    }

    /// The fingerprint of the signing key.
    pub fn key(&self) -> &Digest {
        &self.key
    }

    /// Whom it is for.
    pub fn audience(&self) -> &Name {
        &self.envelope.claims.audience
    }

    /// What it is for.
    pub fn purpose(&self) -> &Name {
        &self.envelope.claims.purpose
    }

    /// When it was packed, in Unix seconds.
    pub fn issued_at(&self) -> i64 {
        self.envelope.claims.issued_at
    }

    /// When its lease ends, in Unix seconds.
    pub fn expires_at(&self) -> i64 {
        self.envelope.claims.expires_at
    }

    /// The policy that it was packed and verified under.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The digest of that policy.
    pub fn policy_digest(&self) -> &Digest {
        &self.envelope.claims.policy_digest
    }

    /// The items, in the sender's order.
    pub fn state(&self) -> &[Item] {
        &self.envelope.claims.state
    }

    /// SHA-256 of [`Self::json`].
    pub fn content_digest(&self) -> Digest {
        self.envelope.content_digest()
    }

    /// The canonical JSON: the very bytes that the signature was checked over.
    pub fn json(&self) -> &str {
        str::from_utf8(&self.envelope.canonical).expect("canonical JSON is UTF-8")
    }
}

impl Serialize for Capsule {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(self.json()).map_err(serde::ser::Error::custom)?.serialize(out)
    }
}
