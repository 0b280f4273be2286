//! Gathering what a verifier trusts.

use std::sync::Arc;

use super::signer::Signer;
use super::verify::{Trust, Verifier};
use crate::canonical::Digest;
use crate::context::IssuerName;
use crate::error::{Reason, Result};
use crate::keys::{PublicKey, TrustedKey};
use crate::policy::Policy;

const MAX_KEYS: usize = 256;

/// Gathers the policies, keys and clock of a [`Verifier`].
#[derive(Clone, Debug, Default)]
pub struct VerifierBuilder {
    policies: Vec<(Option<IssuerName>, Policy)>,
    keys: Vec<(Option<IssuerName>, PublicKey)>,
    leeway: u32,
    clock: Option<i64>,
}

impl VerifierBuilder {
    /// Adds a policy for every issuer that has none of its own. A capsule is judged by the one whose
    /// digest it names.
    pub fn policy(&mut self, policy: &Policy) -> &mut Self {
        self.policies.push((None, policy.clone()));
        self
    }

    /// Gives one issuer, by its name or its key's fingerprint, a policy of its own. That issuer may then
    /// sign only under its own policies.
    pub fn issuer_policy(&mut self, issuer: IssuerName, policy: &Policy) -> &mut Self {
        self.policies.push((Some(issuer), policy.clone()));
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

    /// Adds every policy that another verifier holds.
    pub(crate) fn policies_like(&mut self, other: &Verifier) -> &mut Self {
        self.policies.extend(other.0.policies.iter().map(|policy| (None, policy.clone())));
        self
    }

    /// Trusts every key that another verifier does, under the same name.
    pub(crate) fn keys_like(&mut self, other: &Verifier) -> &mut Self {
        self.keys.extend(other.0.signers.iter().map(|signer| (signer.name, signer.key.public_key().clone())));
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
        if self.policies.is_empty() || self.keys.is_empty() {
            return Err(
                Reason::ArgumentInvalid.because("a verifier needs at least one policy and one public key")
            );
        }
        self.build_even_if_empty()
    }

    /// A verifier with no key refuses everything, as a home with no peers must.
    pub(crate) fn build_even_if_empty(&self) -> Result<Verifier> {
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
                None => {
                    let key = TrustedKey::new(key.clone());
                    signers.push(Signer { name: *name, fingerprint, key, policies: Vec::new() });
                }
            }
            if signers.len() > MAX_KEYS {
                return invalid(format!("a verifier trusts at most {MAX_KEYS} keys"));
            }
        }
        self.share_out_policies(&mut signers)?;
        let trust = Trust {
            policies: self.policies.iter().map(|(_, policy)| policy.clone()).collect(),
            signers,
            recent: 0.into(),
            leeway: self.leeway.into(),
            clock: self.clock,
        };
        Ok(Verifier(Arc::new(trust)))
    }

    fn share_out_policies(&self, signers: &mut [Signer]) -> Result<()> {
        let invalid = |message: String| Err(Reason::ArgumentInvalid.because(message));
        // A mistyped name would leave its issuer with no limit.
        let mut named = self.policies.iter().filter_map(|(issuer, _)| *issuer);
        if let Some(stranger) = named.find(|name| signers.iter().all(|signer| signer.issuer() != *name)) {
            return invalid(format!(
                "a policy is given to {stranger}, but no key is trusted under that name"
            ));
        }
        for signer in signers {
            signer.policies = self.policies_of(Some(signer.issuer()));
            if signer.policies.is_empty() {
                signer.policies = self.policies_of(None);
            }
            if signer.policies.is_empty() {
                return invalid(format!("{} has no policy; give it one, or one for all", signer.issuer()));
            }
        }
        Ok(())
    }

    fn policies_of(&self, issuer: Option<IssuerName>) -> Vec<Policy> {
        self.policies.iter().filter(|(owner, _)| *owner == issuer).map(|(_, policy)| policy.clone()).collect()
    }
}

impl Verifier {
    /// A verifier of one policy and one key.
    pub fn new(policy: &Policy, key: &PublicKey) -> Self {
        Self::builder().policy(policy).key(key).build().expect("one policy and one key are always enough")
    }

    /// Starts a verifier of several policies or keys, or with leeway or a fixed clock.
    pub fn builder() -> VerifierBuilder {
        VerifierBuilder::default()
    }
}
