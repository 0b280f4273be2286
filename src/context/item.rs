//! One piece of context, as it travels.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::{ItemId, Name};
use crate::canonical::{self, Canonical, Plain};
use crate::error::words;

pub(crate) const MAX_ITEMS: usize = 500;
const MAX_TEXT_CHARS: usize = 10_000;

words! {
    /// What sort of statement an item makes.
    pub enum Kind {
        /// Something that is so.
        Fact = "fact",
        /// Something that was decided.
        Decision = "decision",
        /// Something to do.
        Task = "task",
        /// Something that must hold.
        Constraint = "constraint",
    }
}

/// One piece of context.
#[derive(Clone, derive_more::Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Item {
    /// Unique within the capsule.
    pub id: ItemId,
    /// What sort of statement it makes.
    pub kind: Kind,
    /// What it is about.
    pub topic: Name,
    /// 1 to 10,000 code points.
    #[serde(deserialize_with = "text")]
    #[schemars(length(min = 1, max = MAX_TEXT_CHARS))]
    #[debug(skip)]
    #[schemars(extend("x-holds-text" = true))]
    pub text: String,
}

impl Item {
    /// The lines of its text, whether they end as on Unix or as on Windows.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.split('\n').map(|line| line.strip_suffix('\r').unwrap_or(line))
    }
}

pub(super) fn text<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let text = String::deserialize(input)?;
    if text.is_empty() || longer_than(&text, MAX_TEXT_CHARS) {
        return Err(de::Error::custom(format_args!("expected 1 to {MAX_TEXT_CHARS} characters")));
    }
    Ok(text)
}

/// Lengths count code points, and no text has more of those than bytes.
pub(crate) fn longer_than(text: &str, limit: usize) -> bool {
    text.len() > limit && text.chars().count() > limit
}

pub(crate) fn first_repeat<'a>(items: impl Iterator<Item = &'a Item>) -> Option<&'a str> {
    // Sorting by a number first spares nearly all comparisons of text.
    let number = |id: &str| id.bytes().fold(0u64, |number, byte| number.rotate_left(7) ^ u64::from(byte));
    let mut ids: Vec<_> = items.map(|item| item.id.as_str()).map(|id| (number(id), id)).collect();
    ids.sort_unstable();
    ids.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0].1)
}

impl Canonical for Kind {
    fn write(&self, out: &mut Vec<u8>) {
        Plain(self.as_str()).write(out);
    }
}

impl Canonical for Item {
    fn write(&self, out: &mut Vec<u8>) {
        canonical::object(
            out,
            &[("id", &self.id), ("kind", &self.kind), ("text", &self.text), ("topic", &self.topic)],
        );
    }
}
