//! The keys under which facts are filed. A subject's state is the latest fact about it.

use std::ops::Deref;

use crate::canonical::Digest;
use crate::context::{BondId, IssuerName, Name, RelationshipId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Subject(pub String);

/// Declares each subject as a constructor that joins its parts with `/`.
macro_rules! subjects {
    ($($name:ident($($part:ident: $type:ty),*);)+) => {
        impl Subject {
            $(pub fn $name($($part: &$type),*) -> Self {
                Self([stringify!($name) $(, $part.as_ref())*].join("/"))
            })+
        }
    };
}

// What an issuer says is filed under the id and then the issuer. So one issuer cannot touch
// another's bonds, and the operator, who revokes by id alone, finds every issuer's entry.
subjects! {
    store();
    prune();
    key(key: Digest);
    bond(bond: BondId);
    revoked(bond: BondId);
    descent(bond: BondId, issuer: IssuerName);
    line(line: BondId, issuer: IssuerName);
    fork(line: BondId, issuer: IssuerName);
    taken(object: Digest);
    refused(object: Digest, reason: str);
    question(bond: BondId, matter: Digest);
    renumbered(decision: str);
    probe(question: str);
    answer(question: str);
    outcome(decision: str);
    receipt(decision: str);
    window(name: str);
    route(line: BondId);
    relationship(relationship: RelationshipId);
    ended(relationship: RelationshipId);
    parcels(issuer: IssuerName);
    runtime(account: Digest, node: Name);
    attested(relationship: RelationshipId, account: Digest, node: Name);
    node(node: Name);
}

impl Subject {
    /// All that decides whether the first bond of a line is open.
    pub fn deciding(id: &BondId, key: &Digest, issuer: &IssuerName) -> Vec<Self> {
        vec![
            Self::key(key),
            Self::bond(id),
            Self::revoked(id),
            Self::descent(id, issuer),
            Self::line(id, issuer),
        ]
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
