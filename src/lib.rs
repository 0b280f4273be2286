//! Hand reviewed context from one AI agent to another.
//!
//! With the feature `store`, a `Home` shares notes with its peers, keeps them fresh, takes them back, and
//! reads what they have shared. Start there.
//!
//! It is made of the protocol's parts. A sender filters and signs a capsule with an [`Issuer`]. A receiver
//! checks it under its own policy with a [`Verifier`], and a `Receiver` also records the bond, so that it
//! can be read again, revoked and accounted for.
//!
//! ```
//! use parabiont::{Candidate, Issuer, Policy, PrivateKey, Review, Verifier};
//!
//! let policy = Policy::parse(Policy::starter("build-agent".parse()?, "release-work".parse()?))?;
//! let key = PrivateKey::generate()?;
//! let candidate = Candidate::parse(
//!     r#"{"version": "parabiont-candidate/v0.1", "items": [{"id": "cut", "kind": "fact",
//!         "topic": "release", "labels": ["technical"], "text": "We cut on Mondays."}]}"#,
//! )?;
//! let review = Review::approve(&candidate, ["cut"])?;
//! let packed = Issuer::new(&policy, &key).pack(&candidate, &review, &Default::default())?;
//!
//! let capsule = Verifier::new(&policy, &key.public_key()).verify(&packed.envelope)?;
//! assert_eq!(capsule.state()[0].text, "We cut on Mondays.");
//! # Ok::<(), parabiont::Error>(())
//! ```

#[cfg(all(doctest, feature = "store"))]
#[doc = include_str!("../docs/rust.md")]
struct Manual;

// From the bottom layer up: a module imports only those above it in this list.
mod descriptors;
mod error;

mod canonical;
mod clock;
mod files;
mod keys;

mod context;

mod policy;

mod notes;

mod objects;

mod issuer;
mod verifier;

#[cfg(feature = "store")]
mod engine;

#[cfg(feature = "store")]
mod ledger;

#[cfg(feature = "store")]
mod store;

#[cfg(feature = "store")]
mod receiver;

mod delivery;

#[cfg(feature = "store")]
mod node;

#[cfg(feature = "store")]
mod home;

#[doc(hidden)]
pub mod interface;

#[cfg(feature = "capi")]
mod ffi;

pub use canonical::Digest;
pub use context::{
    BondId, Candidate, CandidateItem, IssuerName, Item, ItemId, Kind, LeftOut, Masked, Name, NotesReport,
    RelationshipId, Remark, Review, ScreenRule,
};
pub use delivery::{PublishOptions, publish};
pub use error::{Class, Error, Progress, Reason, Result, visible};
pub use issuer::{Issuer, NoticeOptions, PackOptions, Packed, ParcelOptions, RenewOptions, Sealed};
pub use keys::{KeyFiles, PrivateKey, PublicKey, Signature};
pub use notes::{NotesFormat, NotesOptions};
pub use objects::{
    Head, Inspection, Notification, NotificationMetadata, ObjectType, Receipt, SchemaKind, Scope, Surface,
    SurfaceParts, Verdict, inspect, schema,
};
pub use policy::{Policy, Screen, Selection, Tool, ToolCall, ToolRule, Withheld, WithholdReason};
pub use verifier::{Capsule, Rendering, Verifier, VerifierBuilder};
#[cfg(feature = "store")]
pub use {
    delivery::{Fate, Handled, Handoff, HandoffOptions, HandoffState, ReceiveOptions, Watcher},
    engine::Erasure,
    home::{
        ContextOptions, Draft, DraftItem, Holding, Home, InitOptions, Lapsed, LiveContext, Omission,
        Outgoing, PeerStatus, PeerWithheld, RefusedFile, ShareOptions, ShareState, ShareStatus, Status,
        StatusOptions, Synced, TrustOptions, Use, WaitingDraft,
    },
    ledger::{
        Bond, BondState, Branch, CleanHistory, Closer, DecisionStatus, Disagreement, Outcome, Question,
        QuestionState, Reading, ReceiptAttempt, ReceiptState, Relationship, RelationshipState,
    },
    node::{Attested, Node, Reattestation, Restart, Start, Unattested},
    receiver::{AcceptOptions, Decision, HandOverOptions, Handover, Receiver},
    store::{
        BondQuery, Capabilities, Entry, HistoryQuery, Imported, KeyRevocation, Page, PageQuery, PruneOptions,
        Pruned, QuestionQuery, RecordKind, Refusals, RestoreOptions, Restored, Revocation, RevokeKeyOptions,
        StateSet, Store, capabilities, verify_export, verify_export_file,
    },
};
