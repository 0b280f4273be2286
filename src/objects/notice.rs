//! The revocation notice.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, ObjectType};
use crate::canonical::read;
use crate::context::BondId;

/// An issuer's word that a bond and its whole line are closed. It never expires.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Notice {
    pub bond_id: BondId,
    pub line: BondId,
    #[serde(deserialize_with = "read::whole")]
    pub issued_at: i64,
}

impl Body for Notice {
    const TYPE: ObjectType = ObjectType::Notice;
}
