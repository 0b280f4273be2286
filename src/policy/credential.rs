//! The outbound screen for tokens of well-known shapes, and for URLs with a password.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use regex_lite::Regex;

use super::assignment::is_placeholder;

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
    ("://", r"[^\s/:\[]*:(?<password>[^\s@]+)@"),
];

static TOKEN_STARTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .build(TOKENS.map(|(start, _)| start))
        .expect("a few short literals always compile")
});

/// Compiling waits until some text has the start of a token.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = TOKENS.map(|(start, rest)| format!("{}{rest}", regex_lite::escape(start)));
    Regex::new(&format!("^(?:{})", shapes.join("|"))).expect("the shapes are valid")
});

pub(super) fn matches(text: &str) -> bool {
    let mut from = 0;
    // Found once for a word, so that a run of URLs with no `@` is not searched to its end from each.
    let (mut word_end, mut last_at) = (0, 0);
    while let Some(hit) = TOKEN_STARTS.find(Input::new(text).range(from..)) {
        let (before, rest) = text.split_at(hit.start());
        let is_url = rest.starts_with(':');
        if is_url && hit.start() >= word_end {
            let word = rest.split_ascii_whitespace().next().unwrap_or(rest);
            (word_end, last_at) = (hit.start() + word.len(), hit.start() + word.rfind('@').unwrap_or(0));
        }
        let may_match = if is_url { hit.start() < last_at } else { ends_a_word(before) };
        if may_match && let Some(token) = TOKEN.captures(rest) {
            match token.name("password") {
                Some(password) if is_port(password.as_str()) || is_placeholder(password.as_str()) => {}
                _ => return true,
            }
        }
        from = hit.start() + 1;
    }
    false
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
