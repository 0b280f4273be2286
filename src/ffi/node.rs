//! The node handle.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::boundary::{answer, make, need, options, run};
use super::buffer::parabiont_buffer;
use super::error::{parabiont_error, parabiont_status};
use super::issuer::parabiont_issuer;
use super::keys::parabiont_private_key;
use super::policy::parabiont_policy;
use super::store::parabiont_store;
use crate::{Name, Node, RelationshipId};

/// One run of a named node. One process holds a name at a time.
pub struct parabiont_node(pub(super) Node);

/// Says what a start would choose now, and uses nothing up. `identity` may be NULL. Options: {name}.
/// Result: {branch, reason, head}; the branches are resume, reseed and no-identity.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_node_plan(
    store: Option<&parabiont_store>,
    identity: Option<&parabiont_private_key>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { name: Name });
        Node::plan(&need(store, "store")?.0, &name, identity.map(|key| &key.0))
    })
}

/// Takes the name, chooses between resume and reseed, and records the choice. `identity` is the account
/// key, and may be NULL. Options: {name}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_node_start(
    store: Option<&parabiont_store>,
    identity: Option<&parabiont_private_key>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_node>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        options!(options, options_len => { name: Name });
        Node::start(&need(store, "store")?.0, &name, identity.map(|key| &key.0)).map(parabiont_node)
    })
}

/// Gives the receipt of this run's start: {branch, reason, head, decision_ref, runtime_id, epoch}.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_node_started(
    node: Option<&parabiont_node>,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || Ok(need(node, "node")?.0.started()))
}

/// Attests this runtime for every surviving relationship. Options: {seconds?}: 3600 by default, 86400 at
/// most.
/// Result: {refreshed: [{relationship_id, attestation, expires_at}], skipped: [{relationship_id, reason}],
/// refused: [the same]}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_node_attest(
    node: Option<&parabiont_node>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { seconds: Option<u32> });
        need(node, "node")?.0.attest(seconds)
    })
}

/// Gives an issuer that packs with the account key and seals its parcels as this runtime. Options:
/// {relationship_id}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_node_issuer(
    node: Option<&parabiont_node>,
    policy: Option<&parabiont_policy>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_issuer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    make(out, err, || {
        options!(options, options_len => { relationship_id: RelationshipId });
        need(node, "node")?.0.issuer(&need(policy, "policy")?.0, &relationship_id).map(parabiont_issuer)
    })
}

/// Records a graceful close and gives up the name. Doing it again is harmless.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_node_close(
    node: Option<&parabiont_node>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    run(err, || need(node, "node")?.0.close())
}

/// Frees a node. Without parabiont_node_close this counts as a crash, and the next start reseeds.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_node_free(node: Option<Box<parabiont_node>>) {
    drop(node);
}
