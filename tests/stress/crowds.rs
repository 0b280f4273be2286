//! Many threads and processes on one store.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::peer::Peer;
use crate::rig::*;

#[test]
fn sixteen_processes_make_one_store_and_one_first_acceptance() {
    let site = Site::empty();
    let mut crowd: Vec<_> = (0..16).map(|_| Peer::start(&site)).collect();
    for bond in 0..scaled(5, 100) {
        crowd.iter_mut().for_each(|peer| peer.send(&format!("create\naccept {bond}\nclose")));
        let mut answers: Vec<_> =
            crowd.iter_mut().map(|peer| [(); 3].map(|()| peer.answer().unwrap()).join(" ")).collect();
        answers.sort();
        assert_eq!(answers, [&["ok ok ok"][..], &["ok replay ok"; 15]].concat());
        assert_eq!(admitted(&site.open().0), [id(bond)].into());
        std::fs::remove_file(site.path("bonds.db")).unwrap();
    }
}

#[test]
fn nobody_reads_a_bond_once_its_revocation_has_returned() {
    let site = Site::new();
    let (store, receiver) = site.open();
    let peers = [(); 4].map(|()| Mutex::new(site.peer()));
    let (revoked, late, early) = (AtomicUsize::new(2), AtomicUsize::new(0), AtomicUsize::new(0));
    let race = |racer: usize| {
        let ask = |verb: &str, bond| match (peers[1..].get(racer), verb) {
            (Some(peer), _) => peer.lock().unwrap().ask(&format!("{verb} {bond}")),
            (None, "read") => word(receiver.read(&id(bond))).into(),
            (None, _) => word(receiver.accept(envelope(bond))).into(),
        };
        let closed = revoked.load(SeqCst);
        assert_eq!(ask("read", closed), "revoked");
        late.fetch_add(1, SeqCst);
        if racer.is_multiple_of(3) {
            assert_eq!(ask("accept", closed), "revoked");
            let answer = ask("accept", closed + 1);
            assert!(["ok", "replay", "revoked"].contains(&&*answer), "{answer}");
        }
        // This leaves the bond that is about to close in the reader's cache.
        let answer = ask("read", closed + 1);
        assert!(["ok", "bond-absent", "revoked"].contains(&&*answer), "{answer}");
        early.fetch_add(usize::from(answer == "ok"), SeqCst);
    };
    let last = scaled(30, 1002);
    alongside(6, race, || {
        for bond in 3..=last {
            assert!(["ok", "replay"].contains(&word(receiver.accept(envelope(bond)))));
            match bond % 2 {
                0 => assert!(store.revoke(&id(bond)).unwrap().seen),
                _ => peers[0].lock().unwrap().expect(&format!("revoke {bond}"), "ok"),
            }
            revoked.store(bond, SeqCst);
        }
    });
    println!("{} revocations; {early:?} reads just before one, {late:?} just after", last - 2);
    assert!(early.into_inner() > 0 && admitted(&store).len() >= last);
}

/// The last process to close folds the log into the database and deletes it, while others arrive.
#[test]
fn processes_that_come_and_go_lose_nothing() {
    for (processes, visits) in [(3, scaled(25, 500)), (16, scaled(4, 60))] {
        let site = Site::new();
        let visit = |process: usize| {
            let mut peer = Peer::start(&site);
            let mut rng = fastrand::Rng::with_seed(process as u64);
            for bond in (0..visits).map(|visit| 3 + visit * processes + process) {
                ["open", &format!("accept {bond}"), "close"]
                    .iter()
                    .for_each(|command| peer.expect(command, "ok"));
                std::thread::sleep(std::time::Duration::from_micros(rng.u64(..10_000)));
            }
        };
        std::thread::scope(|scope| {
            (0..processes).for_each(|process| drop(scope.spawn(move || visit(process))))
        });
        assert_eq!(admitted(&site.open().0).len(), 2 + processes * visits);
    }
}

#[test]
fn a_writer_waits_for_another_programs_transaction() {
    let site = Site::new();
    let (mut outsider, mut writer) = (Peer::start(&site), site.peer());
    outsider.expect("sql BEGIN IMMEDIATE", "ok");
    writer.send("accept 3");
    std::thread::sleep(std::time::Duration::from_millis(300));
    outsider.expect("sql COMMIT", "ok");
    assert_eq!(writer.answer().unwrap(), "ok");
}
