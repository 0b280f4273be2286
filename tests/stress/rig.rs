//! Numbered bonds, which every process can make alike, and a folder for their store.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use parabiont::{BondId, Error, Issuer, PackOptions, Receiver, RenewOptions, Store, Verifier};
use regex::bytes::Regex;

use crate::common::{NOW, key, pack_with, policy_named};
use crate::peer::Peer;

/// The lease of the wide policy.
pub const LEASE: i64 = 3600;

pub static ISSUER: LazyLock<Issuer> = LazyLock::new(|| Issuer::new(&policy_named("wide"), &key()));
pub static VERIFIER: LazyLock<Verifier> = LazyLock::new(|| {
    Verifier::builder().policy(&policy_named("wide")).key(&key().public_key()).clock(NOW).build().unwrap()
});

pub fn scaled<T>(quick: T, long: T) -> T {
    if std::env::var_os("STRESS").is_some_and(|length| length == "long") { long } else { quick }
}

pub fn id(number: usize) -> BondId {
    format!("00000000-0000-4000-8000-{number:012}").parse().unwrap()
}

/// A bond with about `bytes` of text, any 16 bytes of which tell its number.
pub fn sized(number: usize, bytes: usize, issued_at: i64) -> String {
    let text = format!("<{number:06}>").repeat(bytes.div_ceil(8));
    let texts: Vec<_> = text.as_bytes().chunks(8000).map(|part| str::from_utf8(part).unwrap()).collect();
    let options =
        PackOptions { bond_id: Some(id(number)), now: Some(issued_at), strict: true, ..Default::default() };
    pack_with(&ISSUER, &texts, &options).unwrap().envelope
}

pub fn envelope(number: usize) -> String {
    sized(number, 64 << (number % 8), NOW)
}

pub fn renewal(number: usize) -> String {
    ISSUER.renew(envelope(number), &RenewOptions { now: Some(NOW) }).unwrap().parcel
}

/// `ok`, or the reason code.
pub fn word<T>(result: Result<T, Error>) -> &'static str {
    result.map_or_else(|error| error.reason().as_str(), |_| "ok")
}

/// Runs `work` while each of `threads` others calls `meanwhile` over and over with its own number.
pub fn alongside<T>(threads: usize, meanwhile: impl Fn(usize) + Sync, work: impl FnOnce() -> T) -> T {
    struct Stop<'a>(&'a AtomicBool);

    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, SeqCst);
        }
    }

    let (stopped, meanwhile) = (&AtomicBool::new(false), &meanwhile);
    std::thread::scope(|scope| {
        let _stop = Stop(stopped);
        for thread in 0..threads {
            scope.spawn(move || {
                while !stopped.load(SeqCst) {
                    meanwhile(thread);
                }
            });
        }
        work()
    })
}

/// A folder for the store `bonds.db` and the delivery folder `inbox`.
pub struct Site(pub tempfile::TempDir);

impl Site {
    pub fn empty() -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(site.path("inbox")).unwrap();
        site
    }

    /// A closed store in which bond 1 is live and bond 2 revoked.
    pub fn new() -> Self {
        let site = Self::empty();
        let store = Store::create(site.path("bonds.db")).unwrap();
        Receiver::new(&VERIFIER, &store).accept_batch([1, 2].map(envelope));
        assert!(store.revoke(&id(2)).unwrap().seen);
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn open(&self) -> (Store, Receiver) {
        let store = Store::open(self.path("bonds.db")).unwrap().at(NOW);
        (store.clone(), Receiver::new(&VERIFIER, &store))
    }

    /// Another process, with the store open.
    pub fn peer(&self) -> Peer {
        let mut peer = Peer::start(self);
        peer.expect("open", "ok");
        peer
    }

    /// The bonds of which any text is in the store's files.
    pub fn texts(&self) -> BTreeSet<usize> {
        static MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new("(<[0-9]{6}>)+").unwrap());
        // Closing a file in this process would drop SQLite's locks on it.
        let cat =
            std::process::Command::new("sh").args(["-c", "cat bonds.db*"]).current_dir(&self.0).output();
        let bytes = cat.unwrap().stdout;
        let marks = MARK.find_iter(&bytes).flat_map(|run| run.as_bytes().chunks(8));
        marks.map(|mark| str::from_utf8(&mark[1..7]).unwrap().parse().unwrap()).collect()
    }

    /// Every file under `inbox`, hidden or not, but for the one that names its store.
    pub fn undelivered(&self) -> Vec<PathBuf> {
        let (mut files, mut folders) = (Vec::new(), vec![self.path("inbox")]);
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() { folders.push(path) } else { files.push(path) }
            }
        }
        files.retain(|file| !file.ends_with(".store"));
        files
    }
}

/// The bonds that the history says were accepted. It must be clean, and say so of each only once.
pub fn admitted(store: &Store) -> BTreeSet<BondId> {
    let (mut export, mut ids) = (Vec::new(), BTreeSet::new());
    store.export_history(&mut export).unwrap();
    for line in str::from_utf8(&export).unwrap().lines() {
        let record = &serde_json::from_str::<serde_json::Value>(line).unwrap()["record"];
        if record["kind"] == "accepted" {
            assert!(ids.insert(record["bond_id"].as_str().unwrap().parse().unwrap()), "twice: {record}");
        }
    }
    store.verify_history(None).unwrap();
    ids
}
