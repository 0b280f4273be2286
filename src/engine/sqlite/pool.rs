//! A process's connections to one database, and its watch on the files that they have open.

use std::fs::{File, Metadata};
use std::io::ErrorKind;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB, OpenFlags};

use super::errors::{locked, unavailable};
use super::guards::Guards;
use super::paths::companion;
use crate::descriptors;
use crate::engine::contract::FORMAT;
use crate::engine::errors::{damaged, later_format};
use crate::error::{Error, Reason, Result};

const APPLICATION_ID: &[u8; 4] = b"PBNT";

/// Device, inode and birth time: inode numbers alone are used again.
pub(super) type FileId = (u64, u64, Option<SystemTime>);

/// Size and change time, which tell that somebody has written to the file.
pub(super) type Stamp = (u64, i64, i64);

/// Fields drop in order: closing a file drops SQLite's locks on it, so the connections go first.
pub(super) struct Pool {
    pub idle: Vec<(Connection, Stamp)>,
    pub guards: Option<Arc<Guards>>,
    /// Our only descriptor of the database.
    file: File,
    pub lent: usize,
    pub id: FileId,
    /// The log and its index, once a connection has them open.
    companions: Vec<(PathBuf, FileId)>,
    /// How the file looked when it was last found sound.
    sound: Option<(Stamp, Header)>,
}

#[derive(Clone, Copy)]
struct Header {
    in_wal_mode: bool,
    /// SQLite's schema cookie, which starts at random in each store and then moves only by ones.
    schema_cookie: u32,
}

impl Header {
    fn read(file: &File, size: u64) -> Result<Self> {
        let mut bytes = [0; 72];
        if file.read_exact_at(&mut bytes, 0).is_err() || !bytes.starts_with(b"SQLite format 3\0") {
            return Err(damaged(if size == 0 {
                "the file is empty"
            } else {
                "the file is not a SQLite database"
            }));
        }
        if &bytes[68..] != APPLICATION_ID {
            return Err(Reason::StoreForeign
                .because("this database belongs to another program, and was left untouched"));
        }
        let number = |at: usize| u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
        check_format(number(60))?;
        Ok(Self { in_wal_mode: bytes[18] == 2, schema_cookie: number(40) })
    }

    fn has_cookie_near(self, schema_cookie: u32) -> bool {
        self.schema_cookie.abs_diff(schema_cookie) < 1000
    }
}

impl Pool {
    pub fn open(path: &Path) -> Result<Self> {
        let file = descriptors::open(path, File::options().read(true).write(true))
            .map_err(|cause| unwritable(path, cause))?;
        let id = file_id(&file.metadata().map_err(|cause| unavailable(path, cause))?);
        Ok(Self { idle: Vec::new(), guards: None, file, lent: 0, id, companions: Vec::new(), sound: None })
    }

    pub fn has_connected(&self) -> bool {
        !self.companions.is_empty()
    }

    /// Looks at the files before SQLite does, which would delete an empty database's log.
    pub fn check(&mut self, path: &Path, stamp: Stamp) -> Result<()> {
        if let Some((path, _)) = self.companions.iter().find(|(path, id)| identify(path).ok() != Some(*id)) {
            return Err(replaced(path));
        }
        if self.sound.is_some_and(|(sound, _)| sound == stamp) {
            return Ok(());
        }
        let header = Header::read(&self.file, stamp.0)?;
        match self.sound {
            Some((_, before)) if !header.has_cookie_near(before.schema_cookie) => return Err(replaced(path)),
            // Only a restore or a vacuum makes a sound store smaller.
            Some(((size, ..), _)) if stamp.0 < size => {
                // A new connection has no cached pages to hide the loss, and the next call looks again.
                let Some((connection, _)) = self.idle.last() else { return Ok(()) };
                connection.release_memory()?;
                if connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? != "ok" {
                    return Err(damaged("the file was cut short"));
                }
            }
            _ => {}
        }
        self.sound = Some((stamp, header));
        Ok(())
    }

    /// Connects to a database that has passed [`Self::check`]. It never waits: it fails as locked.
    pub fn connect(&mut self, path: &Path) -> Result<Connection> {
        let (_, header) = self.sound.expect("it has been checked");
        // Another tool may have taken it out of WAL mode, and the guards would bar the way back.
        if header.in_wal_mode {
            self.guard(path)?;
        }
        // SQLite settles for reading what it cannot write, and would stay so once the fault was gone.
        let log = companion(path, "-wal");
        match descriptors::open(&log, File::options().write(true)) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(unwritable(&log, cause)),
            _ => {}
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        if connection.is_readonly(MAIN_DB)? {
            return Err(unwritable(path, "it is read-only"));
        }
        connection.busy_timeout(Duration::ZERO)?;
        connection.set_prepared_statement_cache_capacity(32);
        // Until it is known to be good, closing this connection must leave the files as they are.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        // These two are read through the log, which the header was not.
        check_format(connection.query_row("PRAGMA user_version", [], |row| row.get(0))?)?;
        if !header.has_cookie_near(
            connection.query_row("PRAGMA schema_version", [], |row| row.get::<_, i32>(0))? as u32,
        ) {
            return Err(damaged(format_args!(
                "{} is the log of another database; put that back, or remove the log",
                log.display()
            )));
        }
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 2000; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
             PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF; SELECT count(*) FROM sqlite_schema",
        )?;
        self.guard(path)?;
        if !self.has_connected() {
            let with_id = |path: PathBuf| match identify(&path) {
                Ok(id) => Ok((path, id)),
                Err(cause) => Err(unavailable(&path, cause)),
            };
            self.companions = vec![with_id(log)?, with_id(companion(path, "-shm"))?];
        }
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        Ok(connection)
    }

    fn guard(&mut self, path: &Path) -> Result<()> {
        if self.guards.is_none() {
            let guards = Guards::acquire(path, &self.file)
                .map_err(|cause| unwritable(&companion(path, "-shm"), cause))?;
            self.guards = Some(guards.ok_or_else(locked)?.into());
        }
        Ok(())
    }

    /// The last close folds the log into the database and deletes it, which must not befall files in doubt.
    pub fn close_untouched(self) {
        for (connection, _) in &self.idle {
            let _ = connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.guards.iter().for_each(|guards| guards.hand_back(&self.file));
    }
}

fn check_format(format: u32) -> Result<()> {
    match format {
        1..=FORMAT => Ok(()),
        _ => Err(later_format(format)),
    }
}

pub(super) fn file_id(file: &Metadata) -> FileId {
    (file.dev(), file.ino(), file.created().ok())
}

/// Asks for no change time. Once that has been read, Linux stamps the next write exactly, and so every sync
/// of the log would write its inode too.
fn identify(path: &Path) -> std::io::Result<FileId> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, StatxFlags, makedev, statx};

        if let Ok(file) = statx(CWD, path, AtFlags::empty(), StatxFlags::INO | StatxFlags::BTIME) {
            let born = Duration::new(file.stx_btime.tv_sec as u64, file.stx_btime.tv_nsec);
            let device = makedev(file.stx_dev_major, file.stx_dev_minor);
            return Ok((device, file.stx_ino, SystemTime::UNIX_EPOCH.checked_add(born)));
        }
    }
    path.metadata().map(|file| file_id(&file))
}

/// Fails unless the path still names the file that was opened: a write to any other would be lost.
pub(super) fn stamp(path: &Path, id: FileId) -> Result<Stamp> {
    match path.metadata() {
        Ok(file) if file_id(&file) == id => Ok((file.len(), file.ctime(), file.ctime_nsec())),
        _ => Err(replaced(path)),
    }
}

pub(super) fn replaced(path: &Path) -> Error {
    Reason::StoreReplaced.because(format!(
        "{} was moved, removed or replaced while open; put it back, or open the store again",
        path.display()
    ))
}

fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Error {
    unavailable(path, format_args!("{cause}; a store and its folder must be writable, even for reading"))
}
