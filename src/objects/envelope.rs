//! The Parabiont v0.1 envelope: a capsule and its signature.

use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Claims;
use crate::canonical::{self, Canonical, Digest, Plain, Raw, read};
use crate::error::{Error, Reason, Spelled};
use crate::keys::{PrivateKey, Signature};

#[derive(Clone, derive_more::Debug)]
pub(crate) struct Envelope {
    pub claims: Claims,
    /// The canonical capsule, whatever spelling it arrived in.
    #[debug(skip)]
    pub canonical: Vec<u8>,
    pub signature: Signature,
    digest: OnceLock<Digest>,
}

/// A capsule and the Ed25519 signature of its canonical JSON.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Envelope")]
pub(super) struct Wire {
    #[serde(deserialize_with = "read::object")]
    capsule: Claims,
    signature: Signature,
}

/// All that tells a capsule from the others with the same items, key and policy.
#[cfg(feature = "store")]
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lease {
    pub bond_id: crate::context::BondId,
    pub issued_at: i64,
    pub expires_at: i64,
    pub signature: Signature,
    pub content_digest: Digest,
}

impl Envelope {
    pub fn sign(claims: Claims, key: &PrivateKey) -> Self {
        let canonical = claims.canonical();
        Self { signature: key.sign(&canonical), claims, canonical, digest: OnceLock::new() }
    }

    pub(super) fn from_wire(Wire { capsule, signature }: Wire) -> Self {
        Self { canonical: capsule.canonical(), claims: capsule, signature, digest: OnceLock::new() }
    }

    /// Reads back what [`Canonical::write`] wrote, whose capsule needs no writing out again.
    #[cfg(feature = "store")]
    pub fn from_stored(mut stored: Vec<u8>, signature: Signature) -> Option<Self> {
        let end = format!(",\"signature\":\"{signature}\"}}");
        let capsule = stored.strip_prefix(b"{\"capsule\":")?.strip_suffix(end.as_bytes())?;
        let claims = read::json(&read::text(capsule, usize::MAX, Reason::StoreDamaged).ok()?).ok()?;
        let length = capsule.len();
        stored.truncate(stored.len() - end.len());
        stored.drain(..stored.len() - length);
        Some(Self { claims, canonical: stored, signature, digest: OnceLock::new() })
    }

    /// The same items under another lease, which is how a renewal differs from what it renews.
    #[cfg(feature = "store")]
    pub fn with_lease(self, lease: &Lease) -> Self {
        let Lease { bond_id, issued_at, expires_at, signature, .. } = *lease;
        Self::from_wire(Wire { capsule: Claims { bond_id, issued_at, expires_at, ..self.claims }, signature })
    }

    #[cfg(feature = "store")]
    pub fn lease(&self) -> Lease {
        let Claims { bond_id, issued_at, expires_at, .. } = self.claims;
        Lease {
            bond_id,
            issued_at,
            expires_at,
            signature: self.signature,
            content_digest: self.content_digest(),
        }
    }

    /// SHA-256 of the canonical `state`, which a renewal shares with what it renews.
    #[cfg(feature = "store")]
    pub fn items_digest(&self) -> Digest {
        // Only ids, names and numbers come before the list, and only the version after it.
        let start = memchr::memchr(b'[', &self.canonical).expect("a capsule has a list of items");
        let end = memchr::memrchr(b']', &self.canonical).expect("a capsule has a list of items");
        Digest::of(&self.canonical[start..=end])
    }

    /// SHA-256 of the canonical capsule. Verifying alone never needs it.
    pub fn content_digest(&self) -> Digest {
        *self.digest.get_or_init(|| Digest::of(&self.canonical))
    }

    /// Finds the first rule, in checking order, that well-formed JSON breaks.
    pub(super) fn diagnose(text: &str) -> Error {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Parts<C> {
            #[serde(rename = "capsule")]
            _capsule: C,
            #[serde(rename = "signature")]
            _signature: IgnoredAny,
        }

        if let Err(fault) = read::tracked::<Parts<IgnoredAny>>(text) {
            Reason::EnvelopeShape
                .because(format!("an envelope is an object of exactly `capsule` and `signature`: {fault}"))
        } else if let Err(fault) = read::tracked::<Parts<read::Object<Claims>>>(text) {
            Reason::CapsuleSchema.because(fault)
        } else {
            Reason::SignatureEncoding.because(format!("signature: expected {}", Signature::spelling()))
        }
    }
}

impl Canonical for Envelope {
    fn write(&self, out: &mut Vec<u8>) {
        out.reserve(self.canonical.len() + 128);
        canonical::object(
            out,
            &[("capsule", &Raw(&self.canonical)), ("signature", &Plain(&self.signature.to_string()))],
        );
    }
}
