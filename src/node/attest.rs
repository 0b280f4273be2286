//! What a node's runtime signs: attestations, and the manifests of its parcels.

use schemars::JsonSchema;
use serde::Serialize;

use super::run::Node;
use crate::context::RelationshipId;
use crate::error::{Class, Reason, Result};
use crate::issuer::Issuer;
use crate::keys::PrivateKey;
use crate::ledger::{Fact, Ledger, Run};
use crate::objects::{Attestation, Runtime, Signed};
use crate::policy::Policy;
use crate::store::Access;

const DEFAULT_SECONDS: u32 = 3600;

/// What one round of attestation did. Every relationship in the store is in exactly one list.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Reattestation {
    /// Those with a fresh attestation, to be delivered to the peer.
    pub refreshed: Vec<Attested>,
    /// Those that have ended, or are another account's.
    pub skipped: Vec<Unattested>,
    /// Those in which either account has been revoked.
    pub refused: Vec<Unattested>,
}

/// A relationship's fresh attestation.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Attested {
    /// The relationship.
    pub relationship_id: RelationshipId,
    /// The signed attestation.
    #[schemars(extend("format" = "signed"))]
    pub attestation: String,
    /// When it runs out. Attest again before then.
    pub expires_at: i64,
}

/// A relationship that got no attestation.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Unattested {
    /// The relationship.
    pub relationship_id: RelationshipId,
    /// Why.
    pub reason: Reason,
}

impl Node {
    /// Attests this runtime for every surviving relationship, with no handshake, and records the round.
    ///
    /// The attestations last `seconds`: an hour by default, and a day at most.
    pub fn attest(&self, seconds: Option<u32>) -> Result<Reattestation> {
        let seconds = i64::from(seconds.unwrap_or(DEFAULT_SECONDS));
        if !(1..=Attestation::MAX_SECONDS).contains(&seconds) {
            return Err(Reason::ArgumentInvalid
                .because(format!("seconds: expected 1 to {}", Attestation::MAX_SECONDS)));
        }
        let (account, run) = self.identity()?;
        let written = self.store.write(Access::default(), |ledger| {
            self.check_current(ledger)?;
            let (mut round, issued_at, expires_at) =
                (Reattestation::default(), ledger.now, ledger.now.saturating_add(seconds));
            for relationship_id in ledger.relationship_ids()? {
                match self.runtime(ledger, &relationship_id) {
                    Ok((runtime, key)) => {
                        let body =
                            Attestation { account: account.public_key(), runtime, issued_at, expires_at };
                        let attestation = Signed::sign(body, account).countersign(&key).to_json();
                        round.refreshed.push(Attested { relationship_id, attestation, expires_at });
                    }
                    Err(error) if error.class() != Class::Refused => return Err(error),
                    Err(error) => {
                        let list = if error.reason() == Reason::IssuerRevoked {
                            &mut round.refused
                        } else {
                            &mut round.skipped
                        };
                        list.push(Unattested { relationship_id, reason: error.reason() });
                    }
                }
            }
            let refreshed: Vec<_> = round.refreshed.iter().map(|attested| attested.relationship_id).collect();
            let report = serde_json::json!({
                "refreshed": refreshed,
                "skipped": round.skipped,
                "refused": round.refused,
                "expires_at": expires_at,
            });
            ledger.append(Fact::Reattested { node: self.name, epoch: run.epoch, report })?;
            Ok(round)
        })?;
        Ok(written.value)
    }

    /// An issuer that packs with the account key, and seals its parcels as this runtime.
    pub fn issuer(&self, policy: &Policy, relationship_id: &RelationshipId) -> Result<Issuer> {
        let (account, _) = self.identity()?;
        let (runtime, key) = self.store.read(Access::default(), |ledger| {
            self.check_current(ledger).and_then(|()| self.runtime(ledger, relationship_id))
        })?;
        Ok(Issuer::new(policy, account).sealing_as(runtime, key))
    }

    fn identity(&self) -> Result<&(PrivateKey, Run)> {
        self.identity.as_ref().ok_or_else(|| {
            Reason::NoIdentity.because(format!("node {} was started without an account key", self.name))
        })
    }

    /// This runtime and its key, if it may speak in the relationship.
    fn runtime(&self, ledger: &mut Ledger<'_>, id: &RelationshipId) -> Result<(Runtime, PrivateKey)> {
        let (account, run) = self.identity()?;
        let peer = ledger.signed_relationship(id)?.0.body.other_party(&run.account)?.fingerprint();
        ledger.check_not_ended(id)?;
        ledger.check_key(&run.account)?;
        ledger.check_key(&peer)?;
        let key = account.derive(&format!("runtime\n{}\n{}", self.name, run.runtime_id));
        Ok((
            Runtime { relationship_id: *id, node: self.name, epoch: run.epoch, public_key: key.public_key() },
            key,
        ))
    }
}
