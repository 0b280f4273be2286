//! Reads the value that follows a name, and judges it by the name and the place.

use super::name::Kind;
use super::text::{is_name_char, leading, range_in};
use super::value::{is_made_up, is_opaque, is_placeholder};

/// Where a value stands, which decides what a plain word there means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// `NAME=word`, where the word runs to the next space.
    Environment,
    /// `?name=word&`, where an `&` ends the word.
    Query,
    /// `--name=word`, or `name: word` to the end of a line.
    Setting,
    /// `passphrase: some words`, where the value is the rest of the line.
    Line,
    /// `name = word`, where a word without quotes is a variable.
    Code,
    /// A sentence, in which only a value that looks made up counts.
    Prose,
}

/// The value that starts `rest`, and the quote around it. A quote may be escaped, tripled or prefixed.
pub(super) fn literal(rest: &str, place: Place) -> (&str, Option<char>) {
    let opened = rest.strip_prefix(['b', 'r', 'u', '\\']).unwrap_or(rest);
    let pairs = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')];
    if let Some((open, close)) = pairs.into_iter().find(|&(open, _)| opened.starts_with(open)) {
        let tripled = ["\"\"\"", "'''"].into_iter().find_map(|triple| opened.strip_prefix(triple));
        let content = tripled.unwrap_or(&opened[open.len_utf8()..]);
        let mut is_escaped = false;
        let end = content.find(|c| {
            let is_end = c == '\n' || c == close && (!is_escaped || rest.starts_with('\\'));
            is_escaped = c == '\\' && !is_escaped;
            is_end
        });
        return (content[..end.unwrap_or(content.len())].trim_end_matches(['\\', '\r']), Some(open));
    }
    let ends_value = |&(at, c): &(usize, char)| {
        let next = &rest[at + c.len_utf8()..];
        match c {
            ' ' => place != Place::Line,
            '&' if place == Place::Query => true,
            // A password may have these in it, so what follows them decides.
            ';' | ',' | '&' => starts_field(next),
            '"' | '\'' | '`' => !next.starts_with(|c: char| c.is_ascii_alphanumeric()),
            '<' => next.starts_with('/'),
            '\\' => next.starts_with('n'),
            _ => c.is_whitespace() || matches!(c, '。' | '，' | '、'),
        }
    };
    let end = rest.char_indices().find(ends_value).map_or(rest.len(), |(at, _)| at);
    (rest[..end].trim_end_matches(['.', ',', ';', ':', '?', ')', '}', ']', '\\', '|']), None)
}

fn starts_field(text: &str) -> bool {
    let name = leading(text, |c| c.is_ascii_alphabetic() || matches!(c, '_' | ' '));
    name.len() >= 3 && text[name.len()..].starts_with('=')
}

pub(super) fn is_secret(rest: &str, kind: Kind, place: Place) -> bool {
    let (value, quote) = literal(rest, place);
    let is_string = quote.is_some_and(|quote| quote != '`');
    let looks_secret = match kind {
        Kind::Hint | Kind::Cookie => value.len() >= 16 && is_opaque(value),
        _ if place == Place::Prose
            && (value.starts_with("#[") || value.starts_with('-') && !is_opaque(value)) =>
        {
            false
        }
        Kind::Token => is_made_up(value),
        Kind::Password if place == Place::Prose || place == Place::Code && !is_string => is_made_up(value),
        Kind::Password => {
            let is_variable = value.contains(['_', '.', ':']) && place != Place::Environment && !is_string;
            value.len() >= 4 && (!is_variable || is_made_up(value))
        }
    };
    looks_secret
        && !is_placeholder(value)
        && (is_string || !is_expression(quote.map_or(rest, |_| value), place))
}

/// Whether a value without quotes is a call, a lookup, a link or a stand-in in brackets.
pub(super) fn is_expression(rest: &str, place: Place) -> bool {
    let line = leading(rest, |c| c != '\n');
    let name = leading(line.trim_start_matches(['&', '*', '!']), |c| is_name_char(c) || ".:$!".contains(c));
    let after = &line[range_in(line, name).end..];
    let is_closed =
        |[open, close]: [char; 2]| after.starts_with(open) && (after.contains(close) || after.len() == 1);
    let is_call = place != Place::Environment && after.starts_with('(') && !is_opaque(name);
    let is_bracketed = [['(', ')'], ['[', ']'], ['{', '}'], ['<', '>']].into_iter().any(is_closed);
    (is_call || is_bracketed) && !after.starts_with("</")
}
