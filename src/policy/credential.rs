//! The outbound screen for tokens of well-known shapes, and for URLs with a password.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input};
use regex_lite::Regex;

use super::assignment::{REACH, is_placeholder};
use super::screen::finder;

/// How a token begins, and the pattern of its rest. No open-ended repeat may be able to pass over
/// its own token's beginning, or each beginning would read the same text again: that needs a [`Run`].
const TOKENS: [(&str, &str); 15] = [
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
];
const JWT: &str = "eyJ";
const URL: &str = "://";

static TOKEN_STARTS: LazyLock<AhoCorasick> =
    LazyLock::new(|| finder(TOKENS.iter().map(|&(start, _)| start).chain([JWT, URL])));

/// Compiling waits until some text has the start of a token.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = TOKENS.map(|(start, rest)| format!("{}{rest}", regex_lite::escape(start)));
    Regex::new(&format!("^(?:{})", shapes.join("|"))).expect("the shapes are valid")
});

pub(super) fn matches(text: &str) -> bool {
    let mut runs = Runs::default();
    let mut from = 0;
    while let Some(hit) = TOKEN_STARTS.find(Input::new(text).range(from..)) {
        let (before, rest) = text.split_at(hit.start());
        let found = match &text[hit.range()] {
            URL => runs.url_password(&rest[URL.len()..]).is_some_and(is_literal),
            _ if !ends_a_word(before) => false,
            JWT => runs.is_jwt(rest),
            _ => TOKEN.is_match(rest),
        };
        if found {
            return true;
        }
        from = hit.start() + 1;
    }
    false
}

/// A run of like bytes, whose end is found once however many hits fall within it.
#[derive(Default)]
struct Run {
    /// How much of the text follows the last run.
    left: Option<usize>,
}

impl Run {
    /// Splits `rest` where the run ends. Each call takes a tail of one text, no longer than the last.
    fn split<'a>(&mut self, rest: &'a str, within: fn(&u8) -> bool) -> (&'a str, &'a str) {
        let known = self.left.and_then(|left| rest.len().checked_sub(left));
        let length = known.unwrap_or_else(|| rest.bytes().take_while(within).count());
        self.left = Some(rest.len() - length);
        rest.split_at(length)
    }
}

/// The parts of a JWT or a URL that can hold the beginnings of others.
#[derive(Default)]
struct Runs {
    header: Run,
    claims: Run,
    password: Run,
}

impl Runs {
    fn is_jwt(&mut self, text: &str) -> bool {
        let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        let (header, rest) = self.header.split(text, is_base64);
        header.len() >= 11 && rest.starts_with(".ey") && {
            let (claims, rest) = self.claims.split(&rest[1..], is_base64);
            claims.len() >= 4 && rest.starts_with('.')
        }
    }

    /// What stands between the colon and the `@` of `user:password@`.
    fn url_password<'a>(&mut self, authority: &'a str) -> Option<&'a str> {
        let user = authority.bytes().take_while(|byte| !is_space(byte) && !b"/:[".contains(byte)).count();
        let rest = authority[user..].strip_prefix(':')?;
        let (password, rest) = self.password.split(rest, |byte| !is_space(byte) && *byte != b'@');
        rest.starts_with('@').then_some(password)
    }
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn is_literal(password: &str) -> bool {
    !is_port(password) && !is_placeholder(&password[..password.floor_char_boundary(REACH)])
}

/// An escape such as `\n` or `%3D` ends a word too.
fn ends_a_word(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', _] | [.., b'%', _, _] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// In `http://host:8080/a@b`, what follows the colon is no password.
fn is_port(after_colon: &str) -> bool {
    after_colon.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['/', '?', '#', '"', ','])
}
