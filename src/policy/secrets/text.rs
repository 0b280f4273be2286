//! Small ways to read text, which the rules share.

use std::ops::Range;

pub(super) const QUOTES: [char; 3] = ['"', '\'', '`'];
pub(super) const BLANKS: [char; 2] = [' ', '\t'];

/// How many bytes a rule reads around a place before it decides. The bound keeps time linear.
const REACH: usize = 160;

/// The start of `text`, as far as a rule may read.
pub(super) fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(REACH)]
}

/// The end of the last line of `text`, as far as a rule may read.
pub(super) fn line_tail(text: &str) -> &str {
    let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(REACH))..];
    tail.rsplit('\n').next().unwrap_or(tail)
}

/// The longest start of `text` whose characters are all `within`.
pub(super) fn leading(text: &str, within: impl Fn(char) -> bool) -> &str {
    &text[..text.len() - text.trim_start_matches(within).len()]
}

/// The longest end of `text` whose characters are all `within`.
pub(super) fn trailing(text: &str, within: impl Fn(char) -> bool) -> &str {
    &text[text.trim_end_matches(within).len()..]
}

/// The runs of at least `shortest` ASCII bytes that are all `within`. Most bytes of prose are never read.
pub(super) fn runs(text: &str, shortest: usize, within: impl Fn(u8) -> bool) -> impl Iterator<Item = &str> {
    // A table is faster than the comparisons.
    let table: [bool; 256] = std::array::from_fn(|byte| within(byte as u8));
    let mut start = 0;
    std::iter::from_fn(move || {
        loop {
            let window = text.as_bytes().get(start..start + shortest)?;
            match window.iter().rposition(|&byte| !table[usize::from(byte)]) {
                Some(gap) => start += gap + 1,
                None => {
                    let length = text[start..].bytes().take_while(|&byte| table[usize::from(byte)]).count();
                    start += length;
                    return Some(&text[start - length..start]);
                }
            }
        }
    })
}

/// Where `part`, which is a slice of `text`, stands in it.
pub(super) fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Whether `word` is in a list that spaces separate, in any letter case.
pub(super) fn is_in(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|entry| entry.eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

/// The letter in lower case, as the shared screen reads it.
pub(super) fn fold(c: char) -> char {
    match c {
        'ſ' => 's',
        '\u{212a}' => 'k',
        'ı' | 'İ' => 'i',
        _ => c.to_ascii_lowercase(),
    }
}

/// What follows, when `text` starts with `lower` in any letter case.
pub(super) fn strip_folded<'a>(text: &'a str, lower: &str) -> Option<&'a str> {
    let mut chars = text.chars();
    lower.chars().all(|wanted| chars.next().map(fold) == Some(wanted)).then_some(chars.as_str())
}
