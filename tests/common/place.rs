//! A scratch folder with a store in it.

use std::path::{Path, PathBuf};

use parabiont::{BondId, Entry, HistoryQuery, Receiver, Store};
use serde_json::Value;

use super::{NOW, pack, verifier_at};

pub struct Place {
    pub store: Store,
    /// A path, or a URL.
    pub location: String,
    pub folder: tempfile::TempDir,
}

impl Place {
    /// A new store: on the server that `PARABIONT_TEST_POSTGRES` names, and else in SQLite.
    pub fn new() -> Self {
        match std::env::var("PARABIONT_TEST_POSTGRES") {
            Ok(url) => {
                let separator = if url.contains('?') { '&' } else { '?' };
                Self::at(|_| format!("{url}{separator}store=test-{}", BondId::random().unwrap()))
            }
            Err(_) => Self::sqlite(),
        }
    }

    /// A new store for a test that reaches into the files.
    pub fn sqlite() -> Self {
        Self::at(|folder| folder.join("bonds.db").to_str().unwrap().into())
    }

    fn at(location: impl FnOnce(&Path) -> String) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let location = location(folder.path());
        Self { store: Store::create(&location).unwrap().at(NOW), location, folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A new, empty subfolder.
    pub fn subfolder(&self, name: &str) -> PathBuf {
        std::fs::create_dir(self.path(name)).unwrap();
        self.path(name)
    }

    pub fn receiver(&self) -> Receiver {
        self.receiver_at(NOW)
    }

    pub fn receiver_at(&self, now: i64) -> Receiver {
        Receiver::new(&verifier_at(now), &self.store)
    }

    /// Packs and accepts one text.
    pub fn bond(&self, text: &str) -> BondId {
        self.receiver().accept(pack(text).envelope).unwrap().bond_id.unwrap()
    }

    pub fn timeline(&self) -> Vec<Entry> {
        self.store.history(&HistoryQuery { limit: Some(10_000), ..Default::default() }).unwrap().items
    }

    /// The history's records of one kind.
    pub fn records(&self, kind: &str) -> Vec<Value> {
        let records = self
            .timeline()
            .into_iter()
            .map(|entry| serde_json::from_str::<Value>(entry.record.unwrap().get()).unwrap());
        records.filter(|record| record["kind"] == kind).collect()
    }

    /// A connection to a SQLite store, with the triggers that keep it append-only taken off.
    pub fn tamper(&self) -> rusqlite::Connection {
        let connection = rusqlite::Connection::open(&self.location).unwrap();
        for trigger in ["history_is_not_updated", "history_is_not_deleted", "refusals_are_not_updated"] {
            connection.execute(&format!("DROP TRIGGER IF EXISTS {trigger}"), []).unwrap();
        }
        connection
    }
}
