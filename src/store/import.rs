//! Carrying the Python reference's revocations over.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::handle::{Access, Store};
use crate::context::BondId;
use crate::engine::reference_bonds;
use crate::error::Result;

/// How many revocations share one commit. Other writers get their turn in between.
const BATCH: usize = 256;

/// What an import found.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Imported {
    /// How many bonds it revoked here, or found revoked already.
    pub revoked: usize,
    /// How many revoked ids are no UUID, and so can never be a bond's.
    pub invalid: usize,
    /// How many bonds are live there. The reference keeps no signature, so they must be delivered again.
    pub live: usize,
}

impl Store {
    /// Revokes every bond that a database of the Python reference has revoked. Doing it again is harmless.
    pub fn import_revocations(&self, file: impl AsRef<Path>) -> Result<Imported> {
        let (revoked, open): (Vec<_>, Vec<_>) =
            reference_bonds(file.as_ref())?.into_iter().partition(|bond| bond.is_revoked);
        let ids: Vec<_> = revoked.iter().filter_map(|bond| BondId::typed(bond.id.trim()).ok()).collect();
        for (index, batch) in ids.chunks(BATCH).enumerate() {
            self.write(Access::default(), |ledger| {
                batch.iter().try_for_each(|id| ledger.revoke(id).map(drop))
            })?;
            self.report((index * BATCH + batch.len()) as u64);
        }
        let live = open.iter().filter(|bond| bond.expires_at.is_some_and(|end| self.now() < end)).count();
        Ok(Imported { revoked: ids.len(), invalid: revoked.len() - ids.len(), live })
    }
}
