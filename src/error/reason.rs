//! The stable reason codes, each in exactly one class.

use super::class::{Class, Progress};
use super::words::words;

/// Declares [`Reason`] in groups that share a class and the step at which they stop.
macro_rules! reasons {
    ($($class:ident, $stop:expr => { $($(#[doc = $doc:literal])* $variant:ident = $word:literal,)+ })+) => {
        words! {
            /// Why a call failed. The spellings are stable; later versions may add more.
            #[non_exhaustive]
            pub enum Reason {
                $($($(#[doc = $doc])* $variant = $word,)+)+
            }
        }

        impl Reason {
            /// The class that this reason always has.
            pub const fn class(self) -> Class {
                match self {
                    $($(Self::$variant)|+ => Class::$class,)+
                }
            }

            /// The progress state that was not reached, where verification was under way.
            pub const fn stopped_at(self) -> Option<Progress> {
                match self {
                    $($(Self::$variant)|+ => $stop,)+
                }
            }
        }
    };
}

reasons! {
    Refused, Some(Progress::ManifestVerified) => {
        /// The object is over 64 MiB.
        TooLarge = "too-large",
        /// The bytes are not one JSON document.
        MalformedJson = "malformed-json",
        /// The document is not exactly a `capsule` and a `signature`.
        EnvelopeShape = "envelope-shape",
        /// A field of the capsule is missing, unknown, repeated or ill-formed.
        CapsuleSchema = "capsule-schema",
        /// A signed object other than an envelope is ill-formed, or is of a type that this call does not take.
        ObjectSchema = "object-schema",
        /// The signature is not 64 bytes in padded standard base64.
        SignatureEncoding = "signature-encoding",
        /// No trusted key signed this content.
        BadSignature = "bad-signature",
        /// A parcel's manifest does not describe the envelope inside it.
        ManifestMismatch = "manifest-mismatch",
    }
    Refused, Some(Progress::PolicyVerified) => {
        /// Its issuer may not sign under that policy here.
        PolicyNotPermitted = "policy-not-permitted",
        /// It was issued later than this clock reads.
        NotYetValid = "not-yet-valid",
        /// Its lease has ended.
        Expired = "expired",
        /// Its lease is longer than the policy allows.
        LeaseTooLong = "lease-too-long",
        /// It is meant for another audience.
        AudienceMismatch = "audience-mismatch",
        /// It is meant for another purpose.
        PurposeMismatch = "purpose-mismatch",
        /// It was packed under a policy that this receiver does not hold.
        PolicyMismatch = "policy-mismatch",
        /// The receiver's policy denies one of its items.
        ItemDenied = "item-denied",
        /// It has more items than the policy allows, or repeats an item id.
        StateDiffers = "state-differs",
    }
    Refused, Some(Progress::ContinuationApproved) => {
        /// The key that signed it has been revoked.
        IssuerRevoked = "issuer-revoked",
        /// The bond or its line has been revoked.
        Revoked = "revoked",
        /// A renewal or an update has replaced it.
        Superseded = "superseded",
        /// It has already arrived; `decision_ref` names the first decision.
        Replay = "replay",
        /// Its id already belongs to other content.
        BondConflict = "bond-conflict",
        /// It renews, updates or withdraws a line that belongs to another issuer.
        OtherIssuer = "other-issuer",
        /// It is held as an open question; `decision_ref` names the question.
        Triage = "triage",
        /// An operator answered its question with no.
        Declined = "declined",
        /// Receipts are required, and the bond's decision has none.
        ReceiptMissing = "receipt-missing",
        /// The policy does not allow this tool call.
        ToolDenied = "tool-denied",
        /// The decision already has another outcome, answer or receipt.
        AlreadySettled = "already-settled",
        /// Its issuer is in a relationship, so only parcels sealed by its runtime are taken.
        ParcelRequired = "parcel-required",
        /// It comes from a runtime that is no longer the current one.
        RuntimeReplay = "runtime-replay",
        /// The sending runtime's attestation has run out.
        AttestationExpired = "attestation-expired",
        /// Its relationship has ended.
        RelationshipEnded = "relationship-ended",
        /// Its relationship does not cover this surface.
        SurfaceNotCovered = "surface-not-covered",
        /// It is only the offer of a relationship.
        NotCountersigned = "not-countersigned",
        /// The signer or this receiver is no party to the relationship.
        NotAParty = "not-a-party",
    }
    Refused, None => {
        /// The candidate has more items than the policy allows.
        TooManyItems = "too-many-items",
        /// Every item of the candidate was withheld.
        NothingToPack = "nothing-to-pack",
        /// Nobody has approved the draft, so nothing was sent.
        NotApproved = "not-approved",
        /// Strict packing withheld an item that the review approved.
        ApprovedItemWithheld = "approved-item-withheld",
        /// Not even one item fits the size budget of the rendering.
        OverBudget = "over-budget",
        /// The name does not follow the grammar of surface names.
        SurfaceInvalid = "surface-invalid",
        /// An A2A receiver refused it, and tells a sender no more than that.
        InvalidOrDeniedCarrier = "invalid_or_denied_carrier",
    }
    Invalid, None => {
        /// An argument is missing, NULL or ill-formed.
        ArgumentInvalid = "argument-invalid",
        /// A file or folder that the caller named cannot be read or written.
        FileUnusable = "file-unusable",
        /// The key is not an Ed25519 key of the kind asked for.
        KeyInvalid = "key-invalid",
        /// The policy does not follow `axionorm/v0.1`.
        PolicyInvalid = "policy-invalid",
        /// The candidate does not follow `parabiont-candidate/v0.1`.
        CandidateInvalid = "candidate-invalid",
        /// The review does not follow `axionorm-review/v0.1`.
        ReviewInvalid = "review-invalid",
        /// The card does not follow `parabiont-card/v0.1`.
        CardInvalid = "card-invalid",
        /// The database is another program's, or of a later format.
        StoreForeign = "store-foreign",
        /// The store knows this key under another issuer name.
        IssuerConflict = "issuer-conflict",
        /// Another process or handle is running this node.
        NodeBusy = "node-busy",
        /// The call needs the account's private key, and none was given.
        NoIdentity = "no-identity",
        /// The line was handed off to another folder, so it must be published through the sender's store.
        HandedOff = "handed-off",
        /// The delivery folder or the backup belongs to another store.
        OtherStore = "other-store",
        /// This build lacks the feature that the call needs.
        NotBuilt = "not-built",
    }
    Absent, Some(Progress::Present) => {
        /// There is no home in that folder.
        HomeAbsent = "home-absent",
        /// The home has no peer of that name.
        PeerAbsent = "peer-absent",
        /// The home has no share of that name.
        ShareAbsent = "share-absent",
        /// No such draft waits for approval.
        DraftAbsent = "draft-absent",
        /// There is no store at that location.
        StoreAbsent = "store-absent",
        /// The store holds no such bond.
        BondAbsent = "bond-absent",
        /// The bond's text was pruned; delivering it again restores it.
        TextErased = "text-erased",
        /// The store holds no such decision.
        DecisionAbsent = "decision-absent",
        /// The store knows no issuer of that name.
        IssuerAbsent = "issuer-absent",
        /// The folder holds no object of that name.
        ObjectAbsent = "object-absent",
    }
    Absent, Some(Progress::ContinuationApproved) => {
        /// The store holds no such relationship.
        RelationshipAbsent = "relationship-absent",
    }
    Unknown, Some(Progress::Present) => {
        /// Only a notification was given, and it proves nothing.
        NotDelivered = "not-delivered",
        /// The object is still staged.
        NotPublished = "not-published",
        /// The delivery folder could not be read or changed.
        FolderUnavailable = "folder-unavailable",
    }
    Unknown, Some(Progress::ManifestVerified) => {
        /// Signatures are carried, and no trusted key checked them.
        NotChecked = "not-checked",
        /// The runtime that sealed the parcel has not been attested here.
        AttestationMissing = "attestation-missing",
    }
    Unknown, Some(Progress::ContinuationApproved) => {
        /// Another writer held the store for too long.
        StoreLocked = "store-locked",
        /// The store could not be reached, read or written.
        StoreUnavailable = "store-unavailable",
        /// The store is corrupt, or its two copies of a fact disagree.
        StoreDamaged = "store-damaged",
        /// The path no longer names the file that was opened, or the server has lost records.
        StoreReplaced = "store-replaced",
        /// The store was moved; `successor` says where.
        StoreRetired = "store-retired",
        /// The store has an older format, and only its owner can upgrade it.
        StoreOutdated = "store-outdated",
        /// The change may or may not have been stored; a retry is safe.
        CommitUncertain = "commit-uncertain",
        /// The history does not contain the head that was kept elsewhere.
        HeadMismatch = "head-mismatch",
    }
    Unknown, None => {
        /// A share or its withdrawal is recorded, and has not reached a peer yet.
        Undelivered = "undelivered",
        /// The library or the operating system failed in a way that should not happen.
        Internal = "internal",
    }
}
