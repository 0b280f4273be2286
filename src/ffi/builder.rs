//! The verifier's builder, which C may share between threads like any other handle.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, IssuerName, Result, VerifierBuilder};

/// Gathers the policies, keys and clock of a verifier.
pub struct parabiont_verifier_builder(Mutex<VerifierBuilder>);

impl From<VerifierBuilder> for parabiont_verifier_builder {
    fn from(builder: VerifierBuilder) -> Self {
        Self(builder.into())
    }
}

impl parabiont_verifier_builder {
    pub(super) fn lock(&self) -> MutexGuard<'_, VerifierBuilder> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn change(
        &self,
        change: impl FnOnce(&mut VerifierBuilder) -> &mut VerifierBuilder,
    ) -> Result<()> {
        change(&mut self.lock());
        Ok(())
    }
}

pub(super) fn issuer_name(name: &str) -> Result<IssuerName> {
    name.parse().map_err(|error: Error| error.about("issuer name"))
}
