//! A named node that survives restarts (CEP section 12).

mod attest;
mod run;

pub use attest::{Attested, Reattestation, Unattested};
pub use run::{Node, Restart, Start};
