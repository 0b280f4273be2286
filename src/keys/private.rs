//! The signing half of a key pair.

use std::fmt;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePrivateKey, EncodePrivateKey, KeypairBytes};
use ed25519_dalek::{Signer, SigningKey};
use schemars::JsonSchema;
use serde::Serialize;
use zeroize::Zeroizing;

use super::{PublicKey, Signature, pem, random};
use crate::canonical::{Digest, read};
use crate::error::{Error, Reason, Result};
use crate::files;

/// An Ed25519 private key. Clones share one copy, which is wiped when the last is dropped.
#[derive(Clone)]
pub struct PrivateKey(Arc<SigningKey>);

/// Where [`PrivateKey::save`] put a key pair.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct KeyFiles {
    /// The private key, `issuer.pem`.
    pub private_key: PathBuf,
    /// The public key, `issuer.pub.pem`.
    pub public_key: PathBuf,
    /// The public key's fingerprint.
    pub fingerprint: Digest,
}

impl PrivateKey {
    /// Makes a new key from the system's random source.
    pub fn generate() -> Result<Self> {
        Self::from_raw(&*Zeroizing::new(random::<32>()?))
    }

    /// Reads PKCS#8 PEM, version 1 or 2.
    pub fn parse(pem: impl AsRef<[u8]>) -> Result<Self> {
        pem::parse(pem.as_ref(), "PRIVATE KEY", SigningKey::from_pkcs8_pem).map(|key| Self(key.into()))
    }

    /// Reads a PKCS#8 PEM file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        read::load(path.as_ref(), pem::MAX_BYTES, |bytes| Self::parse(Zeroizing::new(bytes)))
    }

    /// Takes a 32-byte seed, or Go's 64 bytes: the seed and then its public key.
    pub fn from_raw(bytes: &[u8]) -> Result<Self> {
        let key = match (bytes.try_into(), bytes.try_into()) {
            (Ok(seed), _) => Ok(SigningKey::from_bytes(seed)),
            (_, Ok(pair)) => SigningKey::from_keypair_bytes(pair)
                .map_err(|_| "the last 32 bytes are not the public key of the first 32".into()),
            _ => Err(format!("a raw private key has 32 or 64 bytes, not {}", bytes.len())),
        };
        key.map(|key| Self(key.into())).map_err(|cause| Reason::KeyInvalid.because(cause))
    }

    /// The public half.
    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    /// PKCS#8 version 1, the form that OpenSSL reads.
    pub fn to_pem(&self) -> Zeroizing<String> {
        let seed_only = KeypairBytes { secret_key: self.0.to_bytes(), public_key: None };
        seed_only.to_pkcs8_pem(LineEnding::LF).expect("a seed always encodes")
    }

    /// Writes `issuer.pem` and `issuer.pub.pem` into `folder`, with mode 0600, never overwriting.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<KeyFiles> {
        let folder = folder.as_ref();
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)
            .map_err(|cause| Error::file(folder, cause))?;
        let public = self.public_key();
        let saved = KeyFiles {
            private_key: folder.join("issuer.pem"),
            public_key: folder.join("issuer.pub.pem"),
            fingerprint: public.fingerprint(),
        };
        files::create(&saved.public_key, public.to_pem().as_bytes())?;
        files::create(&saved.private_key, self.to_pem().as_bytes()).inspect_err(|_| {
            // A public key left beside another's private key would pass for its half.
            let _ = fs::remove_file(&saved.public_key);
        })?;
        Ok(saved)
    }

    pub(crate) fn sign(&self, message: &[u8]) -> Signature {
        Signature(self.0.sign(message))
    }

    /// A second key that only this one can produce, so that it never has to be stored.
    #[cfg(feature = "store")]
    pub(crate) fn derive(&self, label: &str) -> Self {
        use sha2::{Digest as _, Sha512_256};
        let hash =
            Sha512_256::new().chain_update(b"parabiont-derived-key/v0.1\n").chain_update(self.0.as_bytes());
        let seed = Zeroizing::new(<[u8; 32]>::from(hash.chain_update(label).finalize()));
        Self(SigningKey::from_bytes(&seed).into())
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PrivateKey({})", self.public_key().fingerprint())
    }
}
