//! What the store knows of relationships, and the changes to them that need no key.

use schemars::JsonSchema;
use serde::Serialize;

use super::Store;
use super::erase::Sweep;
use super::fact::Fact;
use super::ledger::Ledger;
use super::page::{Page, PageQuery, Paging};
use super::subject::Subject;
use crate::canonical::Digest;
use crate::context::{IssuerName, RelationshipId};
use crate::error::{Error, Reason, Result, words};
use crate::objects::{self, Scope, Signed};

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

impl Store {
    /// Lists relationships, by id.
    pub fn relationships(&self, query: &PageQuery) -> Result<Page<Relationship>> {
        self.list_subjects(
            "relationship",
            Paging::new(query.after.clone().unwrap_or_default(), query.limit)?,
            |ledger, record| match &record.fact {
                Fact::Related { object, .. } => ledger.relationship(&object.body.relationship_id).map(Some),
                _ => Ok(None),
            },
        )
    }

    /// Ends a relationship from this side alone, as when the account key is lost, and erases its bonds.
    ///
    /// A receiver that has the key can also sign the end for the peer: see `Receiver::end_relationship`.
    pub fn abandon_relationship(&self, id: &RelationshipId) -> Result<Relationship> {
        let relationship = self.write(|ledger| ledger.end_relationship(id, None, true))?;
        self.erase_relationship(id).map(|()| relationship)
    }

    /// Erases the text that came under a relationship that has ended.
    pub(crate) fn erase_relationship(&self, id: &RelationshipId) -> Result<()> {
        let swept = self.sweep(Sweep::Under(id), false);
        swept
            .map(drop)
            .map_err(|error| error.about("the relationship has ended, but some of its text remains"))
    }

    /// Takes bare envelopes again from an issuer that a relationship made parcel-only.
    pub fn allow_envelopes(&self, issuer: &IssuerName) -> Result<()> {
        self.write(|ledger| {
            let issuer = ledger.present_name(issuer)?;
            if ledger.record(Subject::parcels(&issuer))?.is_none() {
                return Err(Reason::RelationshipAbsent
                    .because(format!("the issuer {issuer} has had no relationship here")));
            }
            ledger.append(Fact::ParcelsOnly { issuer, required: false }).map(drop)
        })
    }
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
