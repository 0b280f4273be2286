//! Identifiers, which exist only in their checked form.

use std::fmt;

use arrayvec::ArrayString;

use crate::canonical::{Canonical, Plain};
use crate::error::{Error, Result, Spelled, parse_spelled, spelled};
use crate::keys;

/// Declares a short ASCII identifier, held inline so that parsing one allocates nothing.
macro_rules! identifier {
    ($(#[$doc:meta])* $name:ident, $capacity:literal, $pattern:expr, $spelling:literal, $check:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(ArrayString<$capacity>);

        impl $name {
            /// The identifier as text.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl Spelled for $name {
            fn spelling() -> String {
                $spelling.into()
            }

            #[inline]
            fn from_text(text: &str) -> Option<Self> {
                $check(text.as_bytes()).then(|| ArrayString::from(text).ok().map(Self))?
            }
        }

        spelled!($name, { "pattern": $pattern });

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl Canonical for $name {
            #[inline]
            fn write(&self, out: &mut Vec<u8>) {
                Plain(&self.0).write(out);
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.as_str().fmt(f)
            }
        }
    };
}

identifier! {
    /// An audience, purpose, topic, policy id or node name.
    Name, 64, "^[a-z0-9-]{1,64}$", "1 to 64 lower-case letters, digits or hyphens",
    |text| made_of(text, |b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

identifier! {
    /// An item's id, unique within its capsule.
    ItemId, 64, "^[A-Za-z0-9-]{1,64}$", "1 to 64 ASCII letters, digits or hyphens",
    |text| made_of(text, |b| b.is_ascii_alphanumeric() || b == b'-')
}

identifier! {
    /// What a receiver calls an issuer. An unnamed key goes by its fingerprint.
    IssuerName, 64, "^[A-Za-z0-9._@-]{1,64}$", "1 to 64 ASCII letters, digits or any of . _ @ -",
    |text| made_of(text, |b| b.is_ascii_alphanumeric() || b"._@-".contains(&b))
}

const UUID: &str = "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$";

identifier! {
    /// The id of one capsule, and of the bond that a receiver records for it.
    BondId, 36, UUID, "a UUID in lower case, with hyphens", is_uuid
}

identifier! {
    /// The id of a relationship between two accounts.
    RelationshipId, 36, UUID, "a UUID in lower case, with hyphens", is_uuid
}

identifier! {
    /// The 64 bits that all the ids of a line share.
    Tag, 16, "^[0-9a-f]{16}$", "16 lower-case hex digits",
    |text: &[u8]| text.len() == 16 && made_of(text, |b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
}

fn made_of(text: &[u8], allowed: impl Fn(u8) -> bool) -> bool {
    !text.is_empty() && text.iter().all(|&b| allowed(b))
}

fn is_uuid(text: &[u8]) -> bool {
    let fits = |at, b| match at {
        8 | 13 | 18 | 23 => b == b'-',
        _ => matches!(b, b'0'..=b'9' | b'a'..=b'f'),
    };
    text.len() == 36 && text.iter().enumerate().all(|(at, &b)| fits(at, b))
}

fn random_uuid<T: Spelled>() -> Result<T> {
    let uuid = uuid::Builder::from_random_bytes(keys::random()?).into_uuid();
    parse_spelled(uuid.hyphenated().encode_lower(&mut [0; 36]))
}

impl BondId {
    /// A new random id.
    pub fn random() -> Result<Self> {
        random_uuid()
    }

    /// Reads an id as a person types it, in either case. On the wire only lower case is valid.
    pub fn typed(text: &str) -> Result<Self> {
        text.to_ascii_lowercase().parse().map_err(|error: Error| error.about("bond id"))
    }

    /// [`Self::typed`], for an optional field of a call's options.
    pub(crate) fn typed_option<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<Self>, D::Error> {
        let text: Option<String> = serde::Deserialize::deserialize(input)?;
        text.map(|text| {
            Self::typed(&text).map_err(|_| serde::de::Error::custom("expected a UUID with hyphens"))
        })
        .transpose()
    }
}

impl RelationshipId {
    /// A new random id.
    pub fn random() -> Result<Self> {
        random_uuid()
    }
}

impl From<crate::canonical::Digest> for IssuerName {
    fn from(fingerprint: crate::canonical::Digest) -> Self {
        Self::from_text(fingerprint.as_str()).expect("64 hex digits are an issuer name")
    }
}

impl From<Name> for IssuerName {
    fn from(name: Name) -> Self {
        Self(name.0)
    }
}
