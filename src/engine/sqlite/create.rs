//! Making a store. It is built aside and renamed into place, so a path holds a whole store or none.

use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rusqlite::Connection;

use super::errors::unavailable;
use super::paths::companion;
use super::rows;
use crate::engine::contract::Changes;
use crate::engine::errors::damaged;
use crate::engine::fork;
use crate::engine::staging::StagingFolder;
use crate::error::Result;
use crate::{descriptors, files, keys};

pub(in crate::engine) fn create(path: &Path, first: &Changes) -> Result<()> {
    let staging_folder = staging_beside(path)?;
    let built = staging_folder.store_path();
    build_file(&built, first)?;
    place_file(&built, path).map(drop)
}

/// A staging folder beside `path`, and so on the same file system.
pub(crate) fn staging_beside(path: &Path) -> Result<StagingFolder> {
    let folder = files::folder_of(path);
    StagingFolder::within(folder).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => files::no_folder(folder),
        kind => unavailable(folder, kind),
    })
}

pub(crate) fn build_file(path: &Path, first: &Changes) -> Result<()> {
    let _in_flight = fork::enter();
    // SQLite gives its log the mode of the database.
    descriptors::open(path, File::options().write(true).create_new(true).mode(files::PRIVATE))
        .map_err(|cause| unavailable(path, cause))?;
    let connection = Connection::open(path)?;
    // Nobody can see the file yet, and it is synced once, when it gets its name.
    connection.execute_batch(concat!(
        "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF;",
        include_str!("schema.sql"),
        include_str!("reference.sql")
    ))?;
    // This tells one store's file from another's: see `pool::Header`.
    connection.pragma_update(None, "schema_version", u32::from_le_bytes(keys::random()?) >> 2)?;
    rows::apply(&connection, first)?;
    // Switching to WAL ignores the busy timeout, so it must happen while nobody else is there.
    connection.execute_batch("PRAGMA journal_mode = WAL")?;
    connection.close().map_err(|(_, error)| error.into())
}

/// Gives a closed database its name, and says whether that name was free.
pub(crate) fn place_file(built: &Path, path: &Path) -> Result<bool> {
    if companion(built, "-wal").exists() {
        return Err(unavailable(path, "the new database could not be written whole; is the disk full?"));
    }
    // SQLite would replay an old log into the new file. Looking for the log first means that a
    // store which another process has just made is not mistaken for one.
    let log = companion(path, "-wal");
    if log.metadata().is_ok_and(|log| log.len() > 0) && !path.exists() {
        return Err(damaged(format_args!(
            "{} has outlived its database; put that back, or remove the log",
            log.display()
        )));
    }
    let placed = descriptors::open_to_read(built).and_then(|file| file.sync_all()).and_then(|()| {
        match files::rename_unless_taken(built, path) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(false),
            placed => placed.map(|()| true),
        }
    });
    // Even the loser of a race syncs the name, since it may go on to acknowledge a write.
    placed
        .and_then(|placed| files::sync_folder(files::folder_of(path)).map(|()| placed))
        .map_err(|cause| unavailable(path, cause))
}
