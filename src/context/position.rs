//! What an id says of its capsule's place in a line.
//!
//! The envelope has no field for this, and a parcel can be taken off without a key. So the place is part of
//! the signed id: a later capsule has a version 8 UUID of its line's tag, its revision and 26 random bits.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::names::{BondId, Tag};
use crate::canonical::Digest;
use crate::error::{Reason, Result, parse_spelled};
use crate::keys;

const RANDOM_BITS: u32 = 26;
const REVISION_BITS: u32 = 32;

/// A UUID's version and variant, and the bits that they take.
const VERSION_8: u128 = 0x8 << 76 | 0b10 << 62;
const RESERVED: u128 = 0xf << 76 | 0b11 << 62;

/// A line, and one revision of its text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Position {
    pub tag: Tag,
    pub revision: u32,
}

impl BondId {
    /// Whether this has the form of a renewal's or an update's id.
    pub(crate) fn continues_a_line(&self) -> bool {
        self.bits() & RESERVED == VERSION_8
    }

    /// Where the id puts its capsule. A first capsule is revision 0 of the line that its id's hash names.
    pub(crate) fn position(&self) -> Position {
        if !self.continues_a_line() {
            return Position { tag: tag(&Digest::of(self.as_str().as_bytes()).as_str()[..16]), revision: 0 };
        }
        let free = free_bits(self.bits()) >> RANDOM_BITS;
        Position { tag: tag(&format!("{:016x}", free >> REVISION_BITS)), revision: free as u32 }
    }

    pub(crate) fn tag(&self) -> Tag {
        self.position().tag
    }

    fn bits(&self) -> u128 {
        Uuid::try_parse(self.as_str()).expect("an id is a UUID").as_u128()
    }
}

impl Position {
    /// A new id for a capsule at this position.
    pub fn new_id(self) -> Result<BondId> {
        let tag = u128::from_str_radix(self.tag.as_str(), 16).expect("a tag is hex");
        let random = u32::from_be_bytes(keys::random()?) >> (u32::BITS - RANDOM_BITS);
        let free = (tag << REVISION_BITS | u128::from(self.revision)) << RANDOM_BITS | u128::from(random);
        parse_spelled(Uuid::from_u128(with_version(free)).hyphenated().encode_lower(&mut [0; 36]))
    }

    /// The position of an update. Counting from the time puts it above the updates that the sender has
    /// lost track of, and counting from its parent covers for a clock that has stepped back.
    pub fn updated(self, issued_at: i64) -> Result<Self> {
        let next = self.revision.checked_add(1).ok_or_else(|| {
            Reason::ArgumentInvalid
                .because("this line has used its last revision; withdraw it and pack a new one")
        })?;
        match u32::try_from(issued_at.max(next.into())) {
            Ok(revision) => Ok(Self { revision, ..self }),
            Err(_) => {
                Err(Reason::ArgumentInvalid.because("now: expected Unix seconds, before the year 2106"))
            }
        }
    }

    /// This position, once its line's first capsule is known to stand at `start` in another line.
    ///
    /// A revision that counts generations goes on from there. One that is a time stands by itself.
    #[cfg(feature = "store")]
    pub fn within(self, start: Self) -> Self {
        const FIRST_TIME: u32 = 1_000_000_000;
        let counted_from = if self.revision < FIRST_TIME { start.revision } else { 0 };
        Self { tag: start.tag, revision: counted_from.saturating_add(self.revision) }
    }
}

fn tag(digits: &str) -> Tag {
    digits.parse().expect("these are 16 hex digits")
}

/// The 122 bits of a UUID that are neither its version nor its variant, in their order.
fn free_bits(uuid: u128) -> u128 {
    (uuid >> 80) << 74 | (uuid >> 64 & 0xfff) << 62 | uuid & ((1 << 62) - 1)
}

fn with_version(free: u128) -> u128 {
    (free >> 74) << 80 | (free >> 62 & 0xfff) << 64 | free & ((1 << 62) - 1) | VERSION_8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_gives_back_the_position_that_it_was_made_for() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let position = Position { tag: tag(&format!("{:016x}", rng.u64(..))), revision: rng.u32(..) };
            let id = position.new_id().unwrap();
            assert_eq!(id.position(), position);
            assert_eq!(Uuid::try_parse(id.as_str()).unwrap().get_version_num(), 8);
        }
    }

    #[test]
    fn the_layout_is_that_of_the_manual() {
        let id: BondId = "01234567-89ab-8cde-bc00-000008000001".parse().unwrap();
        assert_eq!(id.position(), Position { tag: tag("0123456789abcdef"), revision: 2 });
    }
}
