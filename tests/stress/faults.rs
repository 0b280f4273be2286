//! A store in trouble answers unknown, never absent or a false success, and works again afterwards.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, chown};

use parabiont::{Class, Reason};

use crate::peer::{NOBODY, Peer, is_root};
use crate::rig::*;

const CALLS: [&str; 7] = ["read 1", "read 2", "read 9", "accept 9", "revoke 1", "list", "verify"];

fn is_unknown(answer: &str) -> bool {
    answer.parse().is_ok_and(|reason: Reason| reason.class() == Class::Unknown && reason != Reason::Internal)
}

#[track_caller]
fn knows_nothing(peer: &mut Peer, fault: &str) {
    for call in CALLS {
        let answer = peer.ask(call);
        assert!(is_unknown(&answer), "{fault}: {call} gave {answer}");
    }
}

#[track_caller]
fn works(peer: &mut Peer) {
    let answers = CALLS.map(|call| peer.ask(call));
    assert_eq!(answers, ["ok", "revoked", "bond-absent", "ok", "ok", "ok", "ok"]);
}

/// A peer that file modes bind, and that owns the site.
fn unprivileged(site: &Site) -> Peer {
    if is_root() {
        let entries = site.0.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        entries.chain([site.path("")]).for_each(|path| chown(path, Some(NOBODY), Some(NOBODY)).unwrap());
    }
    let mut peer = Peer::start(site);
    peer.expect("drop-root", "ok");
    peer
}

#[test]
fn a_disk_that_fills_at_any_point_gives_no_false_success() {
    let mut answers = std::collections::BTreeSet::new();
    for limit in (0..200_000).step_by(scaled(19_997, 1999)) {
        let site = Site::new();
        let mut peer = site.peer();
        peer.expect(&format!("limit-files {limit}"), "ok");
        let calls = [("accept", 7), ("revoke", 1), ("accept", 15)];
        let given = calls.map(|(verb, bond)| peer.ask(&format!("{verb} {bond}")));
        peer.expect("accept 2", "revoked");
        let mut witness = site.peer();
        for ((verb, bond), answer) in calls.iter().zip(&given) {
            assert!(answer == "ok" || is_unknown(answer), "{answer} at {limit}");
            let found = [["bond-absent", "ok"], ["ok", "revoked"]][usize::from(*verb == "revoke")];
            witness.expect(&format!("read {bond}"), found[usize::from(answer == "ok")]);
        }
        peer.expect("limit-files none", "ok");
        ["accept 9", "revoke 1", "verify"].iter().for_each(|call| peer.expect(call, "ok"));
        assert!(!site.texts().contains(&1));
        answers.extend(given);
    }
    assert_eq!(Vec::from_iter(answers), ["ok", "store-unavailable"]);
}

#[test]
fn a_full_disk_leaves_no_half_made_store_and_no_lost_delivery() {
    let site = Site::empty();
    let mut peer = Peer::start(&site);
    peer.expect("publish 7", "ok");
    for limit in [0, 4096, 10_000] {
        peer.expect(&format!("limit-files {limit}"), "ok");
        peer.expect("create", "store-unavailable");
        peer.expect("open", "store-absent");
    }
    ["limit-files none", "create", "limit-files 400"].iter().for_each(|call| peer.expect(call, "ok"));
    peer.expect("publish 8", "folder-unavailable");
    peer.expect("receive", "store-unavailable");
    assert_eq!(site.undelivered().len(), 1);
    ["limit-files none", "receive", "read 7"].iter().for_each(|call| peer.expect(call, "ok"));
}

#[test]
fn a_read_only_store_works_again_once_it_is_writable() {
    for (name, shut) in [
        ("bonds.db", 0o400),
        ("bonds.db", 0),
        ("bonds.db-wal", 0o400),
        ("bonds.db-shm", 0o400),
        ("bonds.db-lock", 0o400),
        ("", 0o500),
    ] {
        let site = Site::new();
        if name.ends_with("-wal") || name.ends_with("-shm") {
            site.peer().expect("accept 3", "ok");
        }
        let (mut peer, path) = (unprivileged(&site), site.path(name));
        let before = path.metadata().unwrap().permissions();
        fs::set_permissions(&path, Permissions::from_mode(shut)).unwrap();
        let opened = peer.ask("open");
        let answer = if opened == "ok" { peer.ask("revoke 1") } else { opened.clone() };
        assert_eq!(answer, "store-unavailable", "{name}");
        fs::set_permissions(&path, before).unwrap();
        if opened != "ok" {
            peer.expect("open", "ok");
        }
        works(&mut peer);
    }
}

#[test]
fn the_other_files_take_the_owner_and_mode_of_the_database() {
    let site = Site::new();
    fs::remove_file(site.path("bonds.db-lock")).unwrap();
    fs::set_permissions(site.path("bonds.db"), Permissions::from_mode(0o660)).unwrap();
    let (mut service, mut operator) = (unprivileged(&site), site.peer());
    operator.expect("accept 3", "ok");
    let access = |name| site.path(name).metadata().map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
    assert_eq!(["bonds.db-wal", "bonds.db-shm", "bonds.db-lock"].map(access), [access("bonds.db"); 3]);
    service.expect("open", "ok");
    works(&mut service);
}

#[test]
fn a_store_that_stays_locked_is_unknown() {
    let site = Site::new();
    let (mut outsider, mut peer) = (Peer::start(&site), site.peer());
    outsider.expect("sql BEGIN IMMEDIATE", "ok");
    peer.expect("read 1", "ok");
    peer.expect("revoke 1", "store-locked");
    outsider.kill();
    works(&mut peer);
}

#[test]
fn a_database_cut_short_or_overwritten_is_unknown() {
    let other = Site::empty();
    drop(parabiont::Store::create(other.path("bonds.db")).unwrap());
    let other = fs::read(other.path("bonds.db")).unwrap();
    for fault in ["empty", "100 bytes", "one page", "half", "zeroes", "noise", "another store"] {
        let site = Site::new();
        let sound = fs::read(site.path("bonds.db")).unwrap();
        let mut rng = fastrand::Rng::with_seed(8);
        let spoilt = match fault {
            "empty" => Vec::new(),
            "100 bytes" => sound[..100].into(),
            "one page" => sound[..4096].into(),
            "half" => sound[..sound.len() / 2].into(),
            "zeroes" => vec![0; sound.len()],
            "noise" => {
                sound.iter().enumerate().map(|(at, &byte)| if at < 100 { byte } else { rng.u8(..) }).collect()
            }
            _ => other.clone(),
        };
        let mut peer = site.peer();
        peer.expect("read 1", "ok");
        fs::write(site.path("bonds.db"), &spoilt).unwrap();
        knows_nothing(&mut peer, fault);
        if fault != "another store" {
            assert!(is_unknown(&Peer::start(&site).ask("create")), "{fault}");
        }
        assert!(fs::read(site.path("bonds.db")).unwrap() == spoilt, "{fault}: it was written to");
        fs::write(site.path("bonds.db"), &sound).unwrap();
        works(&mut peer);
    }
}

#[test]
fn no_lost_page_opens_a_closed_bond_or_hides_a_live_one() {
    let site = Site::new();
    site.open().1.accept_batch((3..scaled(10, 100)).map(envelope));
    let (sound, mut noticed) = (fs::read(site.path("bonds.db")).unwrap(), 0);
    let mut peer = Peer::start(&site);
    for page in 0..sound.len() / 4096 {
        fs::write(site.path("bonds.db"), &sound).unwrap();
        let file = fs::File::options().write(true).open(site.path("bonds.db")).unwrap();
        file.write_all_at(&[0; 4096], page as u64 * 4096).unwrap();
        for (call, truth) in
            [("open", "ok"), ("read 1", "ok"), ("read 2", "revoked"), ("accept 2", "revoked")]
        {
            let answer = peer.ask(call);
            assert!(answer == truth || is_unknown(&answer), "page {page}: {call} gave {answer}");
            if answer != truth {
                noticed += 1;
                break;
            }
        }
        peer.expect("close", "ok");
        let _ = fs::remove_file(site.path("bonds.db-wal"));
    }
    assert!(noticed > 3);
}

#[test]
fn a_file_moved_or_replaced_under_an_open_handle_is_unknown() {
    for name in ["bonds.db", "bonds.db-wal", "bonds.db-shm"] {
        let site = Site::new();
        let (mut peer, path, aside) = (site.peer(), site.path(name), site.path("aside"));
        peer.expect("accept 3", "ok");
        fs::rename(&path, &aside).unwrap();
        knows_nothing(&mut peer, &format!("{name} moved"));
        fs::copy(&aside, &path).unwrap();
        knows_nothing(&mut peer, &format!("{name} replaced"));
        fs::rename(&aside, &path).unwrap();
        works(&mut peer);
        site.peer().expect("read 3", "ok");
    }
}

#[test]
fn a_handle_whose_log_was_removed_misses_no_revocation() {
    let site = Site::new();
    let (_, stale) = site.open();
    stale.read(&id(1)).unwrap();
    ["bonds.db-wal", "bonds.db-shm"].iter().for_each(|name| fs::remove_file(site.path(name)).unwrap());
    let mut peer = site.peer();
    peer.expect("accept 3", "ok");
    assert_eq!(word(stale.accept(envelope(4))), "store-replaced");
    peer.expect("revoke 1", "ok");
    peer.expect("accept 5", "ok");
    peer.kill();
    assert_eq!(word(stale.read(&id(1))), "store-replaced");

    let (store, fresh) = site.open();
    assert_eq!([1, 3, 5].map(|bond| word(fresh.read(&id(bond)))), ["revoked", "ok", "ok"]);
    assert_eq!(word(stale.read(&id(3))), "store-replaced");
    store.verify_history(None).unwrap();
}

#[test]
fn a_log_is_not_replayed_into_another_database() {
    let (site, other) = (Site::new(), Site::new());
    site.peer().expect("accept 7", "ok");
    fs::copy(other.path("bonds.db"), site.path("bonds.db")).unwrap();
    let mut peer = Peer::start(&site);
    peer.expect("open", "store-damaged");
    assert!(fs::read(site.path("bonds.db")).unwrap() == fs::read(other.path("bonds.db")).unwrap());
    fs::remove_file(site.path("bonds.db")).unwrap();
    peer.expect("create", "store-damaged");
}

#[test]
fn upkeep_by_other_tools_is_no_fault() {
    let site = Site::new();
    let mut outsider = Peer::start(&site);
    outsider.expect("sql PRAGMA journal_mode = DELETE", "ok");
    let mut peer = site.peer();
    outsider.expect("sql VACUUM; ANALYZE; PRAGMA wal_checkpoint(TRUNCATE)", "ok");
    let (store, _) = site.open();
    store.backup(site.path("backup.db")).unwrap();
    parabiont::Store::open(site.path("backup.db")).unwrap().restore_to(site.path("bonds.db")).unwrap();
    works(&mut peer);
}
