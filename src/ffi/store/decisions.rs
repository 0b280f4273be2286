//! Outcomes, receipts and questions.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::parabiont_store;
use crate::ffi::boundary::{answer, need, options, parse};
use crate::ffi::buffer::parabiont_buffer;
use crate::ffi::error::{parabiont_error, parabiont_status};
use crate::ffi::keys::parabiont_public_key;
use crate::{Outcome, Signature};

/// Looks a decision up. Options: {decision_ref}.
/// Result: {decision_ref, decision, reason, bond_id, content_digest, issued_at, head, outcome,
/// receipt_state, receipt, receipt_attempt: {state, owner, reason, is_not}, statement}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_decision(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { decision_ref: String });
        need(store, "store")?.0.decision(&decision_ref)
    })
}

/// Records what came of a hand-over. Options: {decision_ref, outcome}, the last "executed", "failed" or
/// "never". Result: as for parabiont_store_decision.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_record_outcome(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { decision_ref: String, outcome: Outcome });
        need(store, "store")?.0.record_outcome(&decision_ref, outcome)
    })
}

/// Attaches an outside minter's Ed25519 signature of a decision's statement as its receipt. Options:
/// {decision_ref, signature}, the last in base64. Result: as for parabiont_store_decision.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_attach_receipt(
    store: Option<&parabiont_store>,
    minter: Option<&parabiont_public_key>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { decision_ref: String, signature: Signature });
        need(store, "store")?.0.attach_receipt(&decision_ref, &need(minter, "minter")?.0, signature)
    })
}

/// Records that a minter refused to make a receipt. Options: {decision_ref, reason, owner?}; give owner
/// only if the refusal names it. Result: as for parabiont_store_decision.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_refuse_receipt(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { decision_ref: String, reason: String, owner: Option<String> });
        need(store, "store")?.0.refuse_receipt(&decision_ref, &reason, owner.as_deref())
    })
}

/// Lists the questions that wait for an answer, by bond id. Options: {all?, after?, limit?}.
/// Items: {decision_ref, state, bond_id, issuer, disagreements, claimed_name, claimed_schema, asked_at,
/// expires_at}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_questions(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || need(store, "store")?.0.questions(&parse(options, options_len)?))
}

/// Records whether the channel to whoever should answer a question responded; silence escalates it.
/// Options: {decision_ref, channel, answered}. Result: the question.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_report_probe(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { decision_ref: String, channel: String, answered: bool });
        need(store, "store")?.0.report_probe(&decision_ref, &channel, answered)
    })
}
