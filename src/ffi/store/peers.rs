//! Handoff and relationships.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::parabiont_store;
use crate::ffi::boundary::{answer, bytes, need, options, parse, path, run};
use crate::ffi::buffer::parabiont_buffer;
use crate::ffi::error::{parabiont_error, parabiont_status};
use crate::{IssuerName, RelationshipId};

/// parabiont_publish, to every folder that a handoff has taken the line to. Result: a list of
/// notifications.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_publish(
    store: Option<&parabiont_store>,
    object: *const c_char,
    object_len: usize,
    folder: *const c_char,
    folder_len: usize,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        need(store, "store")?.0.publish(
            bytes(object, object_len, "object")?,
            path(folder, folder_len, "folder")?,
            &parse(options, options_len)?,
        )
    })
}

/// Opens a handoff window on the first call; on a call after it has lapsed, moves the object if it is still
/// unclaimed. Options: {folder, name, window_seconds, to, preserved: [word]}.
/// Result: {state, lapses_at, notification}; the states are waiting, claimed and moved.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_hand_off(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || need(store, "store")?.0.hand_off(&parse(options, options_len)?))
}

/// Lists relationships. Options: {after?, limit?}. Items: {relationship_id, state, account, peer, surfaces,
/// object}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_relationships(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || need(store, "store")?.0.relationships(&parse(options, options_len)?))
}

/// Ends a relationship and its bonds from this side alone, with no key. Options: {relationship_id}. Result:
/// the relationship.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_abandon_relationship(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { relationship_id: RelationshipId });
        need(store, "store")?.0.abandon_relationship(&relationship_id)
    })
}

/// Takes bare envelopes again from an issuer that a relationship made parcel-only. Options: {issuer}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_allow_envelopes(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    run(err, || {
        options!(options, options_len => { issuer: IssuerName });
        need(store, "store")?.0.allow_envelopes(&issuer)
    })
}
