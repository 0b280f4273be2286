//! Pruning, backup, restore and moving.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::parabiont_store;
use crate::ffi::boundary::{PathOption, answer, need, options};
use crate::ffi::buffer::parabiont_buffer;
use crate::ffi::error::{parabiont_error, parabiont_status};
use crate::{PruneOptions, RestoreOptions};

/// Erases the text of expired and closed bonds. Options: {dry_run?}. Result: {erased, erasure}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_prune(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { dry_run: Option<bool> });
        need(store, "store")?.0.prune_with(&PruneOptions { dry_run: dry_run.unwrap_or_default() })
    })
}

/// Removes expired objects and week-old junk from a delivery folder's refused/. Options: {folder, dry_run?}.
/// Result: {removed}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_prune_folder(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { folder: PathOption, dry_run: Option<bool> });
        let chosen = PruneOptions { dry_run: dry_run.unwrap_or_default() };
        Ok(serde_json::json!({ "removed": need(store, "store")?.0.prune_folder_with(folder, &chosen)? }))
    })
}

/// Writes a checked copy to a new SQLite file while the store is in use. Options: {to}. Result: {history:
/// "clean", head}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_backup(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { to: PathOption });
        need(store, "store")?.0.backup(to)
    })
}

/// Rebuilds another store from this one, a backup, undoing none of its closures. Options: {location, merge?}.
/// Result: {backup, carried, unreadable, had_live_store, erasure}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_restore_to(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { location: PathOption, merge: Option<bool> });
        need(store, "store")?.0.restore_with(location, &RestoreOptions { merge: merge.unwrap_or_default() })
    })
}

/// Retires this store and moves it, history intact, to a location that has none, such as a postgres://
/// URL. Calling it again finishes a move that was broken off. Options: {location}.
/// Result: {history: "clean", head}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_move_to(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { location: PathOption });
        need(store, "store")?.0.move_to(location)
    })
}

/// Puts the store back into service after a move that was broken off. Options: {}.
/// Result: {history: "clean", head}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_undo_move(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => {  });
        need(store, "store")?.0.undo_move()
    })
}
