//! Moving a store, as from SQLite to PostgreSQL, so that two copies are never in service at once.

use std::path::Path;

use super::copy::Staged;
use super::engine::{Changes, Rows};
use super::fact::{Fact, Service};
use super::history::CleanHistory;
use super::ledger::{Ledger, PAGE};
use super::subject::Subject;
use super::{Location, PATIENCE, Store, new_store_id};
use crate::error::{Reason, Result};

impl Store {
    /// Moves the store, with its history intact, to a location that has none.
    ///
    /// This store is retired first: from then on it answers unknown and names its successor. If the
    /// move is broken off, calling this again finishes it.
    pub fn move_to(&self, location: impl AsRef<Path>) -> Result<CleanHistory> {
        let target = Self::unchecked(Location::parse(location.as_ref())?);
        let successor = target.0.location.describe();
        // All that can be known to fail is tried while this store is still in service.
        self.verify_history(None)?;
        match self.read(|_| Ok(())) {
            Err(error) if error.detail("successor").is_none_or(|known| *known != *successor) => {
                return Err(error);
            }
            _ => target.make_blank()?,
        }
        let retirement = self
            .examine(|ledger| ledger.record(Subject::store()))?
            .filter(|record| matches!(record.fact, Fact::Retired { .. }));
        let arrived = match &retirement {
            Some(record) => target
                .examine(|ledger| Ok(ledger.rows.history(record.seq - 1, None, 1)? == [record.to_row()]))?,
            None => false,
        };

        if !arrived {
            target.examine(|ledger| check_blank(ledger.rows))?;
            if retirement.is_none() {
                self.write(|ledger| {
                    let service = ledger.service()?;
                    ledger.append(Fact::Retired { successor, service }).map(drop)
                })?;
            }
            let (staged, _) = Staged::copy_of(self, self.0.location.workshop()?)?;
            staged.store.amend(|ledger| adopt(ledger, self))?;
            staged.store.upgrade()?;
            target.engine()?.replace(PATIENCE, &staged, &mut check_blank)?;
        }
        let moved = target.verify_history(None)?;
        self.erase_everything().map(|()| moved)
    }

    /// Makes a store with no records, unless there is one. Until it is filled it answers unknown.
    pub(super) fn make_blank(&self) -> Result<()> {
        match self.engine() {
            Err(error) if error.reason() == Reason::StoreAbsent => self.0.location.create(Changes::default()),
            opened => opened.map(drop),
        }
    }

    /// No revocation will reach a retired store, so it keeps no text.
    fn erase_everything(&self) -> Result<()> {
        loop {
            let erased: Vec<_> = self
                .examine(|ledger| ledger.rows.holders(i64::MAX, PAGE))?
                .iter()
                .map(|row| row.seq)
                .collect();
            let is_last = erased.len() < PAGE;
            self.apply(Changes { erased, scrub: is_last, ..Changes::default() })?;
            if is_last {
                return Ok(());
            }
        }
    }
}

/// Takes the copy of a retired store into service, under a new id. One of format 1 is left to be upgraded.
fn adopt(ledger: &mut Ledger<'_>, retired: &Store) -> Result<()> {
    let (retirement, store_id) = (ledger.fact(Subject::store())?, new_store_id()?);
    ledger.append(Fact::Adopted { store_id: store_id.clone() })?;
    if let Some(Fact::Retired { service: Some(old), .. }) = retirement {
        let formerly = [&old.formerly[..], &[retired.identity(&old)]].concat();
        ledger.append(Fact::InService(Service { formerly, ..Service::new(store_id) }))?;
    }
    Ok(())
}

fn check_blank(rows: &mut dyn Rows) -> Result<()> {
    if rows.is_blank() {
        Ok(())
    } else {
        Err(Reason::ArgumentInvalid.because("there is a store at the new location already; choose another"))
    }
}
