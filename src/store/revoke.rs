//! Closing bonds and erasing text, neither of which needs a key.

use serde::Serialize;

use super::Store;
use super::engine::Erasure;
use super::fact::{Admission, Doubt, Fact};
use super::ledger::{Ledger, PAGE};
use super::record::Record;
use super::subject::Subject;
use crate::canonical::Digest;
use crate::context::BondId;
use crate::error::{Class, Result};

/// A revocation that has been synced to disk.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Revocation {
    /// Whether the store knew the id or key. If not it is blocked all the same, but check for a typo.
    pub seen: bool,
    /// Whether the erased text has left the store's files.
    pub erasure: Erasure,
}

/// What pruning did.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Pruned {
    /// How many texts were erased.
    pub erased: u64,
    /// Whether they have left the store's files.
    pub erasure: Erasure,
}

impl Store {
    /// Closes a bond and its whole line for good, and erases the text. Doing it again is harmless.
    pub fn revoke(&self, bond_id: &BondId) -> Result<Revocation> {
        let (seen, erasure) = self.write_erasing(|ledger| ledger.revoke(bond_id))?;
        Ok(Revocation { seen, erasure })
    }

    /// Closes every bond that a key has signed or ever will. The next prune erases their text.
    pub fn revoke_key(&self, fingerprint: &Digest) -> Result<Revocation> {
        let (seen, erasure) = self.write_erasing(|ledger| ledger.revoke_key(fingerprint))?;
        Ok(Revocation { seen, erasure })
    }

    /// Erases the text of every expired or closed bond and question. Ids and history stay.
    pub fn prune(&self) -> Result<Pruned> {
        let (mut before, mut erased, mut looked_at) = (i64::MAX, 0, 0);
        loop {
            // Choosing takes no lock, which gives other writers their turn. Closed stays closed.
            let (rows, spent, now) = self.scan(|ledger| {
                let rows = ledger.rows.holders(before, PAGE)?;
                let mut spent = Vec::new();
                for row in &rows {
                    let record = Record::from_row(row)?;
                    if ledger.is_spent(&record)? {
                        spent.push(record);
                    }
                }
                Ok((rows, spent, ledger.now))
            })?;
            let is_last = rows.len() < PAGE;
            let ((), erasure) = self.write_erasing(|ledger| {
                ledger.changes.scrub = is_last;
                if !spent.is_empty() {
                    spent.iter().for_each(|record| ledger.erase(record));
                    let through = ledger.pruned_through()?.max(now);
                    ledger.append(Fact::Pruned { through, erased: spent.len() as u64 })?;
                }
                Ok(())
            })?;
            erased += spent.len() as u64;
            looked_at += rows.len() as u64;
            self.report(looked_at);
            match rows.last() {
                Some(row) if !is_last => before = row.seq,
                _ => return Ok(Pruned { erased, erasure }),
            }
        }
    }
}

impl Ledger<'_> {
    /// The latest time by which a prune has erased text.
    pub fn pruned_through(&mut self) -> Result<i64> {
        Ok(match self.fact(Subject::prune())? {
            Some(Fact::Pruned { through, .. }) => through,
            _ => i64::MIN,
        })
    }

    pub(super) fn is_spent(&mut self, record: &Record) -> Result<bool> {
        match &record.fact {
            Fact::Accepted(Admission { expires_at, .. }) | Fact::Questioned(Doubt { expires_at, .. })
                if *expires_at <= self.now =>
            {
                Ok(true)
            }
            _ => self.is_closed(record),
        }
    }

    /// Whether the text kept beside this record can never be wanted again.
    pub(super) fn is_closed(&mut self, record: &Record) -> Result<bool> {
        let (Fact::Accepted(Admission { bond_id, key, relationship_id, .. })
        | Fact::Questioned(Doubt { bond_id, key, relationship_id, .. })) = &record.fact
        else {
            return Ok(true);
        };
        match self.check_open(bond_id, key, relationship_id.as_ref()) {
            Ok(()) if matches!(record.fact, Fact::Questioned(_)) => {
                Ok(self.answer(&record.reference)?.is_some())
            }
            Ok(()) => Ok(false),
            Err(error) if error.class() == Class::Refused => Ok(true),
            Err(error) => Err(error),
        }
    }
}
