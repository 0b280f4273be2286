//! A literal given to a secret's name, in settings, code, headers, tables or prose.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input, MatchKind};

use super::assignment::{assignment, ends_line};
use super::literal::{Place, is_expression, is_secret, literal};
use super::name::{self, Kind};
use super::text::{BLANKS, QUOTES, head, is_in, is_name_char, leading, line_tail, range_in, trailing};
use super::value::{is_opaque, is_password_like, is_placeholder};

/// Words that may stand between a header's name and its value.
const SCHEMES: &str = "bearer basic token digest apikey api-key key bot oauth negotiate ntlm";
/// Words that lead from a name to its value in a sentence.
const LINKS: &str = "is was to be now by as with = - — -> → /";

static STEMS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let stems = name::STEMS.split_whitespace();
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(stems).expect("literals compile")
});

pub(super) fn after_names(text: &str) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some(hit) = STEMS.find(Input::new(&lower).range(from..)) {
        let start = hit.start() - trailing(&text[from..hit.start()], is_name_char).len();
        from = hit.end() + leading(&text[hit.end()..], is_name_char).len();
        let (before, name, after) = (line_tail(&text[..start]), &text[start..from], &text[from..]);
        let previous = trailing(before.strip_suffix([' ', '.']).unwrap_or(before), is_name_char);
        let is_sql = is_in("identified", name) && head(after).contains('\'');
        let kind = if is_sql { Some(Kind::Password) } else { name::kind(previous, name) };
        let values = match kind {
            None => continue,
            Some(_) if is_badge(before) => continue,
            Some(Kind::Cookie) => cookies(after),
            Some(kind) => {
                Vec::from_iter(value_of(kind, before, name, after).or_else(|| nearby(kind, name, after)))
            }
        };
        for range in values.into_iter().map(|value| range_in(text, value)) {
            from = range.end;
            found.push(range);
        }
    }
    found
}

/// Whether a name is a parameter of a badge's URL, which is made to be shown.
fn is_badge(before: &str) -> bool {
    let url = trailing(before, |c| !c.is_whitespace() && c != '(');
    url.ends_with(['?', '&']) && ["badge", "shields.io", ".svg?"].iter().any(|part| url.contains(part))
}

fn value_of<'a>(kind: Kind, before: &str, name: &str, after: &'a str) -> Option<&'a str> {
    // The rest of the text is read only for a value whose start is a secret.
    let secret = |rest: &str, kind, place| {
        let rest = &after[range_in(after, rest).start..];
        is_secret(head(rest), kind, place).then(|| literal(rest, place).0).filter(|value| !value.is_empty())
    };
    let Some((rest, place)) = assignment(before, name, head(after)) else {
        return in_sentence(kind, name, head(after), secret);
    };
    // As in `Authorization: Bearer value`, `auth=("user", "value")` and `login: user / value`.
    let inner = rest.trim_start_matches(QUOTES);
    let (scheme, credentials) = inner.split_once(' ').unwrap_or_default();
    let is_header = name.to_ascii_lowercase().ends_with("authorization") && scheme.chars().all(is_name_char);
    if !scheme.is_empty() && kind == Kind::Token && (is_header || is_in(SCHEMES, scheme)) {
        return secret(inner, kind, Place::Prose).or_else(|| secret(credentials, kind, Place::Setting));
    }
    let pair = rest.strip_prefix(['(', '[']).filter(|list| list.starts_with(QUOTES));
    let second = pair.and_then(|list| list.split_once(',')).map(|(_, second)| second.trim_start());
    let second = second.or(credentials.strip_prefix("/ "));
    secret(pair.unwrap_or(rest), kind, place).or_else(|| secret(second?, kind, Place::Code))
}

/// The value in `--token V`, `password V` or "the password for staging is V".
fn in_sentence<'a>(
    kind: Kind,
    name: &str,
    after: &str,
    secret: impl Fn(&str, Kind, Place) -> Option<&'a str>,
) -> Option<&'a str> {
    let line =
        leading(after, |c| c != '\n').trim_start_matches(['`', '*', '"', '\'']).strip_prefix(BLANKS)?;
    if is_in("pass", name) && !line.starts_with("is ") {
        return None;
    }
    let mut previous = "";
    for word in line.split_ascii_whitespace().take(if kind == Kind::Hint { 2 } else { 7 }) {
        let is_linked = is_in(LINKS, previous) || previous.ends_with(':');
        let is_flag = name.starts_with("--") && previous.is_empty();
        let is_sql = !name.contains(char::is_lowercase) && word.starts_with('\'');
        let is_stated = is_in("is", previous) && word.starts_with(['"', '\'']);
        let is_last = ends_line(&line[range_in(line, word).end..]);
        let is_certain = is_sql || is_stated || is_flag && (is_last || word.starts_with(['"', '\'']));
        let place = if is_certain && !word.starts_with('-') { Place::Setting } else { Place::Prose };
        let is_near = is_flag || previous == "/" || is_in("is", previous) || name.contains('_');
        let kind = if kind == Kind::Token && !is_near { Kind::Hint } else { kind };
        if (previous.is_empty() || is_linked)
            && let Some(value) = secret(word, kind, place)
        {
            return Some(value);
        }
        if word.ends_with(['.', ';']) {
            break;
        }
        previous = word;
    }
    None
}

/// A value that stands soon after a name, in a form that no other rule knows. It must speak for itself.
fn nearby<'a>(kind: Kind, name: &str, after: &'a str) -> Option<&'a str> {
    if kind == Kind::Hint && name.chars().all(char::is_alphabetic) {
        return None;
    }
    let is_gap = |c: char| c.is_whitespace() || "\"'`<>()[]{},;:=|".contains(c);
    // In a property list, the value has a line of its own.
    let line = if after.starts_with("</") { head(after) } else { leading(head(after), |c| c != '\n') };
    let mut previous = "";
    for word in line.split(is_gap).filter(|word| !word.is_empty()).take(8) {
        let start = range_in(after, word).start;
        let is_set_off =
            after[..start].ends_with(['"', '\'', '>']) || previous.starts_with('-') && previous.len() > 1;
        let is_hash = is_in("commit rev sha hash id uuid digest checksum", previous.trim_start_matches('-'));
        let is_key = is_set_off && word.len() >= 20 && word.chars().all(is_name_char) && is_opaque(word);
        if !is_hash && (is_key || is_password_like(word.trim_end_matches('.'))) {
            return Some(leading(&after[start..], |c| !is_gap(c)).trim_end_matches('.'));
        }
        previous = word;
    }
    None
}

/// The values of a `Cookie` header that could open a session.
fn cookies(after: &str) -> Vec<&str> {
    let Some(rest) = head(after).trim_start_matches(['"', '\'', ' ']).strip_prefix([':', '=']) else {
        return Vec::new();
    };
    let mut rest = after[range_in(after, rest).start..].trim_start_matches([' ', '"', '\'']);
    let mut values = Vec::new();
    let within = |c: char| !c.is_whitespace() && !";\"'`".contains(c);
    loop {
        let pair = leading(head(rest), within);
        let value = pair.split_once('=').map_or(pair, |(_, value)| value);
        let is_secret = is_opaque(value) && !is_placeholder(value) && !is_expression(value, Place::Setting);
        let value = if is_secret { leading(&after[range_in(after, value).start..], within) } else { value };
        values.extend(is_secret.then_some(value));
        // The bound keeps a line of many headers from being read again for each of them.
        match after[range_in(after, value).end..].strip_prefix(';') {
            Some(next) if !values.is_empty() || after.len() - next.len() < head(after).len() => {
                rest = next.trim_start_matches(' ');
            }
            _ => return values,
        }
        if head(rest).get(..6).is_some_and(|name| is_in("cookie", name)) {
            return values;
        }
    }
}

/// The secrets in a Markdown table's columns whose headings name one.
pub(super) fn in_columns(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut kinds, mut previous) = (Vec::new(), Vec::new(), "");
    if memchr::memchr(b'|', text.as_bytes()).is_none() {
        return found;
    }
    for line in text.lines() {
        if !line.contains('|') {
            kinds.clear();
        } else if line.bytes().all(|byte| b"|-: ".contains(&byte)) {
            kinds = previous.split('|').map(|heading| name::kind("", heading)).collect();
        } else {
            for (cell, kind) in line.split('|').map(str::trim).zip(&kinds) {
                if kind.is_some_and(|kind| is_secret(cell, kind, Place::Prose)) {
                    found.push(range_in(text, literal(cell, Place::Prose).0));
                }
            }
        }
        previous = line;
    }
    found
}
