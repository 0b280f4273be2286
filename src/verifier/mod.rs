//! The receiver's checks that need no store: signature, time and policy.

mod builder;
mod capsule;
mod render;
mod signer;
mod verify;

pub use builder::VerifierBuilder;
pub use capsule::Capsule;
pub use render::Rendering;
#[cfg(feature = "store")]
pub(crate) use render::quote;
#[cfg(feature = "store")]
pub(crate) use signer::Signer;
pub use verify::Verifier;
#[cfg(feature = "store")]
pub(crate) use verify::untrusted;
