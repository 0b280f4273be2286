//! Markdown and text into items.

use parabiont::{Candidate, NotesFormat, NotesOptions, Reason, Review, ScreenRule};

use crate::common::*;

fn read(notes: &str) -> Candidate {
    Candidate::from_notes(notes, &starter(), &NotesOptions::default()).unwrap()
}

fn without_blanks(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Markdown of every kind of block, in which each word is numbered, so that a swap would show.
fn document(rng: &mut fastrand::Rng) -> String {
    const OPENERS: [&str; 10] = ["# ", "## ", "### ", "- ", "> ", "    ", "```\n", "| ", "---\n", ""];
    const WORDS: [&str; 6] = ["cut", "naïve", "日本語", "👩‍👧", "*so*", "release"];
    const ENDS: [&str; 6] = ["\n", "\n\n", "\r\n", "\n===\n", "\n\n\n   \n", "\r"];
    let mut text = String::from("Start\n");
    for line in 0..rng.usize(1..25) {
        text += rng.choice(OPENERS).unwrap();
        for word in 0..rng.usize(..14) {
            let length = if rng.u8(..40) == 0 { 30 } else { 1 };
            text += &format!("{} {line}.{word} ", rng.choice(WORDS).unwrap().repeat(length));
        }
        text += rng.choice(ENDS).unwrap();
    }
    text
}

#[test]
fn splitting_loses_and_reorders_no_text() {
    let mut rng = fastrand::Rng::with_seed(17);
    for _ in 0..300 {
        let (text, limit) = (document(&mut rng), rng.usize(20..400));
        let policy = starter_with("max_item_chars: 2000", &format!("max_item_chars: {limit}"));
        let candidate = Candidate::from_notes(&text, &policy, &NotesOptions::default()).unwrap();
        assert_eq!(without_blanks(&texts(&candidate).concat()), without_blanks(&text), "{text:?}");
        assert!(texts(&candidate).iter().all(|piece| piece.chars().count() <= limit), "{text:?}");
        // The strict reader holds the ids to their grammar, and refuses a repeat or an empty text.
        assert_eq!(ids(&Candidate::parse(candidate.to_json()).unwrap()), ids(&candidate));
    }
}

#[test]
fn each_section_is_an_item_with_its_heading() {
    let candidate =
        read("Hello.\r\n\r\n# The `plan`\r\nCut.\r\n```sh\r\n# no heading\r\n```\r\nNext\r\n----\r\nTag.");
    assert_eq!(ids(&candidate), ["intro", "the-plan", "next"]);
    assert_eq!(
        texts(&candidate),
        ["Hello.", "# The `plan`\nCut.\n```sh\n# no heading\n```", "Next\n----\nTag."]
    );
    assert_eq!(candidate.items()[0].item.topic.as_str(), "notes");
}

#[test]
fn front_matter_is_no_heading_and_rules_hide_none() {
    let candidate = read("---\ntitle: Plan\n---\n# One\nA.\n\n---\n## Two\nB.\n\n---\n## Three\nC.");
    assert_eq!(ids(&candidate), ["intro", "one", "two", "three"]);
}

#[test]
fn ids_survive_edits_elsewhere() {
    let kept = "# Server\nA.\n## Status\nB.\n# Client\nC.\n## Status\nD.\n# 日本語\nE.\n";
    let before = read(kept);
    assert_eq!(ids(&before)[..4], ["server", "status", "client", "client-status"]);
    let after = read(&format!("New.\n# First\n{}\n{kept}# 中文\nF.", "A long line of text.\n".repeat(300)));
    for entry in before.items() {
        assert!(after.items().iter().any(|other| other.digest() == entry.digest()), "{}", entry.item.id);
    }
}

#[test]
fn a_long_section_is_cut_between_blocks() {
    let (prose, code) = ("word ".repeat(300), format!("```\n{}```", "line\n\n".repeat(150)));
    let candidate = read(&format!("# Plan\n\n{prose}\n\n{code}\n"));
    assert_eq!(ids(&candidate), ["plan", "plan-part-2"]);
    assert_eq!(texts(&candidate)[1], code);
}

#[test]
fn sections_share_items_if_there_are_too_many_and_too_much_text_is_refused() {
    let notes: String = (0..600).map(|number| format!("# Step {number}\nDo it.\n")).collect();
    assert_eq!(without_blanks(&texts(&read(&notes)).concat()), without_blanks(&notes));
    assert_eq!(
        reason(Candidate::from_notes(&notes, &policy(), &NotesOptions::default())),
        Reason::TooManyItems
    );
}

#[test]
fn secrets_are_masked_and_the_rest_travels() {
    let candidate =
        read("# Staging\nSet DB_PASS=hunter2x9 first.\nAsk jo.doe@gmail.com about git@github.com:a/b.git");
    let masked = "# Staging\nSet DB_PASS=[secret] first.\nAsk [e-mail] about git@github.com:a/b.git";
    assert_eq!(texts(&candidate), [masked]);
    let places: Vec<_> = candidate.report().masked.iter().map(|it| (it.rule, it.line, it.column)).collect();
    assert_eq!(places, [(ScreenRule::NamedSecret, 2, 13), (ScreenRule::EmailAddress, 3, 5)]);
    let selection = values_only().select(&candidate, &Review::approve_all(&candidate), true).unwrap();
    assert_eq!(selection.items[0].text, masked);
}

#[test]
fn a_secret_in_a_heading_does_not_reach_the_id() {
    let candidate = read("# Use DB_PASS=hunter2x9\nThen start.");
    assert!(!candidate.to_json().contains("hunter"), "{}", candidate.to_json());
}

#[test]
fn what_is_not_notes_is_refused_with_its_cause() {
    for (notes, cause) in [
        ("HANDOFF.md", "name of a file"),
        (" \n", "no text"),
        ("a\0b\0", "not text"),
        ("[\"A\" title](a.md)", "format markdown"),
    ] {
        let error = Candidate::from_notes(notes, &starter(), &NotesOptions::default()).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
    let options = NotesOptions { format: Some(NotesFormat::Text), topic: Some("release".parse().unwrap()) };
    let candidate = Candidate::from_notes("HANDOFF.md", &starter(), &options).unwrap();
    assert_eq!(
        (texts(&candidate), candidate.items()[0].item.topic.as_str()),
        (vec!["HANDOFF.md"], "release")
    );
}

#[test]
fn the_reviewer_is_told_when_items_or_a_chat_are_read_as_prose() {
    for json in
        [r#"[{"text": "Jo is ill.", "labels": ["personal"]}]"#, r#"[{"role": "system", "content": "Hi."}]"#]
    {
        let candidate = read(&format!("Here you are:\n```json\n{json}\n```"));
        assert!(candidate.report().remarks[0].text.contains("the format json"));
    }
    assert!(read("Set:\n```json\n{\"retries\": 3}\n```").report().remarks.is_empty());
}
