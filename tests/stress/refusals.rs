//! Refusals depend on nothing in the store, and cannot fill it.

use std::time::{Duration, Instant};

use parabiont::{PageQuery, Receiver, Store};

use crate::common::{NOW, edited};
use crate::peer::Peer;
use crate::rig::*;

fn forged() -> String {
    let long = edited(&envelope(8), "/capsule/audience", "a".repeat(64));
    edited(&long, "/capsule/purpose", "p".repeat(64))
}

/// The bound tells not waiting from waiting out a writer's ten seconds, and measures nothing finer.
fn refuses_at_once(receiver: &Receiver, object: &str, reason: &str) {
    let started = Instant::now();
    let error = receiver.accept(object).unwrap_err();
    assert_eq!((error.reason().as_str(), error.detail("recorded")), (reason, Some(&false.into())));
    assert!(started.elapsed() < Duration::from_secs(5), "{reason} waited for the store");
}

#[test]
fn a_locked_store_neither_delays_nor_reverses_a_refusal() {
    let site = Site::new();
    let ((_, receiver), mut outsider) = (site.open(), Peer::start(&site));
    outsider.expect("sql BEGIN IMMEDIATE", "ok");
    refuses_at_once(&receiver, &forged(), "bad-signature");
    refuses_at_once(&receiver, &sized(3, 16, NOW - LEASE), "expired");
    refuses_at_once(&receiver, &envelope(1), "replay");
    refuses_at_once(&receiver, &envelope(2), "revoked");
    outsider.expect("sql COMMIT", "ok");
    assert_eq!(receiver.accept(forged()).unwrap_err().detail("recorded"), Some(&true.into()));
}

#[test]
fn a_refusal_does_not_queue_behind_a_thread_that_waits_to_open() {
    let site = Site::new();
    let mut outsider = Peer::start(&site);
    outsider.expect("sql PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE", "ok");
    let receiver = Receiver::new(&VERIFIER, &Store::on_demand(site.path("bonds.db")).unwrap());
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| word(receiver.read(&id(1))));
        std::thread::sleep(Duration::from_millis(200));
        refuses_at_once(&receiver, &forged(), "bad-signature");
        outsider.kill();
        assert_eq!(reader.join().unwrap(), "ok");
    });
}

#[test]
fn a_flood_stays_within_the_cap_and_the_latest_are_kept() {
    let site = Site::new();
    let (store, receiver) = site.open();
    let size = || site.path("bonds.db").metadata().unwrap().len();
    let (before, head, forged) = (size(), store.verify_history(None).unwrap().head, forged());
    let total = scaled(32_000, 1_000_000);
    for batch in 0..total / 1000 {
        // A forgery makes the largest record, and takes the longest to refuse.
        let every = if batch < 40 { scaled(50, 1) } else { 50 };
        let objects = (0..1000).map(|at| if at % every == 0 { &forged } else { r#"{"capsule":0}"# });
        for error in receiver.accept_batch(objects).into_iter().map(Result::unwrap_err) {
            assert!(["bad-signature", "envelope-shape"].contains(&error.reason().as_str()), "{error}");
        }
    }
    let log = store.refusals(&Default::default()).unwrap();
    assert!(log.dropped > 0 && log.kept + log.dropped == total);
    assert!(log.page.items.iter().all(|record| record.to_string().len() <= 1024));
    assert_eq!(store.verify_history(None).unwrap().head, head);
    receiver.accept(&forged).unwrap_err();
    let last = store.refusals(&PageQuery { after: Some(total.to_string()), limit: None }).unwrap();
    assert_eq!((last.page.items.len(), last.kept, last.dropped), (1, 30_000, log.dropped + 1));
    // The forgeries named this bond, and reserved nothing.
    receiver.accept(envelope(8)).unwrap();
    drop((store, receiver));
    println!("{} refusals kept and {} counted, in {} bytes", log.kept, log.dropped, size() - before);
    assert!(size() - before <= 32 << 20);
}
