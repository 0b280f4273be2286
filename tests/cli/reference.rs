//! Switching from the Python reference, whose database is rebuilt here from its documented table.

use parabiont::{Home, Policy, PublicKey, ShareState, Verifier};
use rusqlite::Connection;

use crate::desk::*;

const TABLE: &str = "CREATE TABLE IF NOT EXISTS bonds
    (id TEXT PRIMARY KEY, expires INTEGER, revoked INTEGER NOT NULL DEFAULT 0, capsule TEXT NOT NULL)";

fn revoke_as_the_reference_does(desk: &Desk, database: &str, id: &str) -> rusqlite::Result<usize> {
    let connection = Connection::open(desk.path(database))?;
    connection.execute(TABLE, [])?;
    connection.execute("INSERT OR REPLACE INTO bonds VALUES (?1, 0, 1, '{}')", [id])
}

#[test]
fn its_revocations_hold_after_an_import_and_its_live_bonds_can_come_again() {
    let desk = Desk::new();
    let (revoked, live) = (desk.pack("revoked.json"), desk.pack("live.json"));
    for id in [&revoked, "no-such-id"] {
        revoke_as_the_reference_does(&desk, "state.sqlite", id).unwrap();
    }
    let database = Connection::open(desk.path("state.sqlite")).unwrap();
    database.execute("INSERT INTO bonds VALUES (?1, 4000000000, 0, '{}')", [&live]).unwrap();

    assert_eq!(desk.field(3, "import state.sqlite --store bonds.db", "reason"), "store-absent");
    for _ in 0..2 {
        let imported = desk.json(0, "import state.sqlite --store bonds.db --create");
        assert_eq!(imported, serde_json::json!({ "revoked": 1, "invalid": 1, "live": 1 }));
    }
    assert_eq!(desk.field(1, &format!("accept revoked.json {RECEIVER}"), "reason"), "revoked");
    desk.json(0, &format!("accept live.json {RECEIVER}"));
    for wrong in ["policy.yaml", "bonds.db", "missing.sqlite"] {
        assert!(desk.field(2, &format!("import {wrong} --store bonds.db"), "message").starts_with(wrong));
    }
}

#[test]
fn its_revoke_fails_on_our_stores_even_one_that_it_had_written_to_before_the_upgrade() {
    let desk = Desk::new();
    let id = desk.pack("e.json");
    desk.json(0, &format!("accept e.json {RECEIVER}"));
    desk.json(0, "backup copy.db --store bonds.db");
    desk.write("old.db", include_bytes!("../fixtures/0.1.0/store.db"));
    revoke_as_the_reference_does(&desk, "old.db", &id).unwrap();
    desk.json(0, "list --store old.db");
    for store in ["bonds.db", "copy.db", "old.db"] {
        assert!(revoke_as_the_reference_does(&desk, store, &id).is_err(), "{store}");
        desk.json(0, &format!("history verify --store {store}"));
    }
}

#[test]
fn one_of_its_receivers_gets_envelopes_and_a_withdrawal_says_when_the_last_lease_ends() {
    let desk = Desk::new();
    desk.write("plan.md", "We cut on Mondays.");
    desk.json(0, "init planner");
    let trust = "trust --reference --name builder --address http://127.0.0.1:8787/ --home planner --policy";
    assert_eq!(desk.field(2, &format!("{trust} planner/policy.yaml"), "reason"), "policy-invalid");
    desk.json(0, &format!("{trust} policy.yaml"));
    desk.json(0, "share plan.md --to builder --approve-all --home planner");

    let home = Home::open(desk.path("planner")).unwrap();
    let key = PublicKey::load(desk.path("planner/key.pub.pem")).unwrap();
    let theirs = Verifier::new(&Policy::load(desk.path("policy.yaml")).unwrap(), &key);
    let capsule = theirs.verify(&home.outgoing().unwrap()[0].objects[0]).unwrap();
    assert_eq!(capsule.state()[0].text, "We cut on Mondays.");

    let answer = desk.json(4, "withdraw plan --home planner");
    assert_eq!(answer["shares"][0]["lapses_at"], capsule.expires_at());
    assert!(answer["message"].as_str().unwrap().contains("cannot take one"));
    assert!(home.outgoing().unwrap().is_empty());
    assert_eq!(home.at(capsule.expires_at()).withdraw("plan", None).unwrap()[0].state, ShareState::Withdrawn);
}

#[test]
fn what_it_sends_under_its_own_policy_reaches_the_context() {
    let desk = Desk::new();
    desk.json(0, "init planner");
    desk.write(
        "planner/policy.yaml",
        desk.read("planner/policy.yaml").replace("[notes]", "[notes, release]"),
    );
    let peer = "--name builder --address http://127.0.0.1:8787/ --policy policy.yaml --public-key keys/issuer.pub.pem";
    desk.json(0, &format!("trust --reference {peer} --home planner"));
    desk.json(0, &format!("{PACK} --opa /usr/bin/opa --out e.json"));
    desk.json(0, "accept e.json --home planner");
    assert!(desk.field(0, "context --from builder --home planner", "text").contains("Mondays"));
}

#[test]
fn a_server_says_what_to_install_if_the_python_package_is_missing() {
    let desk = Desk::new();
    for (command, extra) in
        [("serve --port 0", "[a2a]"), ("send e.json", "[a2a]"), ("mcp --home planner", "[mcp]")]
    {
        let ran = desk.command(command).env("PATH", desk.path("")).output().unwrap();
        assert_eq!(ran.status.code(), Some(2));
        assert!(String::from_utf8(ran.stderr).unwrap().contains(extra), "{command}");
    }
}
