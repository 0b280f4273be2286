//! However a move ends, exactly one copy is in service, or can be put there.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parabiont::{BondId, Reason, Receiver, Store};

use crate::common::*;

fn read(location: impl AsRef<std::path::Path>, id: &BondId) -> Result<(), Reason> {
    let store = Store::open(location).map_err(|error| error.reason())?;
    Receiver::new(&verifier_at(NOW), &store).read(id).map(drop).map_err(|error| error.reason())
}

/// Runs `meddle` while the store is out of service and being copied.
fn move_while(place: &Place, to: &str, meddle: impl Fn() + Send + Sync + 'static) -> Result<(), Reason> {
    let store = place.store.clone();
    let mover = place.store.reporting(move |_| {
        if store.bonds(&Default::default()).is_err() {
            meddle();
        }
    });
    mover.move_to(place.path(to)).map(drop).map_err(|error| error.reason())
}

fn broken_off() -> (Place, BondId) {
    let place = Place::new();
    let id = place.bond("x");
    let killed = || std::panic::resume_unwind(Box::new("killed"));
    assert!(catch_unwind(AssertUnwindSafe(|| move_while(&place, "first.db", killed))).is_err());
    assert_eq!(read(&place.location, &id), Err(Reason::StoreRetired));
    (place, id)
}

#[test]
fn a_move_that_was_broken_off_can_be_finished_sent_elsewhere_or_undone() {
    for (to, other) in [("first.db", "second.db"), ("second.db", "first.db")] {
        let (place, id) = broken_off();
        place.store.move_to(place.path(to)).unwrap();
        assert_eq!(read(place.path(to), &id), Ok(()));
        assert!(read(place.path(other), &id).is_err());
        assert_eq!(reason(place.store.undo_move()), Reason::StoreRetired);
        assert_eq!(reason(place.store.move_to(place.path(other))), Reason::StoreRetired);
    }
    let (place, id) = broken_off();
    place.store.undo_move().unwrap();
    assert_eq!(read(&place.location, &id), Ok(()));
    assert!(read(place.path("first.db"), &id).is_err());
}

#[test]
fn a_copy_whose_move_was_undone_never_goes_into_service_and_gives_way_to_the_next() {
    let place = Place::new();
    let (id, store) = (place.bond("x"), place.store.clone());
    assert_eq!(
        move_while(&place, "new.db", move || _ = store.undo_move().unwrap()),
        Err(Reason::StoreLocked)
    );
    assert_eq!(
        [read(&place.location, &id), read(place.path("new.db"), &id)],
        [Ok(()), Err(Reason::StoreRetired)]
    );
    let leftover = Store::open(place.path("new.db")).unwrap();
    assert_eq!(reason(leftover.undo_move()), Reason::StoreRetired);
    assert_eq!(reason(leftover.move_to(place.path("new.db"))), Reason::ArgumentInvalid);

    place.store.revoke(&id).unwrap();
    place.store.move_to(place.path("new.db")).unwrap();
    assert_eq!(read(place.path("new.db"), &id), Err(Reason::Revoked));
}

#[test]
fn a_move_whose_target_cannot_be_filled_leaves_the_store_in_service() {
    let place = Place::new();
    let (id, target) = (place.bond("x"), place.path("new.db"));
    let failed = move_while(&place, "new.db", move || _ = std::fs::remove_file(&target));
    assert_eq!((failed, read(&place.location, &id)), (Err(Reason::StoreReplaced), Ok(())));
}

#[test]
fn a_successor_that_has_gone_is_not_made_again() {
    let place = Place::new();
    place.bond("x");
    place.store.move_to(place.path("new.db")).unwrap();
    std::fs::rename(place.path("new.db"), place.path("renamed.db")).unwrap();
    assert_eq!(reason(place.store.move_to(place.path("new.db"))), Reason::StoreRetired);
    assert_eq!(reason(place.store.restore_to(place.path("new.db"))), Reason::StoreRetired);
    assert!(!place.path("new.db").exists());
}

#[test]
fn undoing_a_move_and_pruning_remove_the_copy_that_a_kill_left() {
    let place = Place::sqlite();
    for clear in [|store: &Store| store.undo_move().is_ok(), |store: &Store| store.prune().is_ok()] {
        let left = place.subfolder(".staged-store-killed");
        std::fs::write(left.join("store"), "item text").unwrap();
        assert!(clear(&place.store) && !left.exists());
    }
}
