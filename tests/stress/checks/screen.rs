//! The shared screen, against its rules as one plain pattern.

use std::sync::LazyLock;

use parabiont::{Candidate, Policy};
use regex::Regex;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::world::*;

pub fn seeds() -> Vec<Vec<u8>> {
    column(include_str!("../../vectors/screen.jsonl"), "text")
}

pub fn check(input: &[u8]) -> bool {
    static WIDE: LazyLock<Policy> =
        LazyLock::new(|| Policy::parse(include_str!("../../vectors/wide.yaml")).unwrap());

    let text = String::from_utf8_lossy(input);
    let Ok(candidate) = Candidate::parse(candidate(&["plain", &text])) else { return false };
    let selection = WIDE.select(&candidate, &approve_all(&candidate), false).unwrap();
    let sensitive = selection.withheld.iter().any(|item| item.reason.as_str() == "sensitive");
    assert_eq!(sensitive, plainly_sensitive(&text), "{text:?}");
    !sensitive
}

pub fn plainly_sensitive(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"-----begin [^\n]{0,20}private key
            |(^|[^WORD])(password|bearer|h?utang|pacar|api[_ -]?key)($|[^WORD])
            |[WORD.+-]+@[WORD.-]+\.[a-z]{2}
            |(^|[^WORD])sk-[a-z0-9]{16}
            |ignoreGAP(all|previous|the)GAP(instructions|policy|firewall)
            |bypassGAP(theGAP)?(policy|firewall)";
        let pattern: String = pattern.lines().map(str::trim).collect();
        Regex::new(&pattern.replace("WORD", r"_\p{L}\p{N}").replace("GAP", r"[\s\x1c-\x1f]+")).unwrap()
    });
    // A letter newer than the regex crate's tables would be a word character to the library alone.
    static UNASSIGNED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\p{Unassigned}").unwrap());
    let text = UNASSIGNED.replace_all(text, |found: &regex::Captures<'_>| {
        let group = found[0].chars().next().unwrap().general_category_group();
        if matches!(group, GeneralCategoryGroup::Letter | GeneralCategoryGroup::Number) { "é" } else { "§" }
    });
    let fold = |c: char| match c {
        'ſ' => 's',
        '\u{212a}' => 'k',
        'ı' | 'İ' => 'i',
        _ => c.to_ascii_lowercase(),
    };
    PATTERN.is_match(&text.chars().map(fold).collect::<String>())
}
