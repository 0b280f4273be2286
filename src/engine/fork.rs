//! The one fork handler. No connection of either engine may cross a `fork`.
//!
//! A parent that closed a shared SQLite connection would discard the child's commits. So the handler lets
//! the work in flight finish, and closes them all. A child that spoke on a server's socket would garble its
//! parent's session, and one that only kept it open would keep a dead parent's locks held. So the child
//! closes its copies. Each side connects anew at its next call.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::os::fd::RawFd;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

static IN_FLIGHT: RwLock<()> = RwLock::new(());
static CLOSE_FILES: OnceLock<fn()> = OnceLock::new();
static SOCKETS: Mutex<Vec<RawFd>> = Mutex::new(Vec::new());
static GENERATION: AtomicU64 = AtomicU64::new(0);

/// The locks that a forking thread holds, in the order in which they are taken.
type Shut = (RwLockWriteGuard<'static, ()>, Sockets);

thread_local! {
    static INSIDE: Cell<bool> = const { Cell::new(false) };
    /// Without a destructor, so that it is still there for a fork from an exit handler.
    static SHUT: Cell<Option<ManuallyDrop<Shut>>> = const { Cell::new(None) };
}

/// Holds off any fork while files are in use. It must not be kept over a wait for another process.
pub(super) struct InFlight(Option<RwLockReadGuard<'static, ()>>);

pub(super) fn enter() -> InFlight {
    register();
    // A second read lock on one thread would deadlock against a waiting fork.
    InFlight((!INSIDE.replace(true)).then(|| IN_FLIGHT.read().unwrap_or_else(PoisonError::into_inner)))
}

impl InFlight {
    /// Says how to close every connection to a file, once nothing is in flight.
    pub fn close_before_forks(&self, close: fn()) {
        CLOSE_FILES.get_or_init(|| close);
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        INSIDE.set(self.0.is_none());
    }
}

/// The sockets that a child must close. It holds off any fork, and must not be kept over I/O.
pub(super) type Sockets = MutexGuard<'static, Vec<RawFd>>;

#[cfg(feature = "postgres")]
pub(super) fn sockets() -> Sockets {
    register();
    SOCKETS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Differs between a process and its forks.
#[cfg(feature = "postgres")]
pub(super) fn generation() -> u64 {
    GENERATION.load(Ordering::Relaxed)
}

fn register() {
    // A fork in the middle of a `Once` would leave the child waiting for ever. Two sets of handlers do no harm.
    static REGISTERED: AtomicBool = AtomicBool::new(false);
    if !REGISTERED.load(Ordering::Acquire) {
        // SAFETY: the handlers are plain functions, and the C library forgets them if we are unloaded.
        unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
        REGISTERED.store(true, Ordering::Release);
    }
}

extern "C" fn before() {
    let shut = SHUT.take().unwrap_or_else(|| {
        let in_flight = IN_FLIGHT.write().unwrap_or_else(PoisonError::into_inner);
        CLOSE_FILES.get().iter().for_each(|close| close());
        ManuallyDrop::new((in_flight, SOCKETS.lock().unwrap_or_else(PoisonError::into_inner)))
    });
    SHUT.set(Some(shut));
}

extern "C" fn in_parent() {
    drop(SHUT.take().map(ManuallyDrop::into_inner));
}

extern "C" fn in_child() {
    let Some((_in_flight, mut sockets)) = SHUT.take().map(ManuallyDrop::into_inner) else { return };
    GENERATION.fetch_add(1, Ordering::Relaxed);
    for socket in sockets.drain(..) {
        // SAFETY: it is open, and under the new generation its owner neither uses nor closes it.
        unsafe { libc::close(socket) };
    }
}
