//! Updates, notices and revoked keys, with the mistakes that operators make.

use crate::common::*;
use crate::desk::*;

const OTHER: &str = "--policy policy.yaml --private-key other/issuer.pem";

fn pack_as_other(more: &str) -> String {
    format!("pack --candidate candidate.json --review review.json {OTHER} {more}")
}

#[test]
fn an_update_replaces_the_text_and_a_renewal_of_the_old_envelope_cannot_bring_it_back() {
    let desk = Desk::new();
    let id = desk.pack("a.json");
    desk.write("candidate.json", candidate_json(&["We cut on Fridays."]));
    desk.json(0, "review candidate.json --approve item-0 --out review.json");
    desk.json(0, &format!("{PACK} --updates a.json --out b.json"));
    desk.json(0, &format!("renew a.json {SIGNING} --out again.json"));
    desk.json(0, &format!("accept a.json b.json {RECEIVER}"));
    assert_eq!(desk.field(1, &format!("accept again.json {RECEIVER}"), "reason"), "superseded");
    assert!(desk.run(&format!("read {id} --latest {RECEIVER}")).stdout.contains("Fridays"));

    // A line's envelope can be updated in place.
    desk.json(0, &format!("{PACK} --updates b.json --out b.json"));
    desk.json(0, &format!("accept b.json {RECEIVER}"));
}

#[test]
fn another_key_needs_to_be_told_that_it_is_a_rotation_and_both_keys_need_one_name() {
    let desk = Desk::new();
    let id = desk.pack("a.json");
    desk.json(0, "keygen other");
    for command in [format!("notice a.json {OTHER}"), pack_as_other("--updates a.json")] {
        assert!(desk.field(1, &command, "message").contains("rotation"));
    }
    desk.json(0, &format!("notice a.json {OTHER} --rotation --out n.json"));
    let unnamed = format!("{RECEIVER} --public-key other/issuer.pub.pem");
    desk.json(0, &format!("accept a.json {unnamed}"));
    assert!(
        desk.field(1, &format!("accept n.json {unnamed}"), "message").contains("both keys under one name")
    );
    desk.json(0, &format!("read {id} {unnamed}"));

    let named = "--policy policy.yaml --public-key a=keys/issuer.pub.pem --public-key a=other/issuer.pub.pem";
    assert_eq!(desk.json(0, &format!("accept n.json {named} --store bonds.db"))["seen"], true);
    desk.json(1, &format!("read {id} {unnamed}"));
}

#[test]
fn a_notice_for_a_line_that_was_never_seen_says_so() {
    let desk = Desk::new();
    desk.pack("a.json");
    desk.json(0, &format!("notice a.json {SIGNING} --out n.json"));
    assert!(desk.run(&format!("accept n.json {RECEIVER} --create")).stdout.contains("never seen"));
}

#[test]
fn a_key_is_revoked_by_its_file_its_fingerprint_or_its_name_and_a_dry_run_changes_nothing() {
    for way in 0..3 {
        let desk = Desk::new();
        let (fingerprint, spared) = (desk.field(0, "keygen other", "fingerprint"), desk.pack("spared.json"));
        let id = desk.field(0, &pack_as_other("--out doomed.json"), "bond_id");
        let receiver = format!("{RECEIVER} --public-key planner=other/issuer.pub.pem");
        desk.json(0, &format!("accept doomed.json spared.json {receiver}"));

        let key = ["other/issuer.pub.pem", &fingerprint.to_uppercase(), "planner"][way].to_owned();
        let preview = desk.json(0, &format!("revoke --key {key} --dry-run --store bonds.db"));
        assert_eq!((&preview["keys"][0], &preview["erased"]), (&fingerprint.into(), &1.into()));
        desk.json(0, &format!("read {id} {receiver}"));
        assert_eq!(desk.json(0, &format!("revoke --key {key} --store bonds.db")), preview);
        assert_eq!(desk.field(1, &format!("read {id} {receiver}"), "reason"), "issuer-revoked");
        desk.json(0, &format!("read {spared} {receiver}"));

        assert_eq!(desk.field(3, "revoke --key planer --store bonds.db", "reason"), "issuer-absent");
        assert_eq!(desk.field(2, "revoke --key missing.pem --store bonds.db", "reason"), "file-unusable");
    }
}

#[test]
fn an_issuer_with_a_policy_of_its_own_cannot_sign_under_another() {
    let desk = Desk::new();
    desk.json(0, "policy init finance.yaml --purpose finance");
    desk.json(0, &format!("{} --out e.json", PACK.replace("policy.yaml", "finance.yaml")));
    let verify = "verify e.json --policy finance.yaml --public-key planner=keys/issuer.pub.pem --policy";
    desk.json(0, &format!("{verify} policy.yaml"));
    assert_eq!(desk.field(1, &format!("{verify} planner=policy.yaml"), "reason"), "policy-not-permitted");
    assert_eq!(desk.field(2, &format!("{verify} planer=policy.yaml"), "reason"), "argument-invalid");
}
