//! The history and the refusal log.

use std::ffi::c_char;
use std::io::BufReader;
use std::mem::MaybeUninit;

use super::parabiont_store;
use crate::ffi::boundary::{PathOption, answer, need, options, parse};
use crate::ffi::buffer::parabiont_buffer;
use crate::ffi::error::{parabiont_error, parabiont_status};
use crate::{Error, Head, files};

/// Lists the timeline. Options: {bond_id?, lenient?, after?, limit?}; lenient labels damage instead of
/// failing.
/// Items: {seq, at, summary, outcome, damage, record}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_history(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || need(store, "store")?.0.history(&parse(options, options_len)?))
}

/// Checks the whole history, and that it passes through a head kept elsewhere. Options: {head?: {seq,
/// hash}}.
/// Result: {history: "clean", head}. Damage is PARABIONT_UNKNOWN, with the detail first_bad.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_verify_history(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { head: Option<Head> });
        need(store, "store")?.0.verify_history(head)
    })
}

/// Writes the history to a new file as JSON Lines. Options: {to}. Result: {history: "clean", head}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_export_history(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { to: PathOption });
        let store = &need(store, "store")?.0;
        files::create_with(to.as_ref(), |file| store.export_history(file))
    })
}

/// Checks an exported history without its store. Options: {path, head?}. Result: {history: "clean", head}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_verify_export(
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { path: PathOption, head: Option<Head> });
        crate::verify_export(
            BufReader::new(
                crate::descriptors::open_to_read(path.as_ref())
                    .map_err(|cause| Error::file(path.as_ref(), cause))?,
            ),
            head,
        )
    })
}

/// Lists the refusal records that are outside the chain. Options: {after?, limit?}. The result also has
/// kept and dropped, the count of those that came after the log was full.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_refusals(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || need(store, "store")?.0.refusals(&parse(options, options_len)?))
}

/// Says what this build records, keeps apart and leaves out.
/// Result: {version, engines, records: [{kind, consumer}], never_merged: [{of, states}], left_out}.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_capabilities(
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || Ok(crate::capabilities()))
}
