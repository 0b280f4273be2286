//! Nodes as real processes, with real signals.

use crate::desk::*;

const SENDER: &str =
    "--policy policy.yaml --public-key theirs/issuer.pub.pem --store sender.db --identity keys/issuer.pem";

#[test]
fn a_node_closes_on_a_signal_reseeds_after_a_kill_and_keeps_its_name_to_itself() {
    let desk = Desk::new();
    desk.folder("inbox");
    let node = format!("receive inbox {RECEIVER} --node worker --identity keys/issuer.pem");
    let reasons = ["INT", "TERM", "KILL", "TERM"].map(|signal| {
        let mut watcher = desk.watch(&node);
        let reason = watcher.next()["reason"].take();
        assert_eq!(desk.field(2, &node, "reason"), "node-busy");
        assert_eq!(watcher.stop(signal), (signal != "KILL").then_some(0));
        reason
    });
    assert_eq!(reasons, ["first-start", "graceful-close", "graceful-close", "no-close-record"]);
    assert_eq!(desk.field(0, "node plan worker --store bonds.db", "branch"), "no-identity");
}

#[test]
fn a_killed_sender_reseeds_and_reattests_and_its_old_runtime_is_refused() {
    let desk = Desk::new();
    ["inbox", "replies"].into_iter().for_each(|name| drop(desk.folder(name)));
    desk.json(0, "keygen theirs");
    let receiver = format!("{RECEIVER} --identity theirs/issuer.pem");
    let offer = format!(
        "relationship offer theirs/issuer.pub.pem --surface release-work.build-agent {SENDER} --out offer.json"
    );
    let relationship = desk.field(0, &offer, "relationship_id");
    desk.json(0, &format!("relationship countersign offer.json {receiver} --create --out agreed.json"));
    desk.json(0, "publish agreed.json --to replies");

    // The sender's node takes the countersigned relationship from its own folder.
    let sender_node = format!("receive replies {SENDER} --node planner");
    desk.json(0, &sender_node);
    let mut receiving = desk.watch(&format!("receive inbox {receiver} --node worker"));
    receiving.next();
    let mut deliver = |command: &str| (desk.json(0, command), receiving.next());
    let attest = "node attest planner --identity keys/issuer.pem --store sender.db --to inbox";
    let seal = |name: &str| {
        desk.pack("e.json");
        desk.field(0, &format!("parcel e.json {SIGNING} --relationship {relationship} --node planner --store sender.db --out {name}"), "bond_id")
    };
    assert_eq!(deliver(attest).1["decision"]["decision"], "continue");
    let first = seal("first.json");
    assert_eq!(deliver("publish first.json --to inbox").1["decision"]["bond_id"], first);
    seal("old.json");
    desk.write("stripped.json", crate::common::stripped(&desk.read("old.json")));

    let mut sending = desk.watch(&sender_node);
    assert_eq!(sending.next()["branch"], "resume");
    assert_eq!(sending.stop("KILL"), None);

    let (round, taken) = deliver(attest);
    assert_eq!(
        [&round["start"]["branch"], &round["refreshed"][0]["relationship_id"], &taken["fate"]],
        ["reseed", &relationship, "removed"]
    );
    let second = seal("second.json");
    assert_eq!(deliver("publish second.json --to inbox").1["decision"]["bond_id"], second);
    assert_eq!(deliver("publish old.json --to inbox").1["error"]["reason"], "runtime-replay");
    assert_eq!(deliver("publish stripped.json --to inbox").1["error"]["reason"], "parcel-required");
    desk.json(0, &format!("read {first} {RECEIVER}"));

    desk.json(0, &format!("relationship end {relationship} {SENDER} --out end.json"));
    deliver("publish end.json --to inbox");
    assert_eq!(desk.json(0, "relationship list --store bonds.db")["items"][0]["state"], "ended-unilaterally");
    assert_eq!(desk.field(1, &format!("read {first} {RECEIVER}"), "reason"), "relationship-ended");
}
