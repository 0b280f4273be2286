//! Refusals, in the chain and in the bounded log beside it.

use std::rc::Rc;

use super::chain::{Ledger, PAGE};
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

    /// The refusals of both the chain and the log from a time on, each with its own, latest first.
    pub fn refusals_since(&mut self, since: i64) -> Result<Vec<(i64, Refusal)>> {
        let mut refusals = Vec::new();
        // The chain is read from its end, until a page begins before that time.
        let mut end = self.head()?.map_or(0, |head| head.seq);
        while end > 0 {
            let start = (end - PAGE as i64).max(0);
            let rows = self.rows.history(start, None, (end - start) as usize)?;
            for row in rows
                .iter()
                .rev()
                .filter(|row| row.subject.as_ref().is_some_and(|it| it.starts_with("refused/")))
            {
                if let Record { at, fact: Fact::Refused(refusal), .. } = Record::from_row(row)? {
                    refusals.push((at, refusal));
                }
            }
            let first = rows.first().map(Record::from_row).transpose()?;
            end = if first.is_some_and(|first| first.at < since) { 0 } else { start };
        }
        for (_, entry) in self.rows.refusals(0, i32::MAX as usize)?.iter().rev() {
            let at =
                serde_json::from_str::<serde_json::Value>(entry).ok().and_then(|entry| entry["at"].as_i64());
            match at.zip(serde_json::from_str(entry).ok()) {
                Some((at, _)) if at < since => break,
                logged => refusals.extend(logged),
            }
        }
        refusals.retain(|(at, _)| *at >= since);
        refusals.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
        Ok(refusals)
    }
}
