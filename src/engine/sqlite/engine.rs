//! Reads and writes on SQLite, and clearing erased text out of its log.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::backup::{Backup, StepResult};

use super::database::{Database, Loan, Opened, Share};
use super::errors::locked;
use super::locks::{Scrub, Writer, retry};
use super::paths::companion;
use super::rows::{self, Snapshot, run};
use crate::context::Name;
use crate::descriptors;
use crate::engine::contract::{Changes, Engine, Erasure, Extent, NodeLock, PATIENCE, Replacement, Visit};
use crate::engine::fork::{self, InFlight};
use crate::error::{Reason, Result};

/// How long an erasure waits for readers to leave the log.
const ERASURE_PATIENCE: Duration = Duration::from_secs(2);
/// How long it keeps other writers out at a stretch, and how long it then lets them in.
const ERASURE_TURN: Duration = Duration::from_millis(100);
const WRITERS_TURN: Duration = Duration::from_millis(5);
/// How long a long read holds back for an erasure, which overlapping reads would otherwise starve.
const READERS_COURTESY: Duration = Duration::from_millis(500);

pub(in crate::engine) struct Sqlite {
    database: Share,
    opened: Opened,
}

/// A writer's turn at the database. Fields drop in order, so a transaction ends inside the writers' lock.
struct Turn<'a> {
    connection: Loan<'a>,
    writer: Writer<'a>,
    _in_flight: InFlight,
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

    /// Waits for the writers' lock, and begins a transaction.
    fn turn(&self, deadline: Instant) -> Result<Turn<'_>> {
        patiently(deadline, || {
            let _in_flight = fork::enter();
            // Checking first keeps a lock file from appearing beside a database that is not ours.
            let connection = self.database.lend(self.opened)?;
            let turn = Turn { writer: self.database.locks.writer()?, connection, _in_flight };
            turn.connection.busy_timeout(Duration::ZERO)?;
            run(&turn.connection, "BEGIN IMMEDIATE", []).map(|()| turn)
        })
    }

    /// Ends a turn whose change is committed, by clearing any erased text out of the log.
    fn finish(&self, turn: Turn<'_>, erased: bool) -> Result<Erasure> {
        turn.connection.check()?;
        let patience = if erased { ERASURE_PATIENCE } else { Duration::ZERO };
        if self.scrub(turn, Instant::now() + patience).unwrap_or(false) {
            return Ok(Erasure::Done);
        }
        if erased {
            self.database.locks.sync();
        }
        Ok(Erasure::Pending)
    }

    /// Empties the log if erased text may be in it, and says whether none is left.
    fn scrub<'a>(&'a self, mut turn: Turn<'a>, deadline: Instant) -> Result<bool> {
        while turn.writer.scrub() != Scrub::Done {
            // SQLite's own wait would hold its locks, so that readers never all leave.
            let truncate = || {
                let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
                let scrub = match turn.connection.query_row(sql, [], |row| row.get(0)) {
                    Ok(0) if self.sync_log().is_ok() => Scrub::Done,
                    Ok(1) if Instant::now() < deadline => Scrub::Waiting,
                    _ => Scrub::Pending,
                };
                turn.writer.set_scrub(scrub).map(|()| (scrub != Scrub::Waiting).then_some(scrub))
            };
            if let Some(scrub) = retry(deadline.min(Instant::now() + ERASURE_TURN), truncate)? {
                return Ok(scrub == Scrub::Done);
            }
            drop(turn);
            std::thread::sleep(WRITERS_TURN);
            turn = self.turn(deadline)?;
            run(&turn.connection, "ROLLBACK", [])?;
        }
        Ok(true)
    }

    /// SQLite does not sync the emptied log, so a power cut could bring its text back.
    fn sync_log(&self) -> std::io::Result<()> {
        descriptors::open_to_read(&companion(&self.database.path, "-wal"))?.sync_all()
    }

    fn make_way_for_erasure(&self) {
        let clear = || Ok::<_, ()>((self.database.locks.scrub() != Scrub::Waiting).then_some(()));
        let _ = retry(Instant::now() + READERS_COURTESY, clear);
    }
}

impl Engine for Sqlite {
    fn read(&self, extent: Extent, visit: Visit<'_, ()>) -> Result<()> {
        if extent == Extent::Page {
            self.make_way_for_erasure();
        }
        let (_in_flight, connection) =
            patiently(Instant::now() + PATIENCE, || Ok((fork::enter(), self.database.lend(self.opened)?)))?;
        // A reader meets a lock only for the moment in which another process rebuilds the log's index.
        connection.busy_timeout(PATIENCE)?;
        let _long_read = (extent == Extent::Page).then(|| connection.guard_long_read());
        run(&connection, "BEGIN", [])?;
        visit(&mut Snapshot(&connection))
    }

    fn write(&self, patience: Duration, visit: Visit<'_, Changes>) -> Result<Erasure> {
        let turn = self.turn(Instant::now() + patience)?;
        let changes = visit(&mut Snapshot(&turn.connection))?;
        if changes.scrub {
            turn.writer.set_scrub(Scrub::Pending)?;
        }
        rows::apply(&turn.connection, &changes)?;
        run(&turn.connection, "COMMIT", [])?;
        self.finish(turn, changes.scrub)
    }

    fn replace(
        &self,
        patience: Duration,
        replacement: &dyn Replacement,
        visit: Visit<'_, ()>,
    ) -> Result<Erasure> {
        let mut turn = self.turn(Instant::now() + patience)?;
        // Copying pages needs no sound table in the target, and is a transaction of its own.
        run(&turn.connection, "ROLLBACK", [])?;
        visit(&mut Snapshot(&turn.connection))?;
        turn.writer.set_scrub(Scrub::Pending)?;
        let (source, opened) = Database::share(replacement.file())?;
        if Backup::new(&*source.lend(opened)?, &mut turn.connection)?.step(-1)? != StepResult::Done {
            return Err(locked());
        }
        self.finish(turn, true)
    }

    fn lock_node(&self, node: &Name) -> Result<Option<NodeLock>> {
        struct LockedName(Share, Name);

        impl Drop for LockedName {
            fn drop(&mut self) {
                let _in_flight = fork::enter();
                self.0.locks.release_node(&self.1);
            }
        }

        let _in_flight = fork::enter();
        Ok(self
            .database
            .locks
            .lock_node(node)?
            .then(|| Box::new(LockedName(self.database.clone(), *node)) as NodeLock))
    }
}

/// Tries again while the store is locked. It holds nothing in between, so no fork waits for it.
fn patiently<T>(deadline: Instant, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let unless_locked = || match attempt() {
        Err(error) if error.reason() == Reason::StoreLocked => Ok(None),
        result => result.map(Some),
    };
    retry(deadline, unless_locked)?.ok_or_else(locked)
}
