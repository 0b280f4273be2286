//! Erasing many texts, in steps that let other writers in between.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Store;
use super::engine::Erasure;
use super::fact::{Admission, Doubt, Fact};
use super::ledger::Ledger;
use super::record::Record;
use super::subject::Subject;
use crate::clock;
use crate::context::{MAX_ITEMS, RelationshipId};
use crate::error::{Reason, Result};

/// A step looks at this many texts, and ends early once it has chosen this many items.
const STEP_TEXTS: usize = 256;
const STEP_ITEMS: usize = 1000;

/// Longer than a waiting writer sleeps between its tries.
const PAUSE: Duration = Duration::from_millis(2);

/// Options of [`Store::prune_with`].
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PruneOptions {
    /// Only count. Then the store's clock may be ahead of the system's.
    pub dry_run: bool,
}

/// What pruning did.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Pruned {
    /// How many texts were erased.
    pub erased: u64,
    /// Whether they have left the store's files.
    pub erasure: Erasure,
}

/// Which texts to erase.
#[derive(Clone, Copy)]
pub(super) enum Sweep<'a> {
    /// Those that have expired, or that anything has closed.
    Spent,
    SignedBy(&'a [crate::canonical::Digest]),
    Under(&'a RelationshipId),
}

impl Store {
    /// Erases the text of every expired or closed bond and question. Ids and history stay.
    pub fn prune(&self) -> Result<Pruned> {
        self.prune_with(&PruneOptions::default())
    }

    /// [`Self::prune`], with options.
    pub fn prune_with(&self, options: &PruneOptions) -> Result<Pruned> {
        self.time_for_pruning(options)?;
        self.sweep(Sweep::Spent, options.dry_run)
    }

    /// The store's time, unless pruning by it would erase what is still live.
    pub(crate) fn time_for_pruning(&self, options: &PruneOptions) -> Result<i64> {
        let now = self.now();
        match now.saturating_sub(clock::now(None)) {
            ahead @ 1.. if !options.dry_run => Err(Reason::ArgumentInvalid.because(format!(
                "that time is {ahead} seconds ahead of the system's clock, so live text would be erased; only a dry run may look ahead"
            ))),
            _ => Ok(now),
        }
    }

    /// Erases texts or, on a dry run, only counts them.
    pub(super) fn sweep(&self, sweep: Sweep<'_>, dry_run: bool) -> Result<Pruned> {
        let (mut before, mut erased, mut looked_at) = (i64::MAX, 0, 0);
        loop {
            // Choosing takes no lock.
            let step = self.scan(|ledger| ledger.choose(sweep, before))?;
            let mut erasure = Erasure::Done;
            if dry_run {
                erased += step.chosen.len() as u64;
            } else if !step.chosen.is_empty() || step.next.is_none() {
                let count;
                (count, erasure) = self.write_erasing(|ledger| ledger.erase_step(sweep, &step))?;
                erased += count;
                std::thread::sleep(step.next.map_or(Duration::ZERO, |_| PAUSE));
            }
            looked_at += step.looked_at;
            self.report(looked_at);
            match step.next {
                Some(next) => before = next,
                None => return Ok(Pruned { erased, erasure }),
            }
        }
    }
}

struct Step {
    chosen: Vec<Record>,
    looked_at: u64,
    /// Where the next step begins, unless this is the last.
    next: Option<i64>,
}

impl Ledger<'_> {
    fn choose(&mut self, sweep: Sweep<'_>, before: i64) -> Result<Step> {
        let rows = self.rows.holders(before, STEP_TEXTS)?;
        let records = rows.iter().map(Record::from_row).collect::<Result<Vec<_>>>()?;
        self.prefetch_for(sweep, &records)?;
        let next = rows.last().map(|row| row.seq).filter(|_| rows.len() == STEP_TEXTS);
        let (mut step, mut items) = (Step { chosen: Vec::new(), looked_at: 0, next }, 0);
        for record in records {
            step.looked_at += 1;
            if self.is_swept(sweep, &record)? {
                items +=
                    if let Fact::Accepted(admission) = &record.fact { admission.items } else { MAX_ITEMS };
                let seq = record.seq;
                step.chosen.push(record);
                if items >= STEP_ITEMS {
                    return Ok(Step { next: Some(seq), ..step });
                }
            }
        }
        Ok(step)
    }

    /// Looks again under the lock, since a renewal may have given an expired text a new lease.
    fn erase_step(&mut self, sweep: Sweep<'_>, step: &Step) -> Result<u64> {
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
        let (Fact::Accepted(Admission { key, relationship_id, .. })
        | Fact::Questioned(Doubt { key, relationship_id, .. })) = &record.fact
        else {
            return Ok(true);
        };
        Ok(match sweep {
            Sweep::Spent => self.wanted_until(record)?.is_none_or(|until| until <= self.now),
            Sweep::SignedBy(keys) => keys.contains(key),
            Sweep::Under(relationship) => relationship_id.as_ref() == Some(relationship),
        })
    }

    /// When the lease of the text beside this record ends, unless it has been closed or settled.
    pub(super) fn wanted_until(&mut self, record: &Record) -> Result<Option<i64>> {
        let Fact::Questioned(held) = &record.fact else {
            return Ok(self.open_beside(record)?.map(|current| current.lease().expires_at));
        };
        let is_open = self.closure_of_held(held)?.is_none() && self.answer(&record.reference)?.is_none();
        Ok(is_open.then_some(held.expires_at))
    }

    /// The latest time by which a prune has erased text.
    pub fn pruned_through(&mut self) -> Result<i64> {
        Ok(match self.fact(Subject::prune())? {
            Some(Fact::Pruned { through, .. }) => through,
            _ => i64::MIN,
        })
    }
}
