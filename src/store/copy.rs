//! Copying a store. It copies records rather than files, and checks the chain as it goes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::handle::{Mode, Store};
use crate::engine::{
    Changes, Location, Replacement, Row, StagingFolder, build_file, place_file, staging_beside,
};
use crate::error::{Reason, Result};
use crate::files;
use crate::ledger::{CleanHistory, Ledger, PAGE, Reading, Walk, bad};
use crate::objects::Head;

/// How many bytes of text one step of a copy holds in memory, give or take one text.
const STEP_BYTES: usize = 16 << 20;

/// A SQLite store that is being built out of sight. Dropping it removes it.
pub(super) struct Staged {
    pub store: Store,
    path: PathBuf,
    staging_folder: StagingFolder,
}

impl Staged {
    pub(super) fn copy_of(source: &Store, staging_folder: StagingFolder) -> Result<(Self, Head)> {
        let path = staging_folder.store_path();
        build_file(&path, &Changes::default())?;
        let staged = Self { store: Store::unchecked(Location::File(path.clone())), path, staging_folder };
        let head = source.copy_into(|changes| staged.store.apply(changes))?;
        Ok((staged, head))
    }

    /// Closes the store, which folds its log into one file, and gives that file its name.
    fn place(self, path: &Path) -> Result<()> {
        drop(self.store);
        let placed = place_file(&self.path, path)?;
        drop(self.staging_folder);
        if placed { Ok(()) } else { Err(files::taken(path)) }
    }
}

impl Replacement for Staged {
    fn file(&self) -> &Path {
        &self.path
    }

    #[cfg(feature = "postgres")]
    fn copy_into(&self, sink: &mut dyn FnMut(Changes) -> Result<()>) -> Result<()> {
        self.store.copy_into(sink).map(drop)
    }
}

impl Store {
    /// Removes what a killed move or restore left beside the store, since that holds text.
    pub(super) fn clear_abandoned_copies(&self) {
        // Making a staging folder clears the others. A failure is no reason to stop, and the next prune tries again.
        drop(self.location().staging_folder());
    }

    /// Writes a checked copy of one moment to a new SQLite file, while the store stays in use.
    ///
    /// The copy holds item text, and later revocations do not erase it.
    pub fn backup(&self, to: impl AsRef<Path>) -> Result<CleanHistory> {
        let to = to.as_ref();
        if Location::parse(to)?.file().is_none() {
            return Err(
                Reason::ArgumentInvalid.because("a backup is a file; to put a store on PostgreSQL, move it")
            );
        }
        if to.symlink_metadata().is_ok() {
            return Err(files::taken(to));
        }
        let (staged, head) = Staged::copy_of(self, staging_beside(to)?)?;
        staged.place(to)?;
        Ok(CleanHistory { history: Reading::Clean, head })
    }

    /// Hands all of the store to `sink`, in steps, and returns the head that it reached.
    pub(super) fn copy_into(&self, mut sink: impl FnMut(Changes) -> Result<()>) -> Result<Head> {
        let mut copy = Copying::default();
        loop {
            let mut changes = Changes::default();
            let is_whole = self.maintain(Mode::Read, |ledger| copy.step(ledger, &mut changes))?;
            sink(changes)?;
            self.report((copy.walk.seq() as usize + copy.copied.len()) as u64);
            if is_whole {
                return copy.walk.head.ok_or_else(|| bad(1, "is missing"));
            }
        }
    }

    /// Writes rows and texts as they are, past the rules that make records.
    pub(super) fn apply(&self, changes: Changes) -> Result<()> {
        self.maintain(Mode::Write, |ledger| {
            ledger.changes = changes;
            Ok(())
        })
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
        let copy_row = |_: &mut Ledger<'_>, row: Row, _| {
            changes.rows.push(row.into());
            Ok(())
        };
        if self.walk.page(ledger, copy_row)? {
            return Ok(false);
        }
        let is_compared = self.lacking.is_empty();
        if is_compared {
            let kept = kept_texts(ledger)?;
            changes.erased = self.copied.extract_if(|seq| !kept.contains(seq)).collect();
            self.lacking = kept.difference(&self.copied).copied().collect();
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
            changes.refusals_dropped = ledger.rows.tail()?.refusals_dropped;
        }
        Ok(is_whole)
    }
}

fn kept_texts(ledger: &mut Ledger<'_>) -> Result<HashSet<i64>> {
    let (mut kept, mut before) = (HashSet::new(), i64::MAX);
    loop {
        let rows = ledger.rows.rows_with_text(before, PAGE)?;
        let Some(last) = rows.last() else { return Ok(kept) };
        before = last.seq;
        kept.extend(rows.iter().map(|row| row.seq));
    }
}
