//! Arguments that several commands share, and the files that they name.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use parabiont::interface::{self, MAX_OBJECT_BYTES, read_bounded};
use parabiont::{BondId, Error, PrivateKey, Reason, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

/// Reads a file, or standard input for `-`.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    static STDIN_IS_USED: AtomicBool = AtomicBool::new(false);
    let bytes = match path.to_str() {
        Some("-") if STDIN_IS_USED.swap(true, Relaxed) => {
            return Err(Reason::ArgumentInvalid.because("only one argument can be standard input"));
        }
        Some("-") => read_bounded(io::stdin().lock(), MAX_OBJECT_BYTES),
        _ => File::open(path).and_then(|file| read_bounded(file, MAX_OBJECT_BYTES)),
    };
    bytes.map_err(|cause| Error::file(path, cause))
}

/// Reads a signed object, which may be inside what `--json` printed when it was made.
pub fn read_object(path: &Path) -> Result<Vec<u8>> {
    #[derive(Deserialize)]
    struct Printed<'a> {
        #[serde(borrow, alias = "parcel", alias = "notice")]
        envelope: &'a RawValue,
        r#type: Option<IgnoredAny>,
        capsule: Option<IgnoredAny>,
    }

    let bytes = read(path).map_err(|error| match path.to_str().map(BondId::typed) {
        Some(Ok(_)) => error.about("this is a bond's id, and a file is needed here"),
        _ => error,
    })?;
    Ok(match serde_json::from_slice(&bytes) {
        Ok(Printed { envelope, r#type: None, capsule: None }) => envelope.get().into(),
        _ => bytes,
    })
}

/// Reads and parses a file, and names it in any failure.
pub fn load<T>(path: &Path, parse: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<T> {
    interface::load(read, path, parse)
}

pub fn private_key(path: &Path) -> Result<PrivateKey> {
    load(path, |bytes| PrivateKey::parse(zeroize::Zeroizing::new(bytes)))
}

/// Parses one of an enum's words, and lists them in the help and the completions.
pub fn one_of<T>(all: &[T], word: fn(T) -> &'static str) -> impl TypedValueParser<Value = T> + use<T>
where
    T: Copy + Send + Sync + std::str::FromStr<Err = Error> + 'static,
{
    PossibleValuesParser::new(all.iter().copied().map(word)).try_map(|word| word.parse())
}

/// Parses a value whose failure message is enough by itself.
pub fn parsed<T: std::str::FromStr<Err = Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: Error| error.message().to_owned())
}

pub fn bond_id(text: &str) -> Result<BondId, &'static str> {
    BondId::typed(text).map_err(|_| "expected a UUID with hyphens")
}
