use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parabiont::{Class, Issuer, PackOptions, Policy, Reason, Receiver, RestoreOptions, Store, Verifier};

use crate::common::*;

#[test]
fn a_backup_is_a_whole_store_and_never_overwrites() {
    let place = Place::new();
    let id = place.bond("x");
    place.receiver().accept("junk").unwrap_err();
    let head = place.store.backup(place.path("copy")).unwrap().head;
    assert_eq!(reason(place.store.backup(place.path("copy"))), Reason::FileUnusable);
    assert!(names(place.folder.path()).iter().all(|name| name == "copy" || name.starts_with("bonds.db")));

    let copy = Store::open(place.path("copy")).unwrap();
    assert_eq!(
        [copy.verify_history(None).unwrap().head, place.store.verify_history(None).unwrap().head],
        [head; 2]
    );
    assert!(Receiver::new(&verifier_at(NOW), &copy).read(&id).is_ok());
    assert_eq!(copy.refusals(&Default::default()).unwrap().kept, 1);
}

fn staged_in(folder: &Path) -> Vec<PathBuf> {
    names(folder).iter().filter(|name| name.starts_with(".staged-")).map(|name| folder.join(name)).collect()
}

#[test]
fn a_backup_under_way_is_private_and_outlasts_another_beside_it() {
    let place = Place::new();
    place.bond("x");
    let (store, folder) = (place.store.clone(), place.subfolder("backups"));
    let backup = place.store.reporting(move |done| {
        store.backup(folder.join(format!("during-{done}"))).unwrap();
        let [staged] = &staged_in(&folder)[..] else { panic!("{:?}", names(&folder)) };
        assert_eq!(staged.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    });
    backup.backup(place.path("backups/copy")).unwrap();
    assert_eq!(names(&place.path("backups")).len(), 2);
}

#[test]
fn a_backup_clears_what_a_killed_one_left_and_nothing_else() {
    let place = Place::new();
    let [killed, claim, linked] =
        [".staged-store-killed", ".staged-0123456789abcdef", "linked"].map(|name| place.subfolder(name));
    for folder in [&killed, &claim, &linked] {
        fs::write(folder.join("store"), "item text").unwrap();
    }
    let not_yet_locked = place.subfolder(".staged-store-new");
    symlink(&linked, place.path(".staged-store-link")).unwrap();

    place.store.backup(place.path("copy")).unwrap();
    assert!(!killed.exists() && not_yet_locked.exists());
    assert_eq!([names(&claim), names(&linked)], [["store"]; 2]);
}

/// Makes a backup, closes bonds in every way afterwards, damages the store and restores it.
fn restore_after(place: &Place, damage: impl FnOnce()) -> parabiont::Restored {
    let [revoked, noticed, superseded, kept, later] = ["a", "b", "c", "d", "e"].map(pack);
    let receiver = place.receiver();
    for packed in [&revoked, &noticed, &superseded, &kept] {
        receiver.accept(&packed.envelope).unwrap();
    }
    place.store.backup(place.path("copy")).unwrap();
    place.store.revoke(&pack("f").bond_id).unwrap();
    let decision = receiver.accept(&later.envelope).unwrap();
    place.store.revoke(&revoked.bond_id).unwrap();
    receiver.accept(notice(&noticed.envelope)).unwrap();
    receiver.accept(renew(&superseded.envelope).parcel).unwrap();
    place.store.revoke_key(&other_key(1).public_key().fingerprint()).unwrap();
    damage();

    let restored = Store::open(place.path("copy")).unwrap().restore_to(&place.location).unwrap();
    assert!(place.store.verify_history(Some(restored.backup)).is_ok(), "the open handle goes on working");
    assert_eq!(
        [&revoked, &noticed].map(|packed| reason(receiver.read(&packed.bond_id))),
        [Reason::Revoked; 2]
    );
    assert_eq!(reason(receiver.read(&superseded.bond_id)), Reason::Superseded);
    assert_eq!(place.records("key-revoked").len(), 1);
    assert_eq!(place.store.decision(&decision.decision_ref).unwrap().decision.bond_id, Some(later.bond_id));
    assert_eq!(reason(receiver.accept(&later.envelope)), Reason::Replay);
    assert!(receiver.read(&kept.bond_id).is_ok() && receiver.read(&later.bond_id).is_ok());
    assert_eq!(place.store.prune().unwrap().erased, 0, "the text of closed bonds does not come back");
    restored
}

#[test]
fn a_restore_over_a_sound_store_keeps_its_history_byte_for_byte() {
    let (place, mut head) = (Place::new(), None);
    let restored = restore_after(&place, || head = Some(place.store.verify_history(None).unwrap().head));
    assert!(restored.had_live_store && restored.unreadable == 0);
    assert!(place.store.verify_history(head).is_ok());
}

#[test]
fn a_restore_undoes_no_closure_whichever_copy_is_damaged() {
    // Record 8 is the later admission, which has no second copy.
    let rows = (5..=15).filter(|&seq| seq != 8).flat_map(|seq| {
        [
            format!("DELETE FROM history WHERE seq = {seq}"),
            format!("UPDATE history SET record = 'x' WHERE seq = {seq}"),
        ]
    });
    for sql in rows.chain(["DROP TABLE state", "DELETE FROM head", "DELETE FROM objects"].map(Into::into)) {
        let place = Place::sqlite();
        restore_after(&place, || place.tamper().execute_batch(&sql).unwrap());
    }
}

#[test]
fn closures_outlive_the_loss_of_the_whole_history() {
    let (place, later) = (Place::sqlite(), pack("later"));
    let id = place.bond("x");
    place.store.backup(place.path("copy")).unwrap();
    place.receiver().accept(&later.envelope).unwrap();
    assert!([id, later.bond_id].iter().all(|id| place.store.revoke(id).is_ok()));
    place.tamper().execute_batch("DROP TABLE history").unwrap();
    Store::open(place.path("copy")).unwrap().restore_to(&place.location).unwrap();
    assert_eq!(
        [reason(place.receiver().read(&id)), reason(place.receiver().accept(later.envelope))],
        [Reason::Revoked; 2]
    );
}

#[test]
fn a_restore_that_cannot_know_the_closures_fails_or_says_so() {
    let place = Place::sqlite();
    place.bond("x");
    place.store.backup(place.path("copy")).unwrap();
    let backup = Store::open(place.path("copy")).unwrap();
    place.tamper().execute_batch("DROP TABLE history; DROP TABLE state").unwrap();
    assert_eq!(backup.restore_to(&place.location).unwrap_err().class(), Class::Unknown);
    assert!(!backup.restore_to(place.path("elsewhere")).unwrap().had_live_store);
    assert_eq!(
        Store::open(place.path("elsewhere")).unwrap().bonds(&Default::default()).unwrap().items.len(),
        1
    );
}

#[test]
fn a_store_begun_afresh_after_a_loss_keeps_its_closures_over_the_backup() {
    let ([lost, fresh], first) = ([Place::new(), Place::new()], pack("x"));
    let second = renew(&first.envelope);
    lost.receiver().accept(&second.parcel).unwrap();
    fresh.store.revoke(&first.bond_id).unwrap();
    let (newcomer, inbox) = (fresh.bond("y"), fresh.subfolder("inbox"));
    fresh.receiver().receive(&inbox, &Default::default()).unwrap();
    assert!([&lost, &fresh].iter().all(|place| place.receiver().accept("junk").is_err()));
    lost.store.backup(lost.path("copy")).unwrap();

    let (backup, head) =
        (Store::open(lost.path("copy")).unwrap(), fresh.store.verify_history(None).unwrap().head);
    assert_eq!(reason(backup.restore_to(&fresh.location)), Reason::OtherStore);
    assert_eq!(fresh.store.verify_history(None).unwrap().head, head);
    backup.restore_with(&fresh.location, &RestoreOptions { merge: true }).unwrap();
    assert_eq!(fresh.store.refusals(&Default::default()).unwrap().kept, 2);
    assert!(fresh.receiver().receive(&inbox, &Default::default()).is_ok());
    assert_eq!(reason(fresh.receiver().read(&second.bond_id)), Reason::Revoked);
    assert!(fresh.receiver().read(&newcomer).is_ok() && fresh.store.verify_history(None).is_ok());
}

#[test]
fn a_restore_leaves_text_as_the_live_store_has_it() {
    let (place, packed) = (Place::new(), pack("x"));
    let restore = |name| Store::open(place.path(name)).unwrap().restore_to(&place.location).unwrap();
    place.receiver().accept(&packed.envelope).unwrap();
    place.store.backup(place.path("with")).unwrap();
    place.store.at(NOW + 600).prune().unwrap();
    restore("with");
    assert_eq!(reason(place.receiver().read(&packed.bond_id)), Reason::TextErased);

    place.store.backup(place.path("without")).unwrap();
    assert_eq!(reason(place.receiver().accept(&packed.envelope)), Reason::Replay);
    restore("without");
    assert!(place.receiver().read(&packed.bond_id).is_ok());
}

#[test]
fn another_stores_backup_is_refused_even_where_the_first_record_is_damaged() {
    let [place, other] = [Place::sqlite(), Place::sqlite()];
    [&place, &other].iter().for_each(|place| _ = place.bond("x"));
    other.store.backup(other.path("copy")).unwrap();
    place.tamper().execute_batch("UPDATE history SET record = 'x' WHERE seq = 1").unwrap();
    assert_eq!(
        reason(Store::open(other.path("copy")).unwrap().restore_to(&place.location)),
        Reason::OtherStore
    );
}

/// The lines change after each step of the backup, which has more text than one step holds.
#[test]
fn a_backup_is_of_one_moment_whatever_happens_meanwhile() {
    let place = Place::new();
    let policy = Policy::parse(Policy::starter("a".parse().unwrap(), "b".parse().unwrap())).unwrap();
    let verifier = Verifier::builder().policy(&policy).key(&key().public_key()).clock(NOW).build().unwrap();
    let (issuer, receiver) = (Issuer::new(&policy, &key()), Receiver::new(&verifier, &place.store));
    let first = [(); 3].map(|()| pack_with(&issuer, &["first"], &at(NOW)).unwrap());
    receiver.accept_batch(first.iter().map(|packed| &packed.envelope));
    let text = "\u{1f600}".repeat(1000);
    let bulk = (0..150).map(|_| pack_with(&issuer, &[text.as_str(); 30], &at(NOW)).unwrap().envelope);
    assert!(receiver.accept_batch(bulk).iter().all(Result::is_ok));

    let (store, lines, steps) = (place.store.clone(), first.clone(), Arc::new(AtomicUsize::new(0)));
    let counted = steps.clone();
    let meddling = place.store.reporting(move |_| match counted.fetch_add(1, Relaxed) {
        0 => drop(store.revoke(&lines[0].bond_id).unwrap()),
        step @ 1..=2 => {
            let options = PackOptions { updates: Some(lines[step].envelope.clone()), ..at(NOW) };
            receiver.accept(pack_with(&issuer, &["second"], &options).unwrap().envelope).unwrap();
        }
        _ => {}
    });
    meddling.backup(place.path("copy")).unwrap();
    assert_eq!(steps.load(Relaxed), 3);

    let copy = Store::open(place.path("copy")).unwrap().at(NOW);
    let read = |line: usize| Receiver::new(&verifier, &copy).read_latest(&first[line].bond_id);
    assert_eq!(reason(read(0)), Reason::Revoked);
    assert_eq!([1, 2].map(|line| read(line).unwrap().state()[0].text.clone()), ["second", "first"]);
    assert_eq!(copy.prune().unwrap().erased, 0, "it has no text that had been erased by then");
}

#[test]
fn the_backup_of_a_copy_that_has_gone_its_own_way_is_another_stores() {
    let place = Place::new();
    let id = place.bond("x");
    place.store.restore_to(place.path("staging")).unwrap();
    let staging = Store::open(place.path("staging")).unwrap();
    staging.revoke(&id).unwrap();
    place.bond("y");
    assert_eq!(reason(staging.restore_to(&place.location)), Reason::OtherStore);
    assert!(place.receiver().read(&id).is_ok());
    assert!(!place.store.backup("host=db password=SECRET").unwrap_err().message().contains("SECRET"));
}
