//! SHA-256 digests.

use std::fmt;

use sha2::{Digest as _, Sha256};

use super::{Canonical, Plain};
use crate::error::{Spelled, spelled};

/// A SHA-256 digest, written as 64 lower-case hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u8; 64]);

impl Digest {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let mut digits = [0; 64];
        hex::encode_to_slice(Sha256::digest(bytes), &mut digits).expect("32 bytes make 64 digits");
        Self(digits)
    }

    /// The hex digits.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("hex digits are UTF-8")
    }
}

impl Spelled for Digest {
    fn spelling() -> String {
        "64 lower-case hex digits".into()
    }

    fn from_text(text: &str) -> Option<Self> {
        let digits: [u8; 64] = text.as_bytes().try_into().ok()?;
        // Without an early exit the check is vectorised and free of unpredictable branches.
        let hex = digits.iter().fold(true, |all, b| all & matches!(b, b'0'..=b'9' | b'a'..=b'f'));
        hex.then_some(Self(digits))
    }
}

spelled!(Digest, { "pattern": "^[0-9a-f]{64}$" });

impl AsRef<str> for Digest {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl Canonical for Digest {
    fn write(&self, out: &mut Vec<u8>) {
        Plain(self.as_str()).write(out);
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
