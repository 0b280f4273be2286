//! The store handle, and its calls for the main job.

mod decisions;
mod history;
mod peers;
mod upkeep;

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::ffi::boundary::{answer, fill, make, need, parse, path, text};
use crate::ffi::buffer::parabiont_buffer;
use crate::ffi::error::{parabiont_error, parabiont_status};
use crate::{BondId, Erasure, RevokeKeyOptions, Store};

/// A receiver's memory: bonds, closures and a hash-linked history. Processes can share one.
pub struct parabiont_store(pub(super) Store);

/// A revocation that has been synced to disk.
#[repr(C)]
pub struct parabiont_revocation {
    /// Whether the store knew the id. If not it is blocked all the same, but check for a typo.
    pub seen: bool,
    /// Whether a long reader still holds the text in the log. The next write or open removes it.
    pub erasure_pending: bool,
}

/// Opens the store at a path, or at a postgres:// URL in a build that has that engine. Where there is none
/// it is PARABIONT_ABSENT, unless `create` is true.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_open(
    location: *const c_char,
    len: usize,
    create: bool,
    out: Option<&mut MaybeUninit<*mut parabiont_store>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        let location = path(location, len, "location")?;
        if create { Store::create(location) } else { Store::open(location) }.map(parabiont_store)
    })
}

/// Gives a store that is opened at its first use, and made only by a node's start or by the arrival of a
/// valid capsule that starts a line. So a mistyped location cannot swallow a withdrawal.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_on_demand(
    location: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_store>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || Store::on_demand(path(location, len, "location")?).map(parabiont_store))
}

/// Gives another handle of the same store, whose clock is fixed. A receiver goes by its verifier's instead.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_store_at(
    store: Option<&parabiont_store>,
    now: i64,
    out: Option<&mut MaybeUninit<*mut parabiont_store>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || Ok(parabiont_store(need(store, "store")?.0.at(now))))
}

/// Closes a bond and its whole line for good, and erases the text. Doing it again is harmless.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_revoke(
    store: Option<&parabiont_store>,
    bond_id: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<parabiont_revocation>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    fill(out, parabiont_revocation { seen: false, erasure_pending: false }, err, || {
        let revocation = need(store, "store")?.0.revoke(&BondId::typed(text(bond_id, len, "bond_id")?)?)?;
        Ok(parabiont_revocation {
            seen: revocation.seen,
            erasure_pending: revocation.erasure == Erasure::Pending,
        })
    })
}

/// Closes every bond that a key has signed or ever will, and erases their text. Options: {fingerprint?,
/// issuer?, dry_run?}; give either a key's fingerprint, or an issuer's name for all of its keys.
/// Result: {seen, erasure, keys, issuer, erased}; erasure is "done" or "pending".
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_revoke_key(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || need(store, "store")?.0.revoke_key(parse::<RevokeKeyOptions>(options, options_len)?))
}

/// Lists bonds in the order of their acceptance. Options: {state?, issuer?, purpose?, after?, limit?}.
/// Items: {bond_id, state, issuer, key, audience, purpose, issued_at, expires_at, items, line, generation,
/// revision, decision_ref}. The states are live, expired, superseded, revoked, issuer-revoked,
/// relationship-ended and unknown.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_bonds(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || need(store, "store")?.0.bonds(&parse(options, options_len)?))
}

/// Gives the live bond that was accepted last, as one such item. Options: {issuer?, purpose?}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_newest(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || need(store, "store")?.0.newest(&parse(options, options_len)?))
}

/// Frees a store handle. Everything that succeeded is on disk already.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_store_free(store: Option<Box<parabiont_store>>) {
    drop(store);
}
