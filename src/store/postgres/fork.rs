//! No connection crosses a `fork`. A child that spoke on one would garble its parent's session, and
//! one that only kept it open would keep a dead parent's locks held.
//!
//! So the child closes its copies at once, and connects anew at its next call.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::io;
use std::os::fd::{AsRawFd, IntoRawFd, RawFd};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use socket2::{Domain, Socket, Type};

static OPEN: Mutex<Vec<RawFd>> = Mutex::new(Vec::new());
static GENERATION: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static FORKING: RefCell<Option<Gate>> = const { RefCell::new(None) };
}

pub(super) type Gate = MutexGuard<'static, Vec<RawFd>>;

/// Holds off any fork. The engine's other lock is taken only under this one, and neither over I/O.
pub(super) fn gate() -> Gate {
    static HANDLERS: Once = Once::new();
    HANDLERS.call_once(|| {
        // SAFETY: the handlers are plain functions, and the C library forgets them if we are unloaded.
        unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
    });
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Differs between a process and its forks.
pub(super) fn generation() -> u64 {
    GENERATION.load(Ordering::Relaxed)
}

/// A socket that only the process that made it can use.
pub(super) struct OwnSocket {
    socket: Option<Socket>,
    generation: u64,
}

impl OwnSocket {
    pub fn new(domain: Domain) -> io::Result<Self> {
        let mut open = gate();
        let socket = Socket::new(domain, Type::STREAM, None)?;
        open.push(socket.as_raw_fd());
        Ok(Self { socket: Some(socket), generation: generation() })
    }

    pub fn get(&self) -> io::Result<&Socket> {
        self.socket
            .as_ref()
            .filter(|_| self.generation == generation())
            .ok_or(io::ErrorKind::NotConnected.into())
    }
}

impl Drop for OwnSocket {
    fn drop(&mut self) {
        let mut open = gate();
        match self.socket.take() {
            Some(socket) if self.generation == generation() => open.retain(|&fd| fd != socket.as_raw_fd()),
            // The fork closed it, and its number may be another file's by now.
            inherited => _ = inherited.map(Socket::into_raw_fd),
        }
    }
}

extern "C" fn before() {
    FORKING.set(Some(OPEN.lock().unwrap_or_else(PoisonError::into_inner)));
}

extern "C" fn in_parent() {
    FORKING.take();
}

extern "C" fn in_child() {
    GENERATION.fetch_add(1, Ordering::Relaxed);
    for fd in FORKING.take().iter_mut().flat_map(|open| open.drain(..)) {
        // SAFETY: it is open, and under the new generation its owner neither uses nor closes it.
        unsafe { libc::close(fd) };
    }
}
