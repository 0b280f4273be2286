//! Ed25519 keys and signatures.

mod pem;
mod private;
mod public;
mod signature;
mod table;

pub use private::{KeyFiles, PrivateKey};
pub use public::PublicKey;
pub use signature::Signature;
pub(crate) use table::TrustedKey;

use crate::error::{Reason, Result};

/// Bytes from the operating system's random source.
pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Reason::Internal.because(format!("the system gave no random bytes: {cause}")))?;
    Ok(bytes)
}
