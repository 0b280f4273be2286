//! The sender's screen for text that a reviewer cannot see.

use super::withheld::{Objection, WithholdReason};

const BLACK_FLAG: char = '\u{1f3f4}';
const CANCEL_TAG: char = '\u{e007f}';

pub(super) fn objection(text: &str) -> Option<Objection> {
    let at = find(text)?;
    let what = format!("U+{:04X}, which a reviewer cannot see", u32::from(text[at..].chars().next()?));
    Some(Objection::at(
        WithholdReason::HiddenText,
        None,
        (text, at),
        &what,
        "remove it, and any like it beside it",
    ))
}

fn find(text: &str) -> Option<usize> {
    if text.is_ascii() {
        return text.find('\x1b');
    }
    let mut chars = text.chars();
    let (mut zero_width_run, mut isolate_run) = (0, 0);
    while let Some(c) = chars.next() {
        zero_width_run = if is_zero_width(c) { zero_width_run + 1 } else { 0 };
        // Right-to-left text closes and opens a few isolates in a row, but never many.
        isolate_run = if matches!(c, '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}') || zero_width_run > 0
        {
            isolate_run + 1
        } else {
            0
        };
        let at = text.len() - chars.as_str().len() - c.len_utf8();
        match c {
            BLACK_FLAG => chars = after_flag_tags(chars.as_str()).chars(),
            '\x1b' | '\u{9b}' | '\u{202d}' | '\u{202e}' | '\u{e0000}'..=CANCEL_TAG => return Some(at),
            _ if zero_width_run == 3 || isolate_run == 6 => return Some(at),
            _ => {}
        }
    }
    None
}

/// Skips the tags of an emoji flag: a subdivision code such as `gbsct`, then the cancel tag.
fn after_flag_tags(text: &str) -> &str {
    let rest =
        text.trim_start_matches(|c| matches!(c, '\u{e0030}'..='\u{e0039}' | '\u{e0061}'..='\u{e007a}'));
    let tags = (text.len() - rest.len()) / CANCEL_TAG.len_utf8();
    rest.strip_prefix(CANCEL_TAG).filter(|_| (3..=5).contains(&tags)).unwrap_or(text)
}

fn is_zero_width(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' | '\u{206a}'..='\u{206f}' | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}'
            | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0100}'..='\u{e01ef}'
    )
}
