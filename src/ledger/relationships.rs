//! Relationships, and the runtimes that may speak in them.

use schemars::JsonSchema;
use serde::Serialize;

use super::chain::Ledger;
use super::fact::Fact;
use super::subject::Subject;
use crate::canonical::Digest;
use crate::context::{IssuerName, Name, RelationshipId};
use crate::error::{Error, Reason, Result, words};
use crate::objects::{self, Runtime, Scope, Signed};

words! {
    /// Where a relationship stands.
    pub enum RelationshipState {
        /// Both accounts have signed it, and neither has ended it.
        Active = "active",
        /// One side ended it alone. That says nothing for the other.
        EndedUnilaterally = "ended-unilaterally",
        /// Both sides signed its end.
        EndedTogether = "ended-together",
    }
}

/// A relationship between this store's account and another.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Relationship {
    /// Its id.
    pub relationship_id: RelationshipId,
    /// Where it stands.
    pub state: RelationshipState,
    /// The fingerprint of this side's account key.
    pub account: Digest,
    /// The fingerprint of the other side's.
    pub peer: Digest,
    /// The surfaces that it covers.
    pub surfaces: Vec<Scope>,
    /// The object that both signed, which no restart changes.
    #[schemars(extend("format" = "signed"))]
    pub object: String,
}

impl Ledger<'_> {
    pub fn signed_relationship(
        &mut self,
        id: &RelationshipId,
    ) -> Result<(Signed<objects::Relationship>, Digest)> {
        match self.fact(Subject::relationship(id))? {
            Some(Fact::Related { object, peer }) => Ok((*object, peer)),
            _ => Err(Reason::RelationshipAbsent
                .because(format!("the store has no relationship {id}; accept it first"))),
        }
    }

    pub fn relationship(&mut self, id: &RelationshipId) -> Result<Relationship> {
        let (signed, peer) = self.signed_relationship(id)?;
        let state = match self.fact(Subject::ended(id))? {
            Some(Fact::Ended { unilateral: false, .. }) => RelationshipState::EndedTogether,
            Some(_) => RelationshipState::EndedUnilaterally,
            None => RelationshipState::Active,
        };
        let [by, to] = [&signed.body.offered_by, &signed.body.offered_to].map(|key| key.fingerprint());
        let account = if by == peer { to } else { by };
        Ok(Relationship {
            relationship_id: *id,
            state,
            account,
            peer,
            object: signed.to_json(),
            surfaces: signed.body.surfaces,
        })
    }

    pub fn relationship_ids(&mut self) -> Result<Vec<RelationshipId>> {
        Ok(self
            .records_in("relationship")?
            .iter()
            .filter_map(|record| record.fact.relationship_id())
            .collect())
    }

    /// Records a relationship, after which the peer must send parcels. Doing it again changes nothing.
    pub fn relate(
        &mut self,
        peer: &Digest,
        issuer: IssuerName,
        signed: &Signed<objects::Relationship>,
    ) -> Result<()> {
        let id = &signed.body.relationship_id;
        self.check_not_ended(id)?;
        match self.fact(Subject::relationship(id))? {
            Some(Fact::Related { object, .. }) if object.body == signed.body => Ok(()),
            Some(_) => Err(Reason::BondConflict
                .because(format!("relationship {id} already has other terms; offer a new one"))),
            None => {
                self.append(Fact::Related { object: signed.clone().into(), peer: *peer })?;
                self.append(Fact::ParcelsOnly { issuer, required: true }).map(drop)
            }
        }
    }

    pub fn allow_envelopes(&mut self, issuer: &IssuerName) -> Result<()> {
        let issuer = self.present_name(issuer)?;
        if self.record(Subject::parcels(&issuer))?.is_none() {
            return Err(Reason::RelationshipAbsent
                .because(format!("the issuer {issuer} has had no relationship here")));
        }
        self.append(Fact::ParcelsOnly { issuer, required: false }).map(drop)
    }

    /// The epoch and the key's fingerprint of the latest runtime of a peer's node.
    pub fn current_runtime(&mut self, account: &Digest, node: &Name) -> Result<Option<(i64, Digest)>> {
        Ok(match self.fact(Subject::runtime(account, node))? {
            Some(Fact::RuntimeMoved { epoch, runtime, .. }) => Some((epoch, runtime)),
            _ => None,
        })
    }

    /// When this runtime's attestation runs out, if it has one.
    pub fn attested_until(&mut self, account: &Digest, runtime: &Runtime) -> Result<Option<i64>> {
        Ok(match self.fact(Subject::attested(&runtime.relationship_id, account, &runtime.node))? {
            Some(Fact::Attested { epoch, expires_at, .. }) if epoch == runtime.epoch => Some(expires_at),
            _ => None,
        })
    }

    pub fn has_ended(&mut self, id: &RelationshipId) -> Result<bool> {
        Ok(self.record(Subject::ended(id))?.is_some())
    }

    pub fn check_not_ended(&mut self, id: &RelationshipId) -> Result<()> {
        if self.has_ended(id)? { Err(ended(id)) } else { Ok(()) }
    }

    /// Records an end, unless one that says as much is there.
    pub fn end_relationship(
        &mut self,
        id: &RelationshipId,
        ended_by: Option<Digest>,
        unilateral: bool,
    ) -> Result<Relationship> {
        let state = self.relationship(id)?.state;
        if state == RelationshipState::Active
            || (state == RelationshipState::EndedUnilaterally && !unilateral)
        {
            self.append(Fact::Ended { relationship_id: *id, ended_by, unilateral })?;
        }
        self.relationship(id)
    }
}

pub(super) fn ended(id: &RelationshipId) -> Error {
    Reason::RelationshipEnded
        .because(format!("relationship {id} has ended; a new one must be offered and countersigned"))
}
