//! The notices that a receiver was given and could not record, as when its disk is full.
//!
//! The sender has been told to try again. Until then, this receiver does not read their lines.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::arrival::SignerId;
use crate::context::BondId;
use crate::error::{Error, Result};
use crate::ledger::{Ledger, Line};

/// Each id that a notice named, with who signed it, and why it was not recorded.
///
/// No lock is taken until there is one, so that reads do not contend.
#[derive(Debug, Default)]
pub(super) struct MissedNotices(OnceLock<Mutex<HashMap<(SignerId, BondId), Error>>>);

impl MissedNotices {
    pub fn add(&self, signer: SignerId, id: BondId, cause: &Error) {
        let missed = self.0.get_or_init(Mutex::default);
        missed.lock().unwrap_or_else(PoisonError::into_inner).insert((signer, id), cause.clone());
    }

    /// Fails if one of them would have closed this line.
    pub fn check(&self, ledger: &mut Ledger<'_>, line: &Line) -> Result<()> {
        let Some(missed) = self.0.get() else { return Ok(()) };
        let mut missed = missed.lock().unwrap_or_else(PoisonError::into_inner);
        let mut recorded = Vec::new();
        for ((signer, id), cause) in missed.iter() {
            let issuer = ledger.name_of(&signer.key)?.or(signer.name).unwrap_or(signer.key.into());
            let named = ledger.line(&issuer, id.position())?;
            if named.mark.closed.is_some() || ledger.is_key_revoked(&signer.key)? {
                recorded.push((*signer, *id));
            } else if (issuer, named.position.tag) == (line.mark.issuer, line.position.tag) {
                return Err(cause
                    .clone()
                    .about("a notice for this line could not be recorded; deliver it again"));
            }
        }
        missed.retain(|notice, _| !recorded.contains(notice));
        Ok(())
    }
}
