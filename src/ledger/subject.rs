//! The keys under which facts are filed. A subject's state is the latest fact about it.

use std::ops::Deref;

use crate::canonical::Digest;
use crate::context::{BondId, IssuerName, Name, RelationshipId, Tag};

/// The prefix of the subjects of admissions and renewals.
pub(super) const BONDS: &str = "bond/";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Subject(pub String);

/// Declares each subject as a constructor that joins its folder and its parts with `/`.
macro_rules! subjects {
    ($($name:ident($($part:ident: $type:ty),*) in $folder:literal;)+) => {
        impl Subject {
            $(pub fn $name($($part: &$type),*) -> Self {
                Self([$folder $(, $part.as_ref())*].join("/"))
            })+
        }
    };
}

subjects! {
    store() in "store";
    prune() in "prune";
    loss() in "loss";
    key(key: Digest) in "key";
    line(tag: Tag) in "line";
    admission(tag: Tag) in "bond";
    taken(object: Digest) in "taken";
    refused(object: Digest, reason: str) in "refused";
    question(bond: BondId, matter: Digest) in "question";
    questions_of(tag: Tag) in "held";
    question_of(tag: Tag, question: str) in "held";
    renumbered(decision: str) in "renumbered";
    probe(question: str) in "probe";
    answer(question: str) in "answer";
    outcome(decision: str) in "outcome";
    receipt(decision: str) in "receipt";
    window(name: str) in "window";
    route(tag: Tag) in "route";
    relationship(relationship: RelationshipId) in "relationship";
    ended(relationship: RelationshipId) in "ended";
    parcels(issuer: IssuerName) in "parcels";
    runtime(account: Digest, node: Name) in "runtime";
    attested(relationship: RelationshipId, account: Digest, node: Name) in "attested";
    node(node: Name) in "node";
    peer(name: Name) in "peer";
    policy(digest: Digest) in "policy";
    draft(name: Name) in "draft";
    shares_of(name: Name) in "share";
    share(name: Name, tag: Tag) in "share";
    dispatch(tag: Tag) in "dispatch";
    uses_of(tag: Tag) in "use";
    use_of(tag: Tag, consumer: Digest) in "use";
    lapses() in "lapses";

    format1_bond(bond: BondId) in "bond";
    format1_revoked(bond: BondId) in "revoked";
    format1_descent(bond: BondId, issuer: IssuerName) in "descent";
    format1_line(line: BondId, issuer: IssuerName) in "line";
    format1_fork(line: BondId, issuer: IssuerName) in "fork";
    format1_route(line: BondId) in "route";
}

impl Subject {
    /// A line's latest renewal. It lies beside the admission, so that one prefix lists both.
    pub fn renewal(tag: &Tag) -> Self {
        Self(format!("bond/{tag}/renewal"))
    }

    pub fn is_admission(subject: &str) -> bool {
        subject.starts_with(BONDS) && !subject.ends_with("/renewal")
    }

    /// All that decides whether a line is open, and which capsule is its current one.
    pub fn deciding(tag: &Tag, key: &Digest) -> Vec<Self> {
        vec![Self::key(key), Self::line(tag), Self::admission(tag), Self::renewal(tag)]
    }
}

impl Deref for Subject {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<Subject> for String {
    fn from(subject: Subject) -> Self {
        subject.0
    }
}

/// What a transaction expects to look up. Fetching it all at the start saves round trips to a server.
#[derive(Default)]
pub(crate) struct Prefetch(pub(super) Vec<Subject>);

impl Prefetch {
    /// Adds what a read of this line needs.
    pub fn add_line(&mut self, tag: &Tag, key: &Digest) {
        self.0.extend(Subject::deciding(tag, key));
    }

    /// Adds what the check of this issuer's right to send needs.
    pub fn add_issuer(&mut self, issuer: &IssuerName) {
        self.0.push(Subject::parcels(issuer));
    }
}
