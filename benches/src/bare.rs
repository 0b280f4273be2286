//! SQLite with no library around it: the least that any durable store does, and the least that this one must.

use std::fs;
use std::hint::black_box;

use rusqlite::{Connection, OptionalExtension, params};

use sha2::{Digest, Sha256};

use crate::Result;

/// The library's own.
const SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
    PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF";

/// About the length of an admission's record.
const RECORD_BYTES: usize = 1000;

pub struct Bare(Connection);

impl Bare {
    fn open(path: &str, schema: &str) -> Result<Self> {
        let connection = Connection::open(path)?;
        connection.execute_batch(schema)?;
        connection.execute_batch(SETTINGS)?;
        Ok(Self(connection))
    }

    /// One table with no index, for [`Self::insert`].
    pub fn table(path: &str) -> Result<Self> {
        Self::open(path, "CREATE TABLE envelopes (seq INTEGER PRIMARY KEY, envelope BLOB NOT NULL)")
    }

    /// The store's tables, for [`Self::admit`].
    pub fn tables(path: &str) -> Result<Self> {
        let bare = Self::open(path, include_str!("../../src/engine/sqlite/schema.sql"))?;
        bare.0.pragma_update(None, "wal_autocheckpoint", 2000)?;
        Ok(bare)
    }

    /// A store that the library has filled, for [`Self::look_up`].
    pub fn store(path: &str) -> Result<Self> {
        Self::open(path, "")
    }

    fn run(&self, sql: &str, params: impl rusqlite::Params) -> Result<()> {
        self.0.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    pub fn insert(&self, envelope: &str) -> Result<()> {
        self.run("INSERT INTO envelopes (envelope) VALUES (?)", [envelope.as_bytes()])
    }

    /// Makes the lookups of an accept, and writes its rows. It neither hashes, parses, pads nor locks.
    pub fn admit(&self, envelope: &str, bond_id: &str, key: &str) -> Result<()> {
        self.begin("BEGIN IMMEDIATE", bond_id, key)?;
        let ends = "SELECT head.seq, head.hash, record FROM head, history ORDER BY history.seq DESC LIMIT 1";
        let seq =
            1 + self.0.prepare_cached(ends)?.query_row([], |row| row.get(0)).optional()?.unwrap_or(0i64);
        let (subject, record) = (format!("bond/{}", tag(bond_id)), " ".repeat(RECORD_BYTES));
        // The fingerprint is as long as a hash.
        self.run("INSERT INTO history VALUES (?, ?, ?, ?)", params![seq, subject, key, record])?;
        self.run("INSERT INTO state VALUES (?, ?)", params![subject, key])?;
        self.run("INSERT OR REPLACE INTO head VALUES (1, ?, ?)", params![seq, key])?;
        self.run("INSERT INTO objects VALUES (?, ?)", params![seq, envelope.as_bytes()])?;
        self.run("COMMIT", [])
    }

    /// Makes the lookups of a read. It neither checks nor parses a row.
    pub fn look_up(&self, bond_id: &str, key: &str) -> Result<()> {
        // Asking for the log's times slows the next commit, so an accept's floor is spared these.
        for suffix in ["", "-wal", "-shm"] {
            black_box(fs::metadata([self.0.path().ok_or("no file")?, suffix].concat())?);
        }
        let seq = self.begin("BEGIN", bond_id, key)?;
        let mut object = self.0.prepare_cached("SELECT padded FROM objects WHERE seq = ?")?;
        black_box(object.query_row([seq], |row| Ok(row.get_ref(0)?.as_bytes().map(<[u8]>::len)))??);
        self.run("COMMIT", [])
    }

    /// Begins, fetches both copies of all that could close a bond, and gives the number of its admission.
    fn begin(&self, sql: &str, bond_id: &str, key: &str) -> Result<Option<i64>> {
        self.run(sql, [])?;
        let mut copies = self.0.prepare_cached(
            "SELECT seq, record FROM history WHERE seq = (SELECT max(seq) FROM history WHERE subject = ?1)
             UNION ALL SELECT NULL, record FROM state WHERE subject = ?1",
        )?;
        let (mut seq, tag) = (None, tag(bond_id));
        for subject in
            [&["store"][..], &["key", key], &["line", &tag], &["bond", &tag, "renewal"], &["bond", &tag]]
        {
            let found = copies.query_map([subject.join("/")], |row| row.get(0))?;
            seq = found.collect::<rusqlite::Result<Vec<_>>>()?.first().copied().flatten();
        }
        Ok(seq)
    }
}

/// What the line of a first capsule is filed under.
fn tag(bond_id: &str) -> String {
    Sha256::digest(bond_id)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
