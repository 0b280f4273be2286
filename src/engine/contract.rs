//! What a storage engine provides: rows in one snapshot, and changes applied under one lock.
//!
//! An engine understands nothing that it stores. Decisions, the chain and the readers sit above it.

use std::any::Any;
use std::path::Path;
use std::time::Duration;

use crate::context::Name;
use crate::error::{Result, words};

/// How many refusals an engine keeps: the latest. Each is under 1 KiB, so the log stays within 32 MiB.
pub(crate) const REFUSALS_KEPT: i64 = 30_000;

/// A row of the history, as it was found.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    pub seq: i64,
    pub subject: Option<String>,
    pub hash: String,
    pub record: String,
}

/// A row to append, with what its subject's state row is to hold.
pub(crate) struct NewRow {
    pub row: Row,
    pub state: StateColumn,
}

/// Which column of a history row is copied into the state table.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StateColumn {
    Record,
    Hash,
}

impl Row {
    pub fn column(&self, column: StateColumn) -> &str {
        match column {
            StateColumn::Record => &self.record,
            StateColumn::Hash => &self.hash,
        }
    }
}

/// The two copies of the latest fact about a subject.
#[derive(Default)]
pub(crate) struct Copies {
    pub history: Option<Row>,
    pub state: Option<String>,
}

/// Where the history ends, by its last row and by the head row, and the refusal log's counts.
pub(crate) struct Tail {
    pub last: Option<Row>,
    /// The head row's number and hash.
    pub head: Option<(i64, String)>,
    /// The number of the latest refusal.
    pub latest_refusal: i64,
    /// How many refusals format 1 only counted, once its log was full.
    pub refusals_dropped: i64,
    /// Whether this connection has the right to add to the history.
    pub may_append: bool,
}

/// Everything that one transaction writes, in the order in which it is applied.
#[derive(Default)]
pub(crate) struct Changes {
    /// Each goes into the history, becomes its subject's state row, and moves the head row.
    pub rows: Vec<NewRow>,
    /// Texts, each under the number of its record. One already there stays.
    ///
    /// A text must hold no zero byte, since SQLite pads it with zeros. JSON never does.
    pub objects: Vec<(i64, Vec<u8>)>,
    pub erased: Vec<i64>,
    /// Entries of the refusal log, with their numbers.
    pub refusals: Vec<(i64, String)>,
    pub refusals_dropped: i64,
    /// Whether erased text must also leave the engine's logs.
    pub scrub: bool,
    /// Whether the tables must first be brought to the present format.
    pub upgrade: bool,
}

words! {
    /// Whether erased text has left the store's files.
    pub enum Erasure {
        /// It has. On PostgreSQL this means only that no query returns it.
        Done = "done",
        /// A long reader still holds a copy in the log. The next write or open finishes the job.
        Pending = "pending",
    }
}

/// One snapshot. Every list is in key order, starts after its cursor, and has at most `limit` entries.
pub(crate) trait Rows {
    fn copies(&mut self, subjects: &[&str]) -> Result<Vec<Copies>>;
    /// The subjects from either table that lie strictly between two strings, compared as bytes.
    fn subjects(&mut self, after: &str, before: &str, limit: usize) -> Result<Vec<String>>;
    /// History rows; with a prefix, only those whose subject starts with it.
    fn history(&mut self, after: i64, prefix: Option<&str>, limit: usize) -> Result<Vec<Row>>;
    /// State rows, as subject and record.
    fn states(&mut self, after: &str, limit: usize) -> Result<Vec<(String, String)>>;
    fn tail(&mut self) -> Result<Tail>;
    fn object(&mut self, seq: i64) -> Result<Option<Vec<u8>>>;
    /// The history rows that have an object, newest first.
    fn rows_with_text(&mut self, before: i64, limit: usize) -> Result<Vec<Row>>;
    fn refusals(&mut self, after: i64, limit: usize) -> Result<Vec<(i64, String)>>;

    /// Whether the store has certainly never held a record.
    fn is_blank(&mut self) -> bool {
        self.tail().is_ok_and(|tail| tail.last.is_none() && tail.head.is_none())
            && self.states("", 1).is_ok_and(|states| states.is_empty())
    }
}

pub(crate) type Visit<'a, T> = &'a mut dyn FnMut(&mut dyn Rows) -> Result<T>;

/// How much a read will look at.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Point,
    Page,
}

/// The lock on a node's name. It is released when this is dropped, or when its process dies.
pub(crate) type NodeLock = Box<dyn Any + Send + Sync>;

/// A whole store whose rows are to replace another's. Each engine reads it in the way that suits it.
pub(crate) trait Replacement {
    /// Its SQLite file.
    fn file(&self) -> &Path;

    /// Hands all of its content to `sink`, in steps.
    #[cfg(feature = "postgres")]
    fn copy_into(&self, sink: &mut dyn FnMut(Changes) -> Result<()>) -> Result<()>;
}

pub(crate) trait Engine: Send + Sync {
    /// Visits one snapshot, without waiting for writers.
    fn read(&self, extent: Extent, visit: Visit<'_, ()>) -> Result<()>;

    /// Takes the writers' lock within `patience`, visits, and durably applies what the visit returns.
    ///
    /// It may put off taking the lock until the first lookup, which then fails in its place.
    fn write(&self, patience: Duration, visit: Visit<'_, Changes>) -> Result<Erasure>;

    /// Under the writers' lock, visits the present rows and then puts those of `replacement` in their place.
    fn replace(
        &self,
        patience: Duration,
        replacement: &dyn Replacement,
        visit: Visit<'_, ()>,
    ) -> Result<Erasure>;

    /// Locks a node's name, or returns `None` if another process or handle has it.
    fn lock_node(&self, node: &Name) -> Result<Option<NodeLock>>;
}

/// How long a call waits for other writers before it answers unknown.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

/// The format that this version writes.
pub(crate) const FORMAT: u32 = 2;
