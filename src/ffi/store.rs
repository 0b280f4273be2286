//! The store handle.

use std::ffi::c_char;
use std::fs::File;
use std::io::BufReader;
use std::mem::MaybeUninit;

use super::boundary::{PathOption, answer, bytes, fill, make, need, options, parse, path, run, text};
use super::buffer::parabiont_buffer;
use super::error::{parabiont_error, parabiont_status};
use super::keys::parabiont_public_key;
use crate::{
    BondId, Digest, Erasure, Error, Head, IssuerName, Outcome, RelationshipId, Signature, Store, files,
};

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

/// Closes every bond that a key has signed or ever will. Options: {fingerprint}. Result: {seen, erasure},
/// the last "done" or "pending".
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_revoke_key(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { fingerprint: Digest });
        need(store, "store")?.0.revoke_key(&fingerprint)
    })
}

/// Lists bonds in the order of their acceptance. Options: {state?, issuer?, purpose?, after?, limit?}.
/// Items: {bond_id, state, issuer, key, audience, purpose, issued_at, expires_at, items, line, generation,
/// decision_ref}. The states are live, expired, superseded, revoked, issuer-revoked, relationship-ended and
/// unknown.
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

/// Erases the text of expired and closed bonds. Options: {}. Result: {erased, erasure}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_prune(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => {  });
        need(store, "store")?.0.prune()
    })
}

/// Removes the expired objects from a delivery folder's refused/. Options: {folder}. Result: {removed}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_prune_folder(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { folder: PathOption });
        Ok(serde_json::json!({ "removed": need(store, "store")?.0.prune_folder(folder)? }))
    })
}

/// Lists the timeline. Options: {bond_id?, lenient?, after?, limit?}; lenient labels damage instead of
/// failing.
/// Items: {seq, at, summary, outcome, damage, record}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_history(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || need(store, "store")?.0.history(&parse(options, options_len)?))
}

/// Checks the whole history, and that it passes through a head kept elsewhere. Options: {head?: {seq,
/// hash}}.
/// Result: {history: "clean", head}. Damage is PARABIONT_UNKNOWN, with the detail first_bad.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_verify_history(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { head: Option<Head> });
        need(store, "store")?.0.verify_history(head)
    })
}

/// Writes the history to a new file as JSON Lines. Options: {to}. Result: {history: "clean", head}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_export_history(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { to: PathOption });
        let store = &need(store, "store")?.0;
        files::create_with(to.as_ref(), |file| store.export_history(file))
    })
}

/// Checks an exported history without its store. Options: {path, head?}. Result: {history: "clean", head}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_verify_export(
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { path: PathOption, head: Option<Head> });
        crate::verify_export(
            BufReader::new(File::open(&path).map_err(|cause| Error::file(path.as_ref(), cause))?),
            head,
        )
    })
}

/// Lists the refusal records that are outside the chain. Options: {after?, limit?}. The result also has
/// kept and dropped, the count of those that came after the log was full.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_refusals(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || need(store, "store")?.0.refusals(&parse(options, options_len)?))
}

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

/// parabiont_publish, to every folder that a handoff has taken the line to. Result: a list of
/// notifications.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_publish(
    store: Option<&parabiont_store>,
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
        need(store, "store")?.0.publish(
            bytes(object, object_len, "object")?,
            path(folder, folder_len, "folder")?,
            &parse(options, options_len)?,
        )
    })
}

/// Opens a handoff window on the first call; on a call after it has lapsed, moves the object if it is still
/// unclaimed. Options: {folder, name, window_seconds, to, preserved: [word]}.
/// Result: {state, lapses_at, notification}; the states are waiting, claimed and moved.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_hand_off(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || need(store, "store")?.0.hand_off(&parse(options, options_len)?))
}

/// Lists relationships. Options: {after?, limit?}. Items: {relationship_id, state, account, peer, surfaces,
/// object}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_relationships(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || need(store, "store")?.0.relationships(&parse(options, options_len)?))
}

/// Ends a relationship and its bonds from this side alone, with no key. Options: {relationship_id}. Result:
/// the relationship.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_end_relationship(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { relationship_id: RelationshipId });
        need(store, "store")?.0.end_relationship(&relationship_id)
    })
}

/// Takes bare envelopes again from an issuer that a relationship made parcel-only. Options: {issuer}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_allow_envelopes(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    run(err, || {
        options!(options, options_len => { issuer: IssuerName });
        need(store, "store")?.0.allow_envelopes(&issuer)
    })
}

/// Writes a checked copy to a new SQLite file while the store is in use. Options: {to}. Result: {history:
/// "clean", head}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_backup(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { to: PathOption });
        need(store, "store")?.0.backup(to)
    })
}

/// Rebuilds another store from this one, a backup, undoing none of its closures. Options: {location}.
/// Result: {backup, carried, unreadable, had_live_store, erasure}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_restore_to(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { location: PathOption });
        need(store, "store")?.0.restore_to(location)
    })
}

/// Retires this store and moves it, history intact, to a location that has none, such as a postgres://
/// URL. Calling it again finishes a move that was broken off. Options: {location}.
/// Result: {history: "clean", head}.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_store_move_to(
    store: Option<&parabiont_store>,
    options: *const c_char,
    options_len: usize,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || {
        options!(options, options_len => { location: PathOption });
        need(store, "store")?.0.move_to(location)
    })
}

/// Frees a store handle. Everything that succeeded is on disk already.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_store_free(store: Option<Box<parabiont_store>>) {
    drop(store);
}

/// Says what this build records, keeps apart and leaves out.
/// Result: {version, engines, records: [{kind, consumer}], never_merged: [{of, states}], left_out}.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_capabilities(
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    answer(out, err, || Ok(crate::capabilities()))
}
