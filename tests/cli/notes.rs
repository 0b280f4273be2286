//! From a file of notes to a bond.

use serde_json::{Value, json};

use crate::desk::*;

const CANDIDATE: &str = "--policy policy.yaml --out candidate.json";
const REVIEW: &str = "review candidate.json --policy policy.yaml --out review.json";

fn approved(desk: &Desk) -> Vec<String> {
    let review: Value = serde_json::from_str(&desk.read("review.json")).unwrap();
    review["approved"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn notes_travel_with_their_secrets_masked() {
    let desk = Desk::new();
    desk.write("HANDOFF.md", "# Staging\nSet DB_PASS=hunter2x9 first.\n# Login\nFix the password test.\n");
    assert!(desk.run("review HANDOFF.md").stderr.contains("`parabiont candidate` makes"));
    let made = desk.run(&format!("candidate HANDOFF.md {CANDIDATE}"));
    let said = made.stdout + &made.stderr;
    assert!(said.contains("in staging, line 2") && said.contains("would be withheld login"), "{said}");
    assert!(!said.contains("hunter") && !desk.read("candidate.json").contains("hunter"));

    assert_eq!(desk.json(0, &format!("{REVIEW} --approve-all"))["withheld"][0]["rule"], "sensitive-word");
    desk.write("printed.json", desk.json(0, PACK).to_string());
    let id = desk.field(0, &format!("accept printed.json {RECEIVER}"), "bond_id");
    let read = desk.json(0, &format!("read {id} {RECEIVER}"));
    let item = json!({"id": "staging", "kind": "fact", "topic": "notes", "text": "# Staging\nSet DB_PASS=[secret] first."});
    assert_eq!(read["capsule"]["state"], json!([item]));
    assert!(desk.run(&format!("accept {id} {RECEIVER}")).stderr.contains("a bond's id"));
}

#[test]
fn the_extension_or_the_option_picks_the_reader() {
    let desk = Desk::new();
    let chat = r#"[{"role": "user", "content": "When?"}]"#;
    for (file, option, id) in
        [("a.JSON", "", "user-1"), ("a.txt", "", "intro"), ("a.txt", " --format chat", "user-1")]
    {
        desk.write(file, chat);
        assert_eq!(desk.json(0, &format!("candidate {file} {CANDIDATE}{option}"))["items"], json!([id]));
    }
    assert!(desk.feed("candidate - --policy policy.yaml", chat).stdout.contains("user-1"));
    assert_eq!(desk.run("candidate a.txt --policy policy.yaml --out a.txt --force").code, 2);
    assert_eq!(desk.read("a.txt"), chat);
}

#[test]
fn review_says_first_what_the_policy_withholds_and_does_not_ask_about_it() {
    let desk = Desk::new();
    let shown = desk.type_at(REVIEW, "y\n");
    assert!(shown.starts_with("will be withheld item-1 (sensitive): line 1, column 5"), "{shown}");
    assert!(!shown.contains("Approve item-1"));
    assert_eq!(approved(&desk), ["item-0"]);
}

#[test]
fn a_long_document_is_shown_whole_and_takes_one_answer() {
    let desk = Desk::new();
    desk.write("long.md", ('a'..='g').map(|name| format!("# {name}\nAbout {name}.\n")).collect::<String>());
    desk.json(0, &format!("candidate long.md {CANDIDATE}"));
    for (keys, questions, expected) in [
        ("y\n", 1, "abcdefg"),
        ("but 2-4 g\n", 1, "aef"),
        ("All but 1\n", 1, "bcdefg"),
        ("but 8\nbut 3-2\nbut\nbut 7\n", 4, "abcdef"),
        ("e\ny\n\n\n\n\n\ny\n", 1, "ag"),
        ("\n", 1, ""),
    ] {
        let shown = desk.type_at(REVIEW, keys);
        assert!(shown.contains("| About a.") && shown.contains("| About g."), "{shown}");
        assert_eq!(shown.matches("Approve these 7 items?").count(), questions, "{keys}");
        assert_eq!(approved(&desk).concat(), expected, "{keys}");
    }
}
