//! The policy handle.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::boundary::{answer, bytes, make, need, options, parse, path, run};
use super::buffer::parabiont_buffer;
use super::error::{parabiont_error, parabiont_status};
use crate::{Candidate, Policy, Review};

/// An axionorm/v0.1 policy.
pub struct parabiont_policy(pub(super) Policy);

/// Reads a policy in YAML or JSON.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_policy_parse(
    doc: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_policy>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || Policy::parse(bytes(doc, len, "doc")?).map(parabiont_policy))
}

/// Reads a policy file.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_policy_load(
    file: *const c_char,
    len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_policy>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || Policy::load(path(file, len, "file")?).map(parabiont_policy))
}

/// Result: {digest, policy_id, audience, purpose, lease_seconds}.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_policy_describe(
    policy: Option<&parabiont_policy>,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        let policy = &need(policy, "policy")?.0;
        Ok(serde_json::json!({
            "digest": policy.digest(),
            "policy_id": policy.policy_id(),
            "audience": policy.audience(),
            "purpose": policy.purpose(),
            "lease_seconds": policy.lease_seconds(),
        }))
    })
}

/// Succeeds if the policy allows a tool call, and else refuses as "tool-denied". Options: {tool, bytes,
/// path?}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_policy_check_tool(
    policy: Option<&parabiont_policy>,
    options: *const c_char,
    options_len: usize,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    run(err, || need(policy, "policy")?.0.check_tool(&parse(options, options_len)?))
}

/// Says what packing would send and withhold, without a key. Options: {strict?}.
/// Result: {items: [item id], withheld: [{id, reason}]}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_policy_select(
    policy: Option<&parabiont_policy>,
    candidate: *const c_char,
    candidate_len: usize,
    review: *const c_char,
    review_len: usize,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { strict: Option<bool> });
        let candidate = Candidate::parse(bytes(candidate, candidate_len, "candidate")?)?;
        let review = Review::parse(bytes(review, review_len, "review")?)?;
        let selection = need(policy, "policy")?.0.select(&candidate, &review, strict.unwrap_or_default())?;
        let items: Vec<_> = selection.items.iter().map(|item| item.id).collect();
        Ok(serde_json::json!({ "items": items, "withheld": selection.withheld }))
    })
}

/// Frees a policy.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_policy_free(policy: Option<Box<parabiont_policy>>) {
    drop(policy);
}
