use parabiont::{Class, Head, HistoryQuery, Reason, Store, verify_export};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::common::*;

fn export(store: &Store) -> String {
    let mut out = Vec::new();
    store.export_history(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// CEP 8.1-1.
#[test]
fn history_only_grows_and_its_tables_refuse_to_be_edited() {
    let place = Place::sqlite();
    let id = place.bond("the item text");
    let before = export(&place.store);
    place.receiver().accept("junk").unwrap_err();
    place.store.revoke(&id).unwrap();
    place.store.prune().unwrap();
    let after = export(&place.store);
    assert!(after.starts_with(&before) && after.len() > before.len());
    assert!(!after.contains("the item text"));

    let connection = rusqlite::Connection::open(&place.location).unwrap();
    for sql in ["UPDATE history SET record = ''", "DELETE FROM history", "UPDATE refusals SET record = ''"] {
        assert!(connection.execute(sql, []).unwrap_err().to_string().contains("append-only"));
    }
}

/// CEP 8.1-2, 8.1-3, 8.1-4, 8.2-3, and 8.2: the hash link and the cause are separate fields.
#[test]
fn a_revocation_is_a_unilateral_record_that_cites_its_own_admission() {
    let ([place, elsewhere], packed) = ([Place::new(), Place::new()], pack("a"));
    let admission = place.receiver().accept(&packed.envelope).unwrap();
    elsewhere.receiver().accept(&packed.envelope).unwrap();
    place.bond("b");
    let head = place.store.verify_history(None).unwrap().head;
    place.store.revoke(&packed.bond_id).unwrap();

    let record = &place.records("revoked")[0];
    assert_eq!(
        [&record["admission"], &record["bond_id"], &record["prev"]],
        [&admission.decision_ref, packed.bond_id.as_str(), head.hash.as_str()]
    );
    assert_eq!((&record["unilateral"], &record["by"]), (&true.into(), &"operator".into()));
    assert!(elsewhere.receiver().read(&packed.bond_id).is_ok());
}

/// CEP 8.2-1.
#[test]
fn writers_on_their_own_handles_make_one_chain() {
    let place = Place::new();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let store = Store::open(&place.location).unwrap();
                for packed in [(); 10].map(|()| pack("x")) {
                    parabiont::Receiver::new(&verifier_at(NOW), &store).accept(packed.envelope).unwrap();
                    store.revoke(&packed.bond_id).unwrap();
                }
            });
        }
    });
    assert_eq!(place.store.verify_history(None).unwrap().head.seq, 82);
}

#[test]
fn an_export_can_be_checked_with_nothing_but_json_and_sha256() {
    let place = Place::new();
    let decision = place.receiver().accept(pack("x").envelope).unwrap();
    place.store.refuse_receipt(&decision.decision_ref, "caf\u{e9} \u{9b}31m", None).unwrap();
    let exported = export(&place.store);
    assert!(!exported.contains('\u{9b}'));

    let mut previous = Value::Null;
    for line in exported.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        assert_eq!(line["hash"], hex::encode(Sha256::digest(line["record"].to_string())));
        assert_eq!(line["record"]["prev"], std::mem::replace(&mut previous, line["hash"].clone()));
    }
    let head = place.store.verify_history(None).unwrap().head;
    assert_eq!(previous, head.hash.as_str());
    assert_eq!(
        verify_export(format!("\u{feff}{}\r\n", exported.replace('\n', "\r\n")).as_bytes(), Some(head))
            .unwrap()
            .head,
        head
    );
}

#[test]
fn a_damaged_export_names_its_first_bad_record() {
    let place = Place::new();
    place.store.revoke(&place.bond("x")).unwrap();
    let (exported, head) = (export(&place.store), place.store.verify_history(None).unwrap().head);
    let lines: Vec<_> = exported.lines().collect();
    let first_bad = |lines: &[&str]| {
        verify_export(lines.join("\n").as_bytes(), Some(head)).unwrap_err().detail("first_bad").cloned()
    };

    assert_eq!(
        first_bad(&[lines[0], lines[1], &lines[2].replace("build-agent", "other"), lines[3]]),
        Some(3.into())
    );
    assert_eq!(first_bad(&[lines[0], lines[2], lines[3]]), Some(2.into()));
    assert_eq!(first_bad(&[lines[1], lines[0], lines[2], lines[3]]), Some(1.into()));
    let repeated = lines[1].replace("\"kind\":", "\"kind\":\"forged\",\"kind\":");
    assert_eq!(first_bad(&[lines[0], &repeated, lines[2], lines[3]]), Some(2.into()));
    assert_eq!(first_bad(&lines[..3]), Some(4.into()));
    assert_eq!(verify_export(&b""[..], None).unwrap_err().class(), Class::Absent);
}

#[test]
fn an_older_store_put_back_shows_against_a_head_kept_elsewhere() {
    let place = Place::new();
    let id = place.bond("x");
    let early = place.store.backup(place.path("old")).unwrap().head;
    place.store.revoke(&id).unwrap();
    let kept: Head = place.store.verify_history(Some(early)).unwrap().head.to_string().parse().unwrap();

    let old = Store::open(place.path("old")).unwrap();
    assert!(old.verify_history(None).is_ok());
    assert_eq!(reason(old.verify_history(Some(kept))), Reason::HeadMismatch);
    old.revoke(&pack("y").bond_id).unwrap();
    assert_eq!(reason(old.verify_history(Some(kept))), Reason::HeadMismatch);
}

#[test]
fn one_bonds_timeline_has_what_closed_it_and_nothing_of_others() {
    let (place, first) = (Place::new(), pack("x"));
    let (second, other) = (renew(&first.envelope), place.bond("other"));
    place.receiver().accept(&second.parcel).unwrap();
    place.store.revoke(&first.bond_id).unwrap();

    let (mut query, mut text) =
        (HistoryQuery { bond_id: Some(second.bond_id), limit: Some(2), ..Default::default() }, String::new());
    while {
        let page = place.store.history(&query).unwrap();
        text.extend(page.items.iter().map(|entry| format!("{}\n", entry.summary)));
        query.after = page.next;
        query.after.is_some()
    } {}
    assert!(
        text.contains(&format!("accepted bond {}", second.bond_id))
            && text.contains("revoked by the operator"),
        "{text}"
    );
    assert!(!text.contains(other.as_str()));
}

#[test]
fn the_lenient_reader_labels_what_the_strict_one_stops_at() {
    let place = Place::sqlite();
    for _ in 0..4 {
        place.bond("x");
    }
    place
        .tamper()
        .execute_batch("UPDATE history SET record = '{' WHERE seq = 3; DELETE FROM history WHERE seq = 5")
        .unwrap();
    assert_eq!(
        place.store.history(&HistoryQuery::default()).unwrap_err().detail("first_bad"),
        Some(&3.into())
    );

    let entries = place.store.history(&HistoryQuery { lenient: true, ..Default::default() }).unwrap().items;
    let read: Vec<_> =
        entries.iter().map(|entry| (entry.seq, entry.record.is_some(), entry.damage.is_some())).collect();
    assert_eq!(
        read,
        [(1, true, false), (2, true, false), (3, false, true), (4, true, false), (6, true, true)]
    );
    assert!(entries[4].damage.as_ref().unwrap().contains("record 5 is missing"));
}
