//! What a process keeps, once, for each database file: its connections, guards and locks.

use std::io::ErrorKind;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use rusqlite::Connection;

use super::errors::unavailable;
use super::guards::Guards;
use super::locks::{Locks, lock};
use super::pool::{FileId, Pool, Stamp, file_id, replaced, stamp};
use super::rows;
use crate::engine::fork;
use crate::error::{Error, Reason, Result};

static OPEN: Mutex<Vec<Arc<Database>>> = Mutex::new(Vec::new());

pub(super) struct Database {
    pub path: PathBuf,
    pub locks: Locks,
    pool: Mutex<Option<Pool>>,
    /// How often the file stayed while its content or log was swapped. It moves under the pool's lock.
    swaps: AtomicU64,
}

/// What a handle opened. It never goes on to anything else, which would lack what it was told.
#[derive(Clone, Copy)]
pub(super) struct Opened {
    file: FileId,
    swaps: u64,
}

/// A handle's share of a [`Database`], which is closed when its last share goes.
#[derive(Clone)]
pub(super) struct Share(Option<Arc<Database>>);

/// A connection on loan from the pool.
pub(super) struct Loan<'a> {
    database: &'a Database,
    connection: Option<(Connection, Stamp)>,
    guards: Option<Arc<Guards>>,
}

impl Database {
    pub fn share(path: &Path) -> Result<(Share, Opened)> {
        let found = path.canonicalize().and_then(|path| Ok((path.metadata()?, path)));
        let (metadata, path) = found.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Reason::StoreAbsent
                .because(format!("there is no store at {}; check the path", path.display())),
            _ => unavailable(path, cause),
        })?;
        if !metadata.is_file() {
            return Err(Error::file(&path, "a store is a file, and this is not"));
        }
        let in_flight = fork::enter();
        in_flight.close_before_forks(Self::disconnect_all);
        let mut open = lock(&OPEN);
        let database = open.iter().find(|database| database.path == path).cloned().unwrap_or_else(|| {
            let (locks, pool, swaps) = (Locks::beside(&path), Mutex::new(None), AtomicU64::new(0));
            open.push(Arc::new(Self { path, locks, pool, swaps }));
            open[open.len() - 1].clone()
        });
        let share = Share(Some(database));
        drop(open);

        let mut slot = lock(&share.pool);
        if slot.as_mut().is_some_and(|pool| pool.lent == 0 && share.is_swapped(pool)) {
            share.disconnect(&mut slot);
        }
        // In a container, opening a file of the image for writing copies it, and so changes which file it is.
        let file = match &*slot {
            Some(_) => file_id(&metadata),
            None => slot.insert(Pool::open(&share.path)?).id,
        };
        let opened = Opened { file, swaps: share.swaps.load(Relaxed) };
        drop(slot);
        Ok((share, opened))
    }

    /// Closes every connection of the process. No call may be in flight.
    fn disconnect_all() {
        lock(&OPEN).iter().for_each(|database| database.disconnect(&mut lock(&database.pool)));
    }

    fn disconnect(&self, slot: &mut Option<Pool>) {
        let Some(mut pool) = slot.take() else { return };
        if self.check(&mut pool).is_err() {
            self.swaps.fetch_add(self.is_swapped(&mut pool).into(), Relaxed);
            pool.close_untouched();
        }
    }

    fn check(&self, pool: &mut Pool) -> Result<()> {
        pool.check(&self.path, stamp(&self.path, pool.id)?)
    }

    fn is_swapped(&self, pool: &mut Pool) -> bool {
        let checked = stamp(&self.path, pool.id).map(|stamp| pool.check(&self.path, stamp));
        matches!(checked, Ok(Err(error)) if error.reason() == Reason::StoreReplaced)
    }

    /// Lends a connection, to a caller that is in flight. It never waits: it fails as locked.
    pub fn lend(&self, opened: Opened) -> Result<Loan<'_>> {
        let mut slot = lock(&self.pool);
        let stamp = stamp(&self.path, opened.file)?;
        if slot.as_ref().is_some_and(|pool| pool.id != opened.file && pool.lent == 0) {
            self.disconnect(&mut slot);
        }
        let pool = match &mut *slot {
            _ if opened.swaps != self.swaps.load(Relaxed) => return Err(replaced(&self.path)),
            Some(pool) => pool,
            None => slot.insert(Pool::open(&self.path)?),
        };
        if pool.id != opened.file {
            return Err(replaced(&self.path));
        }
        let found = pool.check(&self.path, stamp).and_then(|()| match pool.idle.pop() {
            Some(idle) => Ok(idle),
            None => Ok((pool.connect(&self.path)?, stamp)),
        });
        let (connection, seen) = match found {
            Ok(found) => found,
            Err(error) => {
                // A lock in the way may be that of the host's own SQLite, which closing the file would drop.
                let is_waiting = |pool: &Pool| error.reason() == Reason::StoreLocked && pool.guards.is_none();
                slot.take_if(|pool| !pool.has_connected() && !is_waiting(pool));
                return Err(error);
            }
        };
        pool.lent += 1;
        let loan =
            Loan { database: self, connection: Some((connection, stamp)), guards: pool.guards.clone() };
        drop(slot);
        if seen != stamp {
            // SQLite trusts its cached pages until the log changes, whatever happens to the file.
            loan.release_memory()?;
        }
        Ok(loan)
    }
}

impl Deref for Share {
    type Target = Database;

    fn deref(&self) -> &Database {
        self.0.as_ref().expect("only drop empties a share")
    }
}

impl Drop for Share {
    /// Closes under the registry's lock, so that no new handle opens the files meanwhile.
    fn drop(&mut self) {
        let _in_flight = fork::enter();
        let mut open = lock(&OPEN);
        self.0 = None;
        for unused in open.extract_if(.., |database| Arc::strong_count(database) == 1) {
            unused.disconnect(&mut lock(&unused.pool));
        }
    }
}

impl Loan<'_> {
    /// Fails unless the files are still those that the connection has open.
    pub fn check(&self) -> Result<()> {
        self.database.check(lock(&self.database.pool).as_mut().expect("a pool outlives its loans"))
    }

    pub fn guard_long_read(&self) -> Option<impl Drop> {
        self.guards.as_deref().map(Guards::long_read)
    }
}

impl Deref for Loan<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection.as_ref().expect("only drop empties a loan").0
    }
}

impl DerefMut for Loan<'_> {
    fn deref_mut(&mut self) -> &mut Connection {
        &mut self.connection.as_mut().expect("only drop empties a loan").0
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let clean = self.is_autocommit() || rows::run(self, "ROLLBACK", []).is_ok();
        self.guards = None;
        if let Some(pool) = &mut *lock(&self.database.pool) {
            pool.lent -= 1;
            pool.idle.extend(self.connection.take().filter(|_| clean));
        }
    }
}
