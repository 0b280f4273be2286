// libparabiont: hand reviewed, signed context from one AI agent to another.
// SPDX-License-Identifier: MIT OR Apache-2.0
// Generated from src/ffi by cbindgen: edit the Rust, then run `make header`.
//
// To verify:   parabiont_policy_parse, parabiont_public_key_parse, parabiont_verifier_new,
//              parabiont_verifier_verify, parabiont_capsule_item
// To pack:     parabiont_review_approve, parabiont_issuer_new, parabiont_issuer_pack
// To keep and revoke: parabiont_store_open, parabiont_receiver_new, parabiont_receiver_accept,
//              parabiont_receiver_read, parabiont_store_revoke
//
// These rules hold for every function.
//
// Status.      A call that can fail returns PARABIONT_OK or the class of its failure. No Rust panic
//              crosses into C: a bug in the library is PARABIONT_UNKNOWN with the reason "internal".
// Errors.      `err` may be NULL. Otherwise it is set to NULL on success, and on failure to an error
//              that you free with parabiont_error_free.
// Ownership.   What a call writes to `out` is yours, and has its own _free, which takes NULL too.
//              After a failure it is NULL. Arguments are only borrowed for the call: a handle keeps
//              alive what it was built from, so handles can be freed in any order.
// NULL.        A NULL handle or `out` is PARABIONT_INVALID. An accessor of a NULL handle gives an
//              empty string or 0. A NULL pointer with length 0 is an empty input.
// Strings.     Inputs are a pointer and a length in bytes, and need no NUL. A parabiont_str is UTF-8
//              with a length and a trailing NUL, and lives as long as the handle that it came from.
//              Item text can hold NULs of its own, so use the length.
// Threads.     Any handle can be used from many threads at once. Only its _free must not overlap
//              another use of it. A store can be used on both sides of a fork.
// Options.     `options` is one JSON object; NULL with length 0 gives the defaults. An unknown key is
//              invalid. Below, a key with `?` may be left out. Results in a parabiont_buffer are JSON
//              unless the function says otherwise, and later versions may add keys to them.
// Lists.       A list takes `after?` and `limit?`, and returns {items, next}. Give `next` as `after`
//              until it is null.
// Times        are Unix seconds.

#ifndef PARABIONT_H
#define PARABIONT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The features of this build. parabiont_features() says the same of the library that is loaded.
#define PARABIONT_HAS_STORE 1
/* #undef PARABIONT_HAS_POSTGRES */

#if defined(__GNUC__)
#define PARABIONT_MUST_USE __attribute__((warn_unused_result))
#else
#define PARABIONT_MUST_USE
#endif

// The ABI's number, which is the SONAME's. It changes only when programs must be rebuilt.
#define PARABIONT_ABI 0

// A bit of parabiont_features(): the store, receiver and node are there.
#define PARABIONT_FEATURE_STORE 1

// A bit of parabiont_features(): a store can be on PostgreSQL.
#define PARABIONT_FEATURE_POSTGRES 2

// Text that you own.
typedef struct parabiont_buffer parabiont_buffer;

// Verified context.
typedef struct parabiont_capsule parabiont_capsule;

#if defined(PARABIONT_HAS_STORE)
// The decision to take an object, synced to disk.
typedef struct parabiont_decision parabiont_decision;
#endif

// Why a call failed.
typedef struct parabiont_error parabiont_error;

// Filters and signs context under one policy.
typedef struct parabiont_issuer parabiont_issuer;

#if defined(PARABIONT_HAS_STORE)
// One run of a named node. One process holds a name at a time.
typedef struct parabiont_node parabiont_node;
#endif

// A signed envelope, and what was left out of it.
typedef struct parabiont_packed parabiont_packed;

// An axionorm/v0.1 policy.
typedef struct parabiont_policy parabiont_policy;

// An Ed25519 private key. It is wiped once it and all that was built from it are freed.
typedef struct parabiont_private_key parabiont_private_key;

// An Ed25519 public key.
typedef struct parabiont_public_key parabiont_public_key;

#if defined(PARABIONT_HAS_STORE)
// Accepts signed objects into a store, and reads bonds back out.
typedef struct parabiont_receiver parabiont_receiver;
#endif

#if defined(PARABIONT_HAS_STORE)
// A receiver's memory: bonds, closures and a hash-linked history. Processes can share one.
typedef struct parabiont_store parabiont_store;
#endif

// Checks envelopes. It never changes. Keep one for long: it gets faster on the keys that it sees most.
typedef struct parabiont_verifier parabiont_verifier;

// Gathers the policies, keys and clock of a verifier.
typedef struct parabiont_verifier_builder parabiont_verifier_builder;

// Borrowed UTF-8. From the library it is never NULL, and `ptr[len]` is a NUL.
typedef struct {
  // The first byte.
  const char *ptr;
  // The length in bytes, without the trailing NUL.
  size_t len;
} parabiont_str;

// PARABIONT_OK, or the class of a failure.
typedef int32_t parabiont_status;

// One item. Its strings live as long as the capsule.
typedef struct {
  // Unique within the capsule.
  parabiont_str id;
  // fact, decision, task or constraint.
  parabiont_str kind;
  // What it is about.
  parabiont_str topic;
  // The text, which can hold NULs.
  parabiont_str text;
} parabiont_item;

// An item that was left out. Its strings live as long as the parabiont_packed.
typedef struct {
  // The item's id.
  parabiont_str id;
  // not-reviewed, changed-since-review, topic-not-allowed, kind-not-allowed, missing-label,
  // denied-label, too-long, sensitive, credential or hidden-text.
  parabiont_str reason;
} parabiont_withheld;

#if defined(PARABIONT_HAS_STORE)
// A revocation that has been synced to disk.
typedef struct {
  // Whether the store knew the id. If not it is blocked all the same, but check for a typo.
  bool seen;
  // Whether a long reader still holds the text in the log. The next write or open removes it.
  bool erasure_pending;
} parabiont_revocation;
#endif

// Success.
#define PARABIONT_OK 0

// Checked; the answer is no.
#define PARABIONT_REFUSED 1

// Your own argument, file or key is wrong.
#define PARABIONT_INVALID 2

// Looked for, and not there.
#define PARABIONT_ABSENT 3

// The looking failed. This opens nothing.
#define PARABIONT_UNKNOWN 4

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The buffer's text.
parabiont_str parabiont_buffer_str(const parabiont_buffer *buffer);

// Frees a buffer.
void parabiont_buffer_free(parabiont_buffer *buffer);

// The bond's id.
parabiont_str parabiont_capsule_bond_id(const parabiont_capsule *capsule);

// The name under which the signing key is trusted, or else that key's fingerprint.
parabiont_str parabiont_capsule_issuer(const parabiont_capsule *capsule);

// The fingerprint of the signing key.
parabiont_str parabiont_capsule_key(const parabiont_capsule *capsule);

// Whom it is for.
parabiont_str parabiont_capsule_audience(const parabiont_capsule *capsule);

// What it is for.
parabiont_str parabiont_capsule_purpose(const parabiont_capsule *capsule);

// The digest of the policy that it was packed and verified under.
parabiont_str parabiont_capsule_policy_digest(const parabiont_capsule *capsule);

// When it was packed.
int64_t parabiont_capsule_issued_at(const parabiont_capsule *capsule);

// When its lease ends.
int64_t parabiont_capsule_expires_at(const parabiont_capsule *capsule);

// How many items it has: 1 to 500.
size_t parabiont_capsule_item_count(const parabiont_capsule *capsule);

// One item, counting from 0.
PARABIONT_MUST_USE
parabiont_status parabiont_capsule_item(const parabiont_capsule *capsule,
                                        size_t index,
                                        parabiont_item *out,
                                        parabiont_error **err);

// For bindings, everything in one call: bond id, issuer, key, audience, purpose, policy digest, issued_at
// and expires_at, then the id, kind, topic and text of each item. The two bytes 00 FF, which UTF-8 never
// holds, stand between fields.
parabiont_str parabiont_capsule_fields(const parabiont_capsule *capsule);

// The canonical JSON: the very bytes that the signature was checked over.
parabiont_str parabiont_capsule_json(const parabiont_capsule *capsule);

// Gives the policy that it was verified under, as for parabiont_policy_check_tool.
PARABIONT_MUST_USE
parabiont_status parabiont_capsule_policy(const parabiont_capsule *capsule,
                                          parabiont_policy **out,
                                          parabiont_error **err);

// Gives a block of text for a prompt, not as JSON, in at most `max_bytes` (SIZE_MAX for no limit). Items
// that do not fit are left out from the end: the block says how many, and so does `omitted` unless it is
// NULL. The block marks where the context ends; it cannot stop a model from obeying the text.
PARABIONT_MUST_USE
parabiont_status parabiont_capsule_render(const parabiont_capsule *capsule,
                                          size_t max_bytes,
                                          size_t *omitted,
                                          parabiont_buffer **out,
                                          parabiont_error **err);

// Frees a capsule.
void parabiont_capsule_free(parabiont_capsule *capsule);

// The stable reason code, such as "expired". It lives as long as the error.
const char *parabiont_error_reason(const parabiont_error *err);

// The progress state that verification did not reach, such as "policy-verified", or "".
const char *parabiont_error_stopped_at(const parabiont_error *err);

// The cause and the fix, in one line that holds no item text, secret or control character.
const char *parabiont_error_message(const parabiont_error *err);

// {verification_state, stopped_at, reason, message}, with such details as apply: withheld, recorded,
// decision_ref, bond_id, receipt, successor, revoked_by, signature_halves, segment, first_bad.
parabiont_str parabiont_error_json(const parabiont_error *err);

// Frees an error.
void parabiont_error_free(parabiont_error *err);

// Makes an issuer that signs with `key`.
PARABIONT_MUST_USE
parabiont_status parabiont_issuer_new(const parabiont_policy *policy,
                                      const parabiont_private_key *key,
                                      parabiont_issuer **out,
                                      parabiont_error **err);

// Signs the items of a candidate that both the review and the policy let through. Options: {bond_id?,
// now?, strict?, updates?, rotation?}. With strict, withholding an approved item fails. updates holds, as a
// string, any envelope or parcel of the line whose text this one replaces; rotation says that this issuer's
// earlier key signed that. After a failure, parabiont_error_json lists what was withheld.
PARABIONT_MUST_USE
parabiont_status parabiont_issuer_pack(const parabiont_issuer *issuer,
                                       const char *candidate,
                                       size_t candidate_len,
                                       const char *review,
                                       size_t review_len,
                                       const char *options,
                                       size_t options_len,
                                       parabiont_packed **out,
                                       parabiont_error **err);

// Seals a manifest around an envelope that this issuer packed. Options: {priority?, renews?, fork_of?};
// the last two hold an earlier envelope or parcel as a string.
// Result: {parcel, bond_id, line, generation, expires_at}.
PARABIONT_MUST_USE
parabiont_status parabiont_issuer_parcel(const parabiont_issuer *issuer,
                                         const char *envelope,
                                         size_t envelope_len,
                                         const char *options,
                                         size_t options_len,
                                         parabiont_buffer **out,
                                         parabiont_error **err);

// Puts the items of an envelope or parcel on a new lease. Options: {now?}. Result: as for
// parabiont_issuer_parcel.
PARABIONT_MUST_USE
parabiont_status parabiont_issuer_renew(const parabiont_issuer *issuer,
                                        const char *previous,
                                        size_t previous_len,
                                        const char *options,
                                        size_t options_len,
                                        parabiont_buffer **out,
                                        parabiont_error **err);

// Gives the signed notice that closes the whole line of an envelope or parcel. Options: {now?, rotation?};
// rotation says that this issuer's earlier key signed the object.
PARABIONT_MUST_USE
parabiont_status parabiont_issuer_notice(const parabiont_issuer *issuer,
                                         const char *object,
                                         size_t object_len,
                                         const char *options,
                                         size_t options_len,
                                         parabiont_buffer **out,
                                         parabiont_error **err);

// Frees an issuer.
void parabiont_issuer_free(parabiont_issuer *issuer);

// The envelope, to be sent.
parabiont_str parabiont_packed_envelope(const parabiont_packed *packed);

// The id under which a receiver records it.
parabiont_str parabiont_packed_bond_id(const parabiont_packed *packed);

// When its lease ends.
int64_t parabiont_packed_expires_at(const parabiont_packed *packed);

// How many items were left out.
size_t parabiont_packed_withheld_count(const parabiont_packed *packed);

// One of the items that were left out, counting from 0.
PARABIONT_MUST_USE
parabiont_status parabiont_packed_withheld(const parabiont_packed *packed,
                                           size_t index,
                                           parabiont_withheld *out,
                                           parabiont_error **err);

// Frees the result of packing.
void parabiont_packed_free(parabiont_packed *packed);

// Makes a new key from the system's random source.
PARABIONT_MUST_USE
parabiont_status parabiont_private_key_generate(parabiont_private_key **out,
                                                parabiont_error **err);

// Reads PKCS#8 PEM.
PARABIONT_MUST_USE
parabiont_status parabiont_private_key_parse(const char *pem,
                                             size_t len,
                                             parabiont_private_key **out,
                                             parabiont_error **err);

// Reads a file of PKCS#8 PEM.
PARABIONT_MUST_USE
parabiont_status parabiont_private_key_load(const char *file,
                                            size_t len,
                                            parabiont_private_key **out,
                                            parabiont_error **err);

// Takes a 32-byte seed, or 64 bytes: the seed and then its public key.
PARABIONT_MUST_USE
parabiont_status parabiont_private_key_from_raw(const uint8_t *raw,
                                                size_t len,
                                                parabiont_private_key **out,
                                                parabiont_error **err);

// Gives the public half.
PARABIONT_MUST_USE
parabiont_status parabiont_private_key_public_key(const parabiont_private_key *key,
                                                  parabiont_public_key **out,
                                                  parabiont_error **err);

// Gives the secret as PKCS#8 PEM, not as JSON. Freeing the buffer wipes it.
PARABIONT_MUST_USE
parabiont_status parabiont_private_key_to_pem(const parabiont_private_key *key,
                                              parabiont_buffer **out,
                                              parabiont_error **err);

// Writes issuer.pem and issuer.pub.pem into a folder, with mode 0600, never overwriting.
// Result: {private_key, public_key, fingerprint}.
PARABIONT_MUST_USE
parabiont_status parabiont_private_key_save(const parabiont_private_key *key,
                                            const char *folder,
                                            size_t len,
                                            parabiont_buffer **out,
                                            parabiont_error **err);

// Frees a private key.
void parabiont_private_key_free(parabiont_private_key *key);

// Reads SPKI PEM.
PARABIONT_MUST_USE
parabiont_status parabiont_public_key_parse(const char *pem,
                                            size_t len,
                                            parabiont_public_key **out,
                                            parabiont_error **err);

// Reads a file of SPKI PEM.
PARABIONT_MUST_USE
parabiont_status parabiont_public_key_load(const char *file,
                                           size_t len,
                                           parabiont_public_key **out,
                                           parabiont_error **err);

// Takes the 32 bytes of a public key.
PARABIONT_MUST_USE
parabiont_status parabiont_public_key_from_raw(const uint8_t *raw,
                                               size_t len,
                                               parabiont_public_key **out,
                                               parabiont_error **err);

// Gives SPKI PEM, not as JSON.
PARABIONT_MUST_USE
parabiont_status parabiont_public_key_to_pem(const parabiont_public_key *key,
                                             parabiont_buffer **out,
                                             parabiont_error **err);

// Gives the SHA-256 of the key as 64 hex digits, not as JSON.
PARABIONT_MUST_USE
parabiont_status parabiont_public_key_fingerprint(const parabiont_public_key *key,
                                                  parabiont_buffer **out,
                                                  parabiont_error **err);

// Checks a receipt against the receiver's key, offline.
// Result: {decision_ref, decision, reason, bond_id, content_digest, issued_at, head: {seq, hash}}.
PARABIONT_MUST_USE
parabiont_status parabiont_public_key_verify_receipt(const parabiont_public_key *key,
                                                     const char *receipt,
                                                     size_t len,
                                                     parabiont_buffer **out,
                                                     parabiont_error **err);

// Frees a public key.
void parabiont_public_key_free(parabiont_public_key *key);

// The PARABIONT_ABI of the library that is loaded.
uint32_t parabiont_abi(void);

// The release of the library that is loaded, such as "0.1.0".
const char *parabiont_version(void);

// The PARABIONT_FEATURE_ bits of the library that is loaded.
uint32_t parabiont_features(void);

// Approves items of a candidate as they now stand, and gives the review for parabiont_issuer_pack.
// Options: {ids: [item id]}.
PARABIONT_MUST_USE
parabiont_status parabiont_review_approve(const char *candidate,
                                          size_t candidate_len,
                                          const char *options,
                                          size_t options_len,
                                          parabiont_buffer **out,
                                          parabiont_error **err);

// Gives text back, not as JSON, with each invisible character written as <U+001B>: for reviewers and
// terminals.
PARABIONT_MUST_USE
parabiont_status parabiont_visible(const char *input,
                                   size_t len,
                                   parabiont_buffer **out,
                                   parabiont_error **err);

// Gives a commented policy in YAML, to be edited. Options: {audience, purpose}.
PARABIONT_MUST_USE
parabiont_status parabiont_policy_starter(const char *options,
                                          size_t options_len,
                                          parabiont_buffer **out,
                                          parabiont_error **err);

// Gives a JSON Schema. Options: {kind?}, one of capsule (the default), envelope, candidate, review,
// policy, parcel, notice, receipt, relationship, ending, attestation.
PARABIONT_MUST_USE
parabiont_status parabiont_schema(const char *options,
                                  size_t options_len,
                                  parabiont_buffer **out,
                                  parabiont_error **err);

// Reads any signed object without a key. Nothing is checked, and the result says so: {verification_state:
// "unknown", stopped_at, reason, message, object_type, name, content_digest, internally_consistent,
// claimed}.
PARABIONT_MUST_USE
parabiont_status parabiont_inspect(const char *object,
                                   size_t len,
                                   parabiont_buffer **out,
                                   parabiont_error **err);

// Checks and splits a surface name. Result: {name, time, context, profile, priority, extension,
// preferred}.
PARABIONT_MUST_USE
parabiont_status parabiont_surface_parse(const char *name,
                                         size_t len,
                                         parabiont_buffer **out,
                                         parabiont_error **err);

// Checks and joins a surface name. Options: {time, context, profile, priority, extension?}. Result: as
// above.
PARABIONT_MUST_USE
parabiont_status parabiont_surface_build(const char *options,
                                         size_t options_len,
                                         parabiont_buffer **out,
                                         parabiont_error **err);

// Puts a fresh signed object into a folder, whole or not at all. Options: {priority?, from_agent?, now?}.
// Result: the notification, {from_agent, to_agent, poll_type, metadata: {envelope_name, envelope_ref,
// schema, verification_state}}.
PARABIONT_MUST_USE
parabiont_status parabiont_publish(const char *object,
                                   size_t object_len,
                                   const char *folder,
                                   size_t folder_len,
                                   const char *options,
                                   size_t options_len,
                                   parabiont_buffer **out,
                                   parabiont_error **err);

#if defined(PARABIONT_HAS_STORE)
// Says what a start would choose now, and uses nothing up. `identity` may be NULL. Options: {name}.
// Result: {branch, reason, head}; the branches are resume, reseed and no-identity.
PARABIONT_MUST_USE
parabiont_status parabiont_node_plan(const parabiont_store *store,
                                     const parabiont_private_key *identity,
                                     const char *options,
                                     size_t options_len,
                                     parabiont_buffer **out,
                                     parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Takes the name, chooses between resume and reseed, and records the choice. `identity` is the account
// key, and may be NULL. Options: {name}.
PARABIONT_MUST_USE
parabiont_status parabiont_node_start(const parabiont_store *store,
                                      const parabiont_private_key *identity,
                                      const char *options,
                                      size_t options_len,
                                      parabiont_node **out,
                                      parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Gives the receipt of this run's start: {branch, reason, head, decision_ref, runtime_id, epoch}.
PARABIONT_MUST_USE
parabiont_status parabiont_node_started(const parabiont_node *node,
                                        parabiont_buffer **out,
                                        parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Attests this runtime for every surviving relationship. Options: {seconds?}: 3600 by default, 86400 at
// most.
// Result: {refreshed: [{relationship_id, attestation, expires_at}], skipped: [{relationship_id, reason}],
// refused: [the same]}.
PARABIONT_MUST_USE
parabiont_status parabiont_node_attest(const parabiont_node *node,
                                       const char *options,
                                       size_t options_len,
                                       parabiont_buffer **out,
                                       parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Gives an issuer that packs with the account key and seals its parcels as this runtime. Options:
// {relationship_id}.
PARABIONT_MUST_USE
parabiont_status parabiont_node_issuer(const parabiont_node *node,
                                       const parabiont_policy *policy,
                                       const char *options,
                                       size_t options_len,
                                       parabiont_issuer **out,
                                       parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Records a graceful close and gives up the name. Doing it again is harmless.
PARABIONT_MUST_USE parabiont_status parabiont_node_close(const parabiont_node *node, parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Frees a node. Without parabiont_node_close this counts as a crash, and the next start reseeds.
void parabiont_node_free(parabiont_node *node);
#endif

// Reads a policy in YAML or JSON.
PARABIONT_MUST_USE
parabiont_status parabiont_policy_parse(const char *doc,
                                        size_t len,
                                        parabiont_policy **out,
                                        parabiont_error **err);

// Reads a policy file.
PARABIONT_MUST_USE
parabiont_status parabiont_policy_load(const char *file,
                                       size_t len,
                                       parabiont_policy **out,
                                       parabiont_error **err);

// Result: {digest, policy_id, audience, purpose, lease_seconds}.
PARABIONT_MUST_USE
parabiont_status parabiont_policy_describe(const parabiont_policy *policy,
                                           parabiont_buffer **out,
                                           parabiont_error **err);

// Succeeds if the policy allows a tool call, and else refuses as "tool-denied". Options: {tool, bytes,
// path?}.
PARABIONT_MUST_USE
parabiont_status parabiont_policy_check_tool(const parabiont_policy *policy,
                                             const char *options,
                                             size_t options_len,
                                             parabiont_error **err);

// Says what packing would send and withhold, without a key. Options: {strict?}.
// Result: {items: [item id], withheld: [{id, reason}]}.
PARABIONT_MUST_USE
parabiont_status parabiont_policy_select(const parabiont_policy *policy,
                                         const char *candidate,
                                         size_t candidate_len,
                                         const char *review,
                                         size_t review_len,
                                         const char *options,
                                         size_t options_len,
                                         parabiont_buffer **out,
                                         parabiont_error **err);

// Frees a policy.
void parabiont_policy_free(parabiont_policy *policy);

#if defined(PARABIONT_HAS_STORE)
// Makes a receiver that goes by the verifier's keys, policies and clock. `identity` is usually NULL; with
// its own account key a receiver signs receipts and can relate. Options: {require_receipts?}.
PARABIONT_MUST_USE
parabiont_status parabiont_receiver_new(const parabiont_verifier *v,
                                        const parabiont_store *store,
                                        const parabiont_private_key *identity,
                                        const char *options,
                                        size_t options_len,
                                        parabiont_receiver **out,
                                        parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Verifies any signed object and records it; an envelope or parcel becomes a bond. Only the reason
// "replay" means that it had arrived before. Options: {name?, notification?}, which can only send it to
// triage.
PARABIONT_MUST_USE
parabiont_status parabiont_receiver_accept(const parabiont_receiver *receiver,
                                           const char *object,
                                           size_t object_len,
                                           const char *options,
                                           size_t options_len,
                                           parabiont_decision **out,
                                           parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Checks that a bond is not closed, and verifies it under the present clock, keys and policy. With
// `latest`, any id of a line gives its current capsule. It writes nothing.
PARABIONT_MUST_USE
parabiont_status parabiont_receiver_read(const parabiont_receiver *receiver,
                                         const char *bond_id,
                                         size_t len,
                                         bool latest,
                                         parabiont_capsule **out,
                                         parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Reads a bond, and records the decision to hand it to a model. `decision_ref` gets that decision's
// reference, not as JSON, for parabiont_store_record_outcome. Options: {bond_id?, newest?, latest?,
// consumer?}; give either bond_id, or newest for the live bond that was accepted last.
PARABIONT_MUST_USE
parabiont_status parabiont_receiver_hand_over(const parabiont_receiver *receiver,
                                              const char *options,
                                              size_t options_len,
                                              parabiont_buffer **decision_ref,
                                              parabiont_capsule **out,
                                              parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Accepts `count` objects in order, with one sync for every 128. Result: a list with {decision} or {error} for
// each, shaped like parabiont_decision_json and parabiont_error_json.
PARABIONT_MUST_USE
parabiont_status parabiont_receiver_accept_batch(const parabiont_receiver *receiver,
                                                 const parabiont_str *objects,
                                                 size_t count,
                                                 parabiont_buffer **out,
                                                 parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Decides the files of a delivery folder. To watch one, call this in a loop with wait_ms.
// Options: {retry?, wait_ms?, notification?, after?, limit?}.
// Items: {name, fate, decision, error}; the fates are removed, set-aside and left.
PARABIONT_MUST_USE
parabiont_status parabiont_receiver_receive(const parabiont_receiver *receiver,
                                            const char *folder,
                                            size_t folder_len,
                                            const char *options,
                                            size_t options_len,
                                            parabiont_buffer **out,
                                            parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Answers an open question; a yes runs all of accept again. Options: {decision_ref, yes}.
// Result: as parabiont_decision_json after a yes, and null after a no.
PARABIONT_MUST_USE
parabiont_status parabiont_receiver_answer(const parabiont_receiver *receiver,
                                           const char *options,
                                           size_t options_len,
                                           parabiont_buffer **out,
                                           parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Gives the signed offer of a relationship to a trusted peer. Options: {surfaces: ["PURPOSE.AUDIENCE"]}.
PARABIONT_MUST_USE
parabiont_status parabiont_receiver_offer(const parabiont_receiver *receiver,
                                          const parabiont_public_key *peer,
                                          const char *options,
                                          size_t options_len,
                                          parabiont_buffer **out,
                                          parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Agrees to a peer's offer or ending, records that, and gives the signed object for the peer to accept.
PARABIONT_MUST_USE
parabiont_status parabiont_receiver_countersign(const parabiont_receiver *receiver,
                                                const char *object,
                                                size_t len,
                                                parabiont_buffer **out,
                                                parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Ends a relationship and its bonds at once, and gives the signed ending for the peer to accept or
// countersign. Options: {relationship_id}.
PARABIONT_MUST_USE
parabiont_status parabiont_receiver_end_relationship(const parabiont_receiver *receiver,
                                                     const char *options,
                                                     size_t options_len,
                                                     parabiont_buffer **out,
                                                     parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Frees a receiver.
void parabiont_receiver_free(parabiont_receiver *receiver);
#endif

#if defined(PARABIONT_HAS_STORE)
// The bond that the object makes or concerns; empty for a relationship or an attestation.
parabiont_str parabiont_decision_bond_id(const parabiont_decision *decision);
#endif

#if defined(PARABIONT_HAS_STORE)
// The decision's reference in the history.
parabiont_str parabiont_decision_ref(const parabiont_decision *decision);
#endif

#if defined(PARABIONT_HAS_STORE)
// {verification_state, decision, decision_ref, object_type, bond_id, items, seen, receipt}. For a notice, seen
// says whether the store knew its line.
parabiont_str parabiont_decision_json(const parabiont_decision *decision);
#endif

#if defined(PARABIONT_HAS_STORE)
// Frees a decision.
void parabiont_decision_free(parabiont_decision *decision);
#endif

#if defined(PARABIONT_HAS_STORE)
// Opens the store at a path, or at a postgres:// URL in a build that has that engine. Where there is none
// it is PARABIONT_ABSENT, unless `create` is true.
PARABIONT_MUST_USE
parabiont_status parabiont_store_open(const char *location,
                                      size_t len,
                                      bool create,
                                      parabiont_store **out,
                                      parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Gives a store that is opened at its first use, and made only by a node's start or by the arrival of a
// valid capsule that starts a line. So a mistyped location cannot swallow a withdrawal.
PARABIONT_MUST_USE
parabiont_status parabiont_store_on_demand(const char *location,
                                           size_t len,
                                           parabiont_store **out,
                                           parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Gives another handle of the same store, whose clock is fixed. A receiver goes by its verifier's instead.
PARABIONT_MUST_USE
parabiont_status parabiont_store_at(const parabiont_store *store,
                                    int64_t now,
                                    parabiont_store **out,
                                    parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Closes a bond and its whole line for good, and erases the text. Doing it again is harmless.
PARABIONT_MUST_USE
parabiont_status parabiont_store_revoke(const parabiont_store *store,
                                        const char *bond_id,
                                        size_t len,
                                        parabiont_revocation *out,
                                        parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Closes every bond that a key has signed or ever will, and erases their text. Options: {fingerprint?,
// issuer?, dry_run?}; give either a key's fingerprint, or an issuer's name for all of its keys.
// Result: {seen, erasure, keys, issuer, erased}; erasure is "done" or "pending".
PARABIONT_MUST_USE
parabiont_status parabiont_store_revoke_key(const parabiont_store *store,
                                            const char *options,
                                            size_t options_len,
                                            parabiont_buffer **out,
                                            parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Lists bonds in the order of their acceptance. Options: {state?, issuer?, purpose?, after?, limit?}.
// Items: {bond_id, state, issuer, key, audience, purpose, issued_at, expires_at, items, line, generation,
// revision, decision_ref}. The states are live, expired, superseded, revoked, issuer-revoked,
// relationship-ended and unknown.
PARABIONT_MUST_USE
parabiont_status parabiont_store_bonds(const parabiont_store *store,
                                       const char *options,
                                       size_t options_len,
                                       parabiont_buffer **out,
                                       parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Gives the live bond that was accepted last, as one such item. Options: {issuer?, purpose?}.
PARABIONT_MUST_USE
parabiont_status parabiont_store_newest(const parabiont_store *store,
                                        const char *options,
                                        size_t options_len,
                                        parabiont_buffer **out,
                                        parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Frees a store handle. Everything that succeeded is on disk already.
void parabiont_store_free(parabiont_store *store);
#endif

#if defined(PARABIONT_HAS_STORE)
// Looks a decision up. Options: {decision_ref}.
// Result: {decision_ref, decision, reason, bond_id, content_digest, issued_at, head, outcome,
// receipt_state, receipt, receipt_attempt: {state, owner, reason, is_not}, statement}.
PARABIONT_MUST_USE
parabiont_status parabiont_store_decision(const parabiont_store *store,
                                          const char *options,
                                          size_t options_len,
                                          parabiont_buffer **out,
                                          parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Records what came of a hand-over. Options: {decision_ref, outcome}, the last "executed", "failed" or
// "never". Result: as for parabiont_store_decision.
PARABIONT_MUST_USE
parabiont_status parabiont_store_record_outcome(const parabiont_store *store,
                                                const char *options,
                                                size_t options_len,
                                                parabiont_buffer **out,
                                                parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Attaches an outside minter's Ed25519 signature of a decision's statement as its receipt. Options:
// {decision_ref, signature}, the last in base64. Result: as for parabiont_store_decision.
PARABIONT_MUST_USE
parabiont_status parabiont_store_attach_receipt(const parabiont_store *store,
                                                const parabiont_public_key *minter,
                                                const char *options,
                                                size_t options_len,
                                                parabiont_buffer **out,
                                                parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Records that a minter refused to make a receipt. Options: {decision_ref, reason, owner?}; give owner
// only if the refusal names it. Result: as for parabiont_store_decision.
PARABIONT_MUST_USE
parabiont_status parabiont_store_refuse_receipt(const parabiont_store *store,
                                                const char *options,
                                                size_t options_len,
                                                parabiont_buffer **out,
                                                parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Lists the questions that wait for an answer, by bond id. Options: {all?, after?, limit?}.
// Items: {decision_ref, state, bond_id, issuer, disagreements, claimed_name, claimed_schema, asked_at,
// expires_at}.
PARABIONT_MUST_USE
parabiont_status parabiont_store_questions(const parabiont_store *store,
                                           const char *options,
                                           size_t options_len,
                                           parabiont_buffer **out,
                                           parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Records whether the channel to whoever should answer a question responded; silence escalates it.
// Options: {decision_ref, channel, answered}. Result: the question.
PARABIONT_MUST_USE
parabiont_status parabiont_store_report_probe(const parabiont_store *store,
                                              const char *options,
                                              size_t options_len,
                                              parabiont_buffer **out,
                                              parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Lists the timeline. Options: {bond_id?, lenient?, after?, limit?}; lenient labels damage instead of
// failing.
// Items: {seq, at, summary, outcome, damage, record}.
PARABIONT_MUST_USE
parabiont_status parabiont_store_history(const parabiont_store *store,
                                         const char *options,
                                         size_t options_len,
                                         parabiont_buffer **out,
                                         parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Checks the whole history, and that it passes through a head kept elsewhere. Options: {head?: {seq,
// hash}}.
// Result: {history: "clean", head}. Damage is PARABIONT_UNKNOWN, with the detail first_bad.
PARABIONT_MUST_USE
parabiont_status parabiont_store_verify_history(const parabiont_store *store,
                                                const char *options,
                                                size_t options_len,
                                                parabiont_buffer **out,
                                                parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Writes the history to a new file as JSON Lines. Options: {to}. Result: {history: "clean", head}.
PARABIONT_MUST_USE
parabiont_status parabiont_store_export_history(const parabiont_store *store,
                                                const char *options,
                                                size_t options_len,
                                                parabiont_buffer **out,
                                                parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Checks an exported history without its store. Options: {path, head?}. Result: {history: "clean", head}.
PARABIONT_MUST_USE
parabiont_status parabiont_verify_export(const char *options,
                                         size_t options_len,
                                         parabiont_buffer **out,
                                         parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Lists the refusal records that are outside the chain. Options: {after?, limit?}. The result also has
// kept and dropped, the count of those that came after the log was full.
PARABIONT_MUST_USE
parabiont_status parabiont_store_refusals(const parabiont_store *store,
                                          const char *options,
                                          size_t options_len,
                                          parabiont_buffer **out,
                                          parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Says what this build records, keeps apart and leaves out.
// Result: {version, engines, records: [{kind, consumer}], never_merged: [{of, states}], left_out}.
PARABIONT_MUST_USE parabiont_status parabiont_capabilities(parabiont_buffer **out, parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// parabiont_publish, to every folder that a handoff has taken the line to. Result: a list of
// notifications.
PARABIONT_MUST_USE
parabiont_status parabiont_store_publish(const parabiont_store *store,
                                         const char *object,
                                         size_t object_len,
                                         const char *folder,
                                         size_t folder_len,
                                         const char *options,
                                         size_t options_len,
                                         parabiont_buffer **out,
                                         parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Opens a handoff window on the first call; on a call after it has lapsed, moves the object if it is still
// unclaimed. Options: {folder, name, window_seconds, to, preserved: [word]}.
// Result: {state, lapses_at, notification}; the states are waiting, claimed and moved.
PARABIONT_MUST_USE
parabiont_status parabiont_store_hand_off(const parabiont_store *store,
                                          const char *options,
                                          size_t options_len,
                                          parabiont_buffer **out,
                                          parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Lists relationships. Options: {after?, limit?}. Items: {relationship_id, state, account, peer, surfaces,
// object}.
PARABIONT_MUST_USE
parabiont_status parabiont_store_relationships(const parabiont_store *store,
                                               const char *options,
                                               size_t options_len,
                                               parabiont_buffer **out,
                                               parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Ends a relationship and its bonds from this side alone, with no key. Options: {relationship_id}. Result:
// the relationship.
PARABIONT_MUST_USE
parabiont_status parabiont_store_abandon_relationship(const parabiont_store *store,
                                                      const char *options,
                                                      size_t options_len,
                                                      parabiont_buffer **out,
                                                      parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Takes bare envelopes again from an issuer that a relationship made parcel-only. Options: {issuer}.
PARABIONT_MUST_USE
parabiont_status parabiont_store_allow_envelopes(const parabiont_store *store,
                                                 const char *options,
                                                 size_t options_len,
                                                 parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Erases the text of expired and closed bonds. Options: {dry_run?}. Result: {erased, erasure}.
PARABIONT_MUST_USE
parabiont_status parabiont_store_prune(const parabiont_store *store,
                                       const char *options,
                                       size_t options_len,
                                       parabiont_buffer **out,
                                       parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Removes expired objects and week-old junk from a delivery folder's refused/. Options: {folder, dry_run?}.
// Result: {removed}.
PARABIONT_MUST_USE
parabiont_status parabiont_store_prune_folder(const parabiont_store *store,
                                              const char *options,
                                              size_t options_len,
                                              parabiont_buffer **out,
                                              parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Writes a checked copy to a new SQLite file while the store is in use. Options: {to}. Result: {history:
// "clean", head}.
PARABIONT_MUST_USE
parabiont_status parabiont_store_backup(const parabiont_store *store,
                                        const char *options,
                                        size_t options_len,
                                        parabiont_buffer **out,
                                        parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Rebuilds another store from this one, a backup, undoing none of its closures. Options: {location, merge?}.
// Result: {backup, carried, unreadable, had_live_store, erasure}.
PARABIONT_MUST_USE
parabiont_status parabiont_store_restore_to(const parabiont_store *store,
                                            const char *options,
                                            size_t options_len,
                                            parabiont_buffer **out,
                                            parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Retires this store and moves it, history intact, to a location that has none, such as a postgres://
// URL. Calling it again finishes a move that was broken off. Options: {location}.
// Result: {history: "clean", head}.
PARABIONT_MUST_USE
parabiont_status parabiont_store_move_to(const parabiont_store *store,
                                         const char *options,
                                         size_t options_len,
                                         parabiont_buffer **out,
                                         parabiont_error **err);
#endif

#if defined(PARABIONT_HAS_STORE)
// Puts the store back into service after a move that was broken off. Options: {}.
// Result: {history: "clean", head}.
PARABIONT_MUST_USE
parabiont_status parabiont_store_undo_move(const parabiont_store *store,
                                           const char *options,
                                           size_t options_len,
                                           parabiont_buffer **out,
                                           parabiont_error **err);
#endif

// Makes a verifier of one policy and one key. For more, use a parabiont_verifier_builder.
PARABIONT_MUST_USE
parabiont_status parabiont_verifier_new(const parabiont_policy *policy,
                                        const parabiont_public_key *key,
                                        parabiont_verifier **out,
                                        parabiont_error **err);

// Checks an envelope or parcel: signature, time and policy. Revocations are a receiver's business.
PARABIONT_MUST_USE
parabiont_status parabiont_verifier_verify(const parabiont_verifier *v,
                                           const char *envelope,
                                           size_t len,
                                           parabiont_capsule **out,
                                           parabiont_error **err);

// The same, at the time `now`.
PARABIONT_MUST_USE
parabiont_status parabiont_verifier_verify_at(const parabiont_verifier *v,
                                              const char *envelope,
                                              size_t len,
                                              int64_t now,
                                              parabiont_capsule **out,
                                              parabiont_error **err);

// Frees a verifier.
void parabiont_verifier_free(parabiont_verifier *v);

// Makes an empty builder.
PARABIONT_MUST_USE
parabiont_status parabiont_verifier_builder_new(parabiont_verifier_builder **out,
                                                parabiont_error **err);

// Adds a policy for every issuer that has none of its own. A capsule is judged by the one whose digest it
// names.
PARABIONT_MUST_USE
parabiont_status parabiont_verifier_builder_policy(const parabiont_verifier_builder *builder,
                                                   const parabiont_policy *policy,
                                                   parabiont_error **err);

// Gives one issuer, by its name or its key's fingerprint, a policy of its own. That issuer may then sign
// only under its own policies.
PARABIONT_MUST_USE
parabiont_status parabiont_verifier_builder_issuer_policy(const parabiont_verifier_builder *builder,
                                                          const char *name,
                                                          size_t len,
                                                          const parabiont_policy *policy,
                                                          parabiont_error **err);

// Trusts a key as an issuer of its own, known by its fingerprint.
PARABIONT_MUST_USE
parabiont_status parabiont_verifier_builder_key(const parabiont_verifier_builder *builder,
                                                const parabiont_public_key *key,
                                                parabiont_error **err);

// Trusts a key under a name. Several keys under one name are one issuer, which gives rotation.
PARABIONT_MUST_USE
parabiont_status parabiont_verifier_builder_issuer(const parabiont_verifier_builder *builder,
                                                   const char *name,
                                                   size_t len,
                                                   const parabiont_public_key *key,
                                                   parabiont_error **err);

// Lets the sender's clock run this many seconds ahead. It never lengthens a lease.
PARABIONT_MUST_USE
parabiont_status parabiont_verifier_builder_leeway(const parabiont_verifier_builder *builder,
                                                   uint32_t seconds,
                                                   parabiont_error **err);

// Fixes the clock, for the verifier and for any receiver made from it.
PARABIONT_MUST_USE
parabiont_status parabiont_verifier_builder_clock(const parabiont_verifier_builder *builder,
                                                  int64_t now,
                                                  parabiont_error **err);

// Builds a verifier, which needs at least one policy and 1 to 256 keys. The builder is still yours to
// free.
PARABIONT_MUST_USE
parabiont_status parabiont_verifier_builder_build(const parabiont_verifier_builder *builder,
                                                  parabiont_verifier **out,
                                                  parabiont_error **err);

// Frees a builder.
void parabiont_verifier_builder_free(parabiont_verifier_builder *builder);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PARABIONT_H */
