//! Locks that stand in for SQLite's own when those are lost.
//!
//! SQLite's are classic POSIX locks, which belong to the process: when a second copy of SQLite in
//! it (Python's `sqlite3`, say) closes our file, they all go, and that copy then deletes the live log.
//! Guards are locks of the open file itself, which no other close can drop. Only Linux has them.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::locks::{Range, fcntl, lock, open_companion, retry};

const SQLITE_SHARED: Range = (0x4000_0002, 510);
const SHM_IN_USE: Range = (128, 1);
const SHM_NO_CHECKPOINT: Range = (123, 1);

/// How long to wait for a lock that others hold only briefly.
const MOMENT: Duration = Duration::from_secs(1);

fn guard(file: &File, kind: impl Into<libc::c_int>, range: Range) -> io::Result<bool> {
    #[cfg(target_os = "linux")]
    return fcntl(file, libc::F_OFD_SETLK, kind, range).map(|answer| answer.is_some());
    #[cfg(not(target_os = "linux"))]
    return Ok((file, kind.into(), range)).map(|_| true);
}

/// Locks that say "in use" from before this process's first connection until after its last.
///
/// There is one set per process, as closing a second would drop the locks of live connections.
pub(super) struct Guards {
    shm: File,
    long_reads: Mutex<usize>,
}

impl Guards {
    /// Gives `None` while another process is opening or closing the store alone.
    pub fn acquire(path: &Path, database: &File) -> io::Result<Option<Self>> {
        if !guard(database, libc::F_RDLCK, SQLITE_SHARED)? {
            return Ok(None);
        }
        let shm = open_companion(path, "-shm")?;
        let join =
            || io::Result::Ok((is_current(&shm)? && guard(&shm, libc::F_RDLCK, SHM_IN_USE)?).then_some(()));
        Ok(retry(Instant::now() + MOMENT, join)?.map(|()| Self { shm, long_reads: Mutex::new(0) }))
    }

    /// Swaps the guards for classic locks, which lets our last connection tidy up.
    ///
    /// With a gap between the two, one process could delete the log and another start a new one,
    /// which our close would then delete unread.
    pub fn hand_back(&self, database: &File) {
        for (file, range) in [(database, SQLITE_SHARED), (&self.shm, SHM_IN_USE)] {
            if let Ok(Some(_)) = fcntl(file, libc::F_SETLK, libc::F_RDLCK, range) {
                let _ = guard(file, libc::F_UNLCK, range);
            }
        }
    }

    /// Keeps checkpoints off until the result is dropped, even if SQLite's read mark is lost.
    pub fn long_read(&self) -> impl Drop {
        struct LongRead<'a>(&'a Guards);

        impl Drop for LongRead<'_> {
            fn drop(&mut self) {
                let mut count = lock(&self.0.long_reads);
                *count -= 1;
                if *count == 0 {
                    let _ = guard(&self.0.shm, libc::F_UNLCK, SHM_NO_CHECKPOINT);
                }
            }
        }

        let mut count = lock(&self.long_reads);
        *count += 1;
        // This only backs up the read mark, so a read goes ahead without it.
        let _ = retry(Instant::now() + MOMENT, || {
            guard(&self.shm, libc::F_RDLCK, SHM_NO_CHECKPOINT).map(|held| held.then_some(()))
        });
        LongRead(self)
    }
}

/// Empties an index that nobody has in use, and says no if somebody else is doing that.
///
/// Such an index may be stale. SQLite would rebuild it from the log, but takes our guard for a user.
#[cfg(target_os = "linux")]
fn is_current(shm: &File) -> io::Result<bool> {
    Ok(match fcntl(shm, libc::F_OFD_GETLK, libc::F_WRLCK, SHM_IN_USE)? {
        Some(libc::F_RDLCK) => true,
        _ => guard(shm, libc::F_WRLCK, SHM_IN_USE)? && shm.set_len(0).map(|()| true)?,
    })
}

#[cfg(not(target_os = "linux"))]
fn is_current(_: &File) -> io::Result<bool> {
    Ok(true)
}
