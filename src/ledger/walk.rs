//! Following the chain from record to record, and checking each link.

use schemars::JsonSchema;
use serde::Serialize;

use super::chain::{Ledger, PAGE};
use super::record::{Record, bad};
use crate::engine::Row;
use crate::error::{Error, Reason, Result, words};
use crate::objects::Head;

words! {
    /// How a history reads.
    pub enum Reading {
        /// Every record is there, unaltered and in order.
        Clean = "clean",
        /// There is no history.
        Absent = "absent",
        /// It could not be read whole.
        Unknown = "unknown",
    }
}

/// A history that reads clean. Any other reading is an error.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CleanHistory {
    /// Always `clean`.
    pub history: Reading,
    /// Its last record. Keep this elsewhere, to notice if the whole store is swapped for an older one.
    pub head: Head,
}

/// Follows a chain, record by record.
#[derive(Default)]
pub(crate) struct Walk {
    pub head: Option<Head>,
    /// A head that must be met on the way.
    expected: Option<Head>,
}

impl Walk {
    /// A walk from the first record, which must pass through `expected` if that is given.
    pub fn through(expected: Option<Head>) -> Self {
        Self { head: None, expected }
    }

    /// A walk that goes on after `head`.
    pub fn after(head: Option<Head>) -> Self {
        Self { head, expected: None }
    }

    pub fn seq(&self) -> i64 {
        self.head.map_or(0, |head| head.seq)
    }

    pub fn step(&mut self, row: &Row) -> Result<Record> {
        if row.seq > self.seq() + 1 {
            return Err(bad(self.seq() + 1, "is missing"));
        }
        let record = Record::from_row(row)?;
        self.follow(&record, row.head()?).map(|()| record)
    }

    pub fn follow(&mut self, record: &Record, head: Head) -> Result<()> {
        record.check_follows(self.head)?;
        self.head = Some(head);
        match self.expected.take_if(|expected| expected.seq == head.seq) {
            Some(expected) if expected != head => {
                Err(diverged(expected, "differs from the one that the given head names"))
            }
            _ => Ok(()),
        }
    }

    /// Reads the next rows, and at the end of the history checks the head row. Says if more follow.
    pub fn page(
        &mut self,
        ledger: &mut Ledger<'_>,
        mut each: impl FnMut(&mut Ledger<'_>, Row, Record) -> Result<()>,
    ) -> Result<bool> {
        let rows = ledger.rows.history(self.head.map_or(i64::MIN, |head| head.seq), None, PAGE)?;
        let more = rows.len() == PAGE;
        for row in rows {
            let record = self.step(&row)?;
            each(ledger, row, record)?;
        }
        if !more {
            ledger.head()?.ok_or_else(|| bad(1, "is missing"))?;
        }
        Ok(more)
    }

    pub fn finish(self) -> Result<CleanHistory> {
        match (self.expected, self.head) {
            (Some(expected), _) => Err(diverged(
                expected,
                "is not there: the history was cut short, or an older store was put back",
            )),
            (None, Some(head)) => Ok(CleanHistory { history: Reading::Clean, head }),
            (None, None) => Err(Reason::StoreAbsent.because("there are no records")),
        }
    }
}

fn diverged(expected: Head, cause: &str) -> Error {
    Reason::HeadMismatch.because(format!("record {} {cause}", expected.seq)).with("first_bad", expected.seq)
}
