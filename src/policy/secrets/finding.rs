//! What the screen reports.

use std::ops::Range;

use crate::context::ScreenRule;

/// A rule and a position, never the value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    pub rule: ScreenRule,
    /// The bytes of the value alone, on character boundaries.
    pub range: Range<usize>,
}
