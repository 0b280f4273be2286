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
    /// The digest of the items that won, where the revision has had two texts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items_digest: Option<Digest>,
    /// When that capsule was issued, if format 1 chose it. It chose by time, and its choice stands.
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
    pub fn at(revision: u32, bond_id: BondId) -> Self {
        Self { revision, bond_id, items_digest: None, chosen_at: None }
    }

    fn height(self) -> (u32, Option<Digest>, Option<i64>) {
        (self.revision, self.items_digest, self.chosen_at)
    }

    /// Whether a capsule has been replaced by the one that set this floor.
    pub fn retires(&self, revision: u32, items_digest: Option<Digest>, lease: &Lease) -> bool {
        if revision != self.revision {
            return revision < self.revision;
        }
        match (self.items_digest, self.chosen_at) {
            (winner, None) => items_digest < winner,
            (Some(chosen), Some(_)) => items_digest != Some(chosen),
            (None, Some(chosen_at)) => (lease.issued_at, lease.bond_id) < (chosen_at, self.bond_id),
        }
    }
}
