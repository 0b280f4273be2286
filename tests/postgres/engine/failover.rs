//! Servers that may lack a revocation: fenced, lagging, or waiting for their standby.

use std::thread;

use parabiont::{Reason, Store};

use super::server::Server;
use super::support::*;
use crate::common::{key, notice, pack, reason};

fn both(first: &Server, second: &Server) -> String {
    format!("postgres://agent@127.0.0.1:{},127.0.0.1:{}/postgres", first.port, second.port)
}

#[test]
#[ignore = "needs a server"]
fn an_open_handle_leaves_a_server_once_it_is_fenced() {
    let old = Server::start("");
    let id = bond(&create(&old.url()), "revoked");
    let new = old.standby();
    let (reader, writer) = (open(&both(&old, &new)), open(&both(&old, &new)));
    new.control(&["promote"]);
    open(&new.url()).revoke(&id).unwrap();
    old.configure("default_transaction_read_only = on");
    old.control(&["reload"]);
    wait_until(|| sql(&old.url(), "SHOW default_transaction_read_only") == "on");

    assert_eq!(reason(text(&reader, &id)), Reason::Revoked);
    assert_eq!(text(&open(&new.url()), &bond(&writer, "moved on")).unwrap(), "moved on");

    new.control(&["stop"]);
    let error = Store::open(both(&old, &new)).unwrap_err();
    for failure in
        [format!("{}: the server is fenced", old.port), format!("{}: Connection refused", new.port)]
    {
        assert!(error.message().contains(&failure), "{error}");
    }
}

#[test]
#[ignore = "needs a server"]
fn a_history_that_goes_backwards_is_unknown_until_it_is_restored() {
    let (primary, folder) = (Server::start(""), tempfile::tempdir().unwrap());
    let id = bond(&create(&primary.url()), "revoked");
    let restore = |name: &str, from: &Store, to: &Server| {
        from.backup(folder.path().join(name)).unwrap();
        let (backup, url) = (open(folder.path().join(name).to_str().unwrap()), to.url());
        move || backup.restore_to(url).unwrap()
    };
    // A restore from before the loss explains nothing.
    restore("early", &open(&primary.url()), &primary)();
    let standby = primary.standby();
    standby.control(&["promote"]);

    let [writer, reader] = [(); 2].map(|()| open(&both(&primary, &standby)));
    let mend = restore("late", &writer, &standby);
    writer.revoke(&id).unwrap();
    assert_eq!(reason(text(&reader, &id)), Reason::Revoked);
    primary.control(&["stop"]);

    let unaware = open(&standby.url());
    // First the history is shorter than it was, and then longer.
    for _ in 0..2 {
        for store in [&writer, &reader] {
            assert_eq!(reason(text(store, &id)), Reason::StoreReplaced);
            assert_eq!(reason(store.revoke(&id)), Reason::StoreReplaced);
        }
        (0..4).for_each(|_| _ = bond(&unaware, "other records"));
    }
    mend();
    writer.revoke(&id).unwrap();
    assert_eq!(reason(text(&reader, &id)), Reason::Revoked);
}

#[test]
#[ignore = "needs a server"]
fn a_repeated_closure_waits_for_the_synchronous_standby() {
    let (primary, packed) = (Server::start(""), pack("closed"));
    let (ways, withdrawal) = (["revoke", "notice", "key"], notice(&packed.envelope));
    let url = |server: &Server, way| format!("{}?timeout=2&store={way}", server.url());
    for way in ways {
        receiver(&create(&url(&primary, way))).accept(&packed.envelope).unwrap();
    }
    let standby = primary.standby();
    standby.control(&["stop"]);
    primary.configure("synchronous_standby_names = '*'");
    let close = |way| {
        let store = open(&url(&primary, way));
        let outcome = match way {
            "revoke" => store.revoke(&packed.bond_id).map(drop),
            "notice" => receiver(&store).accept(&withdrawal).map(drop),
            _ => store.revoke_key(&key().public_key().fingerprint()).map(drop),
        };
        outcome.err().map(|error| error.reason())
    };
    let close_all = || {
        thread::scope(|scope| ways.map(|way| scope.spawn(move || close(way))).map(|job| job.join().unwrap()))
    };
    // The second restart makes the closures visible, though no standby has them.
    for _ in 0..2 {
        primary.control(&["restart"]);
        assert_eq!(close_all(), [Some(Reason::CommitUncertain); 3]);
    }

    standby.control(&["start"]);
    wait_until(|| {
        sql(&primary.url(), "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'") == "0"
    });
    assert_eq!(close("revoke"), None);
    primary.control(&["stop"]);
    standby.control(&["promote"]);
    assert_eq!(reason(text(&open(&url(&standby, "revoke")), &packed.bond_id)), Reason::Revoked);
}
