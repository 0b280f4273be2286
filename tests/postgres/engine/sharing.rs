//! One store under many threads and processes.

use std::process::{Command, Stdio};
use std::{env, fs, thread};

use parabiont::{Node, Reason, Store};

use super::proxy::{Plan, Proxy};
use super::server::Server;
use super::support::*;
use crate::common::{key, pack, reason};

#[test]
#[ignore = "needs a server"]
fn eight_processes_admit_each_envelope_once() {
    const RACE: &str = "PARABIONT_TEST_RACE";
    if let Ok(race) = env::var(RACE) {
        let (url, envelopes): (String, Vec<String>) =
            serde_json::from_slice(&fs::read(race).unwrap()).unwrap();
        // They race to make the store, too.
        let receiver = receiver(&Store::on_demand(url).unwrap());
        for (number, envelope) in envelopes.iter().enumerate() {
            match receiver.accept(envelope) {
                Ok(_) => eprintln!("{number}"),
                Err(error) => assert_eq!(error.reason(), Reason::Replay, "{error}"),
            }
        }
        return;
    }
    let (url, race) = (new_url(), tempfile::NamedTempFile::new().unwrap());
    let envelopes: Vec<_> = (0..40).map(|_| pack("raced").envelope).collect();
    serde_json::to_writer(&race, &(&url, envelopes)).unwrap();
    let mut racer = Command::new(env::current_exe().unwrap());
    racer.args(["--ignored", "--nocapture", "eight_processes"]).env(RACE, race.path());
    let racers = [(); 8].map(|()| racer.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut admitted = Vec::new();
    for output in racers.map(|racer| racer.wait_with_output().unwrap()) {
        let lines = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{lines}");
        admitted.extend(lines.lines().map(|line| line.parse::<usize>().unwrap()));
    }
    admitted.sort_unstable();
    assert_eq!(admitted, Vec::from_iter(0..40));
    assert_eq!(export(&open(&url)).matches("\"accepted\"").count(), 40);
}

#[test]
#[ignore = "needs a server"]
fn more_threads_than_connections_share_a_handle() {
    let store = create(&new_url());
    thread::scope(|scope| {
        for number in 0..24 {
            let store = &store;
            scope.spawn(move || {
                for words in (0..4).map(|round| format!("thread {number}, round {round}")) {
                    assert_eq!(text(store, &bond(store, &words)).unwrap(), words);
                }
            });
        }
    });
    assert_eq!(export(&store).matches("\"accepted\"").count(), 96);
}

#[test]
#[ignore = "needs a server"]
fn a_writer_that_waited_sees_the_revocation_under_any_default_isolation() {
    let server = Server::start("");
    let (url, proxy) = (server.url(), Proxy::to(&server.url()));
    for isolation in ["read committed", "repeatable read", "serializable"] {
        sql(&url, &format!("ALTER ROLE agent SET default_transaction_isolation = '{isolation}'"));
        let (store, revoker, packed) = (create(&url), open(&proxy.url), pack("too late"));
        proxy.plan(Plan::Stall);
        thread::scope(|scope| {
            scope.spawn(|| revoker.revoke(&packed.bond_id).unwrap());
            proxy.wait_for_stall();
            let waiter = scope.spawn(|| receiver(&store).accept(&packed.envelope));
            // Its first, short wait has to be over.
            let waiting = "SELECT count(*) FROM pg_locks WHERE waitstart < now() - interval '0.2s'";
            wait_until(|| sql(&url, waiting) == "1");
            proxy.plan(Plan::Pass);
            let refusal = waiter.join().unwrap().unwrap_err();
            assert_eq!(refusal.reason(), Reason::Revoked, "{isolation}");
            // A write that failed would be followed by a read, which gives the same reason unrecorded.
            assert_eq!(refusal.detail("recorded"), Some(&true.into()), "{isolation}");
        });
    }
}

#[test]
#[ignore = "needs a server"]
fn reads_refusals_and_other_stores_do_not_wait_for_a_writer() {
    let url = new_url();
    let (store, other, proxy) = (create(&url), create(&new_url()), Proxy::to(&url));
    let id = bond(&store, "readable");
    proxy.plan(Plan::Stall);
    thread::scope(|scope| {
        // If any of these waited its full time, this revocation would fail as uncertain.
        let revoker = scope.spawn(|| open(&proxy.url).revoke(&id));
        proxy.wait_for_stall();
        assert_eq!(text(&store, &id).unwrap(), "readable");
        assert_eq!(receiver(&store).accept("{}").unwrap_err().detail("recorded"), Some(&false.into()));
        bond(&other, "elsewhere");
        proxy.plan(Plan::Pass);
        revoker.join().unwrap().unwrap();
    });
    assert_eq!(reason(text(&store, &id)), Reason::Revoked);
}

#[test]
#[ignore = "needs a server"]
fn a_read_never_mixes_the_states_before_and_after_a_revocation() {
    let store = create(&new_url());
    for _ in 0..20 {
        let id = bond(&store, "whole or revoked");
        thread::scope(|scope| {
            let read_until_refused = || (0..100_000).find_map(|_| text(&store, &id).err()).unwrap();
            let readers = [(); 2].map(|()| scope.spawn(read_until_refused));
            store.revoke(&id).unwrap();
            assert_eq!(readers.map(|reader| reader.join().unwrap().reason()), [Reason::Revoked; 2]);
        });
    }
}

fn start(store: &Store, name: &str) -> parabiont::Result<Node> {
    Node::start(store, &name.parse().unwrap(), Some(&key()))
}

#[test]
#[ignore = "needs a server"]
fn a_node_name_has_one_holder_in_each_store() {
    let url = new_url();
    let store = create(&url);
    let node = start(&store, "alpha").unwrap();
    assert_eq!(reason(start(&store, "alpha")), Reason::NodeBusy);
    assert_eq!(reason(start(&open(&url), "alpha")), Reason::NodeBusy);
    start(&store, "beta").unwrap();
    start(&create(&new_url()), "alpha").unwrap();
    drop(node);
    start(&open(&url), "alpha").unwrap();
}

/// Runs `work` in a fork, which then ends without dropping anything.
#[allow(unsafe_code)]
fn fork(work: impl FnOnce()) -> impl FnOnce() -> bool {
    // SAFETY: the C library's allocator survives a fork, and the child never returns to the harness.
    let child = unsafe { libc::fork() };
    if child == 0 {
        let failed = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_err();
        // SAFETY: it only ends this process.
        unsafe { libc::_exit(failed.into()) };
    }
    move || {
        let mut status = -1;
        // SAFETY: `status` outlives the call.
        unsafe { libc::waitpid(child, &mut status, 0) == child && status == 0 }
    }
}

#[allow(unsafe_code)]
fn exit_through_a_fork() {
    extern "C" fn handler() {
        assert!(fork(|| {})());
    }
    // SAFETY: the handler is a plain function, and this process has one thread.
    unsafe {
        libc::atexit(handler);
        libc::exit(0)
    }
}

#[test]
#[ignore = "needs a server"]
fn no_connection_crosses_a_fork() {
    // Other tests' threads must not hold a lock at the moment of the fork, so this one runs alone.
    if env::var("PARABIONT_TEST_ALONE").is_err() {
        let mut alone = Command::new(env::current_exe().unwrap());
        alone.args(["--ignored", "--nocapture", "crosses_a_fork"]).env("PARABIONT_TEST_ALONE", "1");
        return assert!(succeed(&mut alone).contains("1 passed"));
    }
    let store = create(&new_url());
    let mut node = start(&store, "alpha").ok();
    let work = |words| (0..20).for_each(|_| assert_eq!(text(&store, &bond(&store, words)).unwrap(), words));
    let succeeded = fork(|| {
        work("child");
        node = None;
    });
    work("parent");
    assert!(succeeded());
    assert_eq!(reason(start(&store, "alpha")), Reason::NodeBusy, "the child gave up its parent's name");
    assert_eq!(export(&store).matches("\"accepted\"").count(), 40);

    // By the time of an exit handler, the thread's own variables have been destroyed.
    assert!(fork(|| {
        assert!(fork(|| work("first"))());
        exit_through_a_fork()
    })());

    // The holder dies, and leaves a child that lives until the pipe closes.
    let (mut from, to) = std::io::pipe().unwrap();
    let mut to = Some(to);
    let succeeded = fork(|| {
        to = None;
        std::mem::forget(start(&store, "beta").unwrap());
        let _orphan = fork(|| drop(std::io::copy(&mut from, &mut std::io::sink())));
    });
    assert!(succeeded());
    wait_until(|| start(&store, "beta").is_ok());
}
