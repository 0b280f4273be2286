//! Notes in any format: whatever is let through is a valid candidate, and prose loses no text.

use std::sync::LazyLock;

use parabiont::{Candidate, NotesFormat, NotesOptions, Policy};

use super::world::*;

pub fn seeds() -> Vec<Vec<u8>> {
    let long = format!("# {}\n{}", "A long heading ".repeat(6), "Naïve words, and more.\n".repeat(12));
    let seeds = [
        "---\na: b\n---\nHi\n# One\n- a\n\n| a |\n|---|\n## One\n```\n# b\n```\nTwo\n===\n> 日本語\r\n",
        "# Staging\nDB_PASS=hunter2x9, postgres://app:s3cr3tpw@db and jo.doe@gmail.com\n",
        &long,
        &candidate(&[TEXT, "token: a8f3k2m9x7q1"]),
        "```json\n[{\"ID\": \"a_b\", \"Kind\": \"Task\", \"labels\": \"a, b\", \"text\": \"Cut.\"}, \"Tag.\"]\n```",
        r#"{"system": "s", "messages": [{"role": "user", "content": [{"type": "text", "text": "When?"}]}]}"#,
        "{\"role\": \"tool\", \"content\": \"x\"}\n{\"role\": \"assistant\", \"content\": \"<think>a</think>b\"}",
        include_str!("../../vectors/delta.json"),
    ];
    seeds.map(Into::into).into()
}

pub fn check(input: &[u8]) -> bool {
    static SMALL: LazyLock<Policy> = LazyLock::new(|| Policy::parse(POLICY).unwrap());

    let read = |format| {
        let options = NotesOptions { format, topic: None };
        let candidate = orderly(Candidate::from_notes(input, &SMALL, &options)).ok()?;
        assert_eq!(Candidate::parse(candidate.to_json()).unwrap().to_json(), candidate.to_json());
        assert!(candidate.items().len() <= SMALL.max_items());
        assert!(candidate.items().iter().all(|it| it.item.text.chars().count() <= SMALL.max_item_chars()));
        Some(candidate)
    };
    if let (Some(prose), Ok(text)) = (read(Some(NotesFormat::Markdown)), str::from_utf8(input))
        && prose.report().masked.is_empty()
    {
        let kept: String = prose.items().iter().flat_map(|it| it.item.text.split_whitespace()).collect();
        let given: String = text.split_whitespace().collect();
        assert_eq!(kept.trim_start_matches('\u{feff}'), given.trim_start_matches('\u{feff}'));
    }
    read(None).is_some()
}
