//! The verifier handle and its builder.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::boundary::{bytes, make, need, run, text};
use super::capsule::parabiont_capsule;
use super::error::{parabiont_error, parabiont_status};
use super::keys::parabiont_public_key;
use super::policy::parabiont_policy;
use crate::{Error, Result, Verifier, VerifierBuilder};

/// Checks envelopes. It never changes. Keep one for long: it gets faster on the keys that it sees most.
pub struct parabiont_verifier(pub(super) Verifier);

/// Gathers the policies, keys and clock of a verifier.
pub struct parabiont_verifier_builder(Mutex<VerifierBuilder>);

fn locked(builder: Option<&parabiont_verifier_builder>) -> Result<MutexGuard<'_, VerifierBuilder>> {
    Ok(need(builder, "builder")?.0.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Makes a verifier of one policy and one key. For more, use a parabiont_verifier_builder.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_verifier_new(
    policy: Option<&parabiont_policy>,
    key: Option<&parabiont_public_key>,
    out: Option<&mut MaybeUninit<*mut parabiont_verifier>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || Ok(parabiont_verifier(Verifier::new(&need(policy, "policy")?.0, &need(key, "key")?.0))))
}

/// Checks an envelope or parcel: signature, time and policy. Revocations are a receiver's business.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_verifier_verify(
    v: Option<&parabiont_verifier>,
    envelope: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_capsule>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || need(v, "verifier")?.0.verify(bytes(envelope, len, "envelope")?).map(Into::into))
}

/// The same, at the time `now`.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_verifier_verify_at(
    v: Option<&parabiont_verifier>,
    envelope: *const c_char,
    len: usize,
    now: i64,
    out: Option<&mut MaybeUninit<*mut parabiont_capsule>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        need(v, "verifier")?.0.verify_at(bytes(envelope, len, "envelope")?, now).map(Into::into)
    })
}

/// Frees a verifier.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_verifier_free(v: Option<Box<parabiont_verifier>>) {
    drop(v);
}

/// Makes an empty builder.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_verifier_builder_new(
    out: Option<&mut MaybeUninit<*mut parabiont_verifier_builder>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || Ok(parabiont_verifier_builder(Mutex::default())))
}

/// Adds a policy for every issuer that has none of its own. A capsule is judged by the one whose digest it
/// names.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_verifier_builder_policy(
    builder: Option<&parabiont_verifier_builder>,
    policy: Option<&parabiont_policy>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    run(err, || {
        locked(builder)?.policy(&need(policy, "policy")?.0);
        Ok(())
    })
}

/// Gives one issuer, by its name or its key's fingerprint, a policy of its own. That issuer may then sign
/// only under its own policies.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_verifier_builder_issuer_policy(
    builder: Option<&parabiont_verifier_builder>,
    name: *const c_char,
    len: usize,
    policy: Option<&parabiont_policy>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    run(err, || {
        let name = text(name, len, "name")?.parse().map_err(|error: Error| error.about("issuer name"))?;
        locked(builder)?.issuer_policy(name, &need(policy, "policy")?.0);
        Ok(())
    })
}

/// Trusts a key as an issuer of its own, known by its fingerprint.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_verifier_builder_key(
    builder: Option<&parabiont_verifier_builder>,
    key: Option<&parabiont_public_key>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    run(err, || {
        locked(builder)?.key(&need(key, "key")?.0);
        Ok(())
    })
}

/// Trusts a key under a name. Several keys under one name are one issuer, which gives rotation.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_verifier_builder_issuer(
    builder: Option<&parabiont_verifier_builder>,
    name: *const c_char,
    len: usize,
    key: Option<&parabiont_public_key>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    run(err, || {
        let name = text(name, len, "name")?.parse().map_err(|error: Error| error.about("issuer name"))?;
        locked(builder)?.issuer(name, &need(key, "key")?.0);
        Ok(())
    })
}

/// Lets the sender's clock run this many seconds ahead. It never lengthens a lease.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_verifier_builder_leeway(
    builder: Option<&parabiont_verifier_builder>,
    seconds: u32,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    run(err, || {
        locked(builder)?.leeway(seconds);
        Ok(())
    })
}

/// Fixes the clock, for the verifier and for any receiver made from it.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_verifier_builder_clock(
    builder: Option<&parabiont_verifier_builder>,
    now: i64,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    run(err, || {
        locked(builder)?.clock(now);
        Ok(())
    })
}

/// Builds a verifier, which needs at least one policy and 1 to 256 keys. The builder is still yours to
/// free.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_verifier_builder_build(
    builder: Option<&parabiont_verifier_builder>,
    out: Option<&mut MaybeUninit<*mut parabiont_verifier>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || locked(builder)?.build().map(parabiont_verifier))
}

/// Frees a builder.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_verifier_builder_free(builder: Option<Box<parabiont_verifier_builder>>) {
    drop(builder);
}
