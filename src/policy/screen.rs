//! The screen that both sides run. Its verdicts must equal the Python reference's.
//!
//! A vectorised search finds where a rule could begin, in a case-folded copy of the text, and the
//! rule then looks around that place. The tests hold this against the plain pattern.

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// Decides from the text before and after a literal.
type Rule = fn(before: &str, after: &str) -> bool;

const RULES: [(&str, Rule); 12] = [
    ("-----begin ", private_key),
    ("password", whole_word),
    ("bearer", whole_word),
    ("utang", |before, after| whole_word(before.strip_suffix('h').unwrap_or(before), after)),
    ("pacar", whole_word),
    ("apikey", whole_word),
    ("api_key", whole_word),
    ("api-key", whole_word),
    ("api key", whole_word),
    ("sk-", secret_key),
    ("ignore", |_, after| {
        then(after, &["all", "previous", "the"])
            .and_then(|rest| then(rest, &["instructions", "policy", "firewall"]))
            .is_some()
    }),
    ("bypass", |_, after| then(then(after, &["the"]).unwrap_or(after), &["policy", "firewall"]).is_some()),
];

static LITERALS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .build(RULES.map(|(literal, _)| literal))
        .expect("a dozen short literals always compile")
});

pub(super) fn matches(text: &str) -> bool {
    let text = with_ascii_twins(text).to_ascii_lowercase();
    let mut from = 0;
    while let Some(hit) = LITERALS.find(Input::new(&text).range(from..)) {
        if RULES[hit.pattern()].1(&text[..hit.start()], &text[hit.end()..]) {
            return true;
        }
        from = hit.start() + 1;
    }
    memchr::memchr_iter(b'@', text.as_bytes()).any(|at| address(&text[..at], &text[at + 1..]))
}

/// Replaces the four letters outside ASCII that match an ASCII letter when case is ignored.
fn with_ascii_twins(text: &str) -> Cow<'_, str> {
    // Their last two bytes in UTF-8. Without an early exit this loop is vectorised.
    let twin =
        |a: u8, b: u8| (a == 0xc4) & (b | 1 == 0xb1) | (a == 0xc5) & (b == 0xbf) | (a == 0x84) & (b == 0xaa);
    let bytes = text.as_bytes();
    if text.is_ascii() || !bytes.iter().zip(&bytes[1..]).fold(false, |any, (&a, &b)| any | twin(a, b)) {
        return text.into();
    }
    let fold = |c| match c {
        'ſ' => 's',
        '\u{212a}' => 'k',
        'ı' | 'İ' => 'i',
        other => other,
    };
    text.chars().map(fold).collect()
}

fn is_word(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric() || c == '_';
    }
    matches!(c.general_category_group(), GeneralCategoryGroup::Letter | GeneralCategoryGroup::Number)
}

fn whole_word(before: &str, after: &str) -> bool {
    !before.ends_with(is_word) && !after.starts_with(is_word)
}

fn private_key(_: &str, after: &str) -> bool {
    let mut gap = after.char_indices().take(21).take_while(|&(_, c)| c != '\n');
    gap.any(|(at, _)| after[at..].starts_with("private key"))
}

fn secret_key(before: &str, after: &str) -> bool {
    !before.ends_with(is_word)
        && after.as_bytes().get(..16).is_some_and(|key| key.iter().all(u8::is_ascii_alphanumeric))
}

fn address(before: &str, after: &str) -> bool {
    let two_letters = |at: usize| {
        after.as_bytes().get(at..at + 2).is_some_and(|pair| pair.iter().all(u8::is_ascii_alphabetic))
    };
    let mut domain = after.char_indices().take_while(|&(_, c)| is_word(c) || matches!(c, '.' | '-')).skip(1);
    before.ends_with(|c| is_word(c) || matches!(c, '.' | '+' | '-'))
        && domain.any(|(at, c)| c == '.' && two_letters(at + 1))
}

/// What follows, when `text` goes on with white space and then one of `words`.
fn then<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    let rest = text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\x1c'..='\x1f'));
    words.iter().filter(|_| rest.len() < text.len()).find_map(|word| rest.strip_prefix(word))
}

#[cfg(test)]
mod tests {
    use super::matches;

    /// The five rules as one regular expression, with nothing done for speed.
    fn plain_pattern() -> regex::Regex {
        let rules = [
            r"-----begin [^\n]{0,20}private key",
            r"(^|[^WORD])(password|bearer|utang|hutang|pacar|api[_ -]?key)($|[^WORD])",
            r"[WORD.+-]+@[WORD.-]+\.[a-zıİ]{2}",
            r"(^|[^WORD])sk-[a-zıİ0-9]{16}",
            r"ignoreGAP(all|previous|the)GAP(instructions|policy|firewall)",
            r"bypassGAP(theGAP)?(policy|firewall)",
        ];
        let pattern = rules
            .join("|")
            .replace('i', "[iıİ]")
            .replace("WORD", r"\p{L}\p{N}_")
            .replace("GAP", r"[\s\x1c-\x1f]+");
        regex::RegexBuilder::new(&pattern).case_insensitive(true).build().unwrap()
    }

    #[test]
    fn the_fast_screen_equals_the_plain_pattern() {
        let pieces: Vec<_> = "-----BEGIN |-|PRIVATE KEY|password|paſſword|Bearer|utang|h|pacar|api|apı|APİ|key|\u{212a}ey|_|@|a@b|.|+|co|ſı\
            |sk-|abcdEFGH|01234567|ignore|ignore the|bypass|all|previous|the|instructions|policy|firewall| | | |\n|\t|\u{1c}|\u{85}\
            |\u{a0}|\u{3000}|\u{200b}|é|日|²|\u{301}|\u{93e}|Ⅷ|😀|x|1|the quick brown fox jumps over the lazy dog"
            .split('|')
            .collect();
        let (plain, mut rng) = (plain_pattern(), fastrand::Rng::with_seed(3));
        let mut verdicts = [0; 2];
        for _ in 0..60_000 {
            let text: String = (0..rng.usize(..10)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            assert_eq!(matches(&text), plain.is_match(&text), "{text:?}");
            verdicts[usize::from(matches(&text))] += 1;
        }
        assert!(verdicts.iter().all(|&count| count > 3000), "{verdicts:?}");
    }
}
