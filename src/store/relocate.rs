//! Moving a store, as from SQLite to PostgreSQL, so that two copies are never in service at once.
//!
//! The old store goes out of service, the new one is filled, the old one retires, and only then does the new
//! one go into service. So the old store alone can tell whether a move may still be undone.

use std::path::Path;

use super::copy::Staged;
use super::engine::{Changes, Rows};
use super::fact::{Fact, Service};
use super::history::CleanHistory;
use super::ledger::{Ledger, PAGE};
use super::record::Record;
use super::subject::Subject;
use super::{Location, PATIENCE, Store, new_store_id};
use crate::error::{Error, Reason, Result};

impl Store {
    /// Moves the store, with its history intact, to a location that has none.
    ///
    /// From then on this store answers unknown and names its successor. If the new one cannot be filled, this
    /// one goes back into service. A move that was broken off can be made again, to any location, or undone.
    pub fn move_to(&self, location: impl AsRef<Path>) -> Result<CleanHistory> {
        let target = Self::unchecked(Location::parse(location.as_ref())?);
        let successor = target.0.location.describe();
        if successor == self.0.location.describe() {
            return Err(Reason::ArgumentInvalid.because("the store is at that location already"));
        }
        // All that can be known to fail is tried while this store is still in service.
        self.verify_history(None)?;
        self.upgrade()?;
        let retirement = self.examine(|ledger| ledger.retirement(&successor))?;
        target.make_blank()?;
        let retirement = match retirement {
            Some(record) if target.examine(|ledger| holds(ledger.rows, &record))? => record,
            _ => self.send_to(&target, &successor)?,
        };
        target.amend(|ledger| ledger.adopt(&retirement, self))?;
        target.upgrade()?;
        let moved = target.verify_history(None)?;
        self.erase_everything().map(|()| moved)
    }

    /// Puts the store back into service after a move that was broken off before it retired.
    ///
    /// Whatever is at the other location never goes into service. Remove it, since it may hold text.
    pub fn undo_move(&self) -> Result<CleanHistory> {
        self.amend(|ledger| match ledger.fact(Subject::store())? {
            Some(Fact::Moving { service, .. }) => ledger.append(Fact::InService(service)).map(drop),
            _ => ledger.service().map(drop),
        })?;
        self.verify_history(None)
    }

    /// Fills `target` and retires this store, and returns the record of that.
    fn send_to(&self, target: &Self, successor: &str) -> Result<Record> {
        let first = self.examine(|ledger| ledger.rows.history(0, None, 1))?;
        // An earlier attempt may have left a copy that never went into service.
        let mut check_vacant = |rows: &mut dyn Rows| {
            let is_leftover =
                Ledger::new(rows, self.now()).retirement(successor).is_ok_and(|found| found.is_some())
                    && rows.history(0, None, 1)? == first;
            if is_leftover || rows.is_blank() {
                return Ok(());
            }
            Err(Reason::ArgumentInvalid
                .because("there is a store at the new location already; choose another"))
        };
        target.examine(|ledger| check_vacant(ledger.rows))?;
        self.amend(|ledger| match ledger.fact(Subject::store())? {
            Some(Fact::InService(service) | Fact::Moving { service, .. }) => {
                ledger.append(Fact::Moving { successor: successor.into(), service }).map(drop)
            }
            _ => Ok(()),
        })?;

        let filled = self.0.location.workshop().and_then(|workshop| {
            let (staged, _) = Staged::copy_of(self, workshop)?;
            let retirement = staged.store.amend(|ledger| ledger.retire(successor))?;
            target.engine()?.replace(PATIENCE, &staged, &mut check_vacant).map(|_| retirement)
        });
        let retirement = filled.map_err(|error| match error.reason() {
            Reason::CommitUncertain => error,
            _ if self.undo_move().is_ok() => error.about("the store stays in service where it is"),
            _ => error,
        })?;
        self.amend(|ledger| {
            if holds(ledger.rows, &retirement)? {
                return Ok(());
            }
            retirement.check_follows(ledger.head()?).map_err(|_| overtaken())?;
            ledger.now = retirement.at;
            ledger.append_as(retirement.fact.clone(), Some(retirement.reference.clone())).map(drop)
        })?;
        Ok(retirement)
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

impl Ledger<'_> {
    /// The record by which the store has retired in favour of `successor`. Fails if it has another.
    fn retirement(&mut self, successor: &str) -> Result<Option<Record>> {
        let Some(record) = self.record(Subject::store())? else { return Ok(None) };
        match &record.fact {
            Fact::Retired { successor: known, .. } if known == successor => Ok(Some(Record::clone(&record))),
            Fact::Retired { .. } => self.service().map(|_| None),
            _ => Ok(None),
        }
    }

    /// Ends a copy's history with the retirement that the store itself has yet to record.
    fn retire(&mut self, successor: &str) -> Result<Record> {
        if let Some(Fact::Moving { successor, service }) = self.fact(Subject::store())? {
            self.append(Fact::Retired { successor, service: Some(service) })?;
        }
        self.retirement(successor)?.ok_or_else(overtaken)
    }

    /// Takes the copy of a retired store into service, under a new id. One of format 1 is left to be upgraded.
    fn adopt(&mut self, retirement: &Record, retired: &Store) -> Result<()> {
        if !holds(self.rows, retirement)? {
            return Err(overtaken());
        }
        if self.head()?.is_some_and(|head| head.seq > retirement.seq) {
            return Ok(());
        }
        let store_id = new_store_id()?;
        self.append(Fact::Adopted { store_id: store_id.clone() })?;
        if let Fact::Retired { service: Some(old), .. } = &retirement.fact {
            let formerly = [&old.formerly[..], &[retired.identity(old)]].concat();
            self.append(Fact::InService(Service { formerly, ..Service::new(store_id) }))?;
        }
        Ok(())
    }
}

fn holds(rows: &mut dyn Rows, record: &Record) -> Result<bool> {
    Ok(rows.history(record.seq - 1, None, 1)? == [record.to_row()])
}

fn overtaken() -> Error {
    Reason::StoreLocked.because("another process moved the store or undid the move meanwhile; try again")
}
