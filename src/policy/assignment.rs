//! The outbound screen for a secret's name that is given a literal, in code, settings or prose.

/// How a name ends when it holds a secret.
const SECRET_NAMES: [&str; 9] = [
    "password",
    "passwd",
    "secret",
    "token",
    "api_key",
    "api-key",
    "apikey",
    "secret_key",
    "secret_access_key",
];

/// Words that stand where a value would: types, constants, permissions and stand-ins.
const NOT_VALUES: &str = "none null nil undefined true false yes no read write await new str string bytes text \
    number bool boolean object any optional required secretstr secretstring int int32 int64 u8 u16 u32 u64 u128 \
    i32 i64 changeme change_me change-me replace-me pass redacted placeholder example todo tbd";

const QUOTES: [char; 3] = ['"', '\'', '`'];
const BLANKS: [char; 2] = [' ', '\t'];

/// How many bytes of a value are read where it may overlap other values. The bound keeps time linear.
pub(super) const REACH: usize = 256;

/// Where an assignment seems to stand, which decides what a bare word in it means.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// `DB_PASSWORD=word`
    Environment,
    /// `--token=word`, or `db_password: word` to the end of a line.
    Setting,
    /// `token = word`, or `call(token=word)`.
    Code,
    /// "Time to first token: word".
    Prose,
}

pub(super) fn matches(text: &str) -> bool {
    let mut assignments = memchr::memchr2_iter(b'=', b':', text.as_bytes())
        .filter(|&at| names_secret(split_target(&text[..at]).1))
        .peekable();
    let (mut open, mut from) = (OpenQuotes::default(), 0);
    while let Some(at) = assignments.next() {
        open.pass(&text[from..at]);
        from = at;
        let end = assignments.peek().map_or(text.len(), |next| text.floor_char_boundary(next + REACH));
        if assigns_literal(&text[..at], &text[at..end], open) {
            return true;
        }
    }
    false
}

/// Which of the [`QUOTES`] the line so far has an odd number of.
#[derive(Clone, Copy, Default)]
struct OpenQuotes([bool; 3]);

impl OpenQuotes {
    fn pass(&mut self, text: &str) {
        let line = text.rsplit('\n').next().unwrap_or(text);
        for (open, quote) in self.0.iter_mut().zip(QUOTES) {
            *open = (*open && line.len() == text.len()) ^ (line.matches(quote).count() % 2 == 1);
        }
    }

    fn has(self, quote: char) -> bool {
        self.0.into_iter().zip(QUOTES).any(|entry| entry == (true, quote))
    }
}

/// Whether `from_sign` gives a literal to the secret's name that ends `before`.
fn assigns_literal(before: &str, from_sign: &str, open: OpenQuotes) -> bool {
    let (lead, name) = split_target(before);
    let sign = [":=", "=>", "="].into_iter().find(|sign| from_sign.starts_with(sign)).unwrap_or(":");
    let after = &from_sign[sign.len()..];
    if let Some(default) = after_type(after).filter(|_| sign == ":") {
        return assigns_literal(name, default, OpenQuotes::default());
    }

    let follows_a_word = lead.strip_suffix(' ').is_some_and(|lead| lead.ends_with(char::is_alphabetic));
    let is_prose =
        sign == ":" && follows_a_word && SECRET_NAMES.iter().any(|word| word.eq_ignore_ascii_case(name));
    // A formatter may have moved a long string to the next line.
    let value = Some(after.trim_start()).filter(|value| sign == "=" && value.starts_with(QUOTES));
    let value = value.unwrap_or(after.trim_start_matches(BLANKS));
    let is_in = |quote| before.trim_end().ends_with(name) && open.has(quote);
    match quoted(value) {
        // In `print("token:", token)` the quote closes a string, and opens none.
        Some((quote, content)) if is_in(quote) && !content.starts_with(char::is_alphanumeric) => false,
        Some((_, content)) if is_placeholder(content) => false,
        Some((_, content)) if is_prose => is_bare_literal(content, Style::Prose),
        Some(('`', content)) => is_bare_literal(content, Style::Code),
        Some(_) => true,
        None => {
            let is_tight = sign == "=" && value.len() == after.len() && before.ends_with(name);
            let is_field = lead.ends_with("self.") || lead.ends_with("this.");
            let (word, rest) = value.split_at(
                value.find(|c: char| c.is_whitespace() || ",;)}\"'`".contains(c)).unwrap_or(value.len()),
            );
            let style = match sign {
                _ if is_prose => Style::Prose,
                "=" if !is_field
                    && !name.contains(char::is_lowercase)
                    && (is_tight || before.ends_with('?')) =>
                {
                    Style::Environment
                }
                "=" if !is_field && is_tight && !rest.starts_with([',', ')']) => Style::Setting,
                ":" if (name.contains(['_', '-']) || name.ends_with("Password")) && ends_line(rest) => {
                    Style::Setting
                }
                _ => Style::Code,
            };
            let word = word.trim_end_matches(['.', ':', '?']);
            !is_expression(value, style) && !is_placeholder(word) && is_bare_literal(word, style)
        }
    }
}

/// What stands before the name that is assigned to, and that name.
fn split_target(before_sign: &str) -> (&str, &str) {
    // Past Make's `?=`, Go's type, and the quotes, brackets or Markdown around a name.
    let target = before_sign.trim_end_matches([' ', '\t', '?']).trim_end_matches(" string");
    let text = target.trim_end_matches(['"', '\'', '`', '\\', ']', '*']);
    text.split_at(text.trim_end_matches(is_name_char).len())
}

/// The `= "..."` of `api_token: Optional[str] = "..."`.
fn after_type(after_colon: &str) -> Option<&str> {
    let rest = after_colon.trim_start_matches(|c: char| is_name_char(c) || " []<>|.&?".contains(c));
    let annotation = &after_colon[..after_colon.len() - rest.len()];
    (rest.starts_with("= ") && annotation.ends_with(' ') && (2..60).contains(&annotation.len()))
        .then_some(rest)
}

/// The quote that starts `value`, and what it encloses. It may be escaped, tripled or prefixed.
fn quoted(value: &str) -> Option<(char, &str)> {
    let value = value.strip_prefix(['b', 'r', 'u', '\\']).unwrap_or(value);
    let quote = value.chars().next().filter(|c| QUOTES.contains(c))?;
    let content = value.strip_prefix(&String::from_iter([quote; 3])).unwrap_or(&value[1..]);
    Some((quote, content.split([quote, '\n']).next()?.trim_end_matches('\\')))
}

/// Whether an unquoted value is a call, a lookup, a bracketed stand-in or an operator's other half.
fn is_expression(value: &str, style: Style) -> bool {
    let line = value.lines().next().unwrap_or_default();
    let rest = line.trim_start_matches(|c: char| c.is_alphanumeric() || "_.:$%".contains(c));
    let is_closed =
        |[open, close]: [char; 2]| rest.starts_with(open) && (rest.contains(close) || rest.len() == 1);
    [['(', ')'], ['[', ']'], ['{', '}'], ['<', '>']].into_iter().any(is_closed)
        || style != Style::Environment && line.starts_with(['=', ':', '!', '|', '>', '&', '*'])
}

fn is_bare_literal(word: &str, style: Style) -> bool {
    let is_identifier = |part: &str| {
        part.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let is_code = word.split(['.', ':']).filter(|part| !part.is_empty()).all(is_identifier);
    let is_variable = is_code && (word.contains(['_', '.', ':']) || names_secret(word));
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    let is_quantity = word.len() < 6 && word.starts_with(|c: char| c.is_ascii_digit());
    let looks_random = has_digit && !is_quantity && !word.contains(' ') && (!is_variable || word.len() >= 24);
    match style {
        Style::Environment => {
            !(is_code && word.contains('_') && (word.contains('.') || word == word.to_uppercase()))
        }
        Style::Setting => !is_variable || has_digit,
        Style::Code => looks_random,
        Style::Prose => looks_random && word.len() >= 7 && word.contains(char::is_alphabetic),
    }
}

/// Whether a value only stands in for a secret.
pub(super) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_bracketed = [['{', '}'], ['<', '>'], ['[', ']'], ['%', '%']]
        .iter()
        .any(|&[open, close]| value.starts_with(open) && value[1..].contains(close));
    let is_variable = |rest: &str| {
        let name = &rest[..rest.len() - rest.trim_start_matches(is_name_char).len()];
        rest.starts_with(['{', '('])
            || name.starts_with(char::is_alphabetic)
                && !(name.contains(char::is_lowercase) && name.contains(char::is_numeric))
    };
    is_bracketed
        || value.strip_prefix(['$', '%']).is_some_and(is_variable)
        || value.chars().all(|c| "*xX.•…-_#$ ".contains(c))
        || lower.starts_with("your") && !lower.contains(char::is_numeric)
        || lower.ends_with("_here")
        || lower.ends_with("...")
        || NOT_VALUES.split_whitespace().any(|word| word == lower)
}

fn names_secret(name: &str) -> bool {
    let tail = |length| name.as_bytes().get(name.len().checked_sub(length)?..);
    SECRET_NAMES
        .iter()
        .any(|end| tail(end.len()).is_some_and(|tail| tail.eq_ignore_ascii_case(end.as_bytes())))
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn ends_line(rest: &str) -> bool {
    rest.trim_start_matches(BLANKS).chars().next().is_none_or(|c| matches!(c, '\n' | '\r' | '#'))
}
