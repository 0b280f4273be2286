//! History, decisions, receipts, questions, backup.

use crate::common::*;
use crate::desk::*;

#[test]
fn history_verifies_exports_and_names_the_first_bad_record() {
    let desk = Desk::new();
    assert_eq!(desk.field(3, "history verify --store bonds.db", "history"), "absent");
    let id = desk.pack("a.json");
    desk.pack("b.json");
    desk.write("junk", "junk");
    assert_eq!(
        desk.json(1, &format!("accept a.json junk b.json {RECEIVER}"))["items"][1]["error"]["reason"],
        "malformed-json"
    );
    assert_eq!(desk.json(0, "history refusals --store bonds.db")["items"][0]["kind"], "refusal-record");
    assert!(
        desk.run(&format!("history show {id} --store bonds.db"))
            .stdout
            .contains(&format!("accepted bond {id}"))
    );
    let page = desk.json(0, "list --limit 1 --store bonds.db");
    assert!(
        desk.json(0, &format!("list --after {} --store bonds.db", page["next"].as_str().unwrap()))["next"]
            .is_null()
    );

    let head = desk.json(0, "history verify --store bonds.db")["head"].take();
    let check =
        format!("history verify --export - --head {}:{}", head["seq"], head["hash"].as_str().unwrap());
    assert!(
        desk.feed(&check, &desk.run("history export --store bonds.db").stdout)
            .stdout
            .starts_with("clean: 4 records")
    );

    desk.json(0, "backup copy.db --store bonds.db");
    desk.json(0, &format!("revoke {id} --store bonds.db"));
    let connection = rusqlite::Connection::open(desk.path("bonds.db")).unwrap();
    connection
        .execute_batch("DROP TRIGGER history_is_not_deleted; DELETE FROM history WHERE seq = 3")
        .unwrap();
    drop(connection);
    let damaged = desk.json(4, "history verify --store bonds.db");
    assert_eq!((&damaged["history"], &damaged["first_bad"]), (&"unknown".into(), &3.into()));
    assert!(desk.run("history show --lenient --store bonds.db").stdout.contains("record 3 is missing"));

    desk.json(0, "restore copy.db --store bonds.db");
    assert_eq!(desk.field(1, &format!("read {id} {RECEIVER}"), "reason"), "revoked");
    assert_eq!(desk.json(0, "prune --store bonds.db --now 9999999999 --dry-run")["erased"], 1);
    desk.json(2, "prune --store bonds.db --now 9999999999");
    desk.json(0, "move --undo --store bonds.db");
}

/// CEP 8.3-4.
#[test]
fn a_process_that_dies_between_decision_and_outcome_leaves_it_unresolved() {
    let desk = Desk::new();
    let id = desk.pack("e.json");
    desk.json(0, &format!("accept e.json {RECEIVER}"));
    let hand_over = format!("read {id} {RECEIVER} --hand-to model");
    desk.json(0, &hand_over);
    // Its output is a pipe that nobody reads, so it ends as it prints.
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(desk.command(&hand_over).stdout(writer).status().unwrap().code(), Some(141));

    let timeline = desk.json(0, "history show --store bonds.db")["items"].take();
    let handed: Vec<_> =
        timeline.as_array().unwrap().iter().filter(|entry| !entry["outcome"].is_null()).collect();
    assert_eq!(handed.iter().map(|entry| &entry["outcome"]).collect::<Vec<_>>(), ["executed", "unresolved"]);
    let reference = handed[1]["record"]["ref"].as_str().unwrap();
    assert_eq!(
        desk.field(0, &format!("decision outcome {reference} never --store bonds.db"), "outcome"),
        "never"
    );
}

#[test]
fn a_receipt_goes_back_to_the_sender_and_a_key_can_be_revoked() {
    let desk = Desk::new();
    let id = desk.pack("e.json");
    desk.json(0, "keygen ours");
    let reference =
        desk.field(0, &format!("accept e.json {RECEIVER} --identity ours/issuer.pem"), "decision_ref");
    desk.json(0, &format!("decision receipt {reference} --store bonds.db --out receipt.json"));
    assert_eq!(desk.field(0, "receipt receipt.json --public-key ours/issuer.pub.pem", "bond_id"), id);
    desk.json(1, "receipt receipt.json --public-key keys/issuer.pub.pem");

    desk.pack("f.json");
    let reference = desk.field(0, &format!("accept f.json {RECEIVER} --require-receipts"), "decision_ref");
    let refused = format!("decision refuse-receipt {reference} --reason busy --store bonds.db");
    assert_eq!(desk.field(0, &refused, "receipt_state"), "refused-by-minter");

    desk.json(
        0,
        &format!("revoke --key {} --store bonds.db", desk.field(0, "list --newest --store bonds.db", "key")),
    );
    assert_eq!(desk.field(1, &format!("read {id} {RECEIVER}"), "reason"), "issuer-revoked");
    assert!(desk.run("capabilities").stdout.contains("key-revoked"));
}

#[test]
fn a_question_is_listed_probed_and_answered() {
    let desk = Desk::new();
    let id = desk.pack("e.json");
    let reference =
        desk.field(1, &format!("accept e.json {RECEIVER} --name 2020-01-01.a.b.c"), "decision_ref");
    assert_eq!(
        desk.field(
            0,
            &format!("question probe {reference} silent --channel pager --store bonds.db"),
            "state"
        ),
        "escalated"
    );
    assert!(desk.run("question list --store bonds.db").stdout.starts_with(&reference));
    assert_eq!(desk.field(0, &format!("question answer {reference} yes {RECEIVER}"), "bond_id"), id);
    assert_eq!(names(&desk.path(".")).iter().filter(|name| name.starts_with('.')).count(), 0);
}
