//! Upgrading a store from format 1, in steps that each commit, so that a kill loses none of the work.

use super::chain::{Ledger, PAGE};
use super::fact::{Fact, Service};
use super::record::Record;
use super::subject::Subject;
use crate::error::Result;

impl Ledger<'_> {
    /// Takes the next step, and returns how many records are done if any remain.
    pub fn upgrade_step(&mut self) -> Result<Option<i64>> {
        let (store_id, done, last) = match self.fact(Subject::store())? {
            Some(Fact::Created { store_id } | Fact::Adopted { store_id }) => {
                // 0.1.0 cannot read this record, so even a handle that it has open fails from here on.
                let last = self.head()?.map_or(0, |head| head.seq);
                self.changes.upgrade = true;
                return self.append(Fact::Upgrading { store_id, done: 0, last }).map(|_| Some(0));
            }
            Some(Fact::Upgrading { store_id, done, last }) => (store_id, done, last),
            _ => return Ok(None),
        };
        let rows = self.rows.history(done, None, PAGE.min((last - done) as usize))?;
        for row in &rows {
            let record = Record::from_row(row)?;
            if !self.is_overtaken(&record)? {
                self.restate(&record)?;
            }
        }
        // A text that a step erases was closed long ago, and must not hold the upgrade up.
        self.changes.scrub = false;
        match rows.last().map(|row| row.seq).filter(|&done| done < last) {
            Some(done) => self.append(Fact::Upgrading { store_id, done, last }).map(|_| Some(done)),
            None => self.append(Fact::InService(Service::new(store_id))).map(|_| None),
        }
    }
}
