//! The calls that belong to no handle.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::boundary::{answer, bytes, make, options, parse, path, text};
use super::buffer::parabiont_buffer;
use super::error::{parabiont_error, parabiont_status};
use crate::{Candidate, Name, Policy, Review, SchemaKind, Surface};

/// The ABI's number, which is the SONAME's. It changes only when programs must be rebuilt.
pub const PARABIONT_ABI: u32 = 0;

/// A bit of parabiont_features(): the store, receiver and node are there.
pub const PARABIONT_FEATURE_STORE: u32 = 1;

/// A bit of parabiont_features(): a store can be on PostgreSQL.
pub const PARABIONT_FEATURE_POSTGRES: u32 = 2;

/// The PARABIONT_ABI of the library that is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_abi() -> u32 {
    PARABIONT_ABI
}

/// The release of the library that is loaded, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The PARABIONT_FEATURE_ bits of the library that is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_features() -> u32 {
    let features = [
        (cfg!(feature = "store"), PARABIONT_FEATURE_STORE),
        (cfg!(feature = "postgres"), PARABIONT_FEATURE_POSTGRES),
    ];
    features.iter().filter(|(built, _)| *built).map(|(_, bit)| bit).sum()
}

/// Approves items of a candidate as they now stand, and gives the review for parabiont_issuer_pack.
/// Options: {ids: [item id]}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_review_approve(
    candidate: *const c_char,
    candidate_len: usize,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        options!(options, options_len => { ids: Vec<String> });
        Ok(Review::approve(&Candidate::parse(bytes(candidate, candidate_len, "candidate")?)?, ids)?
            .to_json()
            .into())
    })
}

/// Gives text back, not as JSON, with each invisible character written as <U+001B>: for reviewers and
/// terminals.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_visible(
    input: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || Ok(parabiont_buffer::of(crate::visible(text(input, len, "input")?))))
}

/// Gives a commented policy in YAML, to be edited. Options: {audience, purpose}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_policy_starter(
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        options!(options, options_len => { audience: Name, purpose: Name });
        Ok(Policy::starter(audience, purpose).into())
    })
}

/// Gives a JSON Schema. Options: {kind?}, one of capsule (the default), envelope, candidate, review,
/// policy, parcel, notice, receipt, relationship, ending, attestation.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_schema(
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { kind: Option<SchemaKind> });
        Ok(crate::schema(kind.unwrap_or(SchemaKind::Capsule)))
    })
}

/// Reads any signed object without a key. Nothing is checked, and the result says so: {verification_state:
/// "unknown", stopped_at, reason, message, object_type, name, content_digest, internally_consistent,
/// claimed}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_inspect(
    object: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || crate::inspect(bytes(object, len, "object")?))
}

/// Checks and splits a surface name. Result: {name, time, context, profile, priority, extension,
/// preferred}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_surface_parse(
    name: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || Surface::parse(&String::from_utf8_lossy(bytes(name, len, "name")?)))
}

/// Checks and joins a surface name. Options: {time, context, profile, priority, extension?}. Result: as
/// above.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_surface_build(
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || Surface::build(parse(options, options_len)?))
}

/// Puts a fresh signed object into a folder, whole or not at all. Options: {priority?, from_agent?, now?}.
/// Result: the notification, {from_agent, to_agent, poll_type, metadata: {envelope_name, envelope_ref,
/// schema, verification_state}}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_publish(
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
        crate::publish(
            bytes(object, object_len, "object")?,
            path(folder, folder_len, "folder")?,
            &parse(options, options_len)?,
        )
    })
}
