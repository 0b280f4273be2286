//! Making and ending relationships with this receiver's account key.

use super::handle::Receiver;
use crate::context::RelationshipId;
use crate::error::{Reason, Result};
use crate::keys::PublicKey;
use crate::objects::{Ending, Relationship, Scope, Signed, SignedObject};
use crate::store::Access;

impl Receiver {
    /// Signs the offer of a relationship to a trusted peer. It has no effect until the peer has
    /// countersigned it, and this side has accepted the result.
    pub fn offer(&self, peer: &PublicKey, surfaces: &[Scope]) -> Result<String> {
        let identity = self.identity()?;
        if self.trusted(peer).is_none() || *peer == identity.public_key() {
            return Err(Reason::ArgumentInvalid
                .because("peer: expected another account, among this receiver's trusted keys"));
        }
        if !(1..=Relationship::MAX_SURFACES).contains(&surfaces.len()) {
            return Err(Reason::ArgumentInvalid
                .because(format!("surfaces: expected 1 to {}", Relationship::MAX_SURFACES)));
        }
        let offer = Relationship {
            relationship_id: RelationshipId::random()?,
            offered_by: identity.public_key(),
            offered_to: peer.clone(),
            surfaces: surfaces.to_vec(),
            issued_at: self.verifier.now(),
        };
        Ok(Signed::sign(offer, identity).to_json())
    }

    /// Agrees to a peer's offer or ending, records that, and returns the object for the peer to accept.
    pub fn countersign(&self, object: impl AsRef<[u8]>) -> Result<String> {
        let identity = self.identity()?;
        let agreed = match SignedObject::parse(object.as_ref())? {
            SignedObject::Relationship(offer) if offer.body.offered_to == identity.public_key() => {
                offer.countersign(identity).to_json()
            }
            SignedObject::Ending(ending) if ending.body.ended_by != identity.public_key() => {
                ending.countersign(identity).to_json()
            }
            SignedObject::Relationship(_) | SignedObject::Ending(_) => {
                return Err(Reason::NotAParty.because("this is for another account to countersign"));
            }
            other => return Err(other.unexpected("the offer or the ending of a relationship")),
        };
        match self.accept(&agreed) {
            Err(error) if error.reason() != Reason::Replay => Err(error),
            _ => Ok(agreed),
        }
    }

    /// Ends a relationship at once, unilaterally, erases its bonds, and returns the signed ending.
    ///
    /// The peer can accept that, or countersign it so that both have ended it together.
    pub fn end_relationship(&self, id: &RelationshipId) -> Result<String> {
        let identity = self.identity()?;
        let account = identity.public_key().fingerprint();
        self.store.write(Access::default(), |ledger| {
            ledger.signed_relationship(id)?.0.body.other_party(&account)?;
            ledger.end_relationship(id, Some(account), true)
        })?;
        self.store.erase_relationship(id)?;
        Ok(Signed::sign(
            Ending { relationship_id: *id, ended_by: identity.public_key(), issued_at: self.verifier.now() },
            identity,
        )
        .to_json())
    }
}
