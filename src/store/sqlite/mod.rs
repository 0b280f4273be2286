//! The SQLite engine: one file in WAL mode, shared by the threads and processes of one machine.

mod create;
mod database;
mod fork;
mod locks;
mod rows;

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};

pub(super) use create::{build, create, link, workshop};

use super::PATIENCE;
use super::copy::Staged;
use super::engine::{Changes, Engine, Erasure, Extent, Hold, Visit};
use crate::context::Name;
use crate::error::{Error, Reason, Result};
use database::{Database, FileId, Share};
use locks::{Writer, retry};
use rows::{Snapshot, run};

/// How long an erasure waits for readers to leave the log.
const ERASURE_PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Sqlite {
    database: Share,
    /// The file that was opened, which the path must go on naming.
    file: FileId,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        let (database, file) = Database::share(path)?;
        let engine = Self { database, file };
        if engine.database.locks.erasure_was_left_pending() {
            // Best effort: failing here would keep readers out for the sake of tidying.
            let _ = engine.write(Duration::ZERO, &mut |_| Ok(Changes::default()));
        }
        Ok(engine)
    }

    /// Runs `change` under the writers' lock, then clears erased text out of the log.
    ///
    /// `change` returns whether it erased any.
    fn exclusively(
        &self,
        patience: Duration,
        change: impl FnOnce(&Connection, &Writer<'_>) -> Result<bool>,
    ) -> Result<Erasure> {
        let _in_flight = fork::enter();
        let deadline = Instant::now() + patience;
        // Checking first keeps a lock file from appearing beside a database that is not ours.
        let connection = self.database.connect(self.file, patience)?;
        let writer = self.database.locks.writer(deadline)?;
        connection.busy_timeout(deadline.saturating_duration_since(Instant::now()))?;
        let erased = change(&connection, &writer)?;
        self.database.check_path(self.file)?;
        if !writer.erasure_is_pending() {
            return Ok(Erasure::Done);
        }
        // SQLite's own wait would hold its locks, so that readers never all leave.
        connection.busy_timeout(Duration::ZERO)?;
        let truncated = || {
            connection
                .query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))
                .map(|busy: bool| (!busy).then_some(()))
        };
        match retry(Instant::now() + if erased { ERASURE_PATIENCE } else { Duration::ZERO }, truncated) {
            Ok(Some(())) if writer.set_erasure_pending(false).is_ok() => Ok(Erasure::Done),
            _ => Ok(Erasure::Pending),
        }
    }
}

impl Engine for Sqlite {
    fn read(&self, extent: Extent, visit: Visit<'_, ()>) -> Result<()> {
        let _in_flight = fork::enter();
        let connection = self.database.connect(self.file, PATIENCE)?;
        let _long_read = (extent == Extent::Page).then(|| connection.guard_long_read());
        run(&connection, "BEGIN", [])?;
        visit(&mut Snapshot(&connection))
    }

    fn write(&self, patience: Duration, visit: Visit<'_, Changes>) -> Result<Erasure> {
        self.exclusively(patience, |connection, writer| {
            run(connection, "BEGIN IMMEDIATE", [])?;
            let changes = visit(&mut Snapshot(connection)).and_then(|changes| {
                if changes.scrub {
                    writer.set_erasure_pending(true)?;
                }
                rows::apply(connection, &changes)?;
                run(connection, "COMMIT", []).map(|()| changes)
            });
            // Rolling back here, not when the connection is put away, keeps it inside the writers' lock.
            changes.map(|changes| changes.scrub).inspect_err(|_| drop(run(connection, "ROLLBACK", [])))
        })
    }

    fn replace(&self, patience: Duration, staged: &Staged, visit: Visit<'_, ()>) -> Result<Erasure> {
        self.exclusively(patience, |connection, writer| {
            visit(&mut Snapshot(connection))?;
            writer.set_erasure_pending(true)?;
            // Copying pages needs no sound table in the target, and is one transaction of its log.
            let (source, file) = Database::share(&staged.path)?;
            let source = source.connect(file, patience)?;
            let mut target = self.database.connect(self.file, patience)?;
            match Backup::new(&source, &mut target)?.step(-1)? {
                StepResult::Done => Ok(true),
                _ => Err(locked()),
            }
        })
    }

    fn hold(&self, node: &Name) -> Result<Option<Hold>> {
        struct Held(Share, Name);

        impl Drop for Held {
            fn drop(&mut self) {
                let _in_flight = fork::enter();
                self.0.locks.release_node(&self.1);
            }
        }

        let _in_flight = fork::enter();
        Ok(self.database.locks.take_node(node)?.then(|| Box::new(Held(self.database.clone(), *node)) as Hold))
    }
}

fn locked() -> Error {
    Reason::StoreLocked.because("another writer is holding the store; try again")
}

fn unavailable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Reason::StoreUnavailable.because(format!("{}: {cause}", path.display()))
}

/// One of the files that go with a database, such as its `-wal`.
fn companion(path: &Path, suffix: &str) -> std::path::PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
