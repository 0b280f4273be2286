//! Taking a share back.

use std::fs;
use std::sync::Barrier;

use parabiont::{Class, Reason, ShareState, Store};

use crate::rig::*;

#[test]
fn a_withdrawal_leaves_the_text_in_no_file() {
    let (_site, planner, builder) = sharing_pair();
    assert!(!search(planner.path(), MONDAYS).is_empty() && !search(builder.path(), MONDAYS).is_empty());
    for _ in 0..2 {
        assert_eq!(states(&planner.withdraw("plan", None).unwrap()), [ShareState::Withdrawn]);
        assert_eq!(text(&builder), "");
        assert_erased(MONDAYS, &[&planner, &builder]);
    }
    share(&planner, "plan", MONDAYS, &["builder"]).unwrap();
    assert!(text(&builder).contains(MONDAYS));
}

#[test]
fn a_sync_finishes_an_erasure_that_was_held_up() {
    let (_site, planner, _builder) = pair();
    planner.propose_notes(MONDAYS, &named("plan", &["builder"])).unwrap();
    let reader = rusqlite::Connection::open(planner.path().join("store.db")).unwrap();
    reader.execute_batch("BEGIN; CREATE TEMP TABLE seen AS SELECT name FROM main.sqlite_master").unwrap();
    planner.withdraw("plan", None).unwrap();
    reader.execute_batch("ROLLBACK").unwrap();
    assert!(!search(planner.path(), MONDAYS).is_empty());
    planner.sync().unwrap();
    assert_erased(MONDAYS, &[&planner]);
}

#[test]
fn a_withdrawal_from_one_peer_keeps_updates_from_it() {
    let (site, planner, builder) = sharing_pair();
    let tester = site.peer_of(&planner, "tester");
    share(&planner, "plan", MONDAYS, &["tester"]).unwrap();
    planner.withdraw("plan", Some("builder")).unwrap();
    assert!(text(&tester).contains(MONDAYS));
    share(&planner, "plan", FRIDAYS, &[]).unwrap();
    assert!(text(&tester).contains(FRIDAYS));
    assert_eq!(text(&builder), "");
}

#[test]
fn a_peer_that_is_down_is_told_by_a_later_sync() {
    let (_site, planner, builder) = sharing_pair();
    unmount(&builder);
    let error = planner.withdraw("plan", None).unwrap_err();
    assert_eq!((error.class(), error.reason()), (Class::Unknown, Reason::Undelivered));
    assert_eq!(error.detail("shares").unwrap()[0]["state"], "withdrawing");
    assert_erased(MONDAYS, &[&planner]);
    assert_eq!(reason(planner.sync()), Reason::Undelivered);

    mount(&builder);
    assert_eq!(planner.sync().unwrap().delivered, 1);
    assert_eq!(states(&status(&planner).shares), [ShareState::Withdrawn]);
    assert_eq!(text(&builder), "");
}

#[test]
fn a_lost_notice_is_sent_again_by_sync_and_by_withdraw() {
    for by_sync in [true, false] {
        let (_site, planner, builder) = sharing_pair();
        planner.withdraw("plan", None).unwrap();
        fs::remove_file(&arrived(&builder)[0]).unwrap();
        if by_sync {
            assert_eq!(planner.at(NOW + HOUR / 3).sync().unwrap().delivered, 1);
        } else {
            planner.withdraw("plan", None).unwrap();
        }
        assert_eq!(text(&builder), "");
        assert_eq!(planner.at(NOW + HOUR).sync().unwrap().delivered, 0);
    }
}

#[test]
fn after_the_last_lease_a_withdrawal_succeeds_and_is_still_delivered() {
    let (_site, planner, builder) = sharing_pair();
    let (planner, builder) = (planner.at(NOW + HOUR), builder.at(NOW + HOUR));
    unmount(&builder);
    assert_eq!(states(&planner.withdraw("plan", None).unwrap()), [ShareState::Withdrawn]);
    assert_eq!(planner.sync().unwrap().delivered, 0);
    mount(&builder);
    assert_eq!(planner.sync().unwrap().delivered, 1);
    assert_eq!(text(&builder), "");
    assert_erased(MONDAYS, &[&planner, &builder]);
}

#[test]
fn sharing_anew_first_delivers_the_withdrawal_that_waits() {
    let (_site, planner, builder) = sharing_pair();
    unmount(&builder);
    planner.withdraw("plan", None).unwrap_err();
    mount(&builder);
    share(&planner, "plan", FRIDAYS, &["builder"]).unwrap();
    assert!(text(&builder).contains(FRIDAYS) && !text(&builder).contains(MONDAYS));
}

#[test]
fn a_withdrawal_wins_its_race_with_a_renewal_and_an_update() {
    let ((_site, planner, builder), mut rng) = (pair(), fastrand::Rng::with_seed(8));
    for round in 0..25 {
        let now = NOW + round * HOUR;
        share(&planner.at(now - HOUR / 2), "plan", MONDAYS, &["builder"]).unwrap();
        let (planner, builder, start) = (planner.at(now), builder.at(now), Barrier::new(3));
        std::thread::scope(|scope| {
            scope.spawn(|| (start.wait(), planner.sync().unwrap()));
            scope.spawn(|| (start.wait(), share(&planner, "plan", FRIDAYS, &[])));
            start.wait();
            std::thread::sleep(std::time::Duration::from_micros(rng.u64(..10_000) >> (round % 5)));
            planner.withdraw("plan", None).unwrap();
            assert_eq!(text(&builder), "");
        });
        planner.sync().unwrap();
        assert_eq!(text(&builder), "", "round {round}");
        assert_erased("We cut", &[&planner, &builder]);
    }
}

#[test]
fn restoring_the_senders_store_undoes_no_withdrawal() {
    for is_delivered in [true, false] {
        let (site, planner, builder) = sharing_pair();
        planner.store().backup(site.path("backup.db")).unwrap();
        if !is_delivered {
            unmount(&builder);
        }
        assert_eq!(planner.withdraw("plan", None).is_ok(), is_delivered);
        Store::open(site.path("backup.db"))
            .unwrap()
            .at(NOW)
            .restore_to(site.path("planner/store.db"))
            .unwrap();
        assert_erased(MONDAYS, &[&planner]);
        if !is_delivered {
            mount(&builder);
        }
        assert_eq!(planner.at(NOW + HOUR / 2).sync().unwrap().renewed, 0);
        assert_eq!(text(&builder.at(NOW + HOUR / 2)), "");
    }
}

#[test]
fn a_sender_that_has_only_its_backup_cannot_bring_a_withdrawn_share_back() {
    let (site, planner, builder) = sharing_pair();
    planner.store().backup(site.path("backup.db")).unwrap();
    planner.withdraw("plan", None).unwrap();
    drop(planner);
    for name in names(&site.path("planner")).iter().filter(|name| name.starts_with("store.db")) {
        fs::remove_file(site.path("planner").join(name)).unwrap();
    }
    Store::open(site.path("backup.db")).unwrap().at(NOW).restore_to(site.path("planner/store.db")).unwrap();
    assert_eq!(site.home("planner").at(NOW + HOUR / 2).sync().unwrap().renewed, 1);
    assert_eq!(text(&builder.at(NOW + HOUR / 2)), "");
    assert_erased(MONDAYS, &[&builder]);
}
