//! What limits a line: its closures, and the lowest revision that still counts.
//!
//! Marks only grow, and combining two gives the same in either order. So the order of arrival plays no
//! part, and two issuers that turn out to be one need nothing filed again.

use serde::{Deserialize, Serialize};

use crate::canonical::Digest;
use crate::context::{BondId, IssuerName, Position, Tag};
use crate::error::words;
use crate::objects::{Lease, Member};

words! {
    /// Who closed a bond. Either does so alone.
    pub enum Closer {
        /// Its issuer, by a notice.
        Issuer = "issuer",
        /// This receiver's operator.
        Operator = "operator",
    }
}

/// All that has been said under one tag. One lookup finds it, whoever said it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Marks {
    pub tag: Tag,
    /// The operator has closed the tag for every issuer.
    pub revoked: bool,
    pub issuers: Vec<Mark>,
}

/// What holds for one issuer under a tag. It never affects another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub issuer: IssuerName,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed: Option<Closer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor: Option<Floor>,
    /// The tag is that of a random id, which a parcel sealed by 0.1.0 has put here in another line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joins: Option<Position>,
    /// The closed bond that the line claims to go on from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fork_of: Option<Member>,
}

/// The highest revision that the issuer has been seen to sign, whether or not it was accepted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Floor {
    pub revision: u32,
    /// The capsule that showed it.
    pub bond_id: BondId,
    /// The key that signed that capsule. Format 1 did not record it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Digest>,
    /// The digest of the items that won, where the revision can have two texts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items_digest: Option<Digest>,
    /// When that capsule was issued, if 0.1.0 sealed it. Its senders count on the later one winning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chosen_at: Option<i64>,
}

impl Marks {
    pub fn new(tag: Tag) -> Self {
        Self { tag, revoked: false, issuers: Vec::new() }
    }

    pub fn of(&self, issuer: &IssuerName) -> Mark {
        self.issuers.iter().find(|mark| mark.issuer == *issuer).copied().unwrap_or(Mark::new(issuer))
    }

    pub fn add(&mut self, news: Mark) {
        match self.issuers.iter_mut().find(|mark| mark.issuer == news.issuer) {
            Some(mark) => {
                mark.closed = mark.closed.max(news.closed);
                if news.floor.map(Floor::height) > mark.floor.map(Floor::height) {
                    mark.floor = news.floor;
                }
                mark.joins = mark.joins.or(news.joins);
                mark.fork_of = mark.fork_of.or(news.fork_of);
            }
            None => self.issuers.push(news),
        }
    }
}

impl Mark {
    pub fn new(issuer: &IssuerName) -> Self {
        Self { issuer: *issuer, closed: None, floor: None, joins: None, fork_of: None }
    }
}

impl Floor {
    pub fn at(revision: u32, bond_id: BondId, key: Option<Digest>) -> Self {
        Self { revision, bond_id, key, items_digest: None, chosen_at: None }
    }

    fn height(self) -> (u32, Option<(i64, BondId)>, Option<Digest>) {
        (self.revision, self.chosen_at.map(|at| (at, self.bond_id)), self.items_digest)
    }

    /// Whether a capsule has been replaced by the one that set this floor.
    pub fn retires(&self, revision: u32, items_digest: Option<Digest>, lease: &Lease) -> bool {
        if revision != self.revision {
            return revision < self.revision;
        }
        match (self.items_digest, self.chosen_at) {
            (winner, None) => items_digest < winner,
            (Some(winner), _) if items_digest == Some(winner) => false,
            // At one revision, such an id is that of a renewal, and this one renews the loser.
            (Some(_), _) if lease.bond_id.continues_a_line() => true,
            (_, Some(chosen_at)) => (lease.issued_at, lease.bond_id) < (chosen_at, self.bond_id),
        }
    }

    /// This floor, once its key has been revoked at a time. What it retired stays retired, but a thief's
    /// revision from the future does not keep out the updates that the issuer makes from then on.
    pub fn revoked_at(self, time: i64) -> Self {
        match u32::try_from(time) {
            Ok(revision) if revision < self.revision => Self::at(revision, self.bond_id, self.key),
            _ => self,
        }
    }
}
