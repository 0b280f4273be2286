//! The screen that both sides run. Its verdicts must equal the Python reference's.
//!
//! A vectorised search finds where a rule could begin, in a case-folded copy of the text, and the
//! rule then looks around that place. The tests hold this against the plain pattern.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::document::Screen;
use super::withheld::{Objection, WithholdReason};
use crate::context::ScreenRule::{self, EmailAddress, Instruction, PrivateKey, SensitiveWord, TokenPrefix};

/// Decides from the text before and after a literal.
type Check = fn(before: &str, after: &str) -> bool;

/// The search stops wherever a literal's first three bytes occur, and "ign" is too common for that. It also
/// mixes up literals that are eight places apart, so the first and the last are two that prose seldom has.
const RULES: [(&str, ScreenRule, Check); 9] = [
    ("-----begin ", PrivateKey, private_key),
    ("password", SensitiveWord, whole_word),
    ("bearer", SensitiveWord, whole_word),
    ("utang", SensitiveWord, |before, after| whole_word(before.strip_suffix('h').unwrap_or(before), after)),
    ("pacar", SensitiveWord, whole_word),
    ("api", SensitiveWord, |before, after| {
        let key = after.strip_prefix(['_', '-', ' ']).unwrap_or(after).strip_prefix("key");
        key.is_some_and(|after| whole_word(before, after))
    }),
    ("gnore", Instruction, |before, after| {
        let object = then(after, &["all", "previous", "the"]).filter(|_| before.ends_with('i'));
        object.and_then(|rest| then(rest, &["instructions", "policy", "firewall"])).is_some()
    }),
    ("bypass", Instruction, |_, after| {
        then(then(after, &["the"]).unwrap_or(after), &["policy", "firewall"]).is_some()
    }),
    ("sk-", TokenPrefix, secret_key),
];

/// The four letters outside ASCII that match an ASCII letter when case is ignored.
const TWINS: [(&str, &str); 4] = [("ſ", "s"), ("\u{212a}", "k"), ("ı", "i"), ("İ", "i")];

/// No rule reaches across this, and each sees it as it would the end of the text.
const BETWEEN_TEXTS: &str = "\n\0";
/// Short texts are searched together, in runs that fit the processor's nearest cache.
const RUN_BYTES: usize = 8 << 10;

static FIND_LITERAL: LazyLock<AhoCorasick> = LazyLock::new(|| finder(RULES.map(|(literal, ..)| literal)));
static FIND_TWIN: LazyLock<AhoCorasick> = LazyLock::new(|| finder(TWINS.map(|(twin, _)| twin)));

fn finder<'a>(literals: impl IntoIterator<Item = &'a str>) -> AhoCorasick {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .build(literals)
        .expect("a few short literals always compile")
}

/// The first rule that a text matches. With `screen: values`, those on words and addresses are off.
pub(super) fn objection(text: &str, screen: Option<Screen>) -> Option<Objection> {
    let mut folded = text.to_owned();
    let (rule, at, literal) = fold_and_search(&mut folded, screen)?;
    let what = match (rule, literal) {
        (SensitiveWord, "api") => "the words API key".into(),
        (SensitiveWord, word) => format!("the word {word}"),
        _ => rule.noun().into(),
    };
    let fix = match rule {
        SensitiveWord | EmailAddress => "reword it, or give the policy `screen: values`",
        _ => "reword it, or take it out",
    };
    // Folding changes no line and no count of characters.
    Some(Objection::at(WithholdReason::Sensitive, Some(rule), (&folded, at), &what, fix))
}

pub(super) fn matches_any<'a>(texts: impl IntoIterator<Item = &'a str>, screen: Option<Screen>) -> bool {
    let mut run = String::with_capacity(2 * RUN_BYTES);
    for text in texts {
        run.extend([text, BETWEEN_TEXTS]);
        if run.len() >= RUN_BYTES {
            if fold_and_search(&mut run, screen).is_some() {
                return true;
            }
            run.clear();
        }
    }
    fold_and_search(&mut run, screen).is_some()
}

/// The rule that matches, where, and the literal that led to it.
fn fold_and_search(text: &mut String, screen: Option<Screen>) -> Option<(ScreenRule, usize, &'static str)> {
    if !text.is_ascii() && FIND_TWIN.is_match(text.as_str()) {
        *text = FIND_TWIN.replace_all(text, &TWINS.map(|(_, ascii)| ascii));
    }
    text.make_ascii_lowercase();
    let mut from = 0;
    while let Some(hit) = FIND_LITERAL.find(Input::new(text).range(from..)) {
        let (literal, rule, check) = RULES[hit.pattern()];
        if (screen.is_none() || rule != SensitiveWord) && check(&text[..hit.start()], &text[hit.end()..]) {
            return Some((rule, hit.start() - usize::from(literal == "gnore"), literal));
        }
        from = hit.start() + 1;
    }
    if screen.is_some() {
        return None;
    }
    let at = memchr::memchr_iter(b'@', text.as_bytes()).find(|&at| address(&text[..at], &text[at + 1..]))?;
    Some((EmailAddress, at, "@"))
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
    use super::{matches_any, objection};

    fn matches(text: &str) -> bool {
        objection(text, None).is_some()
    }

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

            let (head, tail) = text.split_at(text.floor_char_boundary(rng.usize(..=text.len())));
            let filler = if rng.u8(..50) == 0 { "x".repeat(rng.usize(8000..8200)) } else { String::new() };
            let apart = plain.is_match(head) || plain.is_match(tail);
            assert_eq!(matches_any([&filler, head, tail], None), apart, "{head:?} {tail:?}");
        }
        assert!(verdicts.iter().all(|&count| count > 3000), "{verdicts:?}");
    }
}
