//! Arguments that several commands share, and the files that they name.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use parabiont::{
    Error, IssuerName, MAX_OBJECT_BYTES, Policy, PrivateKey, PublicKey, Reason, Result, Verifier,
    read_bounded,
};
use serde_json::Value;

use crate::output::{Exit, Output};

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
    /// The receiver's policy; repeat it to hold several
    #[arg(long, value_name = "FILE", required = true)]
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
        for path in &self.policy {
            builder.policy(&load(path, Policy::parse)?);
        }
        for argument in &self.public_key {
            // A name has no slash, so `./a=b.pem` is a file.
            match argument
                .to_str()
                .and_then(|text| text.split_once('='))
                .filter(|(name, _)| !name.contains('/'))
            {
                Some((name, file)) => {
                    let name: IssuerName = name.parse().map_err(|error: Error| error.about("issuer name"))?;
                    builder.issuer(name, &load(file.as_ref(), PublicKey::parse)?)
                }
                None => builder.key(&load(argument, PublicKey::parse)?),
            };
        }
        if let Some(now) = self.now {
            builder.clock(now);
        }
        builder.leeway(self.leeway).build()
    }
}

// Where a command's JSON document goes.
#[derive(Args)]
pub struct Destination {
    /// Write it here, with mode 0600, instead of to standard output
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

impl Destination {
    /// Writes `document` and reports on it. Under `--json` with no file, it joins `value` under `key`.
    pub fn deliver(
        &self,
        out: &Output,
        key: &str,
        document: &str,
        mut value: Value,
        lines: Vec<String>,
    ) -> Exit {
        match self.out.as_deref().filter(|&path| path != "-") {
            Some(path) => {
                replace(path, document).map_err(|cause| Error::file(path, cause))?;
                out.report(&value, || lines)
            }
            None if out.is_json() => {
                value[key] = serde_json::from_str(document).unwrap_or_default();
                out.report(&value, Vec::new)
            }
            None => {
                lines.iter().for_each(|line| out.note(line));
                out.raw(&format!("{}\n", parabiont::visible_json(document)))
            }
        }
    }

    /// Fails if writing would destroy a key, a store, or one of the command's own inputs.
    pub fn spare(&self, inputs: &[&Path]) -> Result<()> {
        let identity = |path: &Path| {
            fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()))
        };
        match &self.out {
            Some(out)
                if identity(out)
                    .is_some_and(|out| inputs.iter().any(|input| identity(input) == Some(out))) =>
            {
                Err(Error::file(out, "is also an input, and would be lost; choose another --out"))
            }
            Some(out) if identity(out).is_some() && is_precious(out) => {
                Err(Error::file(out, "is a key or a store, and would be lost; choose another --out"))
            }
            _ => Ok(()),
        }
    }
}

fn is_precious(path: &Path) -> bool {
    let start = File::open(path).and_then(|file| read_bounded(file, 16)).unwrap_or_default();
    start.starts_with(b"-----BEGIN") || start.starts_with(b"SQLite format")
}

/// Replaces a file in one step. A device or a pipe is simply written to.
fn replace(path: &Path, document: &str) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|file| !file.is_file()) {
        return fs::write(path, format!("{document}\n"));
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut staged =
        tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path)).map_err(|cause| cause.kind())?;
    writeln!(staged, "{document}")?;
    staged.as_file().sync_all()?;
    staged.persist(&path).map(drop).map_err(|failure| failure.error)
}
