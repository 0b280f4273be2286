//! `--out` destroys nothing.

use std::fs::File;

use crate::desk::*;

const REVIEW: &str = "review candidate.json --approve item-0";

#[test]
fn only_an_earlier_document_of_the_same_kind_is_replaced_unless_forced() {
    let desk = Desk::new();
    desk.pack("envelope.json");
    let notice = format!("notice envelope.json {SIGNING}");
    desk.json(0, &format!("{notice} --out notice.json"));
    let key = desk.read("keys/issuer.pem");
    let others =
        [format!("\u{feff}{key}"), format!("Bag Attributes\n{key}"), desk.read("policy.yaml"), "{}".into()];
    let documents = ["review.json", "envelope.json", "notice.json"].map(|name| desk.read(name));

    for (command, own) in [REVIEW, PACK, &notice].iter().zip(&documents) {
        for earlier in others.iter().chain(&documents).chain([&String::new()]) {
            desk.write("out", earlier);
            let may_replace = earlier == own || earlier.is_empty();
            desk.json(if may_replace { 0 } else { 2 }, &format!("{command} --out out"));
            assert!(may_replace || desk.read("out") == *earlier);
        }
        desk.write("out", &key);
        desk.json(0, &format!("{command} --out out --force"));
        assert!(desk.read("out").starts_with('{'));
    }
    desk.json(2, &format!("{PACK} --out keys/issuer.pem --force"));
    desk.json(0, &format!("renew envelope.json {SIGNING} --out envelope.json"));
}

#[test]
fn a_descriptor_or_a_device_is_written_through() {
    let desk = Desk::new();
    for name in ["/dev/stdout", "/dev/stderr", "/dev/fd/2"] {
        desk.write("job.log", "earlier\n");
        let log = File::options().append(true).open(desk.path("job.log")).unwrap();
        let mut command = desk.command(&format!("{REVIEW} --out {name}"));
        if name == "/dev/stdout" {
            command.stdout(log)
        } else {
            command.stderr(log)
        };
        assert!(command.output().unwrap().status.success());
        assert!(desk.read("job.log").starts_with("earlier\n{"), "{name}");
    }
    desk.json(0, &format!("{REVIEW} --out /dev/null"));
}
