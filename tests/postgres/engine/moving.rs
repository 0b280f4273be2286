//! Moving, backing up and restoring.

use parabiont::{BondId, Class, PageQuery, Reason, Store};

use super::proxy::{Plan, Proxy};
use super::stores::assert_append_only;
use super::support::*;
use crate::common::{Place, pack, reason};

/// A live bond, a revoked one, and one refusal.
fn fill(store: &Store) -> [BondId; 2] {
    let ids = ["live", "revoked"].map(|words| bond(store, words));
    store.revoke(&ids[1]).unwrap();
    wait_until(|| receiver(store).accept("{}").unwrap_err().detail("recorded") == Some(&true.into()));
    ids
}

#[track_caller]
fn assert_holds(store: &Store, [live, revoked]: &[BondId; 2], history: &str) {
    assert_eq!(text(store, live).unwrap(), "live");
    assert_eq!(reason(text(store, revoked)), Reason::Revoked);
    assert_eq!(store.refusals(&PageQuery::default()).unwrap().kept, 1);
    let exported = export(store);
    let records: Vec<_> = history.lines().filter(|line| line.contains("\"kind\"")).collect();
    assert!(!records.is_empty() && records.iter().all(|line| exported.contains(line)));
    bond(store, "and it goes on");
}

#[test]
#[ignore = "needs a server"]
fn the_command_moves_a_store_and_retires_the_source() {
    let (source, url) = (Place::sqlite(), new_url());
    let (ids, history) = (fill(&source.store), export(&source.store));
    let output = parabiont(&["move", "--store", &source.location, "--to", &url]);
    assert!(output.status.success(), "{output:?}");
    assert_holds(&open(&url), &ids, &history);

    let (login, place) = url.split_once('@').unwrap();
    let (user, password) = login.rsplit_once(':').unwrap();
    for error in [text(&source.store, &ids[0]).unwrap_err(), source.store.revoke(&ids[0]).unwrap_err()] {
        assert_eq!(error.reason(), Reason::StoreRetired);
        assert_eq!(error.detail("successor").unwrap(), &format!("{user}@{place}"));
    }
    assert!(!export(&open(&url)).contains(password));
    let file = String::from_utf8_lossy(&std::fs::read(&source.location).unwrap()).into_owned();
    assert!(!file.contains(password) && !file.contains("\"live\""));
}

#[test]
#[ignore = "needs a server"]
fn a_move_that_is_broken_off_is_finished_by_another() {
    for plan in [Plan::CutChanges, Plan::CutAnswer] {
        let (source, proxy) = (Place::sqlite(), Proxy::to(&new_url()));
        let (ids, history) = (fill(&source.store), export(&source.store));

        proxy.plan(Plan::CutAnswer);
        assert_eq!(reason(source.store.move_to(&proxy.url)), Reason::CommitUncertain);
        assert_eq!(text(&source.store, &ids[0]).unwrap(), "live", "only the blank store has been made");

        proxy.plan(plan);
        assert_eq!(source.store.move_to(&proxy.url).unwrap_err().class(), Class::Unknown);
        if plan == Plan::CutAnswer {
            assert_eq!(reason(text(&source.store, &ids[0])), Reason::StoreRetired);
        }
        source.store.undo_move().unwrap();
        assert_eq!(text(&source.store, &ids[0]).unwrap(), "live");
        let early = receiver(&create(&proxy.url)).accept(pack("early").envelope);
        assert_eq!(early.unwrap_err().class(), Class::Unknown, "two copies are never in service");

        source.store.move_to(&proxy.url).unwrap();
        let target = open(&proxy.url);
        assert_holds(&target, &ids, &history);
        target.revoke(&ids[0]).unwrap();
        source.store.move_to(&proxy.url).unwrap();
        assert_eq!(reason(text(&target, &ids[0])), Reason::Revoked, "moving again undoes nothing");
    }
}

#[test]
#[ignore = "needs a server"]
fn a_move_that_cannot_succeed_retires_nothing() {
    let (source, taken) = (Place::sqlite(), new_url());
    let id = source.bond("stays");
    create(&taken);
    assert_eq!(reason(source.store.move_to(&taken)), Reason::ArgumentInvalid);
    assert_eq!(reason(source.store.move_to(new_url().replace('@', "wrong@"))), Reason::StoreUnavailable);
    assert_eq!(text(&source.store, &id).unwrap(), "stays");
}

#[test]
#[ignore = "needs a server"]
fn a_store_moves_back_to_sqlite() {
    let (url, folder) = (new_url(), tempfile::tempdir().unwrap());
    let (store, file) = (create(&url), folder.path().join("bonds.db"));
    let (ids, history) = (fill(&store), export(&store));
    store.move_to(&file).unwrap();
    assert_holds(&open(file.to_str().unwrap()), &ids, &history);
    assert_eq!(reason(text(&store, &ids[0])), Reason::StoreRetired);
    assert_eq!(sql(&url, "SELECT count(*) FROM objects"), "0");
}

#[test]
#[ignore = "needs a server"]
fn a_restore_mends_damage_and_keeps_later_closures() {
    for damage in ["SELECT", "DELETE FROM state", "DROP TABLE state", "DROP TABLE history", "DROP TABLE head"]
    {
        let (url, folder) = (new_url(), tempfile::tempdir().unwrap());
        let (store, file) = (create(&url), folder.path().join("backup.db"));
        let (ids, later, history) = (fill(&store), bond(&store, "revoked later"), export(&store));
        store.backup(&file).unwrap();
        store.revoke(&later).unwrap();
        sql(&url, damage);

        let backup = open(file.to_str().unwrap());
        assert!(backup.restore_to(&url).expect(damage).had_live_store);
        assert_eq!(reason(text(&store, &later)), Reason::Revoked, "{damage}");
        assert_eq!(sql(&url, "SELECT count(*) FROM objects"), "1");
        assert_holds(&store, &ids, &history);
        assert_append_only(&url);
    }
}

#[test]
#[ignore = "needs a server"]
fn a_backup_restores_to_where_there_is_no_store() {
    let (source, url) = (Place::sqlite(), new_url());
    let (ids, history) = (fill(&source.store), export(&source.store));
    assert!(!source.store.restore_to(&url).unwrap().had_live_store);
    assert_holds(&open(&url), &ids, &history);
}

#[test]
#[ignore = "needs a server"]
fn reads_go_on_during_a_restore() {
    let (url, folder) = (new_url(), tempfile::tempdir().unwrap());
    let (store, proxy, file) = (create(&url), Proxy::to(&url), folder.path().join("backup.db"));
    let id = bond(&store, "readable");
    store.backup(&file).unwrap();
    proxy.plan(Plan::Stall);
    std::thread::scope(|scope| {
        scope.spawn(|| open(file.to_str().unwrap()).restore_to(&proxy.url).unwrap());
        proxy.wait_for_stall();
        let during = text(&store, &id);
        proxy.plan(Plan::Pass);
        assert_eq!(during.unwrap(), "readable");
    });
}
