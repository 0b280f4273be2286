//! The writers' lock, the nodes' locks and the mark of a pending erasure, all on the `-lock` file.
#![allow(unsafe_code)]

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};
use std::time::{Duration, Instant};

use super::errors::{locked, unavailable};
use super::paths::companion;
use crate::canonical::Digest;
use crate::context::Name;
use crate::descriptors;
use crate::error::Result;

/// Bytes of a file, as start and length.
pub(super) type Range = (i64, i64);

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

/// Sets, clears or tests a lock without waiting. Gives the kind that results, or `None` if it is refused.
pub(super) fn fcntl(
    file: &File,
    command: libc::c_int,
    kind: impl Into<libc::c_int>,
    (start, length): Range,
) -> io::Result<Option<libc::c_int>> {
    // SAFETY: `flock` is plain data, for which all zeroes are valid.
    let mut request: libc::flock = unsafe { std::mem::zeroed() };
    (request.l_type, request.l_whence) = (kind.into() as _, libc::SEEK_SET as _);
    (request.l_start, request.l_len) = (start as _, length as _);
    // SAFETY: the descriptor is open, and the lock commands take a pointer to a `flock`.
    if unsafe { libc::fcntl(file.as_raw_fd(), command, &raw mut request) } == 0 {
        return Ok(Some(request.l_type.into()));
    }
    let error = io::Error::last_os_error();
    if matches!(error.raw_os_error(), Some(libc::EAGAIN | libc::EACCES | libc::EINTR)) {
        Ok(None)
    } else {
        Err(error)
    }
}

/// Opens a file beside the database. A new one gets its mode and owner, so that root locks nobody out.
pub(super) fn open_companion(database: &Path, suffix: &str) -> io::Result<File> {
    let (path, model) = (companion(database, suffix), database.metadata()?);
    let mut options = File::options();
    options.read(true).write(true).custom_flags(libc::O_NOFOLLOW).mode(model.mode());
    match descriptors::open(&path, options.clone().create_new(true)) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => descriptors::open(&path, &options),
        made => made.inspect(|file| {
            // Only root may give a file away, and some file systems have no modes.
            let _ = fchown(file, Some(model.uid()), Some(model.gid()));
            let _ = file.set_permissions(model.permissions());
        }),
    }
}

/// Whether erased text may still be in the log. It is kept as the length of the lock file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scrub {
    Done,
    Pending,
    /// Pending, and a writer is waiting for the readers to leave.
    Waiting,
}

impl Scrub {
    fn of(file: &std::fs::Metadata) -> Self {
        [Self::Done, Self::Pending, Self::Waiting][file.len().min(2) as usize]
    }
}

/// The lock file, which the process opens once.
///
/// These are classic locks on purpose: a forked child neither shares them nor keeps them alive.
pub(super) struct Locks {
    database: PathBuf,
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
            database: database.into(),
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
                let file = open_companion(&self.database, "-lock");
                let _ = self.file.set(file.map_err(|cause| unavailable(&self.path, cause))?);
            }
        }
        Ok(self.file.get().expect("it was opened above"))
    }

    /// Takes the writers' lock, or fails as locked.
    pub fn writer(&self) -> Result<Writer<'_>> {
        let file = self.file()?;
        let writing = match self.writing.try_lock() {
            Ok(writing) => writing,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return Err(locked()),
        };
        match fcntl(file, libc::F_SETLK, libc::F_WRLCK, WRITER) {
            Ok(Some(_)) => Ok(Writer { locks: self, file, _writing: writing }),
            Ok(None) => Err(locked()),
            Err(cause) => Err(unavailable(&self.path, cause)),
        }
    }

    pub fn scrub(&self) -> Scrub {
        self.path.metadata().map_or(Scrub::Done, |file| Scrub::of(&file))
    }

    /// Makes the mark outlast a power cut.
    pub fn sync(&self) {
        let _ = self.file.get().map(File::sync_all);
    }

    pub fn lock_node(&self, node: &Name) -> Result<bool> {
        let (file, held) = (self.file()?, (std::process::id(), *node));
        let mut nodes = lock(&self.nodes);
        Ok(!nodes.contains(&held)
            && fcntl(file, libc::F_SETLK, libc::F_WRLCK, node_range(node))
                .map_err(|cause| unavailable(&self.path, cause))?
                .is_some()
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
    pub fn scrub(&self) -> Scrub {
        self.file.metadata().map_or(Scrub::Pending, |file| Scrub::of(&file))
    }

    pub fn set_scrub(&self, scrub: Scrub) -> Result<()> {
        self.file.set_len(scrub as u64).map_err(|cause| unavailable(&self.locks.path, cause))
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        let _ = fcntl(self.file, libc::F_SETLK, libc::F_UNLCK, WRITER);
    }
}
