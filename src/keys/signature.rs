//! A signature and its one spelling.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::error::{Spelled, spelled};

/// An Ed25519 signature, written as padded standard base64 with its spare bits zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature(pub(super) ed25519_dalek::Signature);

impl Spelled for Signature {
    fn spelling() -> String {
        "64 bytes in padded standard base64 (88 characters, spare bits zero)".into()
    }

    fn from_text(text: &str) -> Option<Self> {
        let mut bytes = [0; 66];
        let length = BASE64_STANDARD.decode_slice(text, &mut bytes).ok()?;
        ed25519_dalek::Signature::from_slice(&bytes[..length]).ok().map(Self)
    }
}

spelled!(Signature, { "pattern": "^[A-Za-z0-9+/]{85}[AQgw]==$" });

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&BASE64_STANDARD.encode(self.0.to_bytes()))
    }
}
