use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::common::*;
use crate::desk::*;

#[test]
fn the_demo_runs() {
    let demo = std::process::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/demo.sh"))
        .arg(env!("CARGO_BIN_EXE_parabiont"))
        .output()
        .unwrap();
    let shown = String::from_utf8(demo.stdout).unwrap();
    assert!(demo.status.success(), "{shown}");
    let contexts: Vec<_> = shown.split("$ parabiont context").skip(1).collect();
    let days = contexts.iter().map(|shown| (shown.contains("Mondays"), shown.contains("Tuesdays")));
    assert_eq!(days.collect::<Vec<_>>(), [(true, false), (false, true), (false, false)], "{shown}");
    assert!(shown.contains("DB_PASS=[secret]"), "{shown}");
}

#[test]
fn pack_verify_accept_read_list_and_revoke_speak_json() {
    let desk = Desk::new();
    let packed = desk.json(0, &format!("{PACK} --out e.json"));
    let id = packed["bond_id"].as_str().unwrap();
    assert_eq!(
        packed["withheld"],
        json!([{"id": "item-1", "reason": "sensitive", "rule": "sensitive-word", "line": 1, "column": 5, "advice": "line 1, column 5 has the word password; reword it, or give the policy `screen: values`"}])
    );
    assert_eq!(desk.path("e.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let verified = desk.json(0, &format!("verify e.json {TRUST}"));
    assert_eq!(
        [&verified["verification_state"], &verified["capsule"]["state"][0]["text"]],
        ["policy-verified", "We cut on Mondays."]
    );
    let accepted = desk.json(0, &format!("accept e.json {RECEIVER}"));
    assert_eq!(desk.json(1, &format!("accept e.json {RECEIVER}"))["decision_ref"], accepted["decision_ref"]);
    assert_eq!(
        desk.json(0, &format!("read {} {RECEIVER}", id.to_uppercase()))["capsule"],
        verified["capsule"]
    );
    assert!(
        desk.run(&format!("read {id} {RECEIVER} --render"))
            .stdout
            .contains("\n| We cut on Mondays.\n</parabiont-context-")
    );
    assert_eq!(desk.field(0, "list --newest --store bonds.db", "bond_id"), id);

    assert_eq!(
        desk.json(0, &format!("revoke {id} --store bonds.db")),
        json!({"seen": true, "erasure": "done"})
    );
    let refusal = desk.json(1, &format!("read {id} {RECEIVER}"));
    assert_eq!(
        [&refusal["verification_state"], &refusal["stopped_at"], &refusal["reason"]],
        ["refused", "continuation-approved", "revoked"]
    );
    assert_eq!(desk.json(0, "list --state revoked --store bonds.db")["items"][0]["bond_id"], id);
}

#[test]
fn each_class_has_its_exit_code_and_a_mistyped_store_is_never_made() {
    let desk = Desk::new();
    let id = desk.pack("e.json");
    for (code, arguments, reason) in [
        (1, format!("verify e.json {TRUST} --now 1"), "not-yet-valid"),
        (2, "verify e.json --policy review.json --public-key keys/issuer.pub.pem".into(), "policy-invalid"),
        (2, "verify e.json --policy policy.yaml --public-key keys/issuer.pem".into(), "key-invalid"),
        (2, format!("verify missing.json {TRUST}"), "file-unusable"),
        (2, "verify e.json".into(), "argument-invalid"),
        (2, "revoke not-an-id --store bonds.db".into(), "argument-invalid"),
        (2, "keygen keys".into(), "file-unusable"),
        (2, "review candidate.json --approve item-0 --out keys/issuer.pem".into(), "file-unusable"),
        (2, "policy init policy.yaml".into(), "file-unusable"),
        (2, format!("{PACK} --out keys/issuer.pem"), "file-unusable"),
        (3, format!("revoke {id} --store bonds.db"), "store-absent"),
        (3, format!("read {id} {RECEIVER}"), "store-absent"),
        (4, format!("revoke {id} --store policy.yaml"), "store-damaged"),
        (4, "inspect e.json".into(), "not-checked"),
    ] {
        assert_eq!(desk.field(code, &arguments, "reason"), reason);
        assert_eq!(desk.run(&arguments).code, code);
    }
    assert_eq!(names(&desk.path(".")), ["candidate.json", "e.json", "keys", "policy.yaml", "review.json"]);

    desk.json(0, &format!("accept e.json {RECEIVER}"));
    assert_eq!(desk.json(3, &format!("revoke {} --store bonds.db", pack("x").bond_id))["seen"], false);
}

#[test]
fn a_misplaced_url_is_not_quoted_back() {
    let ran = Desk::new().run("list postgres://app:hunter2@db/bonds");
    assert!(
        ran.code == 2 && ran.stderr.contains("postgres://...") && !ran.stderr.contains("hunter2"),
        "{ran:?}"
    );
}

#[test]
fn a_dry_run_says_what_would_be_withheld_and_strict_writes_nothing() {
    let desk = Desk::new();
    let ran = desk.run(
        "pack --candidate candidate.json --review review.json --policy policy.yaml --dry-run --out e.json",
    );
    assert!(
        ran.code == 0
            && ran.stdout.contains("withheld item-1 (sensitive)")
            && ran.stdout.contains("would pack 1 item: item-0"),
        "{ran:?}"
    );
    assert_eq!(desk.json(1, &format!("{PACK} --strict --out e.json"))["withheld"][0]["id"], "item-1");
    assert!(!desk.path("e.json").exists());
}

#[test]
fn documents_go_through_pipes_and_keys_can_be_named_and_repeated() {
    let desk = Desk::new();
    desk.json(0, "keygen other");
    let envelope = desk.run(PACK).stdout;
    let ran = desk.feed("verify - --policy policy.yaml --public-key other/issuer.pub.pem --public-key planner=keys/issuer.pub.pem", &envelope);
    assert!(ran.code == 0 && ran.stdout.contains("from planner"), "{ran:?}");
    assert!(
        desk.feed("verify - --policy - --public-key keys/issuer.pub.pem", &desk.read("policy.yaml"))
            .stderr
            .contains("only one")
    );
}

#[test]
fn policy_digest_and_schema_print_just_that() {
    let desk = Desk::new();
    desk.write("base.yaml", std::fs::read(format!("{VECTORS}/base.yaml")).unwrap());
    assert_eq!(desk.run("policy digest base.yaml").stdout, format!("{}\n", policy().digest()));
    assert_eq!(
        [desk.field(0, "schema", "title"), desk.field(0, "schema policy", "title")],
        ["Capsule", "Policy"]
    );
    assert_eq!(desk.field(0, "surface build 2026-05-14 a b", "name"), "2026-05-14.a.b.normal");
    assert_eq!(desk.field(1, "surface parse 2026-05-14.a.B.c", "segment"), "profile");
}
