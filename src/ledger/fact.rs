//! Every kind of fact that the history holds, what it is filed under, and who reads it.
//!
//! Facts hold ids, digests and decisions, never item text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::home_facts::{Dispatch, Lapse, Peer, Proposal, Sent, Usage};
use super::marks::{Closer, Marks};
use super::refusal::Refusal;
use super::subject::Subject;
use crate::canonical::Digest;
use crate::context::{BondId, IssuerName, Name, RelationshipId, Tag};
use crate::engine::FORMAT;
use crate::error::{Error, Reason, words};
use crate::keys::Signature;
use crate::objects::{Descent, Head, Lease, Member, ObjectType, Relationship, Signed, Verdict};

/// Declares [`Fact`] together with the table that the capabilities report is made from.
macro_rules! facts {
    ($($variant:ident $fields:tt = $kind:literal, read by $consumer:literal;)+) => {
        #[derive(Clone, Debug, Serialize)]
        #[serde(tag = "kind")]
        pub(crate) enum Fact {
            $(#[serde(rename = $kind)] $variant $fields,)+
        }

        impl Fact {
            /// Reads the fact of a record whose kind is known. Serde's own search for the tag would
            /// buffer the whole record first, on every lookup.
            pub fn parse(kind: &str, record: &str) -> serde_json::Result<Self> {
                #[derive(Deserialize)]
                #[serde(remote = "Fact")]
                enum KindFirst {
                    $(#[serde(rename = $kind)] $variant $fields,)+
                }
                KindFirst::deserialize(&mut serde_json::Deserializer::from_str(&["{\"", kind, "\":", record, "}"].concat()))
            }
        }

        pub(crate) const CONSUMERS: &[(&str, &str)] = &[$(($kind, $consumer)),+];
    };
}

facts! {
    Created { store_id: String } = "created", read by "the upgrade from format 1";
    Adopted { store_id: String } = "adopted", read by "the upgrade from format 1";
    Upgrading { store_id: String, done: i64, last: i64 } = "upgrading", read by "every call, which then goes on with the upgrade";
    InService(Service) = "in-service", read by "every call, and receive, to tell whose a folder is";
    Moving { successor: String, service: Service } = "moving", read by "move, and every other call, which then answers unknown";
    Retired { successor: String, #[serde(skip_serializing_if = "Option::is_none")] service: Option<Service> }
        = "retired", read by "every call, which then answers unknown";
    Restored {
        backup: Head, carried: u64, unreadable: u64,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")] store_was_lost: bool
    } = "restored", read by "history, and a home, which cannot vouch for what came after the backup";
    Renumbered { decision_ref: String, now_at: i64 } = "renumbered", read by "every call that takes a decision's reference";
    Pruned { through: i64, erased: u64 } = "pruned", read by "read, to tell erased text from lost text";

    KeyBound { key: Digest, issuer: Option<IssuerName> } = "key-bound", read by "accept, read and list";
    KeyRevoked { key: Digest, issuer: Option<IssuerName>, seen: bool, unilateral: bool } = "key-revoked", read by "accept, read, list and re-attestation";
    Accepted(Admission) = "accepted", read by "accept, read, list and prune";
    Renewed(Renewal) = "renewed", read by "accept, read, list and prune";
    Carried(Admission) = "carried", read by "accept, read, list and prune";
    Taken { decision: Verdict, object_type: ObjectType, content_digest: Digest, bond_id: Option<BondId>, object: Value }
        = "taken", read by "accept, to answer a replay";
    Refused(Refusal) = "refusal-record", read by "history, and accept, to keep repeats out of the chain";

    // Each of these holds all the marks of its tag. In format 1, the first two have none.
    Revoked {
        bond_id: BondId, admission: Option<String>, by: Closer, unilateral: bool,
        #[serde(skip_serializing_if = "Option::is_none")] marks: Option<Marks>
    } = "revoked", read by "accept, read, list and prune";
    LineClosed {
        issuer: IssuerName, line: BondId, bond_id: BondId, admission: Option<String>, by: Closer, unilateral: bool,
        #[serde(skip_serializing_if = "Option::is_none")] marks: Option<Marks>
    } = "line-closed", read by "accept, read, list and prune";
    LineRevised { bond_id: BondId, revision: u32, marks: Marks } = "line-revised", read by "accept, read, list and prune";
    LineJoined { bond_id: BondId, marks: Marks } = "line-joined", read by "accept, read, list and revoke";
    ForkClaimed { bond_id: BondId, fork_of: Member, marks: Marks } = "fork-claimed", read by "accept";

    // Only format 1 has these.
    Descended { issuer: IssuerName, bond_id: BondId, issued_at: Option<i64>, descent: Descent } = "descended", read by "the upgrade from format 1, and list";
    LineAdvanced { issuer: IssuerName, line: BondId, tip: Tip, supersedes: BondId } = "line-advanced", read by "the upgrade from format 1";
    ForkAdmitted { issuer: IssuerName, line: BondId } = "fork-admitted", read by "history";

    Questioned(HeldCapsule) = "questioned", read by "questions, answer and accept";
    QuestionFiled { tag: Tag, decision_ref: String } = "question-filed", read by "whatever closes a line, to erase the text held for it";
    Probed { decision_ref: String, bond_id: BondId, channel: String, answered: bool } = "probed", read by "questions";
    Answered { decision_ref: String, bond_id: BondId, yes: bool } = "answered", read by "questions, answer and accept";

    HandedOver { decision: Verdict, bond_id: BondId, admission: String, content_digest: Digest, consumer: Option<String>, receipt_required: bool }
        = "handed-over", read by "decision and outcome";
    Concluded { decision_ref: String, bond_id: BondId, outcome: Outcome } = "outcome", read by "decision and history";
    Receipted { decision_ref: String, bond_id: Option<BondId>, receipt: Value } = "receipted", read by "decision, and read where receipts are required";
    ReceiptRefused { decision_ref: String, bond_id: Option<BondId>, receipt_attempt: ReceiptAttempt } = "receipt-attempt", read by "decision";

    WindowOpened(Window) = "window-opened", read by "handoff";
    WindowProbed { name: String, bond_id: Option<BondId>, unclaimed: bool } = "window-probed", read by "history";
    FellBack { window: Window, cause: String } = "fell-back", read by "handoff";
    Routed(Route) = "routed", read by "handoff, and publish through a store";

    Related { object: Box<Signed<Relationship>>, peer: Digest } = "related", read by "accept, relationships and re-attestation";
    Ended { relationship_id: RelationshipId, ended_by: Option<Digest>, unilateral: bool } = "relationship-ended", read by "accept, read, list and re-attestation";
    ParcelsOnly { issuer: IssuerName, required: bool } = "parcels-only", read by "accept";
    RuntimeMoved { account: Digest, node: Name, epoch: i64, runtime: Digest } = "runtime-moved", read by "accept";
    Attested { relationship_id: RelationshipId, account: Digest, node: Name, epoch: i64, expires_at: i64 } = "attested", read by "accept";

    NodeStarted { node: Name, branch: Branch, reason: String, head: Option<Head>, run: Option<Run> } = "node-started", read by "the node's next start";
    NodeClosed { node: Name, start: String, run: Run } = "node-closed", read by "the node's next start";
    Reattested { node: Name, epoch: i64, report: Value } = "re-attested", read by "history";

    Trusted(Peer) = "trusted", read by "every call of a home";
    Untrusted(Peer) = "untrusted", read by "sync, to deliver the last withdrawals";
    PolicyNamed { digest: Digest, policy: String } = "policy-named", read by "a home, to take what peers pack under any of its cards";
    Drafted(Proposal) = "drafted", read by "approve, status and sync";
    DraftEnded { name: Name } = "draft-ended", read by "approve";
    Shared(Sent) = "shared", read by "share, withdraw, sync and status";
    Withdrawn(Sent) = "withdrawn", read by "share, withdraw, sync and status";
    Dispatched(Dispatch) = "dispatched", read by "share, withdraw, sync and status";
    Used(Usage) = "used", read by "context and status";
    Lapsed { lines: Vec<Lapse> } = "lapsed", read by "context and status";
}

/// Says that a store is in service, and which one it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Service {
    pub format: u32,
    pub store_id: String,
    /// What it was before each move.
    pub formerly: Vec<Identity>,
}

/// Tells one store from another, and from its own backups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub store_id: String,
    /// That of its file, which a backup does not share. A store on a server has none.
    pub inode: Option<u64>,
}

/// The decision to take a capsule whose text is new to its line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Admission {
    pub decision: Verdict,
    pub bond_id: BondId,
    pub key: Digest,
    pub content_digest: Digest,
    /// Pins the stored envelope as the digest does, and spares each read a second hash.
    pub signature: Signature,
    pub policy_digest: Digest,
    pub audience: Name,
    pub purpose: Name,
    pub issued_at: i64,
    pub expires_at: i64,
    pub items: usize,
    pub relationship_id: Option<RelationshipId>,
    pub receipt_required: bool,
    /// Format 1 has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placement: Option<Placement>,
}

/// Where an admitted capsule stands in its line.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Placement {
    pub tag: Tag,
    pub revision: u32,
    /// Unknown for a text that was erased in format 1.
    pub items_digest: Option<Digest>,
    /// The earliest id that the store knows of the line, and how many capsules have followed it.
    pub line: BondId,
    pub generation: i64,
}

/// The decision to take a new lease on an admission's text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Renewal {
    pub tag: Tag,
    /// The reference of that admission.
    pub admission: String,
    pub bond_id: BondId,
    pub content_digest: Digest,
    pub signature: Signature,
    pub issued_at: i64,
    pub expires_at: i64,
    pub generation: i64,
    /// The ends of the ids of the last few renewals that were issued in the same second.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tied: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub receipt_required: bool,
}

/// The decision to hold a capsule until an operator answers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HeldCapsule {
    pub decision: Verdict,
    pub bond_id: BondId,
    pub key: Digest,
    pub content_digest: Digest,
    pub expires_at: i64,
    pub relationship_id: Option<RelationshipId>,
    pub disagreements: Vec<Disagreement>,
    pub claimed_name: Option<String>,
    pub claimed_schema: Option<String>,
}

/// The highest generation of a line, in format 1.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Tip {
    pub generation: i64,
    pub issued_at: i64,
    pub bond_id: BondId,
}

/// A handoff window: how long an object may wait in one folder before it moves to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Window {
    pub name: String,
    pub bond_id: Option<BondId>,
    pub from: String,
    pub to: String,
    pub lapses_at: i64,
    pub preserved: Vec<String>,
}

/// The folders that a sender's line has gone to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Route {
    pub line: BondId,
    /// Format 1 has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<Tag>,
    /// Those that get its renewals and notices.
    pub holders: Vec<String>,
    /// Those that it left before they had any of it, which get notices only.
    pub abandoned: Vec<String>,
    /// Whether a notice has been published for it, after which nothing of it is handed off.
    pub withdrawn: bool,
}

/// One runtime of a node. Its key is derived from these and the account key, and is never stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    pub account: Digest,
    pub runtime_id: String,
    pub epoch: i64,
}

words! {
    /// What a node does at its start.
    pub enum Branch {
        /// The last run closed gracefully, and its runtime goes on.
        Resume = "resume",
        /// A new runtime takes over; history and relationships stay.
        Reseed = "reseed",
        /// The node has no account key, so neither applies.
        NoIdentity = "no-identity",
    }
}

impl Service {
    pub fn new(store_id: String) -> Self {
        Self { format: FORMAT, store_id, formerly: Vec::new() }
    }
}

impl Admission {
    pub fn lease(&self) -> Lease {
        let Self { bond_id, issued_at, expires_at, signature, content_digest, .. } = *self;
        Lease { bond_id, issued_at, expires_at, signature, content_digest }
    }
}

impl Renewal {
    pub fn lease(&self) -> Lease {
        let Self { bond_id, issued_at, expires_at, signature, content_digest, .. } = *self;
        Lease { bond_id, issued_at, expires_at, signature, content_digest }
    }
}

impl HeldCapsule {
    /// The same object with the same disagreements is the same question.
    pub fn subject(&self) -> Subject {
        let matter = format!(
            "{}{}{:?}",
            self.key,
            self.content_digest,
            self.disagreements.iter().map(|cause| cause.as_str()).collect::<Vec<_>>()
        );
        Subject::question(&self.bond_id, &Digest::of(matter.as_bytes()))
    }
}

impl Fact {
    /// The answer to every call, if this is the latest fact about the store and takes it out of service.
    pub fn out_of_service(&self) -> Option<Error> {
        let (message, successor) = match self {
            Self::Moving { successor, .. } => (
                format!(
                    "this store is being moved to {successor}; if that was broken off, move it again or undo the move"
                ),
                successor,
            ),
            Self::Retired { successor, .. } => (
                format!(
                    "this store has moved to {successor}; use that one, after running the move again if it was broken off"
                ),
                successor,
            ),
            _ => return None,
        };
        Some(Reason::StoreRetired.because(message).with("successor", successor))
    }

    /// Whether a text is kept beside the record of this fact, until it is erased.
    pub fn has_text(&self) -> bool {
        matches!(
            self,
            Self::Accepted(_) | Self::Questioned(_) | Self::Drafted(_) | Self::Shared(_) | Self::Withdrawn(_)
        )
    }

    /// The admission in this fact, if it has a place in a line.
    pub fn placed(&self) -> Option<(&Admission, Placement)> {
        match self {
            Self::Accepted(admission) | Self::Carried(admission) => Some((admission, admission.placement?)),
            _ => None,
        }
    }

    /// The relationship that this fact establishes.
    pub fn relationship_id(&self) -> Option<RelationshipId> {
        match self {
            Self::Related { object, .. } => Some(object.body.relationship_id),
            _ => None,
        }
    }

    pub fn marks(&self) -> Option<&Marks> {
        match self {
            Self::Revoked { marks, .. } | Self::LineClosed { marks, .. } => marks.as_ref(),
            Self::LineRevised { marks, .. }
            | Self::LineJoined { marks, .. }
            | Self::ForkClaimed { marks, .. } => Some(marks),
            _ => None,
        }
    }

    /// The same event, as it stands in a history that knows more of the line.
    pub fn with_marks(&self, more: Marks) -> Self {
        let mut fact = self.clone();
        match &mut fact {
            Self::Revoked { marks, .. } | Self::LineClosed { marks, .. } => *marks = Some(more),
            Self::LineRevised { marks, .. }
            | Self::LineJoined { marks, .. }
            | Self::ForkClaimed { marks, .. } => {
                *marks = more;
            }
            _ => {}
        }
        fact
    }

    /// What the fact becomes the state of. Facts that no later call looks up have none.
    pub fn subject(&self) -> Option<Subject> {
        Some(match self {
            Self::Created { .. }
            | Self::Adopted { .. }
            | Self::Upgrading { .. }
            | Self::InService(_)
            | Self::Moving { .. }
            | Self::Retired { .. } => Subject::store(),
            Self::Pruned { .. } => Subject::prune(),
            Self::Restored { store_was_lost: true, .. } => Subject::loss(),
            Self::Renumbered { decision_ref, .. } => Subject::renumbered(decision_ref),
            Self::KeyBound { key, .. } | Self::KeyRevoked { key, .. } => Subject::key(key),
            Self::Accepted(admission) | Self::Carried(admission) => match admission.placement {
                Some(placement) => Subject::admission(&placement.tag),
                None => Subject::format1_bond(&admission.bond_id),
            },
            Self::Renewed(renewal) => Subject::renewal(&renewal.tag),
            Self::Taken { content_digest, .. } => Subject::taken(content_digest),
            Self::Refused(refusal) => Subject::refused(&refusal.content_digest?, refusal.reason.as_str()),
            Self::Revoked { marks: Some(marks), .. }
            | Self::LineClosed { marks: Some(marks), .. }
            | Self::LineRevised { marks, .. }
            | Self::LineJoined { marks, .. }
            | Self::ForkClaimed { marks, .. } => Subject::line(&marks.tag),
            Self::Revoked { bond_id, .. } => Subject::format1_revoked(bond_id),
            Self::Descended { issuer, bond_id, .. } => Subject::format1_descent(bond_id, issuer),
            Self::LineAdvanced { issuer, line, .. } | Self::LineClosed { issuer, line, .. } => {
                Subject::format1_line(line, issuer)
            }
            Self::ForkAdmitted { issuer, line } => Subject::format1_fork(line, issuer),
            Self::QuestionFiled { tag, decision_ref } => Subject::question_of(tag, decision_ref),
            Self::Questioned(held) => held.subject(),
            Self::Probed { decision_ref, .. } => Subject::probe(decision_ref),
            Self::Answered { decision_ref, .. } => Subject::answer(decision_ref),
            Self::Concluded { decision_ref, .. } => Subject::outcome(decision_ref),
            Self::Receipted { decision_ref, .. } | Self::ReceiptRefused { decision_ref, .. } => {
                Subject::receipt(decision_ref)
            }
            Self::WindowOpened(window) | Self::FellBack { window, .. } => Subject::window(&window.name),
            Self::Routed(Route { tag: Some(tag), .. }) => Subject::route(tag),
            Self::Routed(route) => Subject::format1_route(&route.line),
            Self::Related { object, .. } => Subject::relationship(&object.body.relationship_id),
            Self::Ended { relationship_id, .. } => Subject::ended(relationship_id),
            Self::ParcelsOnly { issuer, .. } => Subject::parcels(issuer),
            Self::RuntimeMoved { account, node, .. } => Subject::runtime(account, node),
            Self::Attested { relationship_id, account, node, .. } => {
                Subject::attested(relationship_id, account, node)
            }
            Self::NodeStarted { node, run: Some(_), .. } | Self::NodeClosed { node, .. } => {
                Subject::node(node)
            }
            Self::Trusted(peer) | Self::Untrusted(peer) => Subject::peer(&peer.name),
            Self::PolicyNamed { digest, .. } => Subject::policy(digest),
            Self::Drafted(Proposal { name, .. }) | Self::DraftEnded { name } => Subject::draft(name),
            Self::Shared(sent) | Self::Withdrawn(sent) => Subject::share(&sent.name, &sent.line.tag()),
            Self::Dispatched(dispatch) => Subject::dispatch(&dispatch.bond_id.tag()),
            Self::Used(usage) => Subject::use_of(&usage.line.tag(), &Digest::of(usage.consumer.as_bytes())),
            Self::Lapsed { .. } => Subject::lapses(),
            // A start without identity must not use up the evidence of how the last run ended.
            Self::NodeStarted { run: None, .. }
            | Self::Restored { store_was_lost: false, .. }
            | Self::HandedOver { .. }
            | Self::WindowProbed { .. }
            | Self::Reattested { .. } => return None,
        })
    }
}

words! {
    /// What came of handing a bond to a model.
    pub enum Outcome {
        /// The model got it.
        Executed = "executed",
        /// Handing it over was tried, and failed.
        Failed = "failed",
        /// Handing it over was never tried.
        Never = "never",
        /// No outcome is recorded. This is neither success nor failure, and cannot be recorded.
        Unresolved = "unresolved",
    }
}

/// A minter's refusal to make a receipt, in the shape of CEP 14.4.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ReceiptAttempt {
    /// Always `receipt_refused_by_minter`.
    pub state: String,
    /// The component that the refusal itself names, or `unattributed`.
    pub owner: String,
    /// The minter's own words, cut to 1 KiB.
    pub reason: String,
    /// What this record does not say.
    pub is_not: Vec<String>,
}

words! {
    /// Why an authentic object is held.
    pub enum Disagreement {
        /// Its name contradicts what is sealed.
        Name = "name",
        /// Its notification announces another schema.
        Schema = "schema",
        /// It goes on from a line that this receiver revoked.
        Fork = "fork",
    }
}
