//! Rebuilding a store from a backup, together with all that the store can still tell.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::copy::Staged;
use super::handle::{Access, Mode, Store};
use crate::engine::{Erasure, Location, PATIENCE, Rows, StateColumn, damaged};
use crate::error::{Reason, Result};
use crate::ledger::{Fact, Ledger, PAGE, Record, Service, state_column};
use crate::objects::Head;

/// Options of [`Store::restore_with`].
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RestoreOptions {
    /// Go on even if this is the backup of another store, such as the one that was there before a loss.
    /// The two become one, and a head that was saved from the live store is no longer in its history.
    pub merge: bool,
}

/// What a restore did.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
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
        self.restore_with(location, &RestoreOptions::default())
    }

    /// [`Self::restore_to`], with options.
    pub fn restore_with(&self, location: impl AsRef<Path>, options: &RestoreOptions) -> Result<Restored> {
        let live = Self::unchecked(Location::parse(location.as_ref())?);
        let (staged, backup) = Staged::copy_of(self, live.location().staging_folder()?)?;
        let mut restored =
            Restored { backup, carried: 0, unreadable: 0, had_live_store: true, erasure: Erasure::Done };
        // The copy of a store that has moved must fail before it leaves a blank store behind.
        staged.store.maintain(Mode::Read, |ledger| ledger.service())?;
        live.make_blank()?;
        let replaced = live.engine()?.replace(PATIENCE, &staged, &mut |rows| {
            restored.had_live_store = !rows.is_blank();
            let is_foreign = staged.store.maintain(Mode::Read, |ledger| are_strangers(ledger.rows, rows))?;
            if is_foreign && !options.merge {
                return Err(Reason::OtherStore.because(
                    "this is the backup of another store, or of a copy that has gone its own way; check both locations or, to make one store of the two, ask for a merge",
                ));
            }
            staged.store.salvage(rows, &mut restored)?;
            staged.store.salvage_refusals(rows, is_foreign)?;
            staged.store.erase_spent(rows)?;
            if is_foreign {
                staged.store.succeed(&live, rows)?;
            }
            let Restored { carried, unreadable, had_live_store, .. } = restored;
            let fact = Fact::Restored { backup, carried, unreadable, store_was_lost: !had_live_store };
            staged.store.write(Access::default(), |ledger| ledger.append(fact)).map(drop)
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
            let copies = states.iter().filter(|(subject, _)| state_column(subject) == StateColumn::Record);
            self.carry(live, copies.map(|(_, record)| Record::parse(record)).collect(), restored)?;
        }
        Ok(())
    }

    /// Appends the refusals that `live` has logged since the backup or, if it is another store, all of them.
    fn salvage_refusals(&self, live: &mut dyn Rows, is_foreign: bool) -> Result<()> {
        self.write(Access::default(), |ledger| {
            let ours = ledger.rows.tail()?;
            let (after, shift) = if is_foreign { (0, ours.latest_refusal) } else { (ours.latest_refusal, 0) };
            let theirs = live.refusals(after, i32::MAX as usize).unwrap_or_default();
            ledger.changes.refusals =
                theirs.into_iter().map(|(number, entry)| (number + shift, entry)).collect();
            ledger.changes.refusals_dropped =
                live.tail().map_or(0, |tail| (tail.refusals_dropped - ours.refusals_dropped).max(0));
            Ok(())
        })?;
        Ok(())
    }

    /// Takes over from a store that has been merged into this one, so that its delivery folders follow.
    fn succeed(&self, live: &Store, rows: &mut dyn Rows) -> Result<()> {
        let Ok(Some(theirs)) = Ledger::new(rows, self.now()).service() else { return Ok(()) };
        let ours = self.service()?;
        let formerly = [&ours.formerly[..], &theirs.formerly, &[live.identity(&theirs)]].concat();
        self.write(Access::default(), |ledger| ledger.append(Fact::InService(Service { formerly, ..ours })))
            .map(drop)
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
            let must_upgrade = self.maintain(Mode::Write, |ledger| {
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
            before = self
                .write(Access::default(), |ledger| {
                    let rows = ledger.rows.rows_with_text(cursor, PAGE)?;
                    let pruned_through = ledger.pruned_through()?;
                    for row in &rows {
                        let was_pruned =
                            |until| until <= pruned_through && !matches!(live.object(row.seq), Ok(Some(_)));
                        if ledger.wanted_until(&Record::from_row(row)?)?.is_none_or(was_pruned) {
                            ledger.erase(row.seq);
                        }
                    }
                    Ok(rows.last().map(|row| row.seq))
                })?
                .value;
        }
        Ok(())
    }
}

/// Whether the histories differ at their start, or where the shorter ends, as those of a store and of a copy
/// that has gone its own way do. Each record has a random reference, and a hash of all before it.
fn are_strangers(backup: &mut dyn Rows, live: &mut dyn Rows) -> Result<bool> {
    let end = |rows: &mut dyn Rows| rows.tail().ok().and_then(|tail| tail.last).map(|row| row.seq);
    let shared_end = end(backup).into_iter().chain(end(live)).min().unwrap_or(1);
    for after in [0, shared_end - 1] {
        let rows = live.history(after, None, PAGE).unwrap_or_default();
        if let Some(theirs) = rows.iter().find(|row| Record::from_row(row).is_ok())
            && backup
                .history(theirs.seq - 1, None, 1)?
                .first()
                .is_some_and(|ours| ours.record != theirs.record)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
