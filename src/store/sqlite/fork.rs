//! No connection crosses a `fork`: if one did, the parent's close would discard the child's commits.
//!
//! A handler waits for the calls in flight and closes every connection. Each side reopens at its next call.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::database::Database;

static GATE: RwLock<()> = RwLock::new(());

thread_local! {
    static INSIDE: Cell<bool> = const { Cell::new(false) };
    /// Without a destructor, so that it is still there for a fork from an exit handler.
    static SHUT: Cell<Option<ManuallyDrop<RwLockWriteGuard<'static, ()>>>> = const { Cell::new(None) };
}

/// Holds off any fork. Every other lock of the engine is taken only while one of these lives.
pub(super) struct InFlight(Option<RwLockReadGuard<'static, ()>>);

pub(super) fn enter() -> InFlight {
    // A fork in the middle of a `Once` would leave the child waiting for ever. Two sets of handlers do no harm.
    static REGISTERED: AtomicBool = AtomicBool::new(false);
    if !REGISTERED.load(Ordering::Acquire) {
        // SAFETY: the handlers are plain functions, and the C library forgets them if we are unloaded.
        unsafe { libc::pthread_atfork(Some(before), Some(after), Some(after)) };
        REGISTERED.store(true, Ordering::Release);
    }
    // A second read lock on one thread would deadlock against a waiting fork.
    InFlight((!INSIDE.replace(true)).then(|| GATE.read().unwrap_or_else(PoisonError::into_inner)))
}

impl Drop for InFlight {
    fn drop(&mut self) {
        INSIDE.set(self.0.is_none());
    }
}

extern "C" fn before() {
    let shut = SHUT
        .take()
        .unwrap_or_else(|| ManuallyDrop::new(GATE.write().unwrap_or_else(PoisonError::into_inner)));
    Database::disconnect_all();
    SHUT.set(Some(shut));
}

extern "C" fn after() {
    drop(SHUT.take().map(ManuallyDrop::into_inner));
}
