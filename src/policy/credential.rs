//! The outbound screen for credentials that the shared screen lets through.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use regex_lite::Regex;

/// How a token begins, and the pattern of its rest.
const TOKENS: [(&str, &str); 17] = [
    ("sk-", r"(proj|svcacct|admin|ant-[a-z]+\d*)-[\w-]{20}"),
    ("AKIA", r"[0-9A-Z]{16}\b"),
    ("ASIA", r"[0-9A-Z]{16}\b"),
    ("ghp_", r"[[:alnum:]]{30}"),
    ("gho_", r"[[:alnum:]]{30}"),
    ("ghu_", r"[[:alnum:]]{30}"),
    ("ghs_", r"[[:alnum:]]{30}"),
    ("ghr_", r"[[:alnum:]]{30}"),
    ("github_pat_", r"\w{22}"),
    ("xox", r"[a-z]-\d[\w-]{9}"),
    ("xapp-", r"\d-[\w-]{10}"),
    ("hooks.slack.com/", r"services/T\w+/B\w+/\w{20}"),
    ("AIza", r"[\w-]{35}"),
    ("ya29.", r"[\w-]{20}"),
    ("GOCSPX-", r"[\w-]{20}"),
    ("eyJ", r"[\w-]{8,}\.ey[\w-]{2,}\."),
    ("://", r"[^\s/:@]*:(?<password>[^\s/@]+)@"),
];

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

/// Words that stand where a value would: types, constants and stand-ins.
const NOT_VALUES: &str = "none null nil undefined true false yes no str string bytes int int32 int64 bool boolean any \
    optional required text secretstr await new changeme change_me change-me redacted placeholder example todo tbd";

static TOKEN_STARTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .build(TOKENS.map(|(start, _)| start))
        .expect("a few short literals always compile")
});

/// Compiling takes a millisecond, so it waits until some text has the start of a token.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = TOKENS.map(|(start, rest)| format!("{}{rest}", regex_lite::escape(start)));
    Regex::new(&format!("^(?:{})", shapes.join("|"))).expect("the shapes are valid")
});

pub(super) fn matches(text: &str) -> bool {
    has_token(text)
        || memchr::memchr2_iter(b'=', b':', text.as_bytes())
            .any(|at| assigns_secret(&text[..at], &text[at..]))
}

fn has_token(text: &str) -> bool {
    let mut from = 0;
    while let Some(hit) = TOKEN_STARTS.find(Input::new(text).range(from..)) {
        let (before, rest) = text.split_at(hit.start());
        let starts_a_word = rest.starts_with(':') || !before.ends_with(|c: char| c.is_ascii_alphanumeric());
        if starts_a_word && let Some(token) = TOKEN.captures(rest) {
            match token.name("password") {
                Some(password) if is_placeholder(&rest[password.range()]) => {}
                _ => return true,
            }
        }
        from = hit.start() + 1;
    }
    false
}

/// Whether a secret's name ends `before`, and `from_sign` assigns it a literal.
fn assigns_secret(before: &str, from_sign: &str) -> bool {
    let target = before.trim_end_matches([' ', '\t']).trim_end_matches(['"', '\'', ']']);
    let name = &target[target.trim_end_matches(is_name_char).len()..];
    if !names_secret(name) {
        return false;
    }
    let Some(sign) = [":=", "=>", "=", ":"].into_iter().find(|sign| from_sign.starts_with(sign)) else {
        return false;
    };
    let after = &from_sign[sign.len()..];
    let value = after.trim_start_matches([' ', '\t']);

    // `b"..."` and `r"..."` are literals too.
    let quoted = value.strip_prefix(['b', 'r']).unwrap_or(value);
    if let Some(quote @ ('"' | '\'')) = quoted.chars().next() {
        return !is_placeholder(quoted[1..].split([quote, '\n']).next().unwrap_or_default());
    }
    let (word, rest) = value.split_at(
        value.find(|c: char| c.is_whitespace() || ",;()[]<}\"'`".contains(c)).unwrap_or(value.len()),
    );
    let word = word.trim_end_matches(['.', ':', '?']);
    // A type annotation, as in `api_key: str = "..."`, puts the value after a second sign.
    if sign == ":" && !word.is_empty() && rest.trim_start_matches(' ').starts_with('=') {
        return assigns_secret(name, rest.trim_start_matches(' '));
    }
    if is_placeholder(word)
        || word.starts_with(['=', ':', '!', '|', '>'])
        || rest.starts_with(['(', '[', '<'])
    {
        return false;
    }
    let tight = sign == "=" && value.len() == after.len() && target.len() == before.len();
    let style = if tight && !name.contains(|c: char| c.is_ascii_lowercase()) {
        Style::Environment
    } else if tight && !rest.starts_with([',', ')'])
        || sign == ":" && name.contains(['_', '-']) && ends_line(rest)
    {
        Style::Setting
    } else {
        Style::CodeOrProse
    };
    is_bare_literal(word, style)
}

/// Where an assignment seems to stand, which decides what a bare word in it means.
enum Style {
    /// `DB_PASSWORD=word`
    Environment,
    /// `--token=word`, or `db_password: word` to the end of a line.
    Setting,
    /// `token = word`, `call(token=word)`, or "the secret: word".
    CodeOrProse,
}

fn is_bare_literal(word: &str, style: Style) -> bool {
    let is_identifier = |part: &str| {
        part.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let is_code = word.split(['.', ':']).filter(|part| !part.is_empty()).all(is_identifier);
    let is_variable = is_code && (word.contains(['_', '.', ':']) || names_secret(word));
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    match style {
        Style::Environment => {
            !(is_code && word.contains('_') && (word.contains('.') || word == word.to_uppercase()))
        }
        Style::Setting => !is_variable || has_digit,
        Style::CodeOrProse => {
            let is_count = word.len() < 6 && word.bytes().all(|b| b.is_ascii_digit());
            has_digit && !is_count && (!is_variable || word.len() >= 24)
        }
    }
}

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_reference = |rest: &str| rest.starts_with(['{', '(']) || rest.chars().all(is_name_char);
    value.chars().all(|c| "*xX.•…-_#$ ".contains(c))
        || value.starts_with(['{', '<', '[', '&'])
        || value.strip_prefix(['$', '%']).is_some_and(|rest| is_reference(rest.trim_end_matches('%')))
        || lower.starts_with("your")
        || lower.ends_with("...")
        || NOT_VALUES.split_whitespace().any(|word| word == lower)
}

fn names_secret(name: &str) -> bool {
    let ends_with = |end: &&str| {
        name.len()
            .checked_sub(end.len())
            .and_then(|at| name.get(at..))
            .is_some_and(|tail| tail.eq_ignore_ascii_case(end))
    };
    SECRET_NAMES.iter().any(ends_with)
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn ends_line(rest: &str) -> bool {
    rest.trim_start_matches([' ', '\t']).chars().next().is_none_or(|c| matches!(c, '\n' | '\r' | '#'))
}
