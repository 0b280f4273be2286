//! Moving a store, as from SQLite to PostgreSQL, so that two copies are never in service at once.
//!
//! The old store goes out of service, the new one is filled, the old one retires, and only then does the new
//! one go into service. So the old store alone can tell whether a move may still be undone.

use std::path::Path;

use super::copy::Staged;
use super::handle::{Mode, Store};
use crate::engine::{Changes, Location, PATIENCE, Rows};
use crate::error::{Reason, Result};
use crate::ledger::{CleanHistory, Fact, Ledger, PAGE, Record};

impl Store {
    /// Moves the store, with its history intact, to a location that has none.
    ///
    /// From then on this store answers unknown and names its successor. If the new one cannot be filled, this
    /// one goes back into service. A move that was broken off can be made again, to any location, or undone.
    pub fn move_to(&self, location: impl AsRef<Path>) -> Result<CleanHistory> {
        let target = Self::unchecked(Location::parse(location.as_ref())?);
        let successor = target.location().describe();
        if successor == self.location().describe() {
            return Err(Reason::ArgumentInvalid.because("the store is at that location already"));
        }
        // All that can be known to fail is tried while this store is still in service.
        self.verify_history(None)?;
        self.upgrade()?;
        let retirement = match self.maintain(Mode::Read, |ledger| ledger.retirement(&successor))? {
            Some(record) if target.has_taken_over(&record)? => record,
            _ => self.send_to(&target, &successor)?,
        };
        target.maintain(Mode::Write, |ledger| ledger.adopt(&retirement, |old| self.identity(old)))?;
        target.upgrade()?;
        let moved = target.verify_history(None)?;
        self.erase_everything().map(|()| moved)
    }

    /// Puts the store back into service after a move that was broken off before it retired.
    ///
    /// Whatever is at the other location never goes into service. Remove it, since it may hold text.
    pub fn undo_move(&self) -> Result<CleanHistory> {
        self.maintain(Mode::Write, |ledger| ledger.undo_move())?;
        self.clear_abandoned_copies();
        self.verify_history(None)
    }

    /// Whether this store was filled from the one that retired with this record, or else may still be.
    ///
    /// A successor that has gone may have learnt of revocations, so it is never made again.
    fn has_taken_over(&self, retirement: &Record) -> Result<bool> {
        // 0.1.0 retired a store before it filled the blank successor.
        let retired_early = matches!(retirement.fact, Fact::Retired { service: None, .. });
        match self.maintain(Mode::Read, |ledger| Ok((ledger.has_record(retirement)?, ledger.rows.is_blank()))) {
            Ok((true, _)) => Ok(true),
            Ok((false, true)) if retired_early => Ok(false),
            Err(error) if error.reason() != Reason::StoreAbsent => Err(error),
            _ => Err(Reason::StoreRetired.because(
                "this store has moved already, and its successor is no longer at that location; find it, or restore its backup",
            )),
        }
    }

    /// Fills `target` and retires this store, and returns the record of that.
    fn send_to(&self, target: &Self, successor: &str) -> Result<Record> {
        let first = self.maintain(Mode::Read, |ledger| ledger.rows.history(0, None, 1))?;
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
        target.make_blank()?;
        target.maintain(Mode::Read, |ledger| check_vacant(ledger.rows))?;
        self.maintain(Mode::Write, |ledger| ledger.begin_move(successor))?;

        let filled = self.location().staging_folder().and_then(|staging_folder| {
            let (staged, _) = Staged::copy_of(self, staging_folder)?;
            let retirement = staged.store.maintain(Mode::Write, |ledger| ledger.retire(successor))?;
            target.engine()?.replace(PATIENCE, &staged, &mut check_vacant).map(|_| retirement)
        });
        let retirement = filled.map_err(|error| match error.reason() {
            Reason::CommitUncertain => error,
            _ if self.undo_move().is_ok() => error.about("the store stays in service where it is"),
            _ => error,
        })?;
        self.maintain(Mode::Write, |ledger| ledger.confirm_retirement(&retirement))?;
        Ok(retirement)
    }

    /// No revocation will reach a retired store, so it keeps no text.
    fn erase_everything(&self) -> Result<()> {
        loop {
            let erased: Vec<_> = self
                .maintain(Mode::Read, |ledger| ledger.rows.rows_with_text(i64::MAX, PAGE))?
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
