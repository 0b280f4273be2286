//! A home from the command line.

use std::os::unix::net::UnixDatagram;

use serde_json::json;

use crate::desk::*;

const NOTES: &str = "# Release\nWe cut on Mondays.\n\n# Staging\nUse DB_PASS=h7Kq2vXw9Lm4 there.\n";
const SHARE: &str = "share HANDOFF.md --to builder --home planner";

fn two_homes() -> Desk {
    let desk = Desk::new();
    desk.write("HANDOFF.md", NOTES);
    for command in [
        "init planner",
        "init builder",
        "trust builder/card.json --home planner",
        "trust planner/card.json --home builder",
    ] {
        desk.json(0, command);
    }
    desk
}

fn context(desk: &Desk) -> String {
    desk.field(0, "context --home builder", "text")
}

#[test]
fn with_no_terminal_nothing_is_sent_until_the_draft_is_approved() {
    let desk = two_homes();
    let ran = desk.run(SHARE);
    assert!(ran.code == 1 && ran.stderr.contains("nothing was sent"), "{ran:?}");
    assert_eq!(context(&desk), "");
    assert_eq!(desk.json(0, "status --home planner")["drafts"][0]["name"], "handoff");

    assert!(desk.field(3, "approve handof --home planner", "message").contains("did you mean handoff?"));
    assert_eq!(desk.field(1, "approve --home planner", "reason"), "not-approved");
    assert_eq!(desk.json(0, "approve --approve-all --home planner")["shares"][0]["state"], "delivered");
    assert!(context(&desk).contains("Mondays") && context(&desk).contains("DB_PASS=[secret]"));
}

#[test]
fn a_reviewer_is_asked_only_about_what_has_changed_and_can_drop_it() {
    let desk = two_homes();
    assert!(desk.type_at("share --to builder HANDOFF.md --home planner", "maybe\ny\nn\n").contains("masked"));
    assert!(context(&desk).contains("Mondays") && !context(&desk).contains("Staging"));

    desk.write("HANDOFF.md", "# Release\nWe cut on Mondays.\n\n# Owner\nThe builder.\n");
    let shown = desk.type_at("share HANDOFF.md --home planner", "y\n");
    assert!(shown.contains("The builder.") && !shown.contains("Mondays"), "{shown}");
    assert!(context(&desk).contains("Mondays") && context(&desk).contains("The builder."));
}

#[test]
fn a_withdrawal_is_unknown_until_every_peer_has_been_told() {
    let desk = two_homes();
    desk.json(0, "init qa");
    desk.json(0, "trust qa --home planner");
    desk.json(0, "share HANDOFF.md --to builder qa --approve-all --for 2d --home planner");
    std::fs::rename(desk.path("qa"), desk.path("away")).unwrap();

    let ran = desk.run("withdraw handoff --home planner");
    assert_eq!(ran.code, 4);
    assert!(ran.stderr.contains("withdrawn from builder") && ran.stderr.contains("qa has not been told"));
    assert_eq!(context(&desk), "");
    std::fs::rename(desk.path("away"), desk.path("qa")).unwrap();
    assert_eq!(desk.json(0, "sync --home planner")["delivered"], 1);
    desk.json(0, "withdraw handoff --home planner");
}

#[test]
fn the_protocols_commands_take_their_policy_keys_and_store_from_a_home() {
    let desk = two_homes();
    desk.json(0, &format!("{SHARE} --approve-all"));
    context(&desk);
    let listed = desk.command("list --json").env("PARABIONT_HOME", "builder").output().unwrap();
    let listed: serde_json::Value = serde_json::from_slice(&listed.stdout).unwrap();
    let read = format!("read {} --home builder", listed["items"][0]["bond_id"].as_str().unwrap());
    assert_eq!(desk.field(0, &read, "issuer"), "planner");
    desk.json(0, "withdraw handoff --home planner");
    assert_eq!(desk.field(1, &read, "reason"), "revoked");

    for command in [
        "candidate HANDOFF.md --out notes.json --home builder",
        "review notes.json --approve-all --out approved.json",
        "pack --candidate notes.json --review approved.json --policy builder/policy.yaml --out e.json --home planner",
        "verify e.json --home builder",
        "backup copy.db --home builder",
        "restore copy.db --home builder",
        "history verify --home builder",
    ] {
        desk.json(0, command);
    }
    assert!(desk.field(3, "list --home bilder", "message").contains("did you mean builder?"));
    assert!(desk.field(2, "context", "message").contains("PARABIONT_HOME"));
    assert!(desk.command("schema").env("PARABIONT_HOME", "").output().unwrap().status.success());
}

#[test]
fn a_watcher_tells_systemd_outlives_a_hangup_and_a_peer_that_is_down_and_stops_cleanly() {
    let desk = two_homes();
    std::fs::rename(desk.path("builder/inbox"), desk.path("away")).unwrap();
    assert_eq!(desk.field(4, &format!("{SHARE} --approve-all"), "reason"), "undelivered");

    let systemd = UnixDatagram::bind(desk.path("notify")).unwrap();
    let told = || {
        let mut message = [0; 64];
        let length = systemd.recv(&mut message).unwrap();
        String::from_utf8_lossy(&message[..length]).trim().to_owned()
    };
    let mut command = desk.command("sync --watch --json --home planner");
    let mut watcher = Watcher::of(command.env("NOTIFY_SOCKET", desk.path("notify")));
    assert_eq!(told(), "READY=1");
    assert_eq!(watcher.next()["reason"], "undelivered");
    assert_eq!(desk.json(0, "status --home planner")["shares"][0]["will_lapse"], true);

    watcher.signal("HUP");
    std::fs::rename(desk.path("away"), desk.path("builder/inbox")).unwrap();
    assert_eq!(watcher.next()["delivered"], 1);
    assert!(context(&desk).contains("Mondays"));
    assert_eq!(desk.json(0, "status --home planner")["problems"], json!([]));
    assert_eq!(watcher.stop("TERM"), Some(0));
    assert_eq!(told(), "STOPPING=1");
}

#[test]
fn a_peers_text_cannot_steer_the_terminal_through_status_or_context() {
    let desk = two_homes();
    desk.write("HANDOFF.md", "# a\x07\u{2066}\u{85}FORGED\n");
    desk.json(0, &format!("{SHARE} --approve-all"));
    for command in ["status --home builder", "context --home builder", "status --json --home builder"] {
        let shown = desk.run(command).stdout;
        assert!(
            shown.contains("FORGED") && shown.chars().all(|c| matches!(c, '\n' | ' '..='~')),
            "{shown:?}"
        );
    }
}

#[test]
fn the_help_begins_with_the_commands_of_a_home() {
    let help = Desk::new().run("--help").stdout;
    let commands = help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    assert_eq!(commands.take(3).collect::<Vec<_>>(), ["init", "trust", "share"]);
}
