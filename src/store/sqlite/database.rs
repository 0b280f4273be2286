//! What a process keeps, once, for each database file: its connections, guards and locks.

use std::fs::{File, Metadata};
use std::io::ErrorKind;
use std::ops::{Deref, DerefMut};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::locks::{Guards, Locks, lock};
use super::{fork, rows, unavailable};
use crate::error::{Error, Reason, Result};
use crate::store::record::damaged;

const APPLICATION_ID: &[u8; 4] = b"PBNT";
const FORMAT: u32 = 1;

static OPEN: Mutex<Vec<Arc<Database>>> = Mutex::new(Vec::new());

pub(super) struct Database {
    path: PathBuf,
    pub locks: Locks,
    pool: Mutex<Option<Pool>>,
}

/// Device, inode and birth time: inode numbers alone are used again.
pub(super) type FileId = (u64, u64, Option<SystemTime>);

/// Size and change time, which tell that somebody has written to the file.
type Stamp = (u64, i64, i64);

/// Fields drop in order: the guards must go before the last connection, or it cannot tidy up.
struct Pool {
    guards: Option<Arc<Guards>>,
    /// Our only descriptor of the database, since closing any drops SQLite's locks.
    file: File,
    idle: Vec<(Connection, Stamp)>,
    lent: usize,
    id: FileId,
    /// How the file looked when it was last found sound.
    sound: Option<Stamp>,
}

/// A handle's share of a [`Database`], which is closed when its last share goes.
#[derive(Clone)]
pub(super) struct Share(Option<Arc<Database>>);

/// A connection on loan from the pool.
pub(super) struct Lease<'a> {
    database: &'a Database,
    connection: Option<(Connection, Stamp)>,
    guards: Option<Arc<Guards>>,
}

impl Database {
    pub fn share(path: &Path) -> Result<(Share, FileId)> {
        let found = path.canonicalize().and_then(|path| Ok((path.metadata()?, path)));
        let (metadata, path) = found.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Reason::StoreAbsent
                .because(format!("there is no store at {}; check the path", path.display())),
            _ => unavailable(path, cause),
        })?;
        if !metadata.is_file() {
            return Err(Error::file(&path, "a store is a file, and this is not"));
        }
        let _in_flight = fork::enter();
        let mut open = lock(&OPEN);
        let database = open.iter().find(|database| database.path == path).cloned().unwrap_or_else(|| {
            open.push(Arc::new(Self { locks: Locks::beside(&path), path, pool: Mutex::new(None) }));
            open[open.len() - 1].clone()
        });
        Ok((Share(Some(database)), file_id(&metadata)))
    }

    /// Closes every connection of the process. No call may be in flight.
    pub fn disconnect_all() {
        lock(&OPEN).iter().for_each(|database| database.disconnect(&mut lock(&database.pool)));
    }

    fn disconnect(&self, pool: &mut Option<Pool>) {
        let Some(mut pool) = pool.take() else { return };
        // The last close folds the log into the file and deletes it, which a damaged file must not get.
        if self.check_path(pool.id).and_then(|stamp| pool.check(stamp)).is_err() {
            for (connection, _) in &pool.idle {
                let _ = connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
            }
        }
    }

    /// Fails unless the path still names the file that was opened: a write to any other would be lost.
    pub fn check_path(&self, id: FileId) -> Result<Stamp> {
        match self.path.metadata() {
            Ok(file) if file_id(&file) == id => Ok((file.len(), file.ctime(), file.ctime_nsec())),
            _ => Err(replaced(&self.path)),
        }
    }

    pub fn connect(&self, id: FileId, patience: Duration) -> Result<Lease<'_>> {
        let mut slot = lock(&self.pool);
        let stamp = self.check_path(id)?;
        if slot.as_ref().is_some_and(|pool| pool.id != id && pool.lent == 0) {
            self.disconnect(&mut slot);
        }
        let pool = match &mut *slot {
            Some(pool) if pool.id != id => return Err(replaced(&self.path)),
            Some(pool) => pool,
            None => {
                let file = File::open(&self.path).map_err(|cause| unavailable(&self.path, cause))?;
                slot.insert(Pool { guards: None, file, idle: Vec::new(), lent: 0, id, sound: None })
            }
        };
        pool.check(stamp)?;
        let (connection, seen) = match pool.idle.pop() {
            Some(idle) => idle,
            None => (self.new_connection(pool, patience)?, stamp),
        };
        pool.lent += 1;
        let lease =
            Lease { database: self, connection: Some((connection, stamp)), guards: pool.guards.clone() };
        drop(slot);
        if seen != stamp {
            // SQLite trusts its cached pages until the log changes, whatever happens to the file.
            lease.release_memory()?;
        }
        lease.busy_timeout(patience)?;
        Ok(lease)
    }

    fn new_connection(&self, pool: &mut Pool, patience: Duration) -> Result<Connection> {
        let connection = Connection::open_with_flags(
            &self.path,
            OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )?;
        connection.busy_timeout(patience)?;
        connection.set_prepared_statement_cache_capacity(32);
        // Until it is known to be good, closing this connection must leave the files as they are.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        check_format(connection.query_row("PRAGMA user_version", [], |row| row.get(0))?)?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
             PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF; SELECT count(*) FROM sqlite_schema",
        )?;
        if pool.guards.is_none() {
            pool.guards = Some(Guards::take(&self.path, &pool.file, Instant::now() + patience)?.into());
        }
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        Ok(connection)
    }
}

impl Pool {
    /// Looks at a file that has changed before SQLite does, which would delete an empty file's log.
    fn check(&mut self, stamp: Stamp) -> Result<()> {
        if self.sound == Some(stamp) {
            return Ok(());
        }
        let mut header = [0; 72];
        if self.file.read_exact_at(&mut header, 0).is_err() || !header.starts_with(b"SQLite format 3\0") {
            return Err(damaged(if stamp.0 == 0 {
                "the file is empty"
            } else {
                "the file is not a SQLite database"
            }));
        }
        if &header[68..] != APPLICATION_ID {
            return Err(Reason::StoreForeign
                .because("this database belongs to another program, and was left untouched"));
        }
        check_format(u32::from_be_bytes([header[60], header[61], header[62], header[63]]))?;
        // Only a restore makes a sound store smaller.
        if let (Some((size, ..)), Some((connection, _))) = (self.sound, self.idle.last())
            && stamp.0 < size
        {
            connection.release_memory()?;
            if connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? != "ok" {
                return Err(damaged("the file was cut short"));
            }
        }
        self.sound = Some(stamp);
        Ok(())
    }
}

fn check_format(format: u32) -> Result<()> {
    match format {
        FORMAT => Ok(()),
        _ => Err(Reason::StoreForeign.because(format!(
            "this store has format {format}, and this version reads format {FORMAT}; upgrade"
        ))),
    }
}

fn file_id(file: &Metadata) -> FileId {
    (file.dev(), file.ino(), file.created().ok())
}

fn replaced(path: &Path) -> Error {
    Reason::StoreReplaced.because(format!(
        "{} was moved, removed or replaced while open; put it back, or open it again",
        path.display()
    ))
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

impl Lease<'_> {
    pub fn guard_long_read(&self) -> Option<impl Drop> {
        self.guards.as_deref().map(Guards::long_read)
    }
}

impl Deref for Lease<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection.as_ref().expect("only drop empties a lease").0
    }
}

impl DerefMut for Lease<'_> {
    fn deref_mut(&mut self) -> &mut Connection {
        &mut self.connection.as_mut().expect("only drop empties a lease").0
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let clean = self.is_autocommit() || rows::run(self, "ROLLBACK", []).is_ok();
        self.guards = None;
        if let Some(pool) = &mut *lock(&self.database.pool) {
            pool.lent -= 1;
            pool.idle.extend(self.connection.take().filter(|_| clean));
        }
    }
}
