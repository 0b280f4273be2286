//! The frame that every object but the envelope shares: a type, a body and signatures.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::canonical::{self, read};
use crate::error::{Reason, Result, words};
use crate::keys::{PrivateKey, PublicKey, Signature};

words! {
    /// The kinds of signed object. All but the envelope name theirs in a `type` field.
    pub enum ObjectType {
        /// A capsule and its signature.
        Envelope = "parabiont-envelope/v0.1",
        /// An envelope with a signed manifest.
        Parcel = "parabiont-parcel/v0.1",
        /// An issuer's revocation of one of its lines.
        Notice = "parabiont-notice/v0.1",
        /// A receiver's signed decision.
        Receipt = "parabiont-receipt/v0.1",
        /// A relationship between two accounts, or the offer of one.
        Relationship = "parabiont-relationship/v0.1",
        /// The end of a relationship.
        Ending = "parabiont-ending/v0.1",
        /// An account's word on which runtime speaks for it.
        Attestation = "parabiont-attestation/v0.1",
    }
}

impl ObjectType {
    /// The type in one word, such as `notice`.
    pub fn noun(self) -> &'static str {
        self.as_str().trim_start_matches("parabiont-").trim_end_matches("/v0.1")
    }
}

/// The signed part of an object.
pub(crate) trait Body: Serialize + Sized {
    const TYPE: ObjectType;

    /// What a signature covers. The prefix keeps one type's signature from passing for another's.
    fn statement(&self) -> Vec<u8> {
        [Self::TYPE.as_str().as_bytes(), b"\n", &canonical::to_vec(self)].concat()
    }
}

/// A signature covers the type, a line feed, and the canonical JSON of the body.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, bound(deserialize = "B: Deserialize<'de>"))]
#[schemars(rename = "{B}Object")]
pub(crate) struct Signed<B> {
    r#type: ObjectType,
    #[serde(deserialize_with = "read::object")]
    pub body: B,
    /// Optional in form only, so that a refusal can say which half is missing.
    pub signature: Option<Signature>,
    /// The second party's signature, on objects that have two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub countersignature: Option<Signature>,
}

impl<B: Body> Signed<B> {
    pub fn sign(body: B, key: &PrivateKey) -> Self {
        let signature = key.sign(&body.statement());
        Self::attach(body, signature)
    }

    pub fn attach(body: B, signature: Signature) -> Self {
        Self { r#type: B::TYPE, body, signature: Some(signature), countersignature: None }
    }

    /// Refuses a countersignature that nothing would check, with which anyone could make an old object new.
    pub(super) fn by_one(self) -> Result<Self> {
        match self.countersignature {
            Some(_) => Err(Reason::ObjectSchema.because("countersignature: unknown field")),
            None => Ok(self),
        }
    }

    pub fn is_signed_by(&self, key: &PublicKey) -> bool {
        self.signature.is_some_and(|signature| key.signed(&self.body.statement(), &signature))
    }

    pub fn to_json(&self) -> String {
        canonical::into_string(canonical::to_vec(self))
    }
}

#[cfg(feature = "store")]
impl<B: Body> Signed<B> {
    pub fn countersign(self, key: &PrivateKey) -> Self {
        Self { countersignature: Some(key.sign(&self.body.statement())), ..self }
    }

    pub fn is_countersigned_by(&self, key: &PublicKey) -> bool {
        self.countersignature.is_some_and(|signature| key.signed(&self.body.statement(), &signature))
    }
}
