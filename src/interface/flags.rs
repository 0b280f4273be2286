//! The flags that describe a verifier or a receiver. The command and Python's servers both take them.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::canonical::read::{self, MAX_OBJECT_BYTES};
use crate::context::IssuerName;
use crate::error::{Error, Result};
use crate::keys::PublicKey;
use crate::policy::Policy;
use crate::verifier::Verifier;
#[cfg(feature = "store")]
use crate::{home::Home, home::store_at, keys::PrivateKey, receiver::Receiver, store::Store};

/// How the file that a flag names is read. The command also reads `-`.
pub type ReadFile = fn(&Path) -> Result<Vec<u8>>;

/// What may add a password to a store's location. The command takes one from `PGPASSWORD`.
pub type Locate = fn(PathBuf) -> PathBuf;

/// Reads a plain path.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    read::load(path, MAX_OBJECT_BYTES, Ok)
}

/// Reads and parses a file, and names it in any failure.
pub fn load<T>(read: ReadFile, path: &Path, parse: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<T> {
    parse(read(path)?).map_err(|error| error.about(path.display()))
}

/// What a receiver trusts.
#[derive(Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct TrustFlags {
    /// The receiver's policy; repeat it to hold several. An issuer that is given its own may use no other
    #[cfg_attr(feature = "cli", arg(long, value_name = "[ISSUER=]FILE", required = true))]
    policy: Vec<PathBuf>,
    /// A trusted key; repeat it for several, and give an issuer's keys one name
    #[cfg_attr(feature = "cli", arg(long, value_name = "[ISSUER=]FILE", required = true))]
    public_key: Vec<PathBuf>,
    /// Let the sender's clock run this many seconds ahead
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS"))]
    leeway: Option<u32>,
    /// Go by this Unix time instead of the clock
    #[cfg_attr(feature = "cli", arg(long, value_name = "TIME"))]
    now: Option<i64>,
}

impl TrustFlags {
    /// Loads the policies and keys. A home stands for the policies of its cards, or for its peers' keys.
    pub fn verifier(&self, read: ReadFile, locate: Locate) -> Result<Verifier> {
        let mut builder = Verifier::builder();
        for argument in &self.policy {
            match split_issuer(argument)? {
                (Some(issuer), file) => builder.issuer_policy(issuer, &load(read, file, Policy::parse)?),
                (None, home) if home.is_dir() => builder.policies_like(&verifier_of(home, locate)?),
                (None, file) => builder.policy(&load(read, file, Policy::parse)?),
            };
        }
        for argument in &self.public_key {
            match split_issuer(argument)? {
                (Some(issuer), file) => builder.issuer(issuer, &load(read, file, PublicKey::parse)?),
                (None, home) if home.is_dir() => builder.keys_like(&verifier_of(home, locate)?),
                (None, file) => builder.key(&load(read, file, PublicKey::parse)?),
            };
        }
        if let Some(now) = self.now {
            builder.clock(now);
        }
        builder.leeway(self.leeway.unwrap_or(0)).build()
    }
}

/// What a home trusts. Its inbox is taken first, so that a read misses no withdrawal.
#[cfg(feature = "store")]
fn verifier_of(home: &Path, locate: Locate) -> Result<Verifier> {
    Ok(Home::open_with(home, locate)?.receiver()?.verifier().clone())
}

#[cfg(not(feature = "store"))]
fn verifier_of(folder: &Path, _: Locate) -> Result<Verifier> {
    Err(Error::file(folder, "this is a folder, and a file is needed here"))
}

/// Splits `[ISSUER=]FILE`. A name has no slash, so `./a=b.pem` is a file.
fn split_issuer(argument: &Path) -> Result<(Option<IssuerName>, &Path)> {
    match argument.to_str().and_then(|text| text.split_once('=')).filter(|(name, _)| !name.contains('/')) {
        Some((name, file)) => {
            let name = name.parse().map_err(|error: Error| error.about("issuer name"))?;
            Ok((Some(name), file.as_ref()))
        }
        None => Ok((None, argument)),
    }
}

/// A receiver, as the flags of `parabiont accept` describe it.
#[cfg(feature = "store")]
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct ReceiverFlags {
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    trust: TrustFlags,
    /// The store: a SQLite file, or a postgres:// URL in a build that has that engine
    #[cfg_attr(feature = "cli", arg(long, value_name = "STORE"))]
    pub store: PathBuf,
    /// Make the store if there is none; otherwise only a valid first capsule does
    #[serde(default)]
    #[cfg_attr(feature = "cli", arg(long))]
    create: bool,
    /// This side's own private key, which signs receipts and relationships
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub identity: Option<PathBuf>,
    /// Refuse to read a bond until its decision has a receipt
    #[serde(default)]
    #[cfg_attr(feature = "cli", arg(long))]
    require_receipts: bool,
}

/// What [`ReceiverFlags`] name.
#[cfg(feature = "store")]
#[allow(missing_docs, reason = "the types say it")]
pub struct Opened {
    pub receiver: Receiver,
    pub store: Store,
    pub identity: Option<PrivateKey>,
}

#[cfg(feature = "store")]
impl ReceiverFlags {
    /// Loads the files, and only then turns to the store, which `prepare` may adjust.
    pub fn open(&self, read: ReadFile, locate: Locate, prepare: fn(&Store) -> Store) -> Result<Opened> {
        let verifier = self.trust.verifier(read, locate)?;
        let location = locate(store_at(self.store.clone())?);
        let private_key = |file| load(read, file, |pem| PrivateKey::parse(zeroize::Zeroizing::new(pem)));
        let identity = self.identity.as_deref().map(private_key).transpose()?;
        let store = prepare(&if self.create { Store::create(location) } else { Store::on_demand(location) }?);
        let options = super::shapes::ReceiverOptions { require_receipts: self.require_receipts };
        Ok(Opened { receiver: options.receiver(&verifier, &store, identity.as_ref()), store, identity })
    }
}
