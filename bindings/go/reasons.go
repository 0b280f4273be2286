package parabiont

// A Reason says why a call failed, and can be given to errors.Is. The spellings are stable; later
// versions may add more.
type Reason string

// The reasons of [ErrRefused].
const (
	// The object is over 64 MiB.
	ReasonTooLarge Reason = "too-large"
	// The bytes are not one JSON document.
	ReasonMalformedJSON Reason = "malformed-json"
	// The document is not exactly a capsule and a signature.
	ReasonEnvelopeShape Reason = "envelope-shape"
	// A field of the capsule is missing, unknown, repeated or ill-formed.
	ReasonCapsuleSchema Reason = "capsule-schema"
	// A signed object other than an envelope is ill-formed, or is of a type that this call does not take.
	ReasonObjectSchema Reason = "object-schema"
	// The signature is not 64 bytes in padded standard base64.
	ReasonSignatureEncoding Reason = "signature-encoding"
	// No trusted key signed this content.
	ReasonBadSignature Reason = "bad-signature"
	// A parcel's manifest does not describe the envelope inside it.
	ReasonManifestMismatch Reason = "manifest-mismatch"
	// Its issuer may not sign under that policy here.
	ReasonPolicyNotPermitted Reason = "policy-not-permitted"
	// It was issued later than this clock reads.
	ReasonNotYetValid Reason = "not-yet-valid"
	// Its lease has ended.
	ReasonExpired Reason = "expired"
	// Its lease is longer than the policy allows.
	ReasonLeaseTooLong Reason = "lease-too-long"
	// It is meant for another audience.
	ReasonAudienceMismatch Reason = "audience-mismatch"
	// It is meant for another purpose.
	ReasonPurposeMismatch Reason = "purpose-mismatch"
	// It was packed under a policy that this receiver does not hold.
	ReasonPolicyMismatch Reason = "policy-mismatch"
	// The receiver's policy denies one of its items.
	ReasonItemDenied Reason = "item-denied"
	// It has more items than the policy allows, or repeats an item id.
	ReasonStateDiffers Reason = "state-differs"
	// The key that signed it has been revoked.
	ReasonIssuerRevoked Reason = "issuer-revoked"
	// The bond or its line has been revoked.
	ReasonRevoked Reason = "revoked"
	// A renewal or an update has replaced it.
	ReasonSuperseded Reason = "superseded"
	// It has already arrived; DecisionRef names the first decision.
	ReasonReplay Reason = "replay"
	// Its id already belongs to other content.
	ReasonBondConflict Reason = "bond-conflict"
	// It renews, updates or withdraws a line that belongs to another issuer.
	ReasonOtherIssuer Reason = "other-issuer"
	// It is held as an open question; DecisionRef names the question.
	ReasonTriage Reason = "triage"
	// An operator answered its question with no.
	ReasonDeclined Reason = "declined"
	// Receipts are required, and the bond's decision has none.
	ReasonReceiptMissing Reason = "receipt-missing"
	// The policy does not allow this tool call.
	ReasonToolDenied Reason = "tool-denied"
	// The decision already has another outcome, answer or receipt.
	ReasonAlreadySettled Reason = "already-settled"
	// Its issuer is in a relationship, so only parcels sealed by its runtime are taken.
	ReasonParcelRequired Reason = "parcel-required"
	// It comes from a runtime that is no longer the current one.
	ReasonRuntimeReplay Reason = "runtime-replay"
	// The sending runtime's attestation has run out.
	ReasonAttestationExpired Reason = "attestation-expired"
	// Its relationship has ended.
	ReasonRelationshipEnded Reason = "relationship-ended"
	// Its relationship does not cover this surface.
	ReasonSurfaceNotCovered Reason = "surface-not-covered"
	// It is only the offer of a relationship.
	ReasonNotCountersigned Reason = "not-countersigned"
	// The signer or this receiver is no party to the relationship.
	ReasonNotAParty Reason = "not-a-party"
	// The candidate has more items than the policy allows.
	ReasonTooManyItems Reason = "too-many-items"
	// Every item of the candidate was withheld.
	ReasonNothingToPack Reason = "nothing-to-pack"
	// Strict packing withheld an item that the review approved.
	ReasonApprovedItemWithheld Reason = "approved-item-withheld"
	// Not even one item fits the size budget of the rendering.
	ReasonOverBudget Reason = "over-budget"
	// The name does not follow the grammar of surface names.
	ReasonSurfaceInvalid Reason = "surface-invalid"
)

// The reasons of [ErrInvalid].
const (
	// An argument is missing, nil or ill-formed.
	ReasonArgumentInvalid Reason = "argument-invalid"
	// A file or folder that the caller named cannot be read or written.
	ReasonFileUnusable Reason = "file-unusable"
	// The key is not an Ed25519 key of the kind asked for.
	ReasonKeyInvalid Reason = "key-invalid"
	// The policy does not follow axionorm/v0.1.
	ReasonPolicyInvalid Reason = "policy-invalid"
	// The candidate does not follow parabiont-candidate/v0.1.
	ReasonCandidateInvalid Reason = "candidate-invalid"
	// The review does not follow axionorm-review/v0.1.
	ReasonReviewInvalid Reason = "review-invalid"
	// The database is another program's, or of a later format.
	ReasonStoreForeign Reason = "store-foreign"
	// The store knows this key under another issuer name.
	ReasonIssuerConflict Reason = "issuer-conflict"
	// Another process or handle is running this node.
	ReasonNodeBusy Reason = "node-busy"
	// The call needs the account's private key, and none was given.
	ReasonNoIdentity Reason = "no-identity"
	// The line was handed off to another folder, so it must be published through the sender's store.
	ReasonHandedOff Reason = "handed-off"
	// The delivery folder belongs to another store.
	ReasonOtherStore Reason = "other-store"
	// This build lacks the feature that the call needs.
	ReasonNotBuilt Reason = "not-built"
)

// The reasons of [ErrAbsent].
const (
	// There is no store at that location.
	ReasonStoreAbsent Reason = "store-absent"
	// The store holds no such bond.
	ReasonBondAbsent Reason = "bond-absent"
	// The bond's text was pruned; delivering it again restores it.
	ReasonTextErased Reason = "text-erased"
	// The store holds no such decision.
	ReasonDecisionAbsent Reason = "decision-absent"
	// The store knows no issuer of that name.
	ReasonIssuerAbsent Reason = "issuer-absent"
	// The folder holds no object of that name.
	ReasonObjectAbsent Reason = "object-absent"
	// The store holds no such relationship.
	ReasonRelationshipAbsent Reason = "relationship-absent"
)

// The reasons of [ErrUnknown].
const (
	// Only a notification was given, and it proves nothing.
	ReasonNotDelivered Reason = "not-delivered"
	// The object is still staged.
	ReasonNotPublished Reason = "not-published"
	// The delivery folder could not be read or changed.
	ReasonFolderUnavailable Reason = "folder-unavailable"
	// Signatures are carried, and no trusted key checked them.
	ReasonNotChecked Reason = "not-checked"
	// The runtime that sealed the parcel has not been attested here.
	ReasonAttestationMissing Reason = "attestation-missing"
	// Another writer held the store for too long.
	ReasonStoreLocked Reason = "store-locked"
	// The store could not be reached, read or written.
	ReasonStoreUnavailable Reason = "store-unavailable"
	// The store is corrupt, or its two copies of a fact disagree.
	ReasonStoreDamaged Reason = "store-damaged"
	// The path no longer names the file that was opened, or the server has lost records.
	ReasonStoreReplaced Reason = "store-replaced"
	// The store was moved; Successor says where.
	ReasonStoreRetired Reason = "store-retired"
	// The store has an older format, and only its owner can upgrade it.
	ReasonStoreOutdated Reason = "store-outdated"
	// The change may or may not have been stored; a retry is safe.
	ReasonCommitUncertain Reason = "commit-uncertain"
	// The history does not contain the head that was kept elsewhere.
	ReasonHeadMismatch Reason = "head-mismatch"
	// The library or the operating system failed in a way that should not happen.
	ReasonInternal Reason = "internal"
)
