//! Arguments that several commands share, and the files that they name.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use parabiont::{
    Error, IssuerName, MAX_OBJECT_BYTES, Policy, PrivateKey, PublicKey, Reason, Result, Verifier,
    read_bounded,
};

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

/// Reads and parses a file, and names it in any failure.
pub fn load<T>(path: &Path, parse: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<T> {
    parse(read(path)?).map_err(|error| error.about(path.display()))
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

pub fn bond_id(text: &str) -> Result<parabiont::BondId, &'static str> {
    parabiont::BondId::typed(text).map_err(|_| "expected a UUID with hyphens")
}

// What a receiver trusts.
#[derive(Args)]
pub struct Trust {
    /// The receiver's policy; repeat it to hold several. An issuer that is given its own may use no other
    #[arg(long, value_name = "[ISSUER=]FILE", required = true)]
    policy: Vec<PathBuf>,
    /// A trusted key; repeat it for several, and give an issuer's keys one name
    #[arg(long, value_name = "[ISSUER=]FILE", required = true)]
    public_key: Vec<PathBuf>,
    /// Let the sender's clock run this far ahead
    #[arg(long, value_name = "SECONDS", default_value_t = 0)]
    leeway: u32,
    /// Go by this Unix time instead of the clock
    #[arg(long, value_name = "TIME")]
    now: Option<i64>,
}

impl Trust {
    pub fn verifier(&self) -> Result<Verifier> {
        let mut builder = Verifier::builder();
        for argument in &self.policy {
            match named(argument, Policy::parse)? {
                (Some(issuer), policy) => builder.issuer_policy(issuer, &policy),
                (None, policy) => builder.policy(&policy),
            };
        }
        for argument in &self.public_key {
            match named(argument, PublicKey::parse)? {
                (Some(issuer), key) => builder.issuer(issuer, &key),
                (None, key) => builder.key(&key),
            };
        }
        if let Some(now) = self.now {
            builder.clock(now);
        }
        builder.leeway(self.leeway).build()
    }
}

/// Loads the file of an argument `[ISSUER=]FILE`. A name has no slash, so `./a=b.pem` is a file.
fn named<T>(argument: &Path, parse: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<(Option<IssuerName>, T)> {
    match argument.to_str().and_then(|text| text.split_once('=')).filter(|(name, _)| !name.contains('/')) {
        Some((name, file)) => {
            let name = name.parse().map_err(|error: Error| error.about("issuer name"))?;
            Ok((Some(name), load(file.as_ref(), parse)?))
        }
        None => Ok((None, load(argument, parse)?)),
    }
}
