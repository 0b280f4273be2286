//! What a storage engine provides: rows in one snapshot, and changes applied under one lock.
//!
//! An engine understands nothing that it stores. Decisions, the chain and the readers sit above it.

use std::any::Any;
use std::time::Duration;

use super::copy::Staged;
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

impl Row {
    /// What the row's subject gets as its state: the record again, so that either copy can mend the other.
    ///
    /// An admission closes nothing, and there is one for every bond, so its hash is enough. That keeps
    /// the state table small, and spares each accept several page writes.
    pub fn state(&self) -> &str {
        if self.subject.as_deref().is_some_and(Self::is_stated_by_hash) { &self.hash } else { &self.record }
    }

    pub fn is_stated_by_hash(subject: &str) -> bool {
        subject.starts_with("bond/") && !subject.ends_with("/renewal")
    }
}

/// The two copies of the latest fact about a subject.
#[derive(Default)]
pub(crate) struct Copies {
    pub history: Option<Row>,
    pub state: Option<String>,
}

/// The two accounts of where the history ends, and the refusal log's counts.
pub(crate) struct Ends {
    pub last: Option<Row>,
    /// The head row's number and hash.
    pub head: Option<(i64, String)>,
    /// The number of the latest refusal.
    pub refusals_kept: i64,
    /// How many refusals format 1 only counted, once its log was full.
    pub refusals_dropped: i64,
    /// Whether this connection has the right to add to the history.
    pub may_append: bool,
}

/// Everything that one transaction writes, in the order in which it is applied.
#[derive(Default)]
pub(crate) struct Changes {
    /// Each goes into the history, becomes its subject's state row, and moves the head row.
    pub rows: Vec<Row>,
    /// Signed objects, under the number of the record that took them. One already there stays.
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
    fn ends(&mut self) -> Result<Ends>;
    fn object(&mut self, seq: i64) -> Result<Option<Vec<u8>>>;
    /// The history rows that have an object, newest first.
    fn holders(&mut self, before: i64, limit: usize) -> Result<Vec<Row>>;
    fn refusals(&mut self, after: i64, limit: usize) -> Result<Vec<(i64, String)>>;

    /// Whether the store has certainly never held a record.
    fn is_blank(&mut self) -> bool {
        self.ends().is_ok_and(|ends| ends.last.is_none() && ends.head.is_none())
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

/// A lock that is released when this is dropped, or when its process dies.
pub(crate) type Hold = Box<dyn Any + Send + Sync>;

pub(crate) trait Engine: Send + Sync {
    /// Visits one snapshot, without waiting for writers.
    fn read(&self, extent: Extent, visit: Visit<'_, ()>) -> Result<()>;

    /// Takes the writers' lock within `patience`, visits, and durably applies what the visit returns.
    ///
    /// It may put off taking the lock until the first lookup, which then fails in its place.
    fn write(&self, patience: Duration, visit: Visit<'_, Changes>) -> Result<Erasure>;

    /// Under the writers' lock, visits the present rows and then puts those of `staged` in their place.
    fn replace(&self, patience: Duration, staged: &Staged, visit: Visit<'_, ()>) -> Result<Erasure>;

    /// Takes a node's name, or returns `None` if another process or handle has it.
    fn hold(&self, node: &Name) -> Result<Option<Hold>>;
}
