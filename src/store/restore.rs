//! Rebuilding a store from a backup, together with all that the store can still tell.

use std::path::Path;

use serde::Serialize;

use super::copy::Staged;
use super::decisions::receipt_for;
use super::engine::{Erasure, Row, Rows};
use super::fact::Fact;
use super::ledger::{Ledger, PAGE};
use super::record::{Record, damaged};
use super::{Location, PATIENCE, Store};
use crate::error::{Reason, Result};
use crate::objects::Head;

/// What a restore did.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Restored {
    /// Where the backup's history ends.
    pub backup: Head,
    /// How many later records of the live store were carried over.
    pub carried: u64,
    /// How many of its rows could not be read, and were made up for by their second copy if at all.
    pub unreadable: u64,
    /// Whether there was a live store. Without one, closures made since the backup are not known.
    pub had_live_store: bool,
    /// Whether the text of closed bonds has left the store's files.
    pub erasure: Erasure,
}

impl Store {
    /// Rebuilds the store at `location` from this backup, keeping all that the store there has
    /// learnt since and can still tell. No closure is undone; open handles go on working.
    pub fn restore_to(&self, location: impl AsRef<Path>) -> Result<Restored> {
        let live = Self::unchecked(Location::parse(location.as_ref())?);
        let (staged, backup) = Staged::copy_of(self, live.0.location.workshop()?)?;
        let mut restored =
            Restored { backup, carried: 0, unreadable: 0, had_live_store: true, erasure: Erasure::Done };
        live.make_blank()?;
        let replaced = live.engine()?.replace(PATIENCE, &staged, &mut |rows| {
            restored.had_live_store = !rows.is_blank();
            staged.store.examine(|ledger| ledger.check_precedes(rows))?;
            staged.store.salvage(rows, &mut restored)?;
            staged.store.erase_spent(rows)?;
            let Restored { carried, unreadable, .. } = restored;
            staged
                .store
                .write(|ledger| ledger.append(Fact::Restored { backup, carried, unreadable }).map(drop))
        });
        replaced.map(|erasure| Restored { erasure, ..restored }).map_err(|error| match error.reason() {
            Reason::StoreDamaged => Reason::StoreDamaged.because(
                "the store to rebuild is too damaged to tell its closures; move it aside, with its -wal and -shm, to restore without them",
            ),
            _ => error,
        })
    }

    /// Brings in what `live` knows. Every closure is there twice, so one table read to its end is enough.
    fn salvage(&self, live: &mut dyn Rows, restored: &mut Restored) -> Result<()> {
        let (mut after, mut whole_history) = (0, true);
        while let Ok(rows) = live.history(after, None, PAGE).inspect_err(|_| whole_history = false)
            && let Some(last) = rows.last()
        {
            after = last.seq;
            self.carry(live, rows.iter().map(|row| Record::from_row(row).ok()).collect(), restored)?;
        }
        let mut after = String::new();
        loop {
            let states = match live.states(&after, PAGE) {
                Ok(states) => states,
                Err(_) if whole_history && restored.unreadable == 0 => break,
                Err(_) => {
                    return Err(damaged("neither copy of its closures can be read"));
                }
            };
            let Some((last, _)) = states.last() else { break };
            after.clone_from(last);
            let copies = states.iter().filter(|(subject, _)| !Row::is_stated_by_hash(subject));
            self.carry(live, copies.map(|(_, record)| Record::parse(record)).collect(), restored)?;
        }
        self.write(|ledger| {
            let ours = ledger.rows.ends()?;
            ledger.changes.refusals =
                live.refusals(ours.refusals_kept, i32::MAX as usize).unwrap_or_default();
            ledger.changes.refusals_dropped =
                live.ends().map_or(0, |ends| (ends.refusals_dropped - ours.refusals_dropped).max(0));
            Ok(())
        })
    }

    fn carry(
        &self,
        live: &mut dyn Rows,
        records: Vec<Option<Record>>,
        restored: &mut Restored,
    ) -> Result<()> {
        restored.unreadable += records.iter().filter(|record| record.is_none()).count() as u64;
        let mut records = records.iter().flatten().peekable();
        while records.peek().is_some() {
            let must_upgrade = self.amend(|ledger| {
                // A few at a time, since each may bring a large text.
                for _ in 0..100 {
                    let Some(record) = records.peek() else { break };
                    let Some(is_news) = ledger.carry(live, record)? else { return Ok(true) };
                    restored.carried += u64::from(is_news);
                    records.next();
                }
                Ok(false)
            })?;
            if must_upgrade {
                self.upgrade()?;
            }
        }
        Ok(())
    }

    /// Erases the text that `live` has closed or pruned since the backup.
    fn erase_spent(&self, live: &mut dyn Rows) -> Result<()> {
        let mut before = Some(i64::MAX);
        while let Some(cursor) = before {
            before = self.write(|ledger| {
                let rows = ledger.rows.holders(cursor, PAGE)?;
                let pruned_through = ledger.pruned_through()?;
                for row in &rows {
                    let was_pruned =
                        |until| until <= pruned_through && !matches!(live.object(row.seq), Ok(Some(_)));
                    if ledger.wanted_until(&Record::from_row(row)?)?.is_none_or(was_pruned) {
                        ledger.erase(row.seq);
                    }
                }
                Ok(rows.last().map(|row| row.seq))
            })?;
        }
        Ok(())
    }
}

impl Ledger<'_> {
    /// Fails unless `live` is this store, or one that was begun after this one's last record.
    fn check_precedes(&mut self, live: &mut dyn Rows) -> Result<()> {
        let first = |rows: &mut dyn Rows| {
            rows.history(0, None, 1)
                .ok()?
                .pop()
                .filter(|row| row.seq == 1)
                .and_then(|row| Record::from_row(&row).ok())
        };
        let last = self.rows.ends()?.last.as_ref().map(Record::from_row).transpose()?;
        match (first(self.rows), last, first(live)) {
            (Some(ours), Some(last), Some(theirs))
                if theirs.reference != ours.reference && theirs.at < last.at =>
            {
                Err(Reason::ArgumentInvalid
                    .because("this is a backup of another store, which was in use at the same time"))
            }
            _ => Ok(()),
        }
    }

    /// Brings in one record of the live store with its text, and says whether it was news.
    ///
    /// Gives `None` if the record must be merged, which only a store of the present format can do.
    fn carry(&mut self, live: &mut dyn Rows, record: &Record) -> Result<Option<bool>> {
        if let Fact::Retired { successor, .. } = &record.fact
            && live.ends().is_ok_and(|ends| ends.last.is_some_and(|row| row.seq == record.seq))
        {
            return Err(super::retired(successor.clone()));
        }
        let same = |row: &Row| row.record == record.to_row().record;
        if self.rows.history(record.seq - 1, None, 1)?.first().is_some_and(same) {
            return Ok(Some(false));
        }
        let before = self.head()?;
        self.now = record.at;
        // While the live chain simply goes on from ours, its records come over byte for byte.
        let follows = record.check_follows(before).is_ok();
        let copy = match follows {
            true => Some(self.append_as(record.fact.clone(), Some(record.reference.clone()))?),
            false if self.service()?.is_none() => return Ok(None),
            false => self.merge(record)?,
        };
        if let Some(copy) = &copy
            && let Ok(Some(object)) = live.object(record.seq)
        {
            self.keep(copy.seq, object);
        }
        // A record that comes over as it was is followed by its own renumbering and restating, if any.
        if !follows {
            let is_decision = before.and_then(|head| receipt_for(record, head)).is_some();
            match &copy {
                Some(copy) if is_decision => {
                    self.append(Fact::Renumbered { decision_ref: copy.reference.clone(), now_at: copy.seq })?;
                    self.restate(copy)?;
                }
                None if is_decision => {}
                _ => self.restate(record)?,
            }
        }
        Ok(Some(self.head()? != before))
    }
}
