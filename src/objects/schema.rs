//! JSON Schemas, derived from the types that do the reading.

use schemars::transform::{RecursiveTransform, Transform};
use schemars::{Schema, schema_for};
use serde_json::Value;

use super::{Attestation, Claims, Ending, Notice, Receipt, Relationship, Signed, envelope, parcel};
use crate::context::{Candidate, Review};
use crate::error::words;
use crate::policy::Policy;

words! {
    /// A document that has a JSON Schema.
    pub enum SchemaKind {
        /// The signed part of an envelope.
        Capsule = "capsule",
        /// A capsule and its signature.
        Envelope = "envelope",
        /// The items that a sender proposes.
        Candidate = "candidate",
        /// The items that an operator approved.
        Review = "review",
        /// The policy that both sides hold.
        Policy = "policy",
        /// An envelope with a signed manifest.
        Parcel = "parcel",
        /// An issuer's revocation.
        Notice = "notice",
        /// A receiver's signed decision.
        Receipt = "receipt",
        /// A relationship, or the offer of one.
        Relationship = "relationship",
        /// The end of a relationship.
        Ending = "ending",
        /// A runtime attestation.
        Attestation = "attestation",
    }
}

/// The JSON Schema (draft 2020-12) of a document.
pub fn schema(kind: SchemaKind) -> Value {
    let mut schema = match kind {
        SchemaKind::Capsule => schema_for!(Claims),
        SchemaKind::Envelope => schema_for!(envelope::Wire),
        SchemaKind::Candidate => Candidate::schema(),
        SchemaKind::Review => schema_for!(Review),
        SchemaKind::Policy => Policy::schema(),
        SchemaKind::Parcel => schema_for!(parcel::Wire),
        SchemaKind::Notice => schema_for!(Signed<Notice>),
        SchemaKind::Receipt => schema_for!(Signed<Receipt>),
        SchemaKind::Relationship => schema_for!(Signed<Relationship>),
        SchemaKind::Ending => schema_for!(Signed<Ending>),
        SchemaKind::Attestation => schema_for!(Signed<Attestation>),
    };
    // Keys that start with `x-` are notes for the generator of the bindings.
    let drop_notes = |schema: &mut Schema| {
        schema.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, _| !key.starts_with("x-")))
    };
    RecursiveTransform(drop_notes).transform(&mut schema);
    schema.to_value()
}
