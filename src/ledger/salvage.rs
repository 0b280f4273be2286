//! Carrying a record of the live store into the backup that is to replace it.

use super::chain::Ledger;
use super::decisions::receipt_for;
use super::fact::Fact;
use super::record::Record;
use crate::engine::{Row, Rows};
use crate::error::Result;

impl Ledger<'_> {
    /// Brings in one record of the live store with its text, and says whether it was news.
    ///
    /// Gives `None` if the record must be merged, which only a store of the present format can do.
    pub fn carry(&mut self, live: &mut dyn Rows, record: &Record) -> Result<Option<bool>> {
        if let Some(error) = record.fact.out_of_service()
            && live.tail().is_ok_and(|tail| tail.last.is_some_and(|row| row.seq == record.seq))
        {
            return Err(error);
        }
        let same = |row: &Row| row.record == record.to_row().record;
        if self.rows.history(record.seq - 1, None, 1)?.first().is_some_and(same) {
            // A text that was pruned before the backup may have been delivered again since.
            if record.fact.has_text()
                && self.object(record.seq)?.is_none()
                && let Ok(Some(object)) = live.object(record.seq)
            {
                self.keep(record.seq, object);
            }
            return Ok(Some(false));
        }
        let before = self.head()?;
        self.now = record.at;
        // While the live chain simply goes on from ours, its records come over byte for byte.
        let follows = record.check_follows(before).is_ok();
        let copy = match follows {
            true => Some(self.append_as(record.fact.clone(), Some(record.reference.clone()))?),
            false if self.has_old_format()? => return Ok(None),
            false => self.merge(record)?,
        };
        if let Some(copy) = &copy
            && let Ok(Some(object)) = live.object(record.seq)
        {
            self.keep(copy.seq, object);
        }
        // A record that comes over as it was is followed by its own renumbering and restating, if any.
        if !follows {
            let is_decision = before.and_then(|head| receipt_for(record, head)).is_some();
            match &copy {
                Some(copy) if is_decision => {
                    self.append(Fact::Renumbered { decision_ref: copy.reference.clone(), now_at: copy.seq })?;
                    self.restate(copy)?;
                }
                None if is_decision => {}
                _ => self.restate(record)?,
            }
        }
        Ok(Some(self.head()? != before))
    }
}
