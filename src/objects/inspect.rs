//! Looking at an object without a key.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{ObjectType, Parcel, SignedObject};
use crate::canonical::Digest;
use crate::error::{Error, Reason, Result};

/// What an object says about itself. Nothing in it has been checked against a trusted key.
#[derive(Clone, derive_more::Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Inspection {
    /// Always unknown, for the reason `not-checked`.
    #[serde(flatten)]
    pub state: Error,
    /// The kind of object.
    pub object_type: ObjectType,
    /// The name that it would be published under.
    pub name: Option<String>,
    /// SHA-256 of the canonical capsule, or of the whole object where it holds none.
    pub content_digest: Digest,
    /// Whether a parcel's signatures fit the keys that it carries. A forger's parcel can pass this.
    pub internally_consistent: Option<bool>,
    /// The object itself.
    #[debug(skip)]
    #[schemars(extend("x-holds-text" = true))]
    pub claimed: Value,
}

/// Reads any signed object without a key, and says that nothing was checked.
pub fn inspect(object: impl AsRef<[u8]>) -> Result<Inspection> {
    let object = SignedObject::parse(object.as_ref())?;
    let internally_consistent = match &object {
        SignedObject::Parcel(Parcel { envelope, seal }) => {
            let carried = &seal.body.public_key;
            Some(
                carried.signed(&envelope.canonical, &envelope.signature)
                    && seal.is_signed_by(seal.body.sealing_key())
                    && seal.body.check_describes(envelope, carried).is_ok(),
            )
        }
        _ => None,
    };
    Ok(Inspection {
        state: Reason::NotChecked
            .because("nothing was checked: anyone could have written this; verify it with the sender's key"),
        object_type: object.object_type(),
        name: object.surface(None).ok().map(|surface| surface.name),
        content_digest: object.content_digest(),
        internally_consistent,
        claimed: object.to_value(),
    })
}
