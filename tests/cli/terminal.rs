//! Other people's text cannot steer a terminal or forge a line, in any output.

use crate::common::*;
use crate::desk::*;

/// Without spaces, so that it can be one argument. Packing would withhold the escapes.
const HOSTILE: &str = "a\nFORGED\r\x1b[2J\u{9b}2J\u{202e}\u{2028}\x7f\x07";
const PACKABLE: &str = "a\nFORGED\r\u{2028}\x7f\x07\u{85}\u{2066}";

#[track_caller]
fn assert_harmless(desk: &Desk, arguments: &str) {
    let mut shown = false;
    for ran in [desk.run(arguments), desk.run(&format!("{arguments} --json"))] {
        let output = ran.stdout + &ran.stderr;
        assert!(output.chars().all(|c| c == '\n' || matches!(c, ' '..='~')), "{arguments}: {output:?}");
        assert!(!output.lines().any(|line| line.starts_with("FORGED")), "{arguments}: {output}");
        shown |= output.contains("FORGED");
    }
    assert!(shown, "{arguments} never showed the text");
}

#[test]
fn item_text_and_labels_are_shown_and_never_obeyed() {
    let desk = Desk::new();
    desk.write("hostile.json", edited(&candidate_json(&[HOSTILE]), "/items/0/labels/0", HOSTILE));
    assert_harmless(&desk, "review hostile.json");
    assert!(desk.run("review hostile.json").stdout.contains("| FORGED<U+000D><U+001B>[2J<U+009B>2J<U+202E>"));

    desk.write("candidate.json", candidate_json(&[PACKABLE]));
    desk.json(0, "review candidate.json --approve item-0 --out review.json");
    let id = desk.pack("e.json");
    desk.json(0, &format!("accept e.json {RECEIVER}"));
    desk.write("forged.json", edited(&desk.read("e.json"), "/capsule/state/0/text", HOSTILE));
    let shows = [
        format!("verify e.json {TRUST}"),
        format!("read {id} {RECEIVER}"),
        format!("read {id} {RECEIVER} --render"),
        PACK.into(),
        "inspect forged.json".into(),
    ];
    shows.iter().for_each(|arguments| assert_harmless(&desk, arguments));
}

#[test]
fn file_names_field_names_and_claims_are_shown_and_never_obeyed() {
    let desk = Desk::new();
    desk.folder("inbox");
    let id = desk.pack("e.json");
    let reference = desk.field(0, &format!("accept e.json {RECEIVER}"), "decision_ref");
    desk.write(&format!("inbox/{HOSTILE}"), "junk");
    desk.write("inbox/claims", edited(&desk.read("e.json"), "/capsule/audience", HOSTILE));
    desk.write("field.json", serde_json::json!({"capsule": {HOSTILE: 1}, "signature": ""}).to_string());
    desk.write("field.yaml", r#"{"a\nFORGED\e[2J\x9b": 1}"#);
    for arguments in [
        format!("receive inbox {RECEIVER}"),
        format!("verify field.json {TRUST}"),
        format!("verify {HOSTILE} {TRUST}"),
        format!("accept e.json inbox/{HOSTILE} {RECEIVER}"),
        format!("list --store {HOSTILE}"),
        format!("revoke {HOSTILE} --store bonds.db"),
        format!("decision refuse-receipt {reference} --reason {HOSTILE} --owner {HOSTILE} --store bonds.db"),
        "policy digest field.yaml".into(),
        "history refusals --store bonds.db".into(),
        format!("history show {id} --store bonds.db"),
        "history export --store bonds.db".into(),
    ] {
        assert_harmless(&desk, &arguments);
    }
}

#[test]
fn review_asks_on_a_terminal_and_approves_nothing_without_one() {
    let desk = Desk::new();
    assert_eq!(desk.feed("review candidate.json --out asked.json", "y\ny\n").code, 2);
    assert!(!desk.path("asked.json").exists());

    let shown = desk.type_at("review candidate.json --out asked.json", "Yes\n\n");
    assert!(shown.contains("| We cut on Mondays.\nApprove item-0? [y/N]"), "{shown}");
    assert!(desk.read("asked.json").contains("item-0") && !desk.read("asked.json").contains("item-1"));
}
