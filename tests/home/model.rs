//! Three homes do random things through kills, skewed clocks, full disks, lost inboxes and racing watchers.
//!
//! The seed fixes the steps. Where a kill lands, and who wins a race, differ from run to run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use parabiont::{Class, Home, Reason};
use serde_json::Value;

use crate::expected::{Expected, MAX_SKEW, NOTE};
use crate::rig::*;
use crate::worker::{Worker, obey};

const HOMES: [&str; 3] = ["planner", "builder", "tester"];

/// What goes on around a call.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Trouble {
    None,
    Kill,
    FullDisk,
}

struct World {
    site: Site,
    homes: BTreeMap<String, Home>,
    rng: fastrand::Rng,
    now: i64,
    skews: BTreeMap<&'static str, i64>,
    unmounted: BTreeSet<&'static str>,
    /// The sender and the peer that are in focus, and the third home.
    cast: [&'static str; 3],
    share_name: &'static str,
    /// The homes in which a full disk may have held up an erasure, which their next sync finishes.
    were_full: BTreeSet<&'static str>,
    expected: Expected,
    /// How long each verb took when it last succeeded, so that kills land inside it on any machine.
    durations: BTreeMap<String, Duration>,
    log: Vec<String>,
    counts: BTreeMap<String, usize>,
}

impl World {
    fn new(seed: u64) -> Self {
        let (site, planner, builder) = pair();
        let tester = site.peer_of(&planner, "tester");
        introduce(&tester, &builder);
        Self {
            site,
            homes: [planner, builder, tester].map(|home| (home.name().to_string(), home)).into(),
            rng: fastrand::Rng::with_seed(seed),
            now: NOW,
            skews: HOMES.into_iter().zip([100, 0, -100]).collect(),
            unmounted: BTreeSet::new(),
            cast: HOMES,
            share_name: "plan",
            were_full: BTreeSet::new(),
            expected: Expected::default(),
            durations: BTreeMap::new(),
            log: vec![format!("seed {seed}")],
            counts: BTreeMap::new(),
        }
    }

    /// A random step or two. Faults show where steps touch the same share, so the focus seldom moves.
    fn step(&mut self) {
        self.now += self.rng.choice([0, 0, 0, 0, 1, 1, 20, 20, 200, 1300]).unwrap();
        if self.rng.u8(..5) == 0 {
            self.rng.shuffle(&mut self.cast);
            self.share_name = self.rng.choice(["plan", "report"]).unwrap();
        }
        let ([sender, peer, _], anyone) = (self.cast, self.rng.choice(HOMES).unwrap());
        let trouble =
            self.rng.choice([Trouble::Kill, Trouble::FullDisk, Trouble::None, Trouble::None]).unwrap();
        match self.rng.u8(..100) {
            0..25 => self.change_the_share(trouble),
            25..45 => {
                self.change_the_share(Trouble::None);
                self.check_files(sender);
                self.check_files(peer);
            }
            45..50 => {
                self.change_the_share(Trouble::None);
                self.lose_inbox(peer);
                self.read(peer, trouble);
            }
            50..57 => {
                self.toggle_inbox(peer);
                self.change_the_share(Trouble::None);
                self.toggle_inbox(peer);
            }
            57..67 => drop(self.call(anyone, "sync", trouble)),
            67..80 => self.read(peer, trouble),
            80..85 => self.check_files(anyone),
            85..91 => self.race_with_watchers(),
            91..97 => {
                self.skews.insert(anyone, self.rng.choice([-MAX_SKEW, -100, -20, 0, 100, MAX_SKEW]).unwrap());
            }
            _ => self.toggle_inbox(anyone),
        }
    }

    fn change_the_share(&mut self, trouble: Trouble) {
        let ([sender, peer, _], name) = (self.cast, self.share_name);
        let share = (sender, name);
        if self.rng.u8(..3) > 0 {
            let note = self.expected.new_note(share);
            let answer = self.call(sender, &format!("share {name} {note} {peer}"), trouble);
            self.expected.shared(share, &answer);
        } else {
            let from_all = self.rng.u8(..4) > 0;
            let command =
                if from_all { format!("withdraw {name}") } else { format!("withdraw {name} {peer}") };
            let answer = self.call(sender, &command, trouble);
            self.expected.withdrew(share, from_all, self.clock(sender), &answer);
        }
    }

    fn read(&mut self, home: &'static str, trouble: Trouble) {
        let answer = self.call(home, "context", trouble);
        let is_mounted = !self.unmounted.contains(home);
        match answer["value"].as_str() {
            Some(text) if is_mounted => {
                let notes = self.expected.read(home, text);
                *self.counts.entry("notes read".into()).or_default() += self.must(notes);
            }
            None if !is_mounted || trouble != Trouble::None => {}
            _ => self.must(Err(format!("the context of {home} gave {answer}"))),
        }
    }

    fn check_files(&mut self, home: &'static str) {
        if self.were_full.remove(home) {
            self.call(home, "sync", Trouble::None);
        }
        self.read(home, Trouble::None);
        if !self.unmounted.contains(home) {
            let found = search(self.homes[home].path(), NOTE).join("\n");
            self.must(self.expected.check_has_none_ended(home, &found));
        }
    }

    /// Changes a share and reads it, while every home syncs over and over through a handle of its own.
    fn race_with_watchers(&mut self) {
        self.now += HOUR / 3;
        self.log.push("watchers start".into());
        let (watchers, stop) = (HOMES.map(|home| self.reopen(home)), &AtomicBool::new(false));
        std::thread::scope(|scope| {
            let racing = scope.spawn(|| {
                self.change_the_share(Trouble::None);
                HOMES.into_iter().for_each(|home| self.read(home, Trouble::None));
            });
            for watcher in &watchers {
                scope.spawn(move || {
                    while !stop.load(SeqCst) {
                        if let Err(error) = watcher.sync() {
                            assert!(
                                [Reason::Undelivered, Reason::FolderUnavailable].contains(&error.reason()),
                                "{error}"
                            );
                        }
                    }
                });
            }
            let raced = racing.join();
            stop.store(true, SeqCst);
            raced.unwrap();
        });
        self.log.push("watchers stop".into());
    }

    fn toggle_inbox(&mut self, home: &'static str) {
        // One is down at a time, so that most steps have something to do.
        let down = self.unmounted.pop_first();
        self.log.push(format!("mount {down:?}, or else unmount {home}"));
        match down {
            Some(down) => mount(&self.homes[down]),
            None => {
                unmount(&self.homes[home]);
                self.unmounted.insert(home);
            }
        }
    }

    fn lose_inbox(&mut self, home: &'static str) {
        if !self.unmounted.contains(home) {
            self.log.push(format!("{home} loses its inbox"));
            std::fs::remove_dir_all(inbox(&self.homes[home])).unwrap();
            self.site.home(home);
        }
    }

    /// Ends all trouble. One sync of each home must then bring every peer what it is meant to have.
    fn recover(&mut self) {
        if let Some(&home) = self.unmounted.first() {
            self.toggle_inbox(home);
        }
        let skews = std::mem::replace(&mut self.skews, HOMES.map(|home| (home, 0)).into());
        self.now += HOUR / 3 + MAX_SKEW;
        for home in HOMES {
            let answer = self.call(home, "sync", Trouble::None);
            self.must(if answer["reason"] == "ok" { Ok(()) } else { Err(answer.to_string()) });
        }
        for home in HOMES {
            self.check_files(home);
            self.must(self.expected.check_is_current(home, &text(&self.reopen(home))));
            self.homes[home].store().verify_history(None).unwrap();
        }
        self.skews = skews;
    }

    /// Gives the answer, which is null if the call was killed first.
    fn call(&mut self, home: &'static str, words: &str, trouble: Trouble) -> Value {
        let (verb, command) =
            (words.split(' ').next().unwrap(), format!("{home} {} {words}", self.clock(home)));
        let (started, fraction) = (Instant::now(), self.rng.f64());
        let answer = match trouble {
            Trouble::None => obey(&self.homes, &command),
            Trouble::Kill => {
                let after = self.durations.get(verb).copied().unwrap_or_default().mul_f64(fraction * 1.2);
                Worker::start(&self.site).kill_during(&command, after).unwrap_or_default()
            }
            Trouble::FullDisk => {
                Worker::start(&self.site).ask_with_room(2f64.powf(8.0 + fraction * 11.0) as _, &command)
            }
        };
        self.were_full.extend((trouble == Trouble::FullDisk).then_some(home));
        let outcome = answer["reason"].as_str().unwrap_or("killed");
        if (trouble, outcome) == (Trouble::None, "ok") {
            self.durations.insert(verb.into(), started.elapsed());
        }
        self.log.push(format!("{command} with {trouble:?}: {answer}"));
        *self.counts.entry(format!("{verb} {outcome}")).or_default() += 1;
        let is_expected = match outcome.parse::<Reason>() {
            Ok(Reason::ShareAbsent | Reason::PeerAbsent) => verb == "withdraw",
            Ok(reason) if trouble == Trouble::FullDisk => reason.class() == Class::Unknown,
            Ok(Reason::Undelivered | Reason::FolderUnavailable) => !self.unmounted.is_empty(),
            Ok(_) => false,
            Err(_) => true,
        };
        self.must(if is_expected { Ok(answer) } else { Err("that failure had no cause".into()) })
    }

    fn clock(&self, home: &str) -> i64 {
        self.now + self.skews[home]
    }

    fn reopen(&self, home: &str) -> Home {
        Home::open(self.site.path(home)).unwrap().at(self.clock(home))
    }

    #[track_caller]
    fn must<T>(&self, checked: Result<T, String>) -> T {
        let last_steps = &self.log[self.log.len().saturating_sub(40)..];
        checked.unwrap_or_else(|fault| panic!("{}: {fault}, after\n{}", self.log[0], last_steps.join("\n")))
    }
}

fn run(first_seed: u64) {
    let is_long = std::env::var_os("STRESS").is_some_and(|length| length == "long");
    let (seeds, steps) = if is_long { (8, 400) } else { (1, 150) };
    let mut counts = BTreeMap::<String, usize>::new();
    for seed in first_seed..first_seed + seeds {
        let mut world = World::new(seed);
        for step in 1..=steps {
            world.step();
            if step % 50 == 0 {
                world.recover();
            }
        }
        world.counts.into_iter().for_each(|(what, count)| *counts.entry(what).or_default() += count);
    }
    println!("{counts:?}");
    assert!(counts["notes read"] > 20 && counts.keys().any(|what| what.ends_with("killed")), "{counts:?}");
}

#[test]
fn three_homes_keep_the_promise() {
    run(100);
}

#[test]
fn three_homes_keep_the_promise_from_other_seeds() {
    run(200);
}
