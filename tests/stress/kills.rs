//! SIGKILL at random moments: what was acknowledged stays, and the call in flight is whole or absent.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use parabiont::Receiver;

use crate::peer::Peer;
use crate::rig::*;

/// How a bond reads by its first id, and with `latest`.
type Reading = [&'static str; 2];

const UNSEEN: Reading = ["bond-absent", "bond-absent"];
const LIVE: Reading = ["ok", "ok"];

/// Commands about one bond, each with the reading after it. Whatever is published gets received.
const STORIES: [&[(&str, Reading)]; 4] = [
    &[("accept", LIVE), ("revoke", ["revoked", "revoked"])],
    &[("accept", LIVE), ("renew", ["superseded", "ok"]), ("revoke", ["revoked", "revoked"])],
    &[("accept-stale", LIVE), ("prune", ["text-erased", "text-erased"])],
    &[("publish", LIVE), ("receive", LIVE)],
];

fn reading(receiver: &Receiver, bond: usize) -> Reading {
    [word(receiver.read(&id(bond))), word(receiver.read_latest(&id(bond)))]
}

#[test]
fn a_kill_loses_no_acknowledged_call() {
    let (mut rng, mut interrupted) = (fastrand::Rng::with_seed(8), BTreeMap::new());
    let (mut acknowledged, mut took_effect) = (0, 0);
    for batch in 0..scaled(2, 50) {
        let (site, mut settled) = (Site::new(), BTreeMap::new());
        // Without one, the next to open recovers the log; with one, it joins an index left in mid-write.
        let _bystander = (batch % 2 == 0).then(|| site.peer());
        for round in 1..=20 {
            let mut stories = [STORIES, STORIES].concat();
            rng.shuffle(&mut stories);
            let steps = |(at, story): (usize, &&'static [_])| {
                story.iter().map(move |step| (round * 100 + at * 2, step))
            };
            let script: Vec<(usize, &(&str, Reading))> = stories.iter().enumerate().flat_map(steps).collect();

            let mut victim = site.peer();
            script.iter().for_each(|(bond, (verb, _))| victim.send(&format!("{verb} {bond}")));
            let (started, heard) = (Instant::now(), rng.usize(1..6));
            let mut answers: Vec<_> = (0..heard).map(|_| victim.answer().unwrap()).collect();
            // Up to two calls' time, whatever the speed of the machine.
            std::thread::sleep(started.elapsed().mul_f64(rng.f64() * 2.0 / heard as f64));
            answers.extend(victim.kill());
            assert!(answers.iter().all(|answer| answer == "ok"), "{answers:?}");
            acknowledged += answers.len();

            let (done, in_flight) = (&script[..answers.len()], script.get(answers.len()));
            *interrupted.entry(in_flight.map_or("nothing", |(_, (verb, _))| verb)).or_insert(0) += 1;
            let mut expected: BTreeMap<_, _> = script.iter().map(|&(bond, _)| (bond, UNSEEN)).collect();
            expected.extend(done.iter().map(|&(bond, &(_, after))| (bond, after)));

            let (store, receiver) = site.open();
            let texts = site.texts();
            receiver.receive(site.path("inbox"), &Default::default()).unwrap();
            for (bond, expected) in expected {
                let found = reading(&receiver, bond);
                let finished = in_flight.is_some_and(|&(its, &(_, after))| (its, after) == (bond, found));
                assert!(found == expected || finished, "bond {bond} reads {found:?} after {done:?}");
                took_effect += usize::from(found != expected);
                if found == UNSEEN || found.contains(&"ok") {
                    // A stale bond that was left live falls to the next prune.
                    settled.extend((!script.contains(&(bond, &STORIES[2][0]))).then_some((bond, found)));
                } else {
                    assert!(!texts.contains(&bond), "the text of bond {bond} outlived its erasure");
                    settled.insert(bond, found);
                }
            }
            store.verify_history(None).unwrap();
        }
        let (store, receiver) = site.open();
        settled.into_iter().for_each(|(bond, found)| assert_eq!(reading(&receiver, bond), found));
        admitted(&store);
    }
    println!("kills in {interrupted:?}; {acknowledged} calls acknowledged; {took_effect} more took effect");
    assert!(interrupted.len() > 3, "{interrupted:?}");
}

#[test]
fn a_kill_during_creation_leaves_a_whole_store_or_none() {
    let mut rng = fastrand::Rng::with_seed(8);
    for _ in 0..scaled(10, 100) {
        let site = Site::empty();
        let mut victim = Peer::start(&site);
        victim.send("create\naccept 1\nclose");
        std::thread::sleep(Duration::from_micros(rng.u64(..15_000)));
        let answers = victim.kill();
        let opened = word(parabiont::Store::open(site.path("bonds.db")));
        assert!(opened == "ok" || opened == "store-absent" && answers.is_empty(), "{opened}");
        parabiont::Store::create(site.path("bonds.db")).unwrap();
        let (store, _) = site.open();
        assert!(admitted(&store).contains(&id(1)) || answers.len() < 2);
    }
}

/// After a power cut the log is on disk, and its index, which is never synced, can be any older one.
#[test]
fn a_stale_index_of_the_log_is_rebuilt() {
    let site = Site::new();
    let mut victim = site.peer();
    victim.expect("accept 3", "ok");
    let index = std::fs::read(site.path("bonds.db-shm")).unwrap();
    victim.expect("accept 4", "ok");
    victim.kill();
    std::fs::write(site.path("bonds.db-shm"), index).unwrap();
    site.peer().expect("read 4", "ok");
}

#[test]
fn a_killed_node_frees_its_name() {
    let site = Site::new();
    let (mut holder, mut next) = (site.peer(), site.peer());
    holder.expect("start-node", "ok");
    next.expect("start-node", "node-busy");
    holder.kill();
    next.expect("start-node", "ok");
}
