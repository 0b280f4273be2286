//! The receiver handle, and its decisions.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::boundary::{answer, bytes, make, need, options, parse, path, slice, text, to_json};
use super::buffer::{parabiont_buffer, parabiont_str, view};
use super::capsule::parabiont_capsule;
use super::error::{parabiont_error, parabiont_status};
use super::keys::{parabiont_private_key, parabiont_public_key};
use super::store::parabiont_store;
use super::verifier::parabiont_verifier;
use crate::{BondId, Receiver, RelationshipId, Result, Scope};

/// Accepts signed objects into a store, and reads bonds back out.
pub struct parabiont_receiver(pub(super) Receiver);

/// The decision to take an object, synced to disk.
pub struct parabiont_decision {
    bond_id: parabiont_buffer,
    decision_ref: parabiont_buffer,
    json: parabiont_buffer,
}

/// Makes a receiver that goes by the verifier's keys, policies and clock. `identity` is usually NULL; with
/// its own account key a receiver signs receipts and can relate. Options: {require_receipts?}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_receiver_new(
    v: Option<&parabiont_verifier>,
    store: Option<&parabiont_store>,
    identity: Option<&parabiont_private_key>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_receiver>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        options!(options, options_len => { require_receipts: Option<bool> });
        let mut receiver = Receiver::new(&need(v, "verifier")?.0, &need(store, "store")?.0);
        if let Some(identity) = identity {
            receiver = receiver.with_identity(&identity.0);
        }
        Ok(parabiont_receiver(if require_receipts == Some(true) {
            receiver.require_receipts()
        } else {
            receiver
        }))
    })
}

/// Verifies any signed object and records it; an envelope or parcel becomes a bond. Only the reason
/// "replay" means that it had arrived before. Options: {name?, notification?}, which can only send it to
/// triage.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_receiver_accept(
    receiver: Option<&parabiont_receiver>,
    object: *const c_char,
    object_len: usize,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_decision>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        let decision = need(receiver, "receiver")?
            .0
            .accept_announced(bytes(object, object_len, "object")?, &parse(options, options_len)?)?;
        Ok(parabiont_decision {
            bond_id: parabiont_buffer::of(decision.bond_id.as_ref().map_or("", BondId::as_str)),
            json: to_json(&decision)?.into(),
            decision_ref: decision.decision_ref.into(),
        })
    })
}

/// Checks that a bond is not closed, and verifies it under the present clock, keys and policy. With
/// `latest`, any id of a line gives its current capsule. It writes nothing.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_receiver_read(
    receiver: Option<&parabiont_receiver>,
    bond_id: *const c_char,
    len: usize,
    latest: bool,
    out: Option<&mut MaybeUninit<*mut parabiont_capsule>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        let (receiver, id) = (&need(receiver, "receiver")?.0, BondId::typed(text(bond_id, len, "bond_id")?)?);
        if latest { receiver.read_latest(&id) } else { receiver.read(&id) }.map(Into::into)
    })
}

/// Reads a bond, and records the decision to hand it to a model. `decision_ref` gets that decision's
/// reference, not as JSON, for parabiont_store_record_outcome. Options: {bond_id?, newest?, latest?,
/// consumer?}; give either bond_id, or newest for the live bond that was accepted last.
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
        let handover = need(receiver, "receiver")?.0.hand_over(&parse(options, options_len)?)?;
        *decision_ref = Box::into_raw(Box::new(handover.decision_ref.into()));
        Ok(handover.capsule.into())
    })
}

/// Accepts `count` objects in order, with one sync for every 128. Result: a list with {decision} or {error} for
/// each, shaped like parabiont_decision_json and parabiont_error_json.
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
        let objects =
            slice(objects, count, "objects")?.iter().map(|object| bytes(object.ptr, object.len, "an object"));
        let results = need(receiver, "receiver")?.0.accept_batch(objects.collect::<Result<Vec<_>>>()?);
        let entry = |result| match result {
            Ok(decision) => serde_json::json!({ "decision": decision }),
            Err(error) => serde_json::json!({ "error": error }),
        };
        Ok(results.into_iter().map(entry).collect::<Vec<_>>())
    })
}

/// Decides the files of a delivery folder. To watch one, call this in a loop with wait_ms.
/// Options: {retry?, wait_ms?, notification?, after?, limit?}.
/// Items: {name, fate, decision, error}; the fates are removed, set-aside and left.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_receiver_receive(
    receiver: Option<&parabiont_receiver>,
    folder: *const c_char,
    folder_len: usize,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        need(receiver, "receiver")?
            .0
            .receive(path(folder, folder_len, "folder")?, &parse(options, options_len)?)
    })
}

/// Answers an open question; a yes runs all of accept again. Options: {decision_ref, yes}.
/// Result: as parabiont_decision_json after a yes, and null after a no.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_receiver_answer(
    receiver: Option<&parabiont_receiver>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { decision_ref: String, yes: bool });
        need(receiver, "receiver")?.0.answer(&decision_ref, yes)
    })
}

/// Gives the signed offer of a relationship to a trusted peer. Options: {surfaces: ["PURPOSE.AUDIENCE"]}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_receiver_offer(
    receiver: Option<&parabiont_receiver>,
    peer: Option<&parabiont_public_key>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        options!(options, options_len => { surfaces: Vec<Scope> });
        need(receiver, "receiver")?.0.offer(&need(peer, "peer")?.0, &surfaces).map(Into::into)
    })
}

/// Agrees to a peer's offer or ending, records that, and gives the signed object for the peer to accept.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_receiver_countersign(
    receiver: Option<&parabiont_receiver>,
    object: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        need(receiver, "receiver")?.0.countersign(bytes(object, len, "object")?).map(Into::into)
    })
}

/// Ends a relationship and its bonds at once, and gives the signed ending for the peer to accept or
/// countersign. Options: {relationship_id}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_receiver_end_relationship(
    receiver: Option<&parabiont_receiver>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        options!(options, options_len => { relationship_id: RelationshipId });
        need(receiver, "receiver")?.0.end_relationship(&relationship_id).map(Into::into)
    })
}

/// Frees a receiver.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_receiver_free(receiver: Option<Box<parabiont_receiver>>) {
    drop(receiver);
}

/// The bond that the object makes or concerns; empty for a relationship or an attestation.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_decision_bond_id(decision: Option<&parabiont_decision>) -> parabiont_str {
    view(decision, |decision| &decision.bond_id)
}

/// The decision's reference in the history.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_decision_ref(decision: Option<&parabiont_decision>) -> parabiont_str {
    view(decision, |decision| &decision.decision_ref)
}

/// {verification_state, decision, decision_ref, object_type, bond_id, items, seen, receipt}. For a notice, seen
/// says whether the store knew its line.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_decision_json(decision: Option<&parabiont_decision>) -> parabiont_str {
    view(decision, |decision| &decision.json)
}

/// Frees a decision.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_decision_free(decision: Option<Box<parabiont_decision>>) {
    drop(decision);
}
