//! Erasing many texts, in steps that let other writers in between.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::handle::{Access, Store};
use crate::clock;
use crate::engine::Erasure;
use crate::error::{Reason, Result};
use crate::ledger::Sweep;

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

impl Store {
    /// Erases the text of every expired or closed bond and question. Ids and history stay.
    pub fn prune(&self) -> Result<Pruned> {
        self.prune_with(&PruneOptions::default())
    }

    /// [`Self::prune`], with options.
    pub fn prune_with(&self, options: &PruneOptions) -> Result<Pruned> {
        self.time_for_pruning(options)?;
        if !options.dry_run {
            self.clear_abandoned_copies();
        }
        self.sweep(Sweep::Spent, options.dry_run)
    }

    /// Prunes by the store's clock, whatever the system's says. With nothing to erase, it writes nothing.
    pub(crate) fn erase_spent_texts(&self) -> Result<u64> {
        match self.sweep(Sweep::Spent, true)?.erased {
            0 => Ok(0),
            _ => Ok(self.sweep(Sweep::Spent, false)?.erased),
        }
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
            let step = self.read(Access::page(), |ledger| ledger.choose(sweep, before))?;
            let mut erasure = Erasure::Done;
            if dry_run {
                erased += step.chosen.len() as u64;
            } else if !step.chosen.is_empty() || step.next.is_none() {
                let written = self.write(Access::default(), |ledger| ledger.erase_step(sweep, &step))?;
                erased += written.value;
                erasure = written.erasure;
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
