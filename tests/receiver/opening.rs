//! Which calls make a SQLite store, and what a path that holds something else gives.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use parabiont::{Class, Reason, Receiver, Store};

use crate::common::*;

#[test]
fn only_a_valid_first_capsule_or_an_explicit_create_makes_a_store() {
    let (folder, packed) = (tempfile::tempdir().unwrap(), pack("x"));
    let path = folder.path().join("typo.db");
    assert_eq!(reason(Store::open(&path)), Reason::StoreAbsent);

    let store = Store::on_demand(&path).unwrap();
    let receiver = Receiver::new(&verifier_at(NOW), &store);
    assert_eq!(reason(store.revoke(&packed.bond_id)), Reason::StoreAbsent);
    assert_eq!(reason(receiver.accept(notice(&packed.envelope))), Reason::StoreAbsent);
    assert_eq!(receiver.accept("junk").unwrap_err().detail("recorded"), Some(&false.into()));
    let forged = edited(&packed.envelope, "/capsule/purpose", "other");
    let (other, renewal) = (pack("y").envelope, renew(&packed.envelope).parcel);
    let expired = pack_with(&issuer(), &["x"], &at(0)).unwrap().envelope;
    for batch in [
        vec![forged],
        vec![expired],
        vec![stripped(&renewal), renewal],
        vec![old("renewed-1")],
        vec![other.clone(), notice(&packed.envelope)],
        vec![other.clone(), renew(&packed.envelope).parcel],
        vec![other, update(&packed.envelope, "z").envelope],
    ] {
        assert!(receiver.accept_batch(batch).iter().all(Result::is_err));
    }
    assert_eq!(names(folder.path()), [""; 0]);

    let line = [&packed.envelope, &update(&packed.envelope, "z").envelope];
    assert!(receiver.accept_batch(line).iter().all(Result::is_ok));
    assert!(folder.path().join("typo.db").is_file());
    for name in names(folder.path()) {
        assert!(name.starts_with("typo.db"));
        assert_eq!(folder.path().join(name).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    assert_eq!(reason(Store::create(folder.path().join("no/such/folder.db"))), Reason::FileUnusable);
}

#[test]
fn what_is_not_our_store_is_left_untouched() {
    let place = Place::sqlite();
    place.store.backup(place.path("later")).unwrap();
    let sql = |name, sql| rusqlite::Connection::open(place.path(name)).unwrap().execute_batch(sql).unwrap();
    sql("later", "PRAGMA user_version = 3");
    sql("foreign", "CREATE TABLE theirs (x)");
    fs::write(place.path("empty"), "").unwrap();
    fs::write(place.path("text"), "hello ".repeat(99)).unwrap();

    let before = names(place.folder.path());
    for (name, class) in [
        ("later", Class::Invalid),
        ("foreign", Class::Invalid),
        ("empty", Class::Unknown),
        ("text", Class::Unknown),
    ] {
        let bytes = fs::read(place.path(name)).unwrap();
        assert_eq!(Store::create(place.path(name)).unwrap_err().class(), class, "{name}");
        let receiver = Receiver::new(&verifier_at(NOW), &Store::on_demand(place.path(name)).unwrap());
        assert_eq!(receiver.accept(pack("x").envelope).unwrap_err().class(), class, "{name}");
        assert_eq!(fs::read(place.path(name)).unwrap(), bytes);
    }
    assert_eq!(names(place.folder.path()), before);
}

/// CEP 7.2-1, 7.3-1, 7.3-2.
#[test]
fn absent_refused_and_unknown_stay_apart_and_unknown_opens_nothing() {
    let (place, packed, stranger) = (Place::sqlite(), pack("x"), pack("y"));
    let receiver = place.receiver();
    receiver.accept(&packed.envelope).unwrap();
    let absent = receiver.read(&stranger.bond_id).unwrap_err();
    let refused = receiver.accept(edited(&packed.envelope, "/capsule/state/0/text", "z")).unwrap_err();

    place.tamper().execute("DROP TABLE state", []).unwrap();
    let unknown = receiver.read(&stranger.bond_id).unwrap_err();
    let states = [absent, refused, unknown]
        .map(|error| (error.class().code(), serde_json::json!(error)["verification_state"].take()));
    assert_eq!(states, [(3, "absent".into()), (1, "refused".into()), (4, "unknown".into())]);
    assert_eq!(reason(receiver.read(&packed.bond_id)), Reason::StoreDamaged);
    assert_eq!(reason(receiver.accept(&stranger.envelope)), Reason::StoreDamaged);
}

#[test]
fn a_receiver_that_cannot_take_a_notice_does_not_read() {
    let (place, [withdrawn, other]) = (Place::sqlite(), [pack("x"), pack("y")]);
    let receiver = place.receiver();
    receiver.accept_batch([&withdrawn.envelope, &other.envelope]);

    // This shows only when something is written, as a full disk does.
    let failing = "CREATE TRIGGER failing BEFORE INSERT ON history BEGIN SELECT RAISE(ABORT, 'full'); END";
    place.tamper().execute_batch(failing).unwrap();
    assert_eq!(receiver.accept(notice(&withdrawn.envelope)).unwrap_err().class(), Class::Unknown);
    place.tamper().execute_batch("DROP TRIGGER failing").unwrap();
    assert_eq!(receiver.read(&withdrawn.bond_id).unwrap_err().class(), Class::Unknown);
    assert!(receiver.read(&other.bond_id).is_ok());
    receiver.accept(notice(&withdrawn.envelope)).unwrap();
    assert_eq!(reason(receiver.read(&withdrawn.bond_id)), Reason::Revoked);

    place.tamper().execute_batch("DELETE FROM head").unwrap();
    assert_eq!(reason(receiver.read(&other.bond_id)), Reason::StoreDamaged);
}
