//! Erased text leaves every file of the store, whoever else is reading.

use std::collections::BTreeSet;
use std::sync::Mutex;

use parabiont::Erasure;

use crate::common::NOW;
use crate::peer::Peer;
use crate::rig::*;

#[test]
fn revoked_and_pruned_text_is_in_no_file() {
    let (site, mut rng) = (Site::new(), fastrand::Rng::with_seed(4));
    let ((store, receiver), (_, reader)) = (site.open(), site.open());
    let peer = Mutex::new(site.peer());
    let read = |thread| match thread {
        0 => peer.lock().unwrap().expect("read 1", "ok"),
        _ => drop(reader.read(&id(1)).unwrap()),
    };
    let (mut live, mut next, mut erased) = (vec![], 3, 0);
    alongside(2, read, || {
        for _ in 0..scaled(2, 25) {
            // Sizes around a page matter most: there a row splits between its leaf and overflow pages.
            let mut size =
                |bond: usize| [rng.usize(16..600), rng.usize(3000..9000), 16 << rng.usize(..13)][bond % 3];
            let stale = |bond: &usize| bond.is_multiple_of(4);
            let batch = next..next + 40;
            let issued = |bond| if stale(&bond) { NOW + 1 - LEASE } else { NOW };
            let results =
                receiver.accept_batch(batch.clone().map(|bond| sized(bond, size(bond), issued(bond))));
            assert!(results.iter().all(Result::is_ok));
            live.extend(batch.clone());
            next = batch.end;

            rng.shuffle(&mut live);
            for bond in live.split_off(live.len() - 20) {
                assert_eq!(store.revoke(&id(bond)).unwrap().erasure, Erasure::Done);
            }
            let held = |live: &[usize]| BTreeSet::from_iter(live.iter().copied().chain([1]));
            assert_eq!(site.texts(), held(&live));
            assert_eq!(store.at(NOW + 1).prune().unwrap().erasure, Erasure::Done);
            live.retain(|bond| !stale(bond));
            assert_eq!(site.texts(), held(&live));
            erased = next - 3 - live.len();
        }
    });
    println!("{erased} texts erased, of {}", next - 3);
}

#[test]
fn scans_that_always_overlap_do_not_keep_text_alive() {
    let site = Site::new();
    let (store, receiver) = site.open();
    receiver.accept_batch((3..60).map(|bond| sized(bond, 16, NOW)));
    let peer = Mutex::new(site.peer());
    let scan = |thread| match thread {
        0 => peer.lock().unwrap().expect("list", "ok"),
        _ => drop(store.bonds(&Default::default()).unwrap()),
    };
    alongside(4, scan, || {
        for bond in 3..scaled(8, 60) {
            assert_eq!(store.revoke(&id(bond)).unwrap().erasure, Erasure::Done);
            assert!(!site.texts().contains(&bond));
        }
    });
}

#[test]
fn a_pending_erasure_is_finished_by_the_next_write_or_open() {
    let finish = |command: &'static str| {
        let site = Site::new();
        let (mut outsider, mut revoker, mut next) = (Peer::start(&site), site.peer(), site.peer());
        outsider.expect("sql BEGIN; SELECT count(*) FROM history", "ok");
        revoker.expect("revoke-and-tell 1", "pending");
        revoker.kill();
        next.expect("read 1", "revoked");
        outsider.expect("sql COMMIT", "ok");
        assert!(site.texts().contains(&1));
        next.expect(command, "ok");
        assert!(!site.texts().contains(&1), "after {command}");
    };
    std::thread::scope(|scope| {
        ["accept 3", "open"].map(|command| scope.spawn(move || finish(command))).map(drop)
    });
}

/// Each waits two seconds for the reader, and a writer gives up after ten.
#[test]
fn revocations_that_wait_for_a_reader_do_not_lock_each_other_out() {
    let site = Site::new();
    let mut outsider = Peer::start(&site);
    let mut revokers = [(); 8].map(|()| site.peer());
    (3..11).for_each(|bond| revokers[0].expect(&format!("accept {bond}"), "ok"));
    outsider.expect("sql BEGIN; SELECT count(*) FROM history", "ok");
    revokers.iter_mut().zip(3..).for_each(|(peer, bond)| peer.send(&format!("revoke-and-tell {bond}")));
    assert_eq!(revokers.map(|mut peer| peer.answer().unwrap()), ["pending"; 8]);
}

#[test]
fn the_text_of_a_revoked_key_is_in_no_file_and_other_writers_get_in_meanwhile() {
    let site = Site::new();
    let (store, receiver) = site.open();
    receiver.accept_batch((3..600).map(|bond| sized(bond, 16 << (bond % 10), NOW)));
    let (steps, taken) = std::sync::mpsc::channel();
    let other = store.clone();
    let revoker = store.reporting(move |done| steps.send(other.revoke(&id(done as usize + 9000))).unwrap());
    let revoked = revoker.revoke_key(&crate::common::key().public_key().fingerprint()).unwrap();
    assert_eq!((revoked.erased, revoked.erasure, site.texts()), (598, Erasure::Done, BTreeSet::new()));
    assert!(taken.try_iter().map(Result::unwrap).count() > 1);
}

#[test]
fn an_update_takes_the_text_that_it_replaces_out_of_every_file() {
    let site = Site::new();
    let options = parabiont::PackOptions { updates: Some(envelope(1)), ..crate::common::at(NOW) };
    let (_store, receiver) = site.open();
    receiver.accept(crate::common::pack_with(&ISSUER, &["<000009>"], &options).unwrap().envelope).unwrap();
    assert_eq!(site.texts(), [9].into());
}
