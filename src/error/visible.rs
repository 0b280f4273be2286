//! Showing other people's text without letting it hide, or steer a terminal.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// Whether a character draws nothing, or acts on the display instead of appearing in it.
pub(crate) fn is_invisible(c: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    match c {
        ' '..='~' => false,
        // Variation selectors, tags, fillers and the grapheme joiner: marks and letters by category.
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{3164}' | '\u{ffa0}' => true,
        '\u{180b}'..='\u{180f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0000}'..='\u{e0fff}' => true,
        _ => matches!(c.general_category(), Control | Format | LineSeparator | ParagraphSeparator),
    }
}

/// Writes every invisible character, line breaks included, as `<U+001B>`.
pub fn visible(text: &str) -> Cow<'_, str> {
    reveal(text, is_invisible)
}

pub(crate) fn reveal(text: &str, hidden: impl Fn(char) -> bool) -> Cow<'_, str> {
    rewrite(text, hidden, |c, out| write!(out, "<U+{:04X}>", u32::from(c)))
}

/// Respells compact JSON so that it is safe to print, without changing its value.
///
/// JSON itself leaves DEL, the C1 controls and the direction overrides as they are.
pub fn visible_json(json: &str) -> Cow<'_, str> {
    rewrite(json, is_invisible, |c, out| {
        c.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}"))
    })
}

fn rewrite(
    text: &str,
    hidden: impl Fn(char) -> bool,
    spell: impl Fn(char, &mut String) -> std::fmt::Result,
) -> Cow<'_, str> {
    let mut out = String::new();
    let mut copied = 0;
    for (at, c) in text.char_indices().filter(|&(_, c)| hidden(c)) {
        out.push_str(&text[copied..at]);
        spell(c, &mut out).expect("writing to a String cannot fail");
        copied = at + c.len_utf8();
    }
    if copied == 0 { text.into() } else { (out + &text[copied..]).into() }
}
