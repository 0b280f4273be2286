//! Reading a signed object of any kind.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{
    Attestation, Body, Carried, Ending, Envelope, Notice, ObjectType, Parcel, Receipt, Relationship, Signed,
    Surface, SurfaceParts,
};
#[cfg(feature = "store")]
use super::{Descent, Manifest};
use crate::canonical::read::{self, MAX_OBJECT_BYTES};
use crate::canonical::{self, Digest};
use crate::context::BondId;
use crate::error::{Error, Reason, Result, Spelled};
use crate::keys::PublicKey;

/// Any signed object, well formed and not yet checked.
#[expect(clippy::large_enum_variant, reason = "one lives on the stack for one call")]
pub(crate) enum SignedObject {
    Envelope(Envelope),
    Parcel(Parcel),
    Notice(Signed<Notice>),
    Receipt(Signed<Receipt>),
    Relationship(Signed<Relationship>),
    Ending(Signed<Ending>),
    Attestation(Signed<Attestation>),
}

/// Just enough of a document to tell what it is meant to be.
#[derive(Deserialize)]
struct Outline {
    #[serde(default, deserialize_with = "present")]
    capsule: bool,
    #[serde(default, deserialize_with = "present")]
    items: bool,
    r#type: Option<String>,
}

fn present<'de, D: serde::Deserializer<'de>>(input: D) -> Result<bool, D::Error> {
    IgnoredAny::deserialize(input).map(|_| true)
}

impl SignedObject {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if bytes.len() > MAX_OBJECT_BYTES {
            return Err(Reason::TooLarge.because("the object is over the limit of 64 MiB"));
        }
        let text = read::text(bytes, MAX_OBJECT_BYTES, Reason::MalformedJson)?;
        // Envelopes are the common case, and are read in one pass.
        let failure = match read::json(&text) {
            Ok(wire) => return Ok(Self::Envelope(Envelope::from_wire(wire))),
            Err(failure) => failure,
        };
        let outline = read::json::<Outline>(&text);
        if let Ok(Outline { capsule: false, r#type: Some(name), .. }) = &outline
            && let Some(kind) = ObjectType::from_text(name).filter(|&kind| kind != ObjectType::Envelope)
        {
            return Self::parse_as(kind, &text);
        }
        // An outline has been read to the end of the text, so its syntax needs no second pass.
        let syntax_error = outline.is_err().then(|| read::syntax(&text).err()).flatten();
        if let Some(error) = syntax_error.or(failure.is_syntax().then_some(failure)) {
            let cause = read::mistake(&text).map_or_else(|| error.to_string(), Into::into);
            return Err(Reason::MalformedJson.because(format!("not a JSON document: {cause}")));
        }
        Err(match outline {
            Ok(Outline { capsule: false, items: true, .. }) => Reason::EnvelopeShape
                .because("this is a candidate, not an envelope; review and pack it first"),
            _ => Envelope::diagnose(&text),
        })
    }

    fn parse_as(kind: ObjectType, text: &str) -> Result<Self> {
        fn typed<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
            read::tracked(text).map_err(|fault| Reason::ObjectSchema.because(fault))
        }
        match kind {
            ObjectType::Envelope => unreachable!("envelopes do not name their type"),
            ObjectType::Parcel => read::json(text).or_else(|_| typed(text)).map(Self::Parcel),
            ObjectType::Notice => typed(text).and_then(Signed::by_one).map(Self::Notice),
            ObjectType::Receipt => typed(text).and_then(Signed::by_one).map(Self::Receipt),
            ObjectType::Relationship => typed(text).map(Self::Relationship),
            ObjectType::Ending => typed(text).map(Self::Ending),
            ObjectType::Attestation => typed(text).map(Self::Attestation),
        }
    }

    /// Whether bytes that failed to parse were at least meant as a signed object.
    #[cfg(feature = "store")]
    pub fn is_attempted(bytes: &[u8]) -> bool {
        let text = read::text(bytes, MAX_OBJECT_BYTES, Reason::MalformedJson).unwrap_or_default();
        read::json::<Outline>(&text).is_ok_and(|outline| {
            outline.capsule || outline.r#type.is_some_and(|name| ObjectType::from_text(&name).is_some())
        })
    }

    pub fn object_type(&self) -> ObjectType {
        match self {
            Self::Envelope(_) => ObjectType::Envelope,
            Self::Parcel(_) => ObjectType::Parcel,
            Self::Notice(_) => Notice::TYPE,
            Self::Receipt(_) => Receipt::TYPE,
            Self::Relationship(_) => Relationship::TYPE,
            Self::Ending(_) => Ending::TYPE,
            Self::Attestation(_) => Attestation::TYPE,
        }
    }

    /// What a notification announces: the capsule's version, or else the object's type.
    pub fn schema(&self) -> &'static str {
        self.envelope().map_or(self.object_type().as_str(), |envelope| envelope.claims.version.as_str())
    }

    /// The bond that the object makes, or is about.
    #[cfg(feature = "store")]
    pub fn bond_id(&self) -> Option<BondId> {
        match self {
            Self::Notice(notice) => Some(notice.body.bond_id),
            Self::Receipt(receipt) => receipt.body.bond_id,
            other => other.envelope().map(|envelope| envelope.claims.bond_id),
        }
    }

    /// An id of the line that the object is part of, or closes.
    pub fn line(&self) -> Option<BondId> {
        match self {
            Self::Envelope(envelope) => Some(envelope.claims.bond_id),
            Self::Parcel(parcel) => Some(parcel.seal.body.descent().line),
            Self::Notice(notice) => Some(notice.body.line),
            _ => None,
        }
    }

    /// Where a capsule stands in its line.
    #[cfg(feature = "store")]
    pub fn position(&self) -> Option<crate::context::Position> {
        let envelope = self.envelope()?;
        Some(Descent::claimed(envelope, self.manifest()).position_of(&envelope.claims.bond_id))
    }

    /// Whether this is the first capsule of a line.
    #[cfg(feature = "store")]
    pub fn starts_a_line(&self) -> bool {
        let id = self.envelope().map(|envelope| envelope.claims.bond_id);
        id.is_some_and(|id| !id.continues_a_line() && self.line() == Some(id))
    }

    #[cfg(feature = "store")]
    pub fn manifest(&self) -> Option<&Manifest> {
        match self {
            Self::Parcel(parcel) => Some(&parcel.seal.body),
            _ => None,
        }
    }

    /// The envelope that this object is, or holds.
    pub fn envelope(&self) -> Option<&Envelope> {
        match self {
            Self::Envelope(envelope) | Self::Parcel(Parcel { envelope, .. }) => Some(envelope),
            _ => None,
        }
    }

    pub fn unexpected(&self, wanted: &str) -> Error {
        Reason::ObjectSchema.because(format!("this is a {}, and {wanted} is needed here", self.object_type()))
    }

    /// The canonical JSON of the whole object.
    pub fn to_vec(&self) -> Vec<u8> {
        match self {
            Self::Envelope(envelope) => canonical::bytes(envelope),
            Self::Parcel(parcel) => canonical::bytes(parcel),
            Self::Notice(signed) => canonical::to_vec(signed),
            Self::Receipt(signed) => canonical::to_vec(signed),
            Self::Relationship(signed) => canonical::to_vec(signed),
            Self::Ending(signed) => canonical::to_vec(signed),
            Self::Attestation(signed) => canonical::to_vec(signed),
        }
    }

    pub fn to_value(&self) -> serde_json::Value {
        serde_json::from_slice(&self.to_vec()).expect("canonical JSON is JSON")
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.to_vec())
    }

    /// What decisions and receipts call the object by: its capsule's digest, or else its own.
    pub fn content_digest(&self) -> Digest {
        self.envelope().map_or_else(|| self.digest(), Envelope::content_digest)
    }

    /// When it was made, and when it lapses if it ever does.
    pub fn lifetime(&self) -> (i64, Option<i64>) {
        match self {
            Self::Envelope(envelope) | Self::Parcel(Parcel { envelope, .. }) => {
                (envelope.claims.issued_at, Some(envelope.claims.expires_at))
            }
            Self::Notice(signed) => (signed.body.issued_at, None),
            Self::Receipt(signed) => (signed.body.issued_at, None),
            Self::Relationship(signed) => (signed.body.issued_at, None),
            Self::Ending(signed) => (signed.body.issued_at, None),
            Self::Attestation(signed) => (signed.body.issued_at, Some(signed.body.expires_at)),
        }
    }

    /// What the object's name should say. A parcel's priority is sealed, and overrides the one given.
    pub fn surface_parts(&self, priority: Option<&str>) -> SurfaceParts {
        match self {
            Self::Parcel(parcel) => parcel.seal.body.surface(),
            Self::Envelope(envelope) => envelope.claims.surface(priority),
            other => SurfaceParts::new(other.lifetime().0, other.object_type().noun(), "any", priority),
        }
    }

    /// The name under which the object is published.
    pub fn surface(&self, priority: Option<&str>) -> Result<Surface> {
        let parts = self.surface_parts(priority);
        if priority.is_some_and(|asked| asked != parts.priority) {
            return Err(Reason::ArgumentInvalid
                .because(format!("the parcel's priority is sealed as {}", parts.priority)));
        }
        Surface::build(SurfaceParts { extension: Some(self.digest().as_str()[..32].to_owned()), ..parts })
    }
}

impl Carried {
    /// Reads an envelope or a parcel, for calls that take nothing else.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        match SignedObject::parse(bytes)? {
            SignedObject::Envelope(envelope) => Ok(Self { envelope, seal: None }),
            SignedObject::Parcel(Parcel { envelope, seal }) => Ok(Self { envelope, seal: Some(seal) }),
            other => Err(other.unexpected("an envelope or a parcel")),
        }
    }
}

impl Receipt {
    /// Checks a receipt against the receiver's public key. It needs no store and no policy.
    pub fn verify(receipt: impl AsRef<[u8]>, receiver: &PublicKey) -> Result<Self> {
        match SignedObject::parse(receipt.as_ref())? {
            SignedObject::Receipt(signed) if signed.is_signed_by(receiver) => Ok(signed.body),
            SignedObject::Receipt(_) => {
                Err(Reason::BadSignature.because("the receipt was altered, or another key signed it"))
            }
            other => Err(other.unexpected("a receipt")),
        }
    }
}
