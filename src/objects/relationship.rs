//! A relationship between two accounts, and its end.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, ObjectType};
use crate::canonical::read;
use crate::context::{Name, RelationshipId};
use crate::error::{Spelled, spelled};
use crate::keys::PublicKey;

/// The surfaces of one purpose and audience, written `context.profile`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    context: Name,
    profile: Name,
}

impl Spelled for Scope {
    fn spelling() -> String {
        "PURPOSE.AUDIENCE, each of 1 to 48 lower-case letters, digits or hyphens".into()
    }

    fn from_text(text: &str) -> Option<Self> {
        let segment = |text: &str| Name::from_text(text).filter(|_| text.len() <= 48);
        let (context, profile) = text.split_once('.')?;
        Some(Self { context: segment(context)?, profile: segment(profile)? })
    }
}

spelled!(Scope, { "pattern": "^[a-z0-9-]{1,48}\\.[a-z0-9-]{1,48}$" });

impl Scope {
    /// Whether a surface lies within this scope.
    #[cfg(feature = "store")]
    pub(crate) fn covers(&self, surface: &super::SurfaceParts) -> bool {
        self.context.as_str() == surface.context && self.profile.as_str() == surface.profile
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.context, self.profile)
    }
}

/// Signed by `offered_by` it is an offer; countersigned by `offered_to` it is a relationship.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Relationship {
    pub relationship_id: RelationshipId,
    pub offered_by: PublicKey,
    pub offered_to: PublicKey,
    #[serde(deserialize_with = "read::list::<_, _, 1, { Relationship::MAX_SURFACES }>")]
    #[schemars(length(min = 1, max = Relationship::MAX_SURFACES))]
    pub surfaces: Vec<Scope>,
    #[serde(deserialize_with = "read::whole")]
    pub issued_at: i64,
}

impl Relationship {
    pub const MAX_SURFACES: usize = 64;

    /// Refuses unless `account` is one party, and returns the other.
    #[cfg(feature = "store")]
    pub fn other_party(&self, account: &crate::canonical::Digest) -> crate::error::Result<&PublicKey> {
        match [&self.offered_by, &self.offered_to] {
            [party, other] | [other, party] if party.fingerprint() == *account => Ok(other),
            _ => Err(crate::error::Reason::NotAParty
                .because(format!("account {account} is no party to relationship {}", self.relationship_id))),
        }
    }
}

impl Body for Relationship {
    const TYPE: ObjectType = ObjectType::Relationship;
}

/// Signed by `ended_by` alone it is unilateral; countersigned by the other party it is agreed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ending {
    pub relationship_id: RelationshipId,
    pub ended_by: PublicKey,
    #[serde(deserialize_with = "read::whole")]
    pub issued_at: i64,
}

impl Body for Ending {
    const TYPE: ObjectType = ObjectType::Ending;
}
