//! Enums whose variants have one fixed spelling in every interface.

/// Declares an enum that is written, read and described as one of its words.
///
/// Serde's derive would also read `{"fact": null}` as a variant; this reads strings only.
macro_rules! words {
    ($(#[doc = $about:literal])* $(#[non_exhaustive $($open:tt)?])? $vis:vis enum $name:ident {
        $($(#[doc = $doc:literal])* $variant:ident = $word:literal,)+
    }) => {
        $(#[doc = $about])*
        $(#[non_exhaustive $($open)?])?
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $name {
            $($(#[doc = $doc])* $variant,)+
        }

        impl $name {
            /// Every variant, in declaration order.
            #[allow(dead_code, reason = "a version has one word, and nobody lists it")]
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The word as it is written on the wire and in every interface.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl $crate::error::Spelled for $name {
            fn spelling() -> String {
                format!("one of {}", [$($word),+].join(", "))
            }

            fn from_text(text: &str) -> Option<Self> {
                match text {
                    $($word => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        $crate::error::spelled!($name, {
            "enum": [$($word),+].as_slice(),
            "x-about": concat!($($about),*),
            "x-variants": [$([stringify!($variant), concat!($($doc),*)]),+].as_slice()
        });
    };
}

/// Gives a [`Spelled`] type `FromStr`, serde and a JSON Schema, all through its one check.
macro_rules! spelled {
    ($name:ident, { $($key:literal : $value:expr),+ }) => {
        impl std::str::FromStr for $name {
            type Err = $crate::error::Error;

            fn from_str(text: &str) -> $crate::error::Result<Self> {
                $crate::error::parse_spelled(text)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
                out.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> std::result::Result<Self, D::Error> {
                input.deserialize_str($crate::error::SpelledVisitor(std::marker::PhantomData))
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", $($key: $value),+ })
            }
        }
    };
}

pub(crate) use {spelled, words};

use std::fmt;
use std::marker::PhantomData;

use serde::de;

/// A value that is written as a string of a restricted form.
pub(crate) trait Spelled: Sized {
    /// The form, worded to follow "expected".
    fn spelling() -> String;

    fn from_text(text: &str) -> Option<Self>;
}

pub(crate) struct SpelledVisitor<T>(pub PhantomData<T>);

impl<T: Spelled> de::Visitor<'_> for SpelledVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&T::spelling())
    }

    #[inline]
    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        T::from_text(text).ok_or_else(|| E::custom(format_args!("expected {}", T::spelling())))
    }
}
