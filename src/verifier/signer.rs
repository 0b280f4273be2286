//! A key that a verifier trusts.

use crate::canonical::Digest;
use crate::context::IssuerName;
use crate::keys::TrustedKey;
use crate::policy::Policy;

/// A trusted key, and whose it is.
pub(crate) struct Signer {
    pub name: Option<IssuerName>,
    pub fingerprint: Digest,
    pub key: TrustedKey,
    /// The policies that it may sign under.
    pub(super) policies: Vec<Policy>,
}

impl Signer {
    pub fn issuer(&self) -> IssuerName {
        self.name.unwrap_or_else(|| self.fingerprint.into())
    }

    pub fn may_use(&self, policy: Digest) -> bool {
        self.policies.iter().any(|own| own.has_digest(policy))
    }
}
