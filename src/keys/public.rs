//! The verifying half of a key pair.

use std::fmt;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::VerifyingKey;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePublicKey, EncodePublicKey};

use super::{Signature, pem};
use crate::canonical::{Digest, read};
use crate::error::{Reason, Result, Spelled, spelled};

/// An Ed25519 public key, never of small order. Inside signed objects it is written as base64.
#[derive(Clone, PartialEq, Eq)]
pub struct PublicKey(pub(super) VerifyingKey);

impl PublicKey {
    /// Reads SPKI PEM.
    pub fn parse(pem: impl AsRef<[u8]>) -> Result<Self> {
        Self::checked(pem::parse(pem.as_ref(), "PUBLIC KEY", VerifyingKey::from_public_key_pem)?)
    }

    /// Reads an SPKI PEM file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        read::load(path.as_ref(), pem::MAX_BYTES, Self::parse)
    }

    /// Takes the 32 bytes of a compressed point.
    pub fn from_raw(bytes: &[u8]) -> Result<Self> {
        let key = VerifyingKey::try_from(bytes).map_err(|_| {
            Reason::KeyInvalid
                .because(format!("these {} bytes are not a 32-byte Ed25519 public key", bytes.len()))
        })?;
        Self::checked(key)
    }

    fn checked(key: VerifyingKey) -> Result<Self> {
        if key.is_weak() {
            return Err(
                Reason::KeyInvalid.because("this public key has small order, so anyone could sign for it")
            );
        }
        Ok(Self(key))
    }

    /// SPKI PEM.
    pub fn to_pem(&self) -> String {
        self.0.to_public_key_pem(LineEnding::LF).expect("a public key always encodes")
    }

    /// SHA-256 of the key's 32 bytes.
    pub fn fingerprint(&self) -> Digest {
        Digest::of(self.0.as_bytes())
    }

    pub(crate) fn signed(&self, message: &[u8], signature: &Signature) -> bool {
        self.0.verify_strict(message, &signature.0).is_ok()
    }
}

impl Spelled for PublicKey {
    fn spelling() -> String {
        "an Ed25519 public key in base64".into()
    }

    fn from_text(text: &str) -> Option<Self> {
        Self::from_raw(&BASE64_STANDARD.decode(text).ok()?).ok()
    }
}

spelled!(PublicKey, { "pattern": "^[A-Za-z0-9+/]{43}=$" });

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&BASE64_STANDARD.encode(self.0.as_bytes()))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PublicKey({})", self.fingerprint())
    }
}
