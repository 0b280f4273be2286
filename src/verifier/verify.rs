//! Checking a signature against the trusted keys, and a capsule against the clock and the policy.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::capsule::Capsule;
use super::signer::Signer;

use crate::canonical::Digest;
use crate::clock;
#[cfg(feature = "store")]
use crate::context::IssuerName;
use crate::error::{Error, Reason, Result};
use crate::keys::Signature;
use crate::objects::{Body, Carried, Claims, Envelope, Manifest, Signed, check_fresh};
use crate::policy::Policy;

/// Checks envelopes against trusted keys and policies. It never changes, and cloning is cheap.
///
/// Keep one for the life of the process: it builds tables for the keys that it sees most.
#[derive(Clone)]
pub struct Verifier(pub(super) Arc<Trust>);

pub(super) struct Trust {
    /// Every policy, whoever may use it.
    pub policies: Vec<Policy>,
    pub signers: Vec<Signer>,
    /// The signer that matched last, which is tried first.
    pub recent: AtomicUsize,
    pub leeway: i64,
    pub clock: Option<i64>,
}

impl Verifier {
    /// Checks an envelope or parcel by this verifier's clock. It knows nothing of revocations.
    pub fn verify(&self, envelope: impl AsRef<[u8]>) -> Result<Capsule> {
        self.verify_at(envelope, self.now())
    }

    /// Checks an envelope or parcel at a time in Unix seconds.
    pub fn verify_at(&self, envelope: impl AsRef<[u8]>, now: i64) -> Result<Capsule> {
        let Carried { envelope, seal } = Carried::parse(envelope.as_ref())?;
        let signer = self.authenticate(&envelope, seal.as_ref())?;
        if seal.is_some_and(|seal| seal.body.runtime.is_some()) {
            return Err(Reason::AttestationMissing.because(
                "a runtime sealed this parcel, and only a store knows the current one; accept it instead",
            ));
        }
        let policy = self.judge(signer, &envelope.claims, now)?;
        Ok(Capsule::new(envelope, signer, policy))
    }

    pub(crate) fn now(&self) -> i64 {
        clock::now(self.0.clock)
    }

    #[cfg(feature = "store")]
    pub(crate) fn fixed_clock(&self) -> Option<i64> {
        self.0.clock
    }

    /// The fingerprints of the keys that are trusted under a name.
    #[cfg(feature = "store")]
    pub(crate) fn keys_of(&self, name: IssuerName) -> impl Iterator<Item = &Digest> {
        self.0
            .signers
            .iter()
            .filter(move |signer| signer.name == Some(name))
            .map(|signer| &signer.fingerprint)
    }

    pub(crate) fn check_fresh(&self, issued_at: i64, expires_at: i64, now: i64) -> Result<()> {
        check_fresh(issued_at, expires_at, now, self.0.leeway)
    }

    /// Finds the trusted key that signed a capsule, and checks any manifest against it.
    ///
    /// A runtime's seal is checked against the key that it names; the caller must know that key.
    pub(crate) fn authenticate(
        &self,
        envelope: &Envelope,
        seal: Option<&Signed<Manifest>>,
    ) -> Result<&Signer> {
        let Some(seal) = seal else {
            return self.find_signer(&envelope.canonical, &envelope.signature);
        };
        // The carried key only says which trusted one to try.
        let signer = self.signer(seal.body.public_key.fingerprint());
        let signer = signer
            .filter(|signer| signer.key.signed(&envelope.canonical, &envelope.signature))
            .ok_or_else(untrusted)?;
        let sealed = match &seal.body.runtime {
            Some(runtime) => seal.is_signed_by(&runtime.public_key),
            None => {
                seal.signature.is_some_and(|signature| signer.key.signed(&seal.body.statement(), &signature))
            }
        };
        if !sealed {
            return Err(Reason::BadSignature.because("the manifest was altered, or another key sealed it"));
        }
        seal.body.check_describes(envelope, &seal.body.public_key)?;
        Ok(signer)
    }

    /// Tries each trusted key, since an envelope names none.
    pub(crate) fn find_signer(&self, message: &[u8], signature: &Signature) -> Result<&Signer> {
        let Trust { signers, recent, .. } = &*self.0;
        let first = recent.load(Relaxed);
        let found = (first..signers.len())
            .chain(0..first)
            .find(|&at| signers[at].key.signed(message, signature))
            .ok_or_else(untrusted)?;
        if found != first {
            recent.store(found, Relaxed);
        }
        Ok(&signers[found])
    }

    #[cfg(feature = "store")]
    pub(crate) fn recent_signer(&self) -> Option<&Signer> {
        self.0.signers.get(self.0.recent.load(Relaxed))
    }

    pub(crate) fn signer(&self, fingerprint: Digest) -> Option<&Signer> {
        self.0.signers.iter().find(|signer| signer.fingerprint == fingerprint)
    }

    /// Applies the clock and the policy to an authentic capsule, in the protocol's checking order.
    pub(crate) fn judge<'s>(&self, signer: &'s Signer, claims: &Claims, now: i64) -> Result<&'s Policy> {
        if !signer.may_use(claims.policy_digest)
            && let Some(policy) = self.0.policies.iter().find(|held| held.has_digest(claims.policy_digest))
        {
            return Err(Reason::PolicyNotPermitted.because(format!(
                "{} may not sign under policy {} (for {}) here; give it that policy, or pack under its own",
                signer.issuer(),
                policy.policy_id(),
                policy.purpose()
            )));
        }
        self.check_fresh(claims.issued_at, claims.expires_at, now)?;
        // Where no digest matches, the nearest policy gives the most useful reason.
        let nearness = |policy: &&Policy| {
            (
                policy.has_digest(claims.policy_digest),
                *policy.audience() == claims.audience,
                *policy.purpose() == claims.purpose,
            )
        };
        let policy = signer.policies.iter().max_by_key(nearness).expect("every key has a policy");

        let (lease, allowed) = (claims.expires_at.saturating_sub(claims.issued_at), policy.lease_seconds());
        if lease > allowed {
            Err(Reason::LeaseTooLong.because(format!(
                "its lease is {lease} seconds, and the policy's lease_seconds is {allowed}"
            )))
        } else if claims.audience != *policy.audience() {
            Err(Reason::AudienceMismatch.because(format!(
                "its audience is {}, and the policy's is {}",
                claims.audience,
                policy.audience()
            )))
        } else if claims.purpose != *policy.purpose() {
            Err(Reason::PurposeMismatch.because(format!(
                "its purpose is {}, and the policy's is {}",
                claims.purpose,
                policy.purpose()
            )))
        } else if !policy.has_digest(claims.policy_digest) {
            Err(Reason::PolicyMismatch.because(format!(
                "its policy_digest is {}, and that of policy {} is {}; both sides must hold the same policy",
                claims.policy_digest,
                policy.policy_id(),
                policy.digest()
            )))
        } else {
            policy.admit(&claims.state).map(|()| policy)
        }
    }
}

pub(crate) fn untrusted() -> Error {
    Reason::BadSignature
        .because("no trusted key signed this: it was altered, or the sender's public key was not given")
}

impl std::fmt::Debug for Verifier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Verifier")
            .field("policies", &self.0.policies.len())
            .field("keys", &self.0.signers.len())
            .finish_non_exhaustive()
    }
}
