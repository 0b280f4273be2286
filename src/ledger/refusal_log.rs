//! Recording a refusal, in the chain or in the bounded log beside it.

use std::rc::Rc;

use super::chain::Ledger;
use super::fact::Fact;
use super::record::Record;
use super::refusal::Refusal;
use crate::error::Result;

impl Ledger<'_> {
    /// Records a refusal, and returns its record if it went into the chain.
    ///
    /// Only the first refusal of an authentic object does: anyone can send one again and again.
    pub fn record_refusal(&mut self, refusal: Refusal, authentic: bool) -> Result<Option<Rc<Record>>> {
        let fact = Fact::Refused(refusal);
        if let Some(subject) = fact.subject().filter(|_| authentic)
            && self.record(subject)?.is_none()
        {
            return self.append(fact).map(Some);
        }
        let number = self.tail()?.latest_refusal + self.changes.refusals.len() as i64 + 1;
        let mut entry = serde_json::json!(fact);
        entry["at"] = self.now.into();
        self.changes.refusals.push((number, entry.to_string()));
        Ok(None)
    }
}
