//! Strict reading: bytes to text, text to types, and failures that name the field but never quote it.

use std::borrow::Cow;
use std::fmt;
use std::io::Read;
use std::marker::PhantomData;
use std::path::Path;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, IgnoredAny};

use crate::descriptors;
use crate::error::{Error, Reason, Result};

/// The largest signed object, candidate or review, in bytes.
pub const MAX_OBJECT_BYTES: usize = 64 << 20;

/// Reads `input` to its end, or to one byte past `limit`, which the parser then refuses.
pub fn read_bounded(input: impl Read, limit: usize) -> std::io::Result<Vec<u8>> {
    // Room for a whole key file, so that growing leaves no copy of it behind.
    let mut bytes = Vec::with_capacity(16 << 10);
    input.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Parses a file, and names it in any failure.
pub(crate) fn load<T>(path: &Path, limit: usize, parse: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<T> {
    let bytes = descriptors::open_to_read(path).and_then(|file| read_bounded(file, limit));
    parse(bytes.map_err(|cause| Error::file(path, cause))?).map_err(|error| error.about(path.display()))
}

/// Decodes UTF-8, or the UTF-16 that a byte order mark announces.
pub(crate) fn text(bytes: &[u8], limit: usize, reason: Reason) -> Result<Cow<'_, str>> {
    if bytes.len() > limit {
        return Err(reason.because(format!("the input is over the limit of {limit} bytes")));
    }
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => {
            Err(reason.because(format!("the input is not valid {}; save it as UTF-8", encoding.name())))
        }
    }
}

/// Reads one JSON object of the caller's own.
pub(crate) fn document<T: DeserializeOwned>(bytes: &[u8], reason: Reason) -> Result<T> {
    let text = text(bytes, MAX_OBJECT_BYTES, reason)?;
    json(&text).map_err(|_| reason.because(mistake(&text).map_or_else(|| fault::<T>(&text), Into::into)))
}

/// What a person has probably given in place of a document.
pub(crate) fn mistake(text: &str) -> Option<&'static str> {
    let text = text.trim();
    let is_one_word = text.len() < 4096 && !text.contains(['{', '[', '"', '\n']) && !text.contains(": ");
    if text.starts_with("```") || text.starts_with("~~~") {
        Some("it is inside a Markdown code fence; remove the first line and the last")
    } else if is_one_word && uuid::Uuid::try_parse(text).is_ok() {
        Some("this is an id, and the document itself is needed here")
    } else if is_one_word
        && (text.contains('/') || [".json", ".yaml", ".yml"].iter().any(|end| text.ends_with(end)))
    {
        Some("this looks like the path of a file, and the file's content is needed here")
    } else {
        None
    }
}

pub(crate) fn json<'de, T: Deserialize<'de>>(text: &'de str) -> serde_json::Result<T> {
    serde_json::from_str(text).map(|Object(value)| value)
}

/// Reads `text` a second time to say where it fails: tracking paths would slow every good read.
pub(crate) fn fault<'de, T: Deserialize<'de>>(text: &'de str) -> String {
    tracked::<T>(text).err().unwrap_or_default()
}

/// Reads an object while tracking paths. Small, rare types use this alone, and so have one parser in the
/// binary instead of two.
#[cold]
pub(crate) fn tracked<'de, T: Deserialize<'de>>(text: &'de str) -> Result<T, String> {
    let mut input = serde_json::Deserializer::from_str(text);
    let Object(value) = serde_path_to_error::deserialize(&mut input).map_err(|error| describe(&error))?;
    input.end().map(|()| value).map_err(|_| "more text follows the JSON document".into())
}

/// Reads a call's options, or another small object of the caller's own.
pub(crate) fn options<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let invalid = Reason::ArgumentInvalid;
    tracked(&text(bytes, MAX_OBJECT_BYTES, invalid)?).map_err(|fault| invalid.because(fault))
}

/// Words a serde failure as `field: cause`.
#[cold]
pub(crate) fn describe(error: &serde_path_to_error::Error<impl fmt::Display>) -> String {
    match error.path().to_string().as_str() {
        "." | "?" => unquoted(error.inner()),
        path => format!("{path:.80}: {}", unquoted(error.inner())),
    }
}

/// Serde's cause of a failure without the value that it quotes, which may be item text.
pub(crate) fn unquoted(error: &dyn fmt::Display) -> String {
    let full = error.to_string();
    match full.rfind(", expected ") {
        Some(at) if full.starts_with("unknown field") => format!("unknown field{}", &full[at..]),
        Some(at) => full[at + 2..].to_owned(),
        None if full.starts_with("unknown field") => "unknown field".to_owned(),
        None => full,
    }
}

/// A `T` that was written as an object. Serde's derive alone would also take an array.
pub(crate) struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        object(input).map(Self)
    }
}

#[inline]
pub(crate) fn object<'de, D: Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<T, D::Error> {
    struct Visitor<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        #[inline]
        fn visit_map<A: de::MapAccess<'de>>(self, members: A) -> Result<T, A::Error> {
            T::deserialize(MapAccessDeserializer::new(members))
        }
    }
    input.deserialize_map(Visitor(PhantomData))
}

/// A list of `MIN` to `MAX` entries. Reading stops at the first one too many.
pub(crate) fn list<'de, D, T, const MIN: usize, const MAX: usize>(input: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    struct Visitor<T>(usize, usize, PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "a list of {} to {} entries", self.0, self.1)
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, mut input: A) -> Result<Vec<T>, A::Error> {
            let mut entries = Vec::with_capacity(self.1.min(32));
            while entries.len() <= self.1
                && let Some(entry) = input.next_element()?
            {
                entries.push(entry);
            }
            if (self.0..=self.1).contains(&entries.len()) {
                Ok(entries)
            } else {
                Err(de::Error::invalid_length(entries.len(), &self))
            }
        }
    }
    input.deserialize_seq(Visitor(MIN, MAX, PhantomData))
}

/// A list of `MIN` to `MAX` objects.
pub(crate) fn objects<'de, D, T, const MIN: usize, const MAX: usize>(input: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    Ok(list::<D, Object<T>, MIN, MAX>(input)?.into_iter().map(|Object(entry)| entry).collect())
}

/// A whole number, also when written as a double up to 2^53, which is how A2A carries numbers.
pub(crate) fn whole<'de, D: Deserializer<'de>>(input: D) -> Result<i64, D::Error> {
    const EXACT: f64 = (1u64 << 53) as f64;
    let expected = || de::Error::custom("expected a whole number of at most 64 bits");
    let number = serde_json::Number::deserialize(input).map_err(|_| expected())?;
    let double = || number.as_f64().filter(|n| n.fract() == 0.0 && n.abs() <= EXACT).map(|n| n as i64);
    number.as_i64().or_else(double).ok_or_else(expected)
}

/// A whole number from `MIN` to `MAX`.
pub(crate) fn within<'de, D: Deserializer<'de>, const MIN: i64, const MAX: i64>(
    input: D,
) -> Result<i64, D::Error> {
    let number = whole(input)?;
    if (MIN..=MAX).contains(&number) {
        Ok(number)
    } else {
        Err(de::Error::custom(format_args!("expected a whole number from {MIN} to {MAX}")))
    }
}

/// Whether `text` is one well-formed JSON value, and if not, why.
pub(crate) fn syntax(text: &str) -> serde_json::Result<()> {
    serde_json::from_str(text).map(|IgnoredAny| ())
}
