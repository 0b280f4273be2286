//! How a node's last run ended.

use super::chain::Ledger;
use super::fact::{Fact, Run};
use super::subject::Subject;
use crate::context::Name;
use crate::error::Result;

pub(crate) enum LastRun {
    /// It was closed gracefully.
    Closed(Run),
    /// It is still going, or it crashed. `start` is the reference of the record of its start.
    Unclosed { run: Run, start: String },
}

impl Ledger<'_> {
    pub fn last_run(&mut self, node: &Name) -> Result<Option<LastRun>> {
        let Some(record) = self.record(Subject::node(node))? else { return Ok(None) };
        Ok(match record.fact.clone() {
            Fact::NodeClosed { run, .. } => Some(LastRun::Closed(run)),
            Fact::NodeStarted { run: Some(run), .. } => {
                Some(LastRun::Unclosed { run, start: record.reference.clone() })
            }
            _ => None,
        })
    }
}
