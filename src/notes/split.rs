//! Cutting a text to size. Only blank space between the pieces is lost.

use std::ops::Range;

use super::markdown::block_starts;
use crate::context::longer_than;

/// Pieces of at most `limit` characters: cut between blocks if it can be, else between lines, else words.
pub(super) fn pieces(text: &str, limit: usize) -> Vec<Range<usize>> {
    let blocks = if longer_than(text, limit) { block_starts(text) } else { Vec::new() };
    let reach = |from: usize| text[from..].char_indices().nth(limit).map_or(text.len(), |(at, _)| from + at);
    let (mut pieces, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].find(|c: char| !c.is_whitespace()).map(|blank| start + blank) {
        // The first line keeps its indent, unless that leaves no room.
        let indented = text[start..first].rfind('\n').map_or(start, |end| start + end + 1);
        start = if reach(indented) > first { indented } else { first };
        let furthest = reach(start);
        let after_last = |c: char| text[first..furthest].rfind(c).map(|at| first + at + 1);

        // A block that must be cut anyway stays with what is before it, which is often its heading.
        let next = blocks.partition_point(|&block| block <= furthest);
        let block = next.checked_sub(1).map(|last| blocks[last]).filter(|&block| block > first);
        let fits_alone = |&block: &usize| {
            text[block..blocks.get(next).copied().unwrap_or(text.len())].trim_end().len() + block
                <= reach(block)
        };
        let end = match furthest == text.len() {
            true => furthest,
            false => block
                .filter(fits_alone)
                .or_else(|| after_last('\n'))
                .or_else(|| after_last(' '))
                .unwrap_or(furthest),
        };
        pieces.push(start..start + text[start..end].trim_end().len());
        start = end;
    }
    pieces
}
