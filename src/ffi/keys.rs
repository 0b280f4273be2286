//! The key handles.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::boundary::{answer, bytes, make, need, path, slice};
use super::buffer::parabiont_buffer;
use super::error::{parabiont_error, parabiont_status};
use crate::{PrivateKey, PublicKey, Receipt};

/// An Ed25519 private key. It is wiped once it and all that was built from it are freed.
pub struct parabiont_private_key(pub(super) PrivateKey);

/// An Ed25519 public key.
pub struct parabiont_public_key(pub(super) PublicKey);

/// Makes a new key from the system's random source.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_private_key_generate(
    out: Option<&mut MaybeUninit<*mut parabiont_private_key>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || PrivateKey::generate().map(parabiont_private_key))
}

/// Reads PKCS#8 PEM.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_private_key_parse(
    pem: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_private_key>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || PrivateKey::parse(bytes(pem, len, "pem")?).map(parabiont_private_key))
}

/// Reads a file of PKCS#8 PEM.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_private_key_load(
    file: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_private_key>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || PrivateKey::load(path(file, len, "file")?).map(parabiont_private_key))
}

/// Takes a 32-byte seed, or 64 bytes: the seed and then its public key.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_private_key_from_raw(
    raw: *const u8,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_private_key>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || PrivateKey::from_raw(slice(raw, len, "raw")?).map(parabiont_private_key))
}

/// Gives the public half.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_private_key_public_key(
    key: Option<&parabiont_private_key>,
    out: Option<&mut MaybeUninit<*mut parabiont_public_key>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || Ok(parabiont_public_key(need(key, "key")?.0.public_key())))
}

/// Gives the secret as PKCS#8 PEM, not as JSON. Freeing the buffer wipes it.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_private_key_to_pem(
    key: Option<&parabiont_private_key>,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || Ok(parabiont_buffer::secret(&need(key, "key")?.0.to_pem())))
}

/// Writes issuer.pem and issuer.pub.pem into a folder, with mode 0600, never overwriting.
/// Result: {private_key, public_key, fingerprint}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_private_key_save(
    key: Option<&parabiont_private_key>,
    folder: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || need(key, "key")?.0.save(path(folder, len, "folder")?))
}

/// Frees a private key.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_private_key_free(key: Option<Box<parabiont_private_key>>) {
    drop(key);
}

/// Reads SPKI PEM.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_public_key_parse(
    pem: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_public_key>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || PublicKey::parse(bytes(pem, len, "pem")?).map(parabiont_public_key))
}

/// Reads a file of SPKI PEM.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_public_key_load(
    file: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_public_key>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || PublicKey::load(path(file, len, "file")?).map(parabiont_public_key))
}

/// Takes the 32 bytes of a public key.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_public_key_from_raw(
    raw: *const u8,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_public_key>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || PublicKey::from_raw(slice(raw, len, "raw")?).map(parabiont_public_key))
}

/// Gives SPKI PEM, not as JSON.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_public_key_to_pem(
    key: Option<&parabiont_public_key>,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || Ok(need(key, "key")?.0.to_pem().into()))
}

/// Gives the SHA-256 of the key as 64 hex digits, not as JSON.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_public_key_fingerprint(
    key: Option<&parabiont_public_key>,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || Ok(parabiont_buffer::of(need(key, "key")?.0.fingerprint())))
}

/// Checks a receipt against the receiver's key, offline.
/// Result: {decision_ref, decision, reason, bond_id, content_digest, issued_at, head: {seq, hash}}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_public_key_verify_receipt(
    key: Option<&parabiont_public_key>,
    receipt: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || Receipt::verify(bytes(receipt, len, "receipt")?, &need(key, "key")?.0))
}

/// Frees a public key.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_public_key_free(key: Option<Box<parabiont_public_key>>) {
    drop(key);
}
