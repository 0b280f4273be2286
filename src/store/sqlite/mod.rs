//! The SQLite engine: one file in WAL mode, shared by the threads and processes of one machine.

mod create;
mod database;
mod fork;
mod guards;
mod locks;
mod pool;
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
use database::{Database, Opened, Share};
use locks::{Scrub, Writer, retry};
use rows::{Snapshot, run};

/// How long an erasure waits for readers to leave the log.
const ERASURE_PATIENCE: Duration = Duration::from_secs(2);
/// How long it keeps other writers out at a stretch, and how long it then lets them in.
const ERASURE_TURN: Duration = Duration::from_millis(100);
const WRITERS_TURN: Duration = Duration::from_millis(5);
/// How long a long read holds back for an erasure, which overlapping reads would otherwise starve.
const READERS_COURTESY: Duration = Duration::from_millis(500);

pub(super) struct Sqlite {
    database: Share,
    opened: Opened,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        let (database, opened) = Database::share(path)?;
        let engine = Self { database, opened };
        if engine.database.locks.scrub() != Scrub::Done {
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
        let connection = self.database.connect(self.opened, patience)?;
        let writer = self.database.locks.writer(deadline)?;
        connection.busy_timeout(deadline.saturating_duration_since(Instant::now()))?;
        let erased = change(&connection, &writer)?;
        connection.check()?;
        let patience = if erased { ERASURE_PATIENCE } else { Duration::ZERO };
        if self.scrub(&connection, writer, Instant::now() + patience).unwrap_or(false) {
            return Ok(Erasure::Done);
        }
        if erased {
            self.database.locks.sync();
        }
        Ok(Erasure::Pending)
    }

    /// Empties the log if erased text may be in it, and says whether none is left.
    fn scrub<'a>(
        &'a self,
        connection: &Connection,
        mut writer: Writer<'a>,
        deadline: Instant,
    ) -> Result<bool> {
        while writer.scrub() != Scrub::Done {
            // SQLite's own wait would hold its locks, so that readers never all leave.
            connection.busy_timeout(Duration::ZERO)?;
            let truncate = || {
                let scrub =
                    match connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)) {
                        Ok(0) => Scrub::Done,
                        Ok(_busy) if Instant::now() < deadline => Scrub::Waiting,
                        _ => Scrub::Pending,
                    };
                writer.set_scrub(scrub).map(|()| (scrub != Scrub::Waiting).then_some(scrub))
            };
            if let Some(scrub) = retry(deadline.min(Instant::now() + ERASURE_TURN), truncate)? {
                return Ok(scrub == Scrub::Done);
            }
            drop(writer);
            std::thread::sleep(WRITERS_TURN);
            writer = self.database.locks.writer(deadline)?;
        }
        Ok(true)
    }

    fn make_way_for_erasure(&self) {
        let clear = || Ok::<_, ()>((self.database.locks.scrub() != Scrub::Waiting).then_some(()));
        let _ = retry(Instant::now() + READERS_COURTESY, clear);
    }
}

impl Engine for Sqlite {
    fn read(&self, extent: Extent, visit: Visit<'_, ()>) -> Result<()> {
        let _in_flight = fork::enter();
        if extent == Extent::Page {
            self.make_way_for_erasure();
        }
        let connection = self.database.connect(self.opened, PATIENCE)?;
        let _long_read = (extent == Extent::Page).then(|| connection.guard_long_read());
        run(&connection, "BEGIN", [])?;
        visit(&mut Snapshot(&connection))
    }

    fn write(&self, patience: Duration, visit: Visit<'_, Changes>) -> Result<Erasure> {
        self.exclusively(patience, |connection, writer| {
            run(connection, "BEGIN IMMEDIATE", [])?;
            let changes = visit(&mut Snapshot(connection)).and_then(|changes| {
                if changes.scrub {
                    writer.set_scrub(Scrub::Pending)?;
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
            writer.set_scrub(Scrub::Pending)?;
            // Copying pages needs no sound table in the target, and is one transaction of its log.
            let (source, opened) = Database::share(&staged.path)?;
            let source = source.connect(opened, patience)?;
            let mut target = self.database.connect(self.opened, patience)?;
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
