//! The store's and the receiver's calls that take or give more than the table can say.

use super::buffer::parabiont_str;
use super::generated::{parabiont_receiver, parabiont_store};
use super::prelude::*;

/// A revocation that has been synced to disk.
#[repr(C)]
pub struct parabiont_revocation {
    /// Whether the store knew the id. If not it is blocked all the same, but check for a typo.
    pub seen: bool,
    /// Whether a long reader still holds the text in the log. The next write or open removes it.
    pub erasure_pending: bool,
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
    boundary::fill(out, parabiont_revocation { seen: false, erasure_pending: false }, err, || {
        let id = BondId::typed(boundary::text(bond_id, len, "bond_id")?)?;
        let Revocation { seen, erasure } = need(store, "store")?.revoke(&id)?;
        Ok(parabiont_revocation { seen, erasure_pending: erasure == Erasure::Pending })
    })
}

/// parabiont_receiver_begin_hand_over, which gives the capsule and the decision's reference, not as JSON,
/// in one call. Record what came of it with parabiont_store_record_outcome.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_receiver_hand_over(
    receiver: Option<&parabiont_receiver>,
    options: *const c_char,
    options_len: usize,
    decision_ref: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    out: Option<&mut MaybeUninit<*mut parabiont_capsule>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    let decision_ref = decision_ref.map(|decision_ref| decision_ref.write(std::ptr::null_mut()));
    make(out, err, || {
        let decision_ref = need(decision_ref, "decision_ref")?;
        let handover = need(receiver, "receiver")?.hand_over(&boundary::options(options, options_len)?)?;
        *decision_ref = Box::into_raw(Box::new(handover.decision_ref.into()));
        Ok(handover.capsule)
    })
}

/// Accepts `count` objects in order, with one sync for every 128. Result: list of BatchResult.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_receiver_accept_batch(
    receiver: Option<&parabiont_receiver>,
    objects: *const parabiont_str,
    count: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        let objects = boundary::slice(objects, count, "objects")?;
        let objects = objects.iter().map(|object| boundary::bytes(object.ptr, object.len, "an object"));
        let results = need(receiver, "receiver")?.accept_batch(objects.collect::<Result<Vec<_>>>()?);
        Ok(results.into_iter().map(BatchResult::from).collect::<Vec<_>>())
    })
}
