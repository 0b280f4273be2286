//! Copying a store. It copies records rather than files, and checks the chain as it goes.

use std::path::{Path, PathBuf};

use super::engine::Changes;
use super::fact::Fact;
use super::history::{CleanHistory, Reading, Walk};
use super::ledger::PAGE;
use super::location::Workshop;
use super::record::bad;
use super::{Location, PATIENCE, Store, sqlite};
use crate::error::Result;
use crate::files;
use crate::objects::Head;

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
    fn link(self, path: &Path) -> Result<()> {
        drop(self.store);
        let linked = sqlite::link(&self.path, path)?;
        drop(self.workshop);
        if linked { Ok(()) } else { Err(files::taken(path)) }
    }
}

impl Store {
    /// Writes a checked copy to a new SQLite file, while the store stays in use.
    ///
    /// The copy holds item text, and later revocations do not erase it.
    pub fn backup(&self, to: impl AsRef<Path>) -> Result<CleanHistory> {
        let to = to.as_ref();
        if to.symlink_metadata().is_ok() {
            return Err(files::taken(to));
        }
        let (staged, head) = Staged::copy_of(self, sqlite::workshop(to)?)?;
        staged.link(to)?;
        Ok(CleanHistory { history: Reading::Clean, head })
    }

    /// Hands all of the store to `sink`, in steps, and returns the head that it reached.
    pub(super) fn copy_into(&self, mut sink: impl FnMut(Changes) -> Result<()>) -> Result<Head> {
        const STEP_BYTES: usize = 16 << 20;

        let (mut walk, mut more) = (Walk::default(), true);
        while more {
            let (mut changes, mut holders) = (Changes::default(), Vec::new());
            more = self.examine(|ledger| {
                walk.page(ledger, |_, row, record| {
                    holders.extend(
                        matches!(record.fact, Fact::Accepted(_) | Fact::Questioned(_)).then_some(row.seq),
                    );
                    changes.rows.push(row);
                    Ok(())
                })
            })?;
            let mut size = 0;
            for seq in holders {
                let Some(object) = self.examine(|ledger| ledger.rows.object(seq))? else { continue };
                size += object.len();
                changes.objects.push((seq, object));
                if size > STEP_BYTES {
                    sink(std::mem::take(&mut changes))?;
                    size = 0;
                }
            }
            sink(changes)?;
            self.report(walk.seq() as u64);
        }
        let mut after = 0;
        loop {
            let (refusals, ends) =
                self.examine(|ledger| Ok((ledger.rows.refusals(after, PAGE)?, ledger.rows.ends()?)))?;
            let Some(&(last, _)) = refusals.last() else {
                sink(Changes { refusals_dropped: ends.refusals_dropped, ..Changes::default() })?;
                return walk.head.ok_or_else(|| bad(1, "is missing"));
            };
            after = last;
            sink(Changes { refusals, ..Changes::default() })?;
        }
    }

    pub(super) fn apply(&self, mut changes: Changes) -> Result<()> {
        self.engine()?.write(PATIENCE, &mut |_| Ok(std::mem::take(&mut changes))).map(drop)
    }
}
