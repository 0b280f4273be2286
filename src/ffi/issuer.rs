//! The issuer handle, and what it packs.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::boundary::{answer, bytes, fill, make, need, options, parse};
use super::buffer::{parabiont_buffer, parabiont_str, view};
use super::error::{parabiont_error, parabiont_status};
use super::keys::parabiont_private_key;
use super::policy::parabiont_policy;
use crate::{Candidate, Issuer, Packed, Reason, Review};

/// Filters and signs context under one policy.
pub struct parabiont_issuer(pub(super) Issuer);

/// A signed envelope, and what was left out of it.
pub struct parabiont_packed {
    envelope: parabiont_buffer,
    bond_id: parabiont_buffer,
    expires_at: i64,
    withheld: Vec<[parabiont_buffer; 2]>,
}

/// An item that was left out. Its strings live as long as the parabiont_packed.
#[repr(C)]
pub struct parabiont_withheld {
    /// The item's id.
    pub id: parabiont_str,
    /// not-reviewed, changed-since-review, topic-not-allowed, kind-not-allowed, missing-label,
    /// denied-label, too-long, sensitive, credential or hidden-text.
    pub reason: parabiont_str,
}

impl From<Packed> for parabiont_packed {
    fn from(packed: Packed) -> Self {
        Self {
            envelope: packed.envelope.into(),
            bond_id: parabiont_buffer::of(packed.bond_id),
            expires_at: packed.expires_at,
            withheld: packed
                .withheld
                .iter()
                .map(|item| [item.id.as_str(), item.reason.as_str()].map(parabiont_buffer::of))
                .collect(),
        }
    }
}

/// Makes an issuer that signs with `key`.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_issuer_new(
    policy: Option<&parabiont_policy>,
    key: Option<&parabiont_private_key>,
    out: Option<&mut MaybeUninit<*mut parabiont_issuer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || Ok(parabiont_issuer(Issuer::new(&need(policy, "policy")?.0, &need(key, "key")?.0))))
}

/// Signs the items of a candidate that both the review and the policy let through. Options: {bond_id?,
/// now?, strict?, updates?, rotation?}. With strict, withholding an approved item fails. updates holds, as a
/// string, any envelope or parcel of the line whose text this one replaces; rotation says that this issuer's
/// earlier key signed that. After a failure, parabiont_error_json lists what was withheld.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_issuer_pack(
    issuer: Option<&parabiont_issuer>,
    candidate: *const c_char,
    candidate_len: usize,
    review: *const c_char,
    review_len: usize,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_packed>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        let candidate = Candidate::parse(bytes(candidate, candidate_len, "candidate")?)?;
        let review = Review::parse(bytes(review, review_len, "review")?)?;
        need(issuer, "issuer")?.0.pack(&candidate, &review, &parse(options, options_len)?).map(Into::into)
    })
}

/// Seals a manifest around an envelope that this issuer packed. Options: {priority?, renews?, fork_of?};
/// the last two hold an earlier envelope or parcel as a string.
/// Result: {parcel, bond_id, line, generation, expires_at}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_issuer_parcel(
    issuer: Option<&parabiont_issuer>,
    envelope: *const c_char,
    envelope_len: usize,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        need(issuer, "issuer")?
            .0
            .parcel(bytes(envelope, envelope_len, "envelope")?, &parse(options, options_len)?)
    })
}

/// Puts the items of an envelope or parcel on a new lease. Options: {now?}. Result: as for
/// parabiont_issuer_parcel.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_issuer_renew(
    issuer: Option<&parabiont_issuer>,
    previous: *const c_char,
    previous_len: usize,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        need(issuer, "issuer")?
            .0
            .renew(bytes(previous, previous_len, "previous")?, &parse(options, options_len)?)
    })
}

/// Gives the signed notice that closes the whole line of an envelope or parcel. Options: {now?, rotation?};
/// rotation says that this issuer's earlier key signed the object.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_issuer_notice(
    issuer: Option<&parabiont_issuer>,
    object: *const c_char,
    object_len: usize,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        options!(options, options_len => { now: Option<i64>, rotation: Option<bool> });
        let (issuer, object) = (&need(issuer, "issuer")?.0, bytes(object, object_len, "object")?);
        issuer
            .notice_with(object, &crate::NoticeOptions { now, rotation: rotation == Some(true) })
            .map(Into::into)
    })
}

/// Frees an issuer.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_issuer_free(issuer: Option<Box<parabiont_issuer>>) {
    drop(issuer);
}

/// The envelope, to be sent.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_packed_envelope(packed: Option<&parabiont_packed>) -> parabiont_str {
    view(packed, |packed| &packed.envelope)
}

/// The id under which a receiver records it.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_packed_bond_id(packed: Option<&parabiont_packed>) -> parabiont_str {
    view(packed, |packed| &packed.bond_id)
}

/// When its lease ends.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_packed_expires_at(packed: Option<&parabiont_packed>) -> i64 {
    packed.map_or(0, |packed| packed.expires_at)
}

/// How many items were left out.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_packed_withheld_count(packed: Option<&parabiont_packed>) -> usize {
    packed.map_or(0, |packed| packed.withheld.len())
}

/// One of the items that were left out, counting from 0.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_packed_withheld(
    packed: Option<&parabiont_packed>,
    index: usize,
    out: Option<&mut MaybeUninit<parabiont_withheld>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    fill(out, parabiont_withheld { id: parabiont_str::EMPTY, reason: parabiont_str::EMPTY }, err, || {
        let withheld = need(packed, "packed")?.withheld.get(index);
        let [id, reason] = withheld
            .ok_or_else(|| Reason::ArgumentInvalid.because("index is past the last withheld item"))?;
        Ok(parabiont_withheld { id: id.view(), reason: reason.view() })
    })
}

/// Frees the result of packing.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_packed_free(packed: Option<Box<parabiont_packed>>) {
    drop(packed);
}
