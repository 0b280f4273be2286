//! Tokens with a known prefix, JWTs and webhook URLs.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::text::{fold, head, is_name_char, leading, range_in, runs};
use super::value::is_opaque;

/// How tokens begin, by issuer.
const PREFIXES: &[(&str, &str)] = &[
    ("Anthropic, OpenAI and others", "sk-"),
    ("AWS", "AKIA ASIA"),
    ("Databricks", "dapi"),
    ("DigitalOcean", "dop_v1_ doo_v1_ dor_v1_"),
    ("Docker", "dckr_pat_"),
    ("GitHub", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_"),
    ("GitLab", "glpat- gldt- glrt-"),
    ("Google", "AIza ya29. GOCSPX-"),
    ("Hugging Face", "hf_"),
    ("LangSmith", "lsv2_"),
    ("npm", "npm_"),
    ("Postman", "PMAK-"),
    ("Pulumi", "pul-"),
    ("PyPI", "pypi-"),
    ("SendGrid", "SG."),
    ("Slack", "xoxb- xoxp- xoxc- xapp-"),
    ("Stripe", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_"),
    ("Vault", "hvs. hvb."),
    ("age", "AGE-SECRET-KEY-"),
    ("any issuer of JWTs", JWT),
];
const JWT: &str = "eyJ";

/// What stands before the secret part of a webhook's URL.
const WEBHOOKS: &str = "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/ \
    discord.com/api/webhooks/ discordapp.com/api/webhooks/ webhook.office.com/webhookb2/ \
    hooks.zapier.com/hooks/catch/ api.telegram.org/bot";

/// The length of the shortest token.
const SHORTEST: usize = 19;

static STARTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let starts = PREFIXES.iter().map(|&(_, list)| list).chain([WEBHOOKS]).flat_map(str::split_whitespace);
    AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(starts).expect("literals compile")
});

/// The runs of token characters that are long enough to hold one.
pub(super) fn long_runs(text: &str) -> impl Iterator<Item = &str> {
    runs(text, SHORTEST, |byte| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'+' | b'-'..=b'/' | b'~')
    })
}

pub(super) fn prefixed(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut from) = (shared_screen_keys(text), 0);
    for run in long_runs(text) {
        let offset = range_in(text, run).start;
        for hit in STARTS.find_iter(run) {
            let (start, end) = (offset + hit.start(), offset + hit.end());
            let (prefix, rest) = (&text[start..end], &text[end..]);
            let is_webhook = prefix.contains('/');
            let within = |c| is_name_char(c) || c == '.' || is_webhook && matches!(c, '/' | ':' | '@');
            if start < from || !ends_a_word(&text[..start]) {
                continue;
            }
            let tail = leading(head(rest), within);
            let has_long_part = tail.split(['-', '_', '.', '/']).any(|part| part.len() >= 8);
            let is_whole = prefix != JWT || tail.contains('.') || tail.len() == head(rest).len();
            if tail.len() >= 16 && has_long_part && is_whole && is_opaque(tail) {
                from = end + leading(rest, within).trim_end_matches('.').len();
                found.push(if is_webhook { end } else { start }..from);
            }
        }
    }
    found
}

/// What the shared screen takes for a key: `sk-` and 16 letters or digits, in any case, however plain.
fn shared_screen_keys(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for dash in memchr::memchr_iter(b'-', text.as_bytes()) {
        let mut before = text[..dash].chars();
        if before.next_back().map(fold) != Some('k') || before.next_back().map(fold) != Some('s') {
            continue;
        }
        let (before, rest) = (before.as_str(), &text[dash + 1..]);
        let is_new = found.last().is_none_or(|last| last.end <= dash);
        let letters = rest.chars().take(16).filter(|&c| fold(c).is_ascii_alphanumeric()).count();
        if is_new && letters == 16 && ends_a_word(before) {
            found.push(before.len()..dash + 1 + leading(rest, |c| is_name_char(fold(c))).len());
        }
    }
    found
}

/// An escape such as `\n` or `%3D` ends a word too.
fn ends_a_word(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', _] | [.., b'%', _, _] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}
