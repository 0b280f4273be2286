//! Stores of format 1, and parcels that 0.1.0 sealed.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parabiont::{BondQuery, BondState, PackOptions, QuestionState, Reason, Store};

use crate::common::*;

/// A scratch folder, and a store of format 1 in it that has not been used yet.
fn old_store(revocations: usize) -> (Place, Store) {
    let place = Place::sqlite();
    write_old_store(&place.path("old.db"), revocations);
    let store = Store::open(place.path("old.db")).unwrap().at(NOW + 5);
    (place, store)
}

fn sql<T: rusqlite::types::FromSql>(place: &Place, query: &str) -> T {
    rusqlite::Connection::open(place.path("old.db")).unwrap().query_row(query, [], |row| row.get(0)).unwrap()
}

#[test]
fn the_first_use_upgrades_a_store_and_keeps_its_head_and_every_closure() {
    let (place, store) = old_store(0);
    let head = store.verify_history(None).unwrap().head;
    assert_reads_as_before(&store);
    assert!(store.verify_history(Some(head)).unwrap().head.seq > head.seq);
    assert_eq!(store.prune().unwrap().erased, 0, "every text that it held is still wanted");

    let live = store.bonds(&BondQuery { state: Some(BondState::Live), ..Default::default() }).unwrap().items;
    let renewed = live.iter().find(|bond| bond.bond_id == id_of(&old("renewed-3"))).unwrap();
    assert_eq!((live.len(), renewed.line, renewed.generation), (11, id_of(&old("renewed-0")), 3));

    // A process of 0.1.0 checks the first when it opens a store, and the second in every call.
    assert_eq!(sql::<i64>(&place, "PRAGMA user_version"), 2);
    assert!(
        sql::<String>(&place, "SELECT record FROM state WHERE subject = 'store'").contains("\"in-service\"")
    );
}

#[test]
fn old_lines_go_on_and_end_through_any_of_their_ids() {
    let (_place, store) = old_store(0);
    let receiver = old_receiver(&store);
    let later = parabiont::RenewOptions { now: Some(NOW + 5) };
    let renewal_of = |object: &str| stripped(&issuer().renew(object, &later).unwrap().parcel);

    for (first, last) in
        [("renewed-0", "renewed-3"), ("nested-0", "nested-3"), ("corrected-0", "corrected-1")]
    {
        let (first, last) = (old(first), old(last));
        let text = latest_text(&receiver, &id_of(&first));
        for renewal in [renewal_of(&last), renewal_of(&stripped(&last))] {
            receiver.accept(&renewal).unwrap();
            assert_eq!(*receiver.read_latest(&id_of(&first)).unwrap().bond_id(), id_of(&renewal));
        }
        assert_eq!(reason(receiver.accept(renewal_of(&first))), Reason::Superseded);
        assert_eq!(reason(receiver.accept(renewal_of(&old("corrected-1-earlier")))), Reason::Superseded);
        assert_eq!(latest_text(&receiver, &id_of(&first)), text);

        let options = PackOptions { updates: Some(stripped(&last)), ..at(NOW + 5) };
        let update = pack_with(&issuer(), &["Updated."], &options).unwrap();
        receiver.accept(&update.envelope).unwrap();
        assert_eq!(latest_text(&receiver, &id_of(&first)), "Updated.");
        assert!(store.revoke(&id_of(&last)).unwrap().seen);
        assert_eq!(latest_text(&receiver, &update.bond_id), "revoked");
    }
    assert_eq!(reason(receiver.accept(renewal_of(&stripped(&old("revoked-1"))))), Reason::Revoked);
    assert_eq!(reason(receiver.accept(renewal_of(&old("blocked-0")))), Reason::Revoked);

    receiver.accept(notice(&renewal_of(&old("held-0")))).unwrap();
    let questions = store.questions(&parabiont::QuestionQuery { all: true, ..Default::default() }).unwrap();
    assert_eq!(questions.items[0].state, QuestionState::Closed);
    assert_eq!(store.prune().unwrap().erased, 0, "each text went with its closure");
}

#[test]
fn an_upgrade_that_is_broken_off_is_finished_by_whoever_comes_next() {
    let (place, store) = old_store(2500);
    let (head, id) = (store.verify_history(None).unwrap().head, id_of(&old("renewed-0")));
    let path = place.path("old.db");
    let dying = store.reporting(move |done| {
        let query = "SELECT record LIKE '%upgrading%' FROM state WHERE subject = 'store'";
        let has_begun = rusqlite::Connection::open(&path).unwrap().query_row(query, [], |row| row.get(0));
        assert!(!(has_begun.unwrap_or(false) && done == 1000), "killed");
    });
    assert!(catch_unwind(AssertUnwindSafe(|| old_receiver(&dying).read(&id))).is_err());

    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_reads_as_before(&Store::open(place.path("old.db")).unwrap()));
        }
    });
    for number in (0..2500).step_by(7) {
        assert_eq!(latest_text(&old_receiver(&store), &blocked_id(number)), "revoked");
    }
    assert!(store.verify_history(Some(head)).is_ok());
    assert_eq!(sql::<i64>(&place, "SELECT count(*) FROM history WHERE record LIKE '%in-service%'"), 1);
}

#[test]
fn a_backup_of_format_1_restores_and_stays_as_it_was() {
    let (place, backup) = old_store(0);
    let elsewhere = Place::new();
    let restored = backup.restore_to(elsewhere.path("restored.db")).unwrap();
    assert_reads_as_before(&Store::open(elsewhere.path("restored.db")).unwrap());
    assert_eq!(backup.verify_history(None).unwrap().head, restored.backup);
    assert_eq!(sql::<i64>(&place, "PRAGMA user_version"), 1);
}

#[test]
fn a_restore_keeps_the_later_closures_of_a_damaged_store_of_either_format() {
    for is_upgraded in [false, true] {
        let (place, backup) = old_store(0);
        let live = place.path("live.db");
        write_old_store(&live, 3);
        if is_upgraded {
            assert_reads_as_before(&Store::open(&live).unwrap());
        }
        let damage = format!(
            "DROP TRIGGER history_is_not_deleted; DELETE FROM history WHERE subject = 'revoked/{}'",
            blocked_id(0)
        );
        rusqlite::Connection::open(&live).unwrap().execute_batch(&damage).unwrap();
        let store = Store::open(&live).unwrap();
        assert!(is_upgraded || reason(store.prune()) == Reason::StoreDamaged);

        backup.restore_to(&live).unwrap();
        assert_reads_as_before(&store);
        assert!((0..3).all(|number| latest_text(&old_receiver(&store), &blocked_id(number)) == "revoked"));
    }
}

#[test]
fn a_move_upgrades_the_store() {
    let (place, store) = old_store(0);
    store.move_to(place.path("moved.db")).unwrap();
    assert_reads_as_before(&Store::open(place.path("moved.db")).unwrap());
}

#[test]
fn of_two_parcels_of_0_1_0_with_one_generation_the_later_wins() {
    let [earlier, later] = ["corrected-1-earlier", "corrected-1"].map(old);
    for order in [[&earlier, &later], [&later, &earlier]] {
        let place = Place::new();
        let receiver = old_receiver(&place.store);
        receiver.accept_batch(order);
        assert_eq!(reason(receiver.accept(renew(&earlier).parcel)), Reason::Superseded);
        assert_eq!(latest_text(&receiver, &id_of(&earlier)), "Right.");
    }
}

#[test]
fn an_update_that_0_1_0_took_for_a_new_line_replaces_its_parent() {
    let (_place, store) = old_store(0);
    assert_eq!(latest_text(&old_receiver(&store), &id_of(&old("early-0"))), "From a later sender.");
}

#[test]
fn parcels_of_0_1_0_make_one_line_in_any_order() {
    let mut rng = fastrand::Rng::with_seed(3);
    for (line, text) in [("nested", "Nested 3."), ("renewed", "Renewed.")].repeat(12) {
        let place = Place::new();
        let receiver = old_receiver(&place.store);
        let members: Vec<_> = (0..4).map(|number| old(&format!("{line}-{number}"))).collect();
        let mut objects = members.clone();
        objects.extend(members[1..].iter().filter(|_| rng.bool()).map(|parcel| stripped(parcel)));
        rng.shuffle(&mut objects);
        receiver.accept_batch(&objects);

        let ids = || members.iter().map(|member| id_of(member));
        assert_eq!(ids().map(|id| latest_text(&receiver, &id)).collect::<Vec<_>>(), [text; 4]);
        assert_eq!(
            ids().map(|id| receiver.read(&id).is_ok()).collect::<Vec<_>>(),
            [false, false, false, true]
        );
        place.store.revoke(&id_of(&members[rng.usize(..4)])).unwrap();
        assert_eq!(ids().map(|id| latest_text(&receiver, &id)).collect::<Vec<_>>(), ["revoked"; 4]);
        assert_eq!(place.store.prune().unwrap().erased, 0, "the text went with the revocation");
    }
}
