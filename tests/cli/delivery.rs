use crate::common::*;
use crate::desk::*;

#[test]
fn a_watcher_takes_what_is_there_and_then_what_comes() {
    let desk = Desk::new();
    let (inbox, id) = (desk.folder("inbox"), desk.pack("e.json"));
    desk.json(0, "publish e.json --to inbox");
    let mut watcher = desk.watch(&format!("receive inbox {RECEIVER}"));
    assert_eq!(watcher.next()["decision"]["bond_id"], id);
    desk.write("inbox/junk", "");
    assert_eq!(watcher.next()["fate"], "left");

    let renewed = desk.field(0, &format!("renew e.json {SIGNING} --out p.json"), "bond_id");
    desk.json(0, "publish p.json --to inbox");
    assert_eq!(watcher.next()["decision"]["bond_id"], renewed, "the junk is reported only once");
    assert_eq!(desk.json(0, &format!("read {id} --latest {RECEIVER}"))["capsule"]["bond_id"], renewed);

    desk.json(0, &format!("notice p.json {SIGNING} --out n.json"));
    desk.json(0, "publish n.json --to inbox");
    watcher.next();
    assert_eq!(desk.field(1, &format!("read {id} --latest {RECEIVER}"), "reason"), "revoked");
    assert_eq!((watcher.stop("TERM"), delivered(&inbox)), (Some(0), vec!["junk".to_owned()]));
}

#[test]
fn a_notice_waits_in_the_folder_rather_than_make_a_mistyped_store() {
    let desk = Desk::new();
    let inbox = desk.folder("inbox");
    desk.pack("e.json");
    desk.json(0, &format!("notice e.json {SIGNING} --out n.json"));
    desk.json(0, "publish n.json --to inbox");
    assert_eq!(
        desk.json(3, &format!("receive inbox {RECEIVER}"))["items"][0]["error"]["reason"],
        "store-absent"
    );
    assert!(delivered(&inbox).len() == 1 && !desk.path("bonds.db").exists());
}

#[test]
fn a_handoff_moves_a_parcel_and_its_notice_follows() {
    let desk = Desk::new();
    let [_, second] = ["first", "second"].map(|name| desk.folder(name));
    desk.pack("e.json");
    desk.json(0, &format!("parcel e.json {SIGNING} --priority high --out p.json"));
    let published = desk.json(0, "publish p.json --to first")["metadata"]["envelope_ref"].take();
    let handoff = format!(
        "handoff {} --window 1 --to second --preserved content,lease --store sender.db --create --wait",
        published.as_str().unwrap()
    );
    assert_eq!(desk.field(0, &handoff, "state"), "moved");

    desk.json(0, &format!("notice p.json {SIGNING} --out n.json"));
    assert_eq!(desk.field(2, "publish n.json --to first", "reason"), "handed-off");
    desk.json(0, "publish n.json --to first --store sender.db");
    assert_eq!(names(&second).len(), 2);
}
