//! The file locks that SQLite's own do not give us.
//!
//! SQLite's are classic POSIX locks, which belong to the process: when a second copy of SQLite in
//! it (Python's `sqlite3`, say) closes our file, they all go, and that copy then deletes the live log.
#![allow(unsafe_code)]

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};
use std::time::{Duration, Instant};

use super::{companion, locked, unavailable};
use crate::canonical::Digest;
use crate::context::Name;
use crate::error::Result;
use crate::files;

/// Bytes of a file, as start and length.
type Range = (i64, i64);

const SQLITE_SHARED: Range = (0x4000_0002, 510);
const SHM_IN_USE: Range = (128, 1);
const SHM_NO_CHECKPOINT: Range = (123, 1);
const WRITER: Range = (0, 1);

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Tries until there is a result or `deadline` has passed, and at least once.
pub(super) fn retry<T, E>(
    deadline: Instant,
    mut attempt: impl FnMut() -> Result<Option<T>, E>,
) -> Result<Option<T>, E> {
    let mut pause = Duration::from_micros(20);
    loop {
        match attempt()? {
            None if Instant::now() < deadline => std::thread::sleep(pause),
            result => return Ok(result),
        }
        pause = (pause * 2).min(Duration::from_millis(1));
    }
}

/// Sets or clears a lock without waiting, and says whether it could.
fn fcntl(
    file: &File,
    command: libc::c_int,
    kind: impl Into<libc::c_int>,
    (start, length): Range,
) -> io::Result<bool> {
    // SAFETY: `flock` is plain data, for which all zeroes are valid.
    let mut request: libc::flock = unsafe { std::mem::zeroed() };
    (request.l_type, request.l_whence) = (kind.into() as _, libc::SEEK_SET as _);
    (request.l_start, request.l_len) = (start as _, length as _);
    // SAFETY: the descriptor is open, and the lock commands take a pointer to a `flock`.
    if unsafe { libc::fcntl(file.as_raw_fd(), command, &request) } == 0 {
        return Ok(true);
    }
    let error = io::Error::last_os_error();
    if matches!(error.raw_os_error(), Some(libc::EAGAIN | libc::EACCES | libc::EINTR)) {
        Ok(false)
    } else {
        Err(error)
    }
}

/// A lock of the open file itself, which no other close in the process can drop. Linux only.
fn guard(file: &File, kind: impl Into<libc::c_int>, range: Range) -> io::Result<bool> {
    #[cfg(target_os = "linux")]
    return fcntl(file, libc::F_OFD_SETLK, kind, range);
    #[cfg(not(target_os = "linux"))]
    return Ok((file, kind.into(), range)).map(|_| true);
}

/// Locks that say "in use" for as long as this process has a connection. Closing releases them.
///
/// They are taken after the first read, as SQLite would otherwise skip recovering the log. There is
/// one set per process, as closing a second would drop the locks of SQLite's live connections.
pub(super) struct Guards {
    shm: File,
    long_reads: Mutex<usize>,
}

impl Guards {
    pub fn take(path: &Path, database: &File, deadline: Instant) -> Result<Self> {
        let shm = File::open(companion(path, "-shm")).map_err(|cause| unavailable(path, cause))?;
        let both = || {
            Ok((guard(database, libc::F_RDLCK, SQLITE_SHARED)? && guard(&shm, libc::F_RDLCK, SHM_IN_USE)?)
                .then_some(()))
        };
        retry(deadline, both).map_err(|cause: io::Error| unavailable(path, cause))?.ok_or_else(locked)?;
        Ok(Self { shm, long_reads: Mutex::new(0) })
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
        let _ = retry(Instant::now() + Duration::from_secs(1), || {
            guard(&self.shm, libc::F_RDLCK, SHM_NO_CHECKPOINT).map(|held| held.then_some(()))
        });
        LongRead(self)
    }
}

/// The writers' lock and the nodes' locks, on a file of their own that the process opens once.
///
/// These are classic locks on purpose: a forked child neither shares them nor keeps them alive.
/// The file is one byte long while erased text may still be in the log.
pub(super) struct Locks {
    path: PathBuf,
    file: OnceLock<File>,
    /// Classic locks do not keep a process's own threads apart.
    writing: Mutex<()>,
    /// The nodes held, each with its process, since a child inherits this set.
    nodes: Mutex<HashSet<(u32, Name)>>,
}

pub(super) struct Writer<'a> {
    locks: &'a Locks,
    file: &'a File,
    _writing: MutexGuard<'a, ()>,
}

impl Locks {
    pub fn beside(database: &Path) -> Self {
        Self {
            path: companion(database, "-lock"),
            file: OnceLock::new(),
            writing: Mutex::new(()),
            nodes: Mutex::default(),
        }
    }

    fn file(&self) -> Result<&File> {
        if self.file.get().is_none() {
            // Opening it twice would drop our locks when the spare was closed.
            let _alone = lock(&self.nodes);
            if self.file.get().is_none() {
                let file = File::options()
                    .read(true)
                    .write(true)
                    .create(true)
                    .truncate(false)
                    .mode(files::PRIVATE)
                    .open(&self.path);
                let _ = self.file.set(file.map_err(|cause| unavailable(&self.path, cause))?);
            }
        }
        Ok(self.file.get().expect("it was opened above"))
    }

    pub fn writer(&self, deadline: Instant) -> Result<Writer<'_>> {
        let file = self.file()?;
        let attempt = || {
            let writing = match self.writing.try_lock() {
                Ok(writing) => writing,
                Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
                Err(TryLockError::WouldBlock) => return Ok(None),
            };
            Ok(fcntl(file, libc::F_SETLK, libc::F_WRLCK, WRITER)?.then(|| Writer {
                locks: self,
                file,
                _writing: writing,
            }))
        };
        retry(deadline, attempt)
            .map_err(|cause: io::Error| unavailable(&self.path, cause))?
            .ok_or_else(locked)
    }

    pub fn erasure_was_left_pending(&self) -> bool {
        self.path.metadata().is_ok_and(|file| file.len() > 0)
    }

    pub fn take_node(&self, node: &Name) -> Result<bool> {
        let (file, held) = (self.file()?, (std::process::id(), *node));
        let mut nodes = lock(&self.nodes);
        Ok(!nodes.contains(&held)
            && fcntl(file, libc::F_SETLK, libc::F_WRLCK, node_range(node))
                .map_err(|cause| unavailable(&self.path, cause))?
            && nodes.insert(held))
    }

    pub fn release_node(&self, node: &Name) {
        let mut nodes = lock(&self.nodes);
        if let Some(file) = self.file.get().filter(|_| nodes.remove(&(std::process::id(), *node))) {
            let _ = fcntl(file, libc::F_SETLK, libc::F_UNLCK, node_range(node));
        }
    }
}

/// A byte of the lock file, past the writers', picked by the name's digest.
fn node_range(node: &Name) -> Range {
    let digits = if size_of::<libc::off_t>() == 8 { 15 } else { 7 };
    let digest = Digest::of(node.as_str().as_bytes());
    (1 + i64::from_str_radix(&digest.as_str()[..digits], 16).expect("these are hex digits"), 1)
}

impl Writer<'_> {
    pub fn erasure_is_pending(&self) -> bool {
        self.file.metadata().map_or(true, |file| file.len() > 0)
    }

    pub fn set_erasure_pending(&self, pending: bool) -> Result<()> {
        self.file.set_len(pending.into()).map_err(|cause| unavailable(&self.locks.path, cause))
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        let _ = fcntl(self.file, libc::F_SETLK, libc::F_UNLCK, WRITER);
    }
}
