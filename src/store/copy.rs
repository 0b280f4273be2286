//! Copying a store. It copies records rather than files, and checks the chain as it goes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::engine::Changes;
use super::history::{CleanHistory, Reading, Walk};
use super::ledger::{Ledger, PAGE};
use super::location::Workshop;
use super::record::bad;
use super::{Location, PATIENCE, Store, sqlite};
use crate::error::Result;
use crate::files;
use crate::objects::Head;

/// How many bytes of text one step of a copy holds in memory, give or take one text.
const STEP_BYTES: usize = 16 << 20;

/// A SQLite store that is being built out of sight. Dropping it removes it.
pub(crate) struct Staged {
    pub store: Store,
    pub path: PathBuf,
    workshop: Workshop,
}

impl Staged {
    pub(super) fn copy_of(source: &Store, workshop: Workshop) -> Result<(Self, Head)> {
        let path = workshop.store_path();
        sqlite::build(&path, &Changes::default())?;
        let staged = Self { store: Store::unchecked(Location::File(path.clone())), path, workshop };
        let head = source.copy_into(|changes| staged.store.apply(changes))?;
        Ok((staged, head))
    }

    /// Closes the store, which folds its log into one file, and gives that file its name.
    fn place(self, path: &Path) -> Result<()> {
        drop(self.store);
        let placed = sqlite::place(&self.path, path)?;
        drop(self.workshop);
        if placed { Ok(()) } else { Err(files::taken(path)) }
    }
}

impl Store {
    /// Writes a checked copy of one moment to a new SQLite file, while the store stays in use.
    ///
    /// The copy holds item text, and later revocations do not erase it.
    pub fn backup(&self, to: impl AsRef<Path>) -> Result<CleanHistory> {
        let to = to.as_ref();
        if to.symlink_metadata().is_ok() {
            return Err(files::taken(to));
        }
        let (staged, head) = Staged::copy_of(self, sqlite::workshop(to)?)?;
        staged.place(to)?;
        Ok(CleanHistory { history: Reading::Clean, head })
    }

    /// Hands all of the store to `sink`, in steps, and returns the head that it reached.
    pub(super) fn copy_into(&self, mut sink: impl FnMut(Changes) -> Result<()>) -> Result<Head> {
        let mut copy = Copying::default();
        loop {
            let mut changes = Changes::default();
            let is_whole = self.examine(|ledger| copy.step(ledger, &mut changes))?;
            sink(changes)?;
            self.report((copy.walk.seq() as usize + copy.copied.len()) as u64);
            if is_whole {
                return copy.walk.head.ok_or_else(|| bad(1, "is missing"));
            }
        }
    }

    pub(super) fn apply(&self, mut changes: Changes) -> Result<()> {
        self.engine()?.write(PATIENCE, &mut |_| Ok(std::mem::take(&mut changes))).map(drop)
    }
}

/// A copy that catches up with a store in use. One long snapshot would hold up every erasure and fork.
#[derive(Default)]
struct Copying {
    walk: Walk,
    /// The numbers of the texts that the copy has, and of those that it was last found to lack.
    copied: HashSet<i64>,
    lacking: Vec<i64>,
}

impl Copying {
    /// Adds the next part to `changes`, and says whether the copy then equals this snapshot.
    fn step(&mut self, ledger: &mut Ledger<'_>, changes: &mut Changes) -> Result<bool> {
        let take_row = |_: &mut Ledger<'_>, row, _| {
            changes.rows.push(row);
            Ok(())
        };
        if self.walk.page(ledger, take_row)? {
            return Ok(false);
        }
        let is_compared = self.lacking.is_empty();
        if is_compared {
            let held = held_texts(ledger)?;
            changes.erased = self.copied.extract_if(|seq| !held.contains(seq)).collect();
            self.lacking = held.difference(&self.copied).copied().collect();
            self.lacking.sort_unstable_by(|a, b| b.cmp(a));
        }
        let mut size = 0;
        while size < STEP_BYTES
            && let Some(seq) = self.lacking.pop()
        {
            if let Some(object) = ledger.rows.object(seq)? {
                size += object.len();
                self.copied.insert(seq);
                changes.objects.push((seq, object));
            }
        }
        let is_whole = is_compared && self.lacking.is_empty();
        if is_whole {
            changes.refusals = ledger.rows.refusals(0, i32::MAX as usize)?;
            changes.refusals_dropped = ledger.rows.ends()?.refusals_dropped;
        }
        Ok(is_whole)
    }
}

fn held_texts(ledger: &mut Ledger<'_>) -> Result<HashSet<i64>> {
    let (mut held, mut before) = (HashSet::new(), i64::MAX);
    loop {
        let rows = ledger.rows.holders(before, PAGE)?;
        let Some(last) = rows.last() else { return Ok(held) };
        before = last.seq;
        held.extend(rows.iter().map(|row| row.seq));
    }
}
