//! The runtime attestation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, ObjectType};
use crate::canonical::read;
use crate::context::{Name, RelationshipId};
use crate::keys::PublicKey;

/// One run of a node, speaking for its account in one relationship.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Runtime {
    pub relationship_id: RelationshipId,
    pub node: Name,
    /// Rises with each reseed of the node.
    #[serde(deserialize_with = "read::whole")]
    pub epoch: i64,
    pub public_key: PublicKey,
}

/// Signed by the account key and countersigned by the runtime key.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Attestation {
    pub account: PublicKey,
    #[serde(deserialize_with = "read::object")]
    pub runtime: Runtime,
    #[serde(deserialize_with = "read::whole")]
    pub issued_at: i64,
    #[serde(deserialize_with = "read::whole")]
    pub expires_at: i64,
}

impl Body for Attestation {
    const TYPE: ObjectType = ObjectType::Attestation;
}

#[cfg(feature = "store")]
impl Attestation {
    pub const MAX_SECONDS: i64 = 86_400;
}
