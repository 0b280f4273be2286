//! Which of the kept texts are no longer wanted, and erasing one batch of them.

use super::chain::Ledger;
use super::fact::{Admission, Fact, HeldCapsule};
use super::record::Record;
use super::subject::Subject;
use crate::context::{MAX_ITEMS, RelationshipId};
use crate::error::Result;

/// A step looks at this many texts, and ends early once it has chosen this many items.
const STEP_TEXTS: usize = 256;
const STEP_ITEMS: usize = 1000;

/// Which texts to erase.
#[derive(Clone, Copy)]
pub(crate) enum Sweep<'a> {
    /// Those that have expired, or that anything has closed.
    Spent,
    SignedBy(&'a [crate::canonical::Digest]),
    Under(&'a RelationshipId),
}

/// One batch of a sweep.
pub(crate) struct SweepStep {
    pub chosen: Vec<Record>,
    pub looked_at: u64,
    /// Where the next step begins, unless this is the last.
    pub next: Option<i64>,
}

impl Ledger<'_> {
    pub fn choose(&mut self, sweep: Sweep<'_>, before: i64) -> Result<SweepStep> {
        let rows = self.rows.rows_with_text(before, STEP_TEXTS)?;
        let records = rows.iter().map(Record::from_row).collect::<Result<Vec<_>>>()?;
        self.prefetch_for(sweep, &records)?;
        let next = rows.last().map(|row| row.seq).filter(|_| rows.len() == STEP_TEXTS);
        let (mut step, mut items) = (SweepStep { chosen: Vec::new(), looked_at: 0, next }, 0);
        for record in records {
            step.looked_at += 1;
            if self.is_swept(sweep, &record)? {
                items +=
                    if let Fact::Accepted(admission) = &record.fact { admission.items } else { MAX_ITEMS };
                let seq = record.seq;
                step.chosen.push(record);
                if items >= STEP_ITEMS {
                    return Ok(SweepStep { next: Some(seq), ..step });
                }
            }
        }
        Ok(step)
    }

    /// Looks again under the lock, since a renewal may have given an expired text a new lease.
    pub fn erase_step(&mut self, sweep: Sweep<'_>, step: &SweepStep) -> Result<u64> {
        self.prefetch_for(sweep, &step.chosen)?;
        let mut erased = 0;
        for record in &step.chosen {
            if self.is_swept(sweep, record)? {
                self.erase(record.seq);
                erased += 1;
            }
        }
        if erased > 0 && matches!(sweep, Sweep::Spent) {
            let through = self.pruned_through()?.max(self.now);
            self.append(Fact::Pruned { through, erased })?;
        }
        self.changes.scrub = step.next.is_none();
        Ok(erased)
    }

    fn prefetch_for(&mut self, sweep: Sweep<'_>, records: &[Record]) -> Result<()> {
        let placed = records.iter().filter_map(|record| record.fact.placed());
        let subjects =
            placed.flat_map(|(admission, placement)| Subject::deciding(&placement.tag, &admission.key));
        if matches!(sweep, Sweep::Spent) { self.prefetch(subjects.collect()) } else { Ok(()) }
    }

    fn is_swept(&mut self, sweep: Sweep<'_>, record: &Record) -> Result<bool> {
        let (key, relationship_id) = match record.fact {
            Fact::Accepted(Admission { key, relationship_id, .. })
            | Fact::Questioned(HeldCapsule { key, relationship_id, .. }) => (Some(key), relationship_id),
            _ => (None, None),
        };
        Ok(match sweep {
            Sweep::Spent => self.wanted_until(record)?.is_none_or(|until| until <= self.now),
            Sweep::SignedBy(keys) => key.is_some_and(|key| keys.contains(&key)),
            Sweep::Under(relationship) => relationship_id.as_ref() == Some(relationship),
        })
    }

    /// When the lease of the text beside this record ends, unless it has been closed or settled.
    pub fn wanted_until(&mut self, record: &Record) -> Result<Option<i64>> {
        match &record.fact {
            Fact::Questioned(held) => {
                let is_open =
                    self.closure_of_held(held)?.is_none() && self.answer(&record.reference)?.is_none();
                Ok(is_open.then_some(held.expires_at))
            }
            Fact::Drafted(_) | Fact::Shared(_) | Fact::Withdrawn(_) => self.home_text_wanted_until(record),
            _ => Ok(self.open_beside(record)?.map(|current| current.lease().expires_at)),
        }
    }

    /// The latest time by which a prune has erased text.
    pub fn pruned_through(&mut self) -> Result<i64> {
        Ok(match self.fact(Subject::prune())? {
            Some(Fact::Pruned { through, .. }) => through,
            _ => i64::MIN,
        })
    }
}
