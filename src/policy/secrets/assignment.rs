//! The signs that give a name a value, in settings, code and markup.

use super::literal::{Place, literal};
use super::text::{BLANKS, QUOTES, is_in, range_in};

/// What follows the sign that gives the name a value, if there is such a sign.
pub(super) fn assignment<'a>(before: &str, name: &str, after: &'a str) -> Option<(&'a str, Place)> {
    let closed = after.trim_start_matches(['"', '\'', '`', '\\', ']', '*']);
    let rest = closed.trim_start_matches(BLANKS);
    let rest = rest.strip_prefix("string ").unwrap_or(rest);
    // As in `<add key="name" value="...">`, and the same pair in YAML or JSON.
    let field = rest.trim_start_matches(|c: char| c.is_whitespace() || ",\"".contains(c));
    let field = field.strip_prefix("value").or(field.strip_prefix("Value"));
    if let Some(value) = field.and_then(|field| field.trim_start_matches('"').strip_prefix([':', '='])) {
        return Some((value.trim_start_matches(BLANKS), Place::Setting));
    }
    let signs = [":=", "=>", "?=", "<-", "=", ":", "：", ">", "|", ",", "("];
    let sign = signs.into_iter().find(|sign| rest.starts_with(sign))?;
    let tail = &rest[sign.len()..];
    let value = tail.strip_prefix("** ").unwrap_or(tail).trim_start_matches(BLANKS);
    let is_tight = rest.len() == after.len() && value.len() == tail.len();
    let is_capitals = !name.contains(char::is_lowercase);
    let ends_line = ends_line(&value[range_in(value, literal(value, Place::Setting).0).end..]);
    let is_plain_word = name.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    let place = match sign {
        ">" if before.ends_with('<') && tail.contains("</") => Place::Setting,
        "|" => Place::Prose,
        "," | "(" if value.starts_with(QUOTES) && (sign == "(" || closed.len() < after.len()) => Place::Prose,
        ">" | "," | "(" => return None,
        _ if value.starts_with(['=', ':']) => return None,
        // In `print("token:", token)` the quote closes a string, and opens none.
        _ if closed.len() == after.len() && closes_string(before, value) => return None,
        ":" | "：" => {
            let (annotation, default) = value.split_once(" = ").unwrap_or_default();
            let next_line = value.trim_start_matches(['|', '>', '-', '\r']).strip_prefix('\n');
            if default.starts_with(QUOTES) && !annotation.contains(['\n', ',', '"', ':']) {
                return Some((default, Place::Code));
            } else if let Some(line) = next_line {
                return Some((line.trim_start().trim_start_matches("```").trim_start(), Place::Prose));
            } else if before.trim().is_empty() && is_in("passphrase mnemonic", name) {
                Place::Line
            } else if is_plain_word
                && (before.trim_end().ends_with(char::is_alphabetic) || is_in("pass pin", name))
            {
                Place::Prose
            } else if ends_line {
                Place::Setting
            } else {
                Place::Code
            }
        }
        _ if before.ends_with("self.") || before.ends_with("this.") => Place::Code,
        "=" if is_tight && before.ends_with(['?', '&']) => Place::Query,
        "=" | "?=" if is_capitals && (is_tight || sign == "?=") && !before.ends_with(';') => {
            Place::Environment
        }
        "=" if is_tight
            && !value[range_in(value, literal(value, Place::Code).0).end..].starts_with([',', ')']) =>
        {
            Place::Setting
        }
        _ => Place::Code,
    };
    // A formatter may have moved a long string to the next line.
    Some((if value.trim_start().starts_with(QUOTES) { value.trim_start() } else { value }, place))
}

pub(super) fn ends_line(rest: &str) -> bool {
    rest.trim_start_matches(BLANKS).chars().next().is_none_or(|c| matches!(c, '\n' | '\r' | '#'))
}

fn closes_string(before: &str, value: &str) -> bool {
    QUOTES.into_iter().any(|quote| {
        value
            .strip_prefix(quote)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([',', ')', ' ', '+', ';', '\n']))
            && before.matches(quote).count() % 2 == 1
    })
}
