//! Gathering what a verifier trusts.

use std::sync::Arc;

use super::{Signer, Trust, Verifier};
use crate::canonical::Digest;
use crate::context::IssuerName;
use crate::error::{Reason, Result};
use crate::keys::{PublicKey, TrustedKey};
use crate::policy::Policy;

const MAX_KEYS: usize = 256;

/// Gathers the policies, keys and clock of a [`Verifier`].
#[derive(Clone, Debug, Default)]
pub struct VerifierBuilder {
    policies: Vec<Policy>,
    keys: Vec<(Option<IssuerName>, PublicKey)>,
    leeway: u32,
    clock: Option<i64>,
}

impl VerifierBuilder {
    /// Adds a policy. A capsule is judged by the one whose digest it names.
    pub fn policy(&mut self, policy: &Policy) -> &mut Self {
        self.policies.push(policy.clone());
        self
    }

    /// Trusts a key as an issuer of its own, known by its fingerprint.
    pub fn key(&mut self, key: &PublicKey) -> &mut Self {
        self.keys.push((None, key.clone()));
        self
    }

    /// Trusts a key under a name. Several keys under one name are one issuer, which gives rotation.
    pub fn issuer(&mut self, name: IssuerName, key: &PublicKey) -> &mut Self {
        self.keys.push((Some(name), key.clone()));
        self
    }

    /// Lets the sender's clock run this many seconds ahead. It never lengthens a lease.
    pub fn leeway(&mut self, seconds: u32) -> &mut Self {
        self.leeway = seconds;
        self
    }

    /// Fixes the clock, for the verifier and for any receiver made from it.
    pub fn clock(&mut self, now: i64) -> &mut Self {
        self.clock = Some(now);
        self
    }

    /// Builds the verifier, which needs at least one policy and 1 to 256 keys.
    pub fn build(&self) -> Result<Verifier> {
        let invalid = |message: String| Err(Reason::ArgumentInvalid.because(message));
        let mut signers: Vec<Signer> = Vec::new();
        for (name, key) in &self.keys {
            let fingerprint = key.fingerprint();
            if name.is_some_and(|name| name.as_str().parse::<Digest>().is_ok()) {
                return invalid("an issuer's name must not look like a key's fingerprint".into());
            }
            match signers.iter_mut().find(|signer| signer.fingerprint == fingerprint) {
                Some(known) if known.name.zip(*name).is_some_and(|(first, second)| first != second) => {
                    return invalid(format!("the key {fingerprint} is given under two issuer names"));
                }
                Some(known) => known.name = known.name.or(*name),
                None => signers.push(Signer { name: *name, fingerprint, key: TrustedKey::new(key.clone()) }),
            }
            if signers.len() > MAX_KEYS {
                return invalid(format!("a verifier trusts at most {MAX_KEYS} keys"));
            }
        }
        if self.policies.is_empty() || signers.is_empty() {
            return invalid("a verifier needs at least one policy and one public key".into());
        }
        let trust = Trust {
            policies: self.policies.clone(),
            signers,
            recent: 0.into(),
            leeway: self.leeway.into(),
            clock: self.clock,
        };
        Ok(Verifier(Arc::new(trust)))
    }
}
