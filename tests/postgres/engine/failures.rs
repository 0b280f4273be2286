//! Servers that restart, fall silent, fail over, or are set up unsafely.

use std::net::TcpListener;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use parabiont::{Class, Reason, Store};

use super::proxy::{Plan, Proxy};
use super::server::Server;
use super::support::*;
use crate::common::{pack, reason};

#[test]
#[ignore = "needs a server"]
fn crashes_under_load_lose_no_acknowledged_call() {
    // Left to these settings, a crash would lose the last ten seconds of commits.
    let server = Server::start("synchronous_commit = off\nwal_writer_delay = 10s");
    let store = create(&server.url());
    let (acknowledged, done) = (Mutex::new(Vec::new()), AtomicBool::new(false));
    let work = |revokes: bool| {
        while !done.load(Relaxed) {
            let outcome = receiver(&store).accept(pack("under load").envelope).and_then(|decision| {
                let id = decision.bond_id.unwrap();
                revokes.then(|| store.revoke(&id)).transpose().map(|_| id)
            });
            match outcome {
                Ok(id) => acknowledged.lock().unwrap().push((id, revokes)),
                Err(error) => {
                    assert_eq!(error.class(), Class::Unknown, "{error}");
                    thread::sleep(std::time::Duration::from_millis(20));
                }
            }
        }
    };
    let see_progress = || {
        let goal = acknowledged.lock().unwrap().len() + 30;
        wait_until(|| acknowledged.lock().unwrap().len() > goal);
    };
    thread::scope(|scope| {
        let _workers = [false, false, true, true].map(|revokes| scope.spawn(move || work(revokes)));
        let crashes = scope.spawn(|| {
            for _ in 0..2 {
                see_progress();
                server.control(&["restart"]);
            }
            see_progress();
        });
        let crashed = crashes.join();
        done.store(true, Relaxed);
        crashed.unwrap();
    });
    for (id, revoked) in acknowledged.into_inner().unwrap() {
        assert_eq!(text(&store, &id).err().map(|error| error.reason()), revoked.then_some(Reason::Revoked));
    }
    store.verify_history(None).unwrap();
}

#[test]
#[ignore = "needs a server"]
fn a_stopped_or_frozen_server_is_unknown_and_the_next_call_reconnects() {
    let server = Server::start("");
    let url = format!("{}?timeout=2", server.url());
    let store = create(&url);
    let id = bond(&store, "kept");

    server.control(&["restart"]);
    assert_eq!(text(&store, &id).unwrap(), "kept", "a dead idle connection fails no read");
    server.control(&["restart"]);
    bond(&store, "nor a write");

    let frozen = server.freeze();
    assert_eq!(reason(text(&store, &id)), Reason::StoreUnavailable);
    assert_eq!(reason(store.revoke(&id)), Reason::StoreUnavailable);
    let refusal = receiver(&store).accept("{}").unwrap_err();
    assert_eq!((refusal.reason(), refusal.detail("recorded")), (Reason::EnvelopeShape, Some(&false.into())));
    drop(frozen);
    assert_eq!(text(&store, &id).unwrap(), "kept");

    server.control(&["stop"]);
    assert_eq!(reason(text(&store, &id)), Reason::StoreUnavailable);
    assert_eq!(reason(Store::open(&url)), Reason::StoreUnavailable);
    server.control(&["start"]);
    assert_eq!(text(&store, &id).unwrap(), "kept");
}

#[test]
fn a_server_that_never_speaks_is_unknown() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    // If `connect_timeout` were passed over, this would not end for an hour.
    for limit in ["timeout=1", "timeout=3600&connect_timeout=1"] {
        let url = format!("postgres://agent:hunter2@{}/bonds?{limit}", listener.local_addr().unwrap());
        let error = Store::open(url).unwrap_err();
        assert_eq!(error.reason(), Reason::StoreUnavailable);
        assert!(error.message().contains("in time") && !error.message().contains("hunter2"), "{error}");
    }
}

#[test]
#[ignore = "needs a server"]
fn a_cut_commit_is_uncertain_and_a_retry_is_safe() {
    let proxy = Proxy::to(&new_url());
    let store = create(&proxy.url);
    for (plan, retry) in [(Plan::CutAnswer, Some(Reason::Replay)), (Plan::CutChanges, None)] {
        let envelope = pack("once").envelope;
        proxy.plan(plan);
        assert_eq!(reason(receiver(&store).accept(&envelope)), Reason::CommitUncertain);
        assert_eq!(receiver(&store).accept(&envelope).err().map(|error| error.reason()), retry);
    }
    assert_eq!(export(&store).matches("\"accepted\"").count(), 2);
}

#[test]
#[ignore = "needs a server"]
fn a_writer_that_falls_silent_loses_the_lock() {
    let url = new_url();
    let (store, proxy) = (create(&url), Proxy::to(&url));
    let silent = open(&format!("{}&timeout=1", proxy.url));
    proxy.plan(Plan::Stall);
    assert_eq!(reason(receiver(&silent).accept(pack("stalled").envelope)), Reason::CommitUncertain);
    bond(&store, "goes on");
    proxy.plan(Plan::Pass);
    assert_eq!(export(&store).matches("\"accepted\"").count(), 1);
}

#[test]
#[ignore = "needs a server"]
fn a_write_that_the_server_rejects_stores_nothing() {
    let url = new_url();
    let store = create(&url);
    let before = export(&store);
    sql(&url, "ALTER TABLE objects ADD CONSTRAINT never CHECK (false)");
    assert_eq!(reason(receiver(&store).accept(pack("rejected").envelope)), Reason::StoreUnavailable);
    assert_eq!(export(&store), before);
    sql(&url, "ALTER TABLE objects DROP CONSTRAINT never");
    bond(&store, "taken");
}

#[test]
#[ignore = "needs a server"]
fn a_standby_is_never_read_until_it_is_promoted() {
    let primary = Server::start("");
    let id = bond(&create(&primary.url()), "replicated");
    let standby = primary.standby();
    assert_eq!(sql(&standby.url(), "SELECT count(*) FROM objects"), "1");
    let error = Store::open(standby.url()).unwrap_err();
    assert_eq!(error.reason(), Reason::StoreUnavailable);
    assert!(error.message().contains("standby"), "{error}");

    let store =
        open(&format!("postgres://agent@127.0.0.1:{},127.0.0.1:{}/postgres", standby.port, primary.port));
    assert_eq!(text(&store, &id).unwrap(), "replicated");
    primary.control(&["stop"]);
    assert_eq!(reason(text(&store, &id)), Reason::StoreUnavailable);
    standby.control(&["promote"]);
    assert_eq!(text(&store, &id).unwrap(), "replicated");
}
