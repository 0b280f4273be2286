//! A store's own life: whether it is in service, and the records of a move.

use super::chain::Ledger;
use super::fact::{Fact, Identity, Service};
use super::record::{Record, bad};
use super::subject::{Prefetch, Subject};
use crate::engine::{Changes, FORMAT, later_format};
use crate::error::{Error, Reason, Result};
use crate::keys;

impl Ledger<'_> {
    /// Makes a transaction's first lookup, and then answers as [`Self::service`] does.
    pub fn begin(&mut self, Prefetch(mut subjects): Prefetch) -> Result<Option<Service>> {
        subjects.push(Subject::store());
        self.prefetch(subjects)?;
        self.service()
    }

    /// Fails if the store is out of service. Gives `None` if it must be upgraded first.
    pub fn service(&mut self) -> Result<Option<Service>> {
        match self.fact(Subject::store())? {
            Some(Fact::InService(service)) if service.format == FORMAT => Ok(Some(service)),
            Some(Fact::InService(Service { format, .. })) => Err(later_format(format)),
            Some(fact) => fact.out_of_service().map_or(Ok(None), Err),
            None => Err(bad(1, "is missing")),
        }
    }

    pub fn has_old_format(&mut self) -> Result<bool> {
        let fact = self.fact(Subject::store())?;
        Ok(matches!(fact, Some(Fact::Created { .. } | Fact::Adopted { .. } | Fact::Upgrading { .. })))
    }

    /// Whether the store has format 1, and no upgrade has begun.
    pub fn awaits_upgrade(&mut self) -> Result<bool> {
        Ok(matches!(self.fact(Subject::store())?, Some(Fact::Created { .. } | Fact::Adopted { .. })))
    }

    /// Takes the store out of service for a move, unless it has retired already.
    pub fn begin_move(&mut self, successor: &str) -> Result<()> {
        match self.fact(Subject::store())? {
            Some(Fact::InService(service) | Fact::Moving { service, .. }) => {
                self.append(Fact::Moving { successor: successor.into(), service }).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Puts a moving store back into service. Fails if it has retired.
    pub fn undo_move(&mut self) -> Result<()> {
        match self.fact(Subject::store())? {
            Some(Fact::Moving { service, .. }) => self.append(Fact::InService(service)).map(drop),
            _ => self.service().map(drop),
        }
    }

    /// Records the retirement that the copy at the new location ends with, byte for byte.
    pub fn confirm_retirement(&mut self, retirement: &Record) -> Result<()> {
        if self.has_record(retirement)? {
            return Ok(());
        }
        retirement.check_follows(self.head()?).map_err(|_| overtaken())?;
        self.now = retirement.at;
        self.append_as(retirement.fact.clone(), Some(retirement.reference.clone())).map(drop)
    }

    /// The record by which the store has retired in favour of `successor`. Fails if it has another.
    pub fn retirement(&mut self, successor: &str) -> Result<Option<Record>> {
        let Some(record) = self.record(Subject::store())? else { return Ok(None) };
        match &record.fact {
            Fact::Retired { successor: known, .. } if known == successor => Ok(Some(Record::clone(&record))),
            Fact::Retired { .. } => self.service().map(|_| None),
            _ => Ok(None),
        }
    }

    /// Ends a copy's history with the retirement that the store itself has yet to record.
    pub fn retire(&mut self, successor: &str) -> Result<Record> {
        if let Some(Fact::Moving { successor, service }) = self.fact(Subject::store())? {
            self.append(Fact::Retired { successor, service: Some(service) })?;
        }
        self.retirement(successor)?.ok_or_else(overtaken)
    }

    /// Takes the copy of a retired store into service, under a new id. One of format 1 is left to be upgraded.
    pub fn adopt(&mut self, retirement: &Record, identify: impl Fn(&Service) -> Identity) -> Result<()> {
        if !self.has_record(retirement)? {
            return Err(overtaken());
        }
        if self.head()?.is_some_and(|head| head.seq > retirement.seq) {
            return Ok(());
        }
        let store_id = new_store_id()?;
        self.append(Fact::Adopted { store_id: store_id.clone() })?;
        if let Fact::Retired { service: Some(old), .. } = &retirement.fact {
            let formerly = [&old.formerly[..], &[identify(old)]].concat();
            self.append(Fact::InService(Service { formerly, ..Service::new(store_id) }))?;
        }
        Ok(())
    }

    pub fn has_record(&mut self, record: &Record) -> Result<bool> {
        Ok(self.rows.history(record.seq - 1, None, 1)? == [record.to_row()])
    }
}

/// The content of a new store: the one record that puts it into service.
pub(crate) fn first_changes(now: i64) -> Result<Changes> {
    let fact = Fact::InService(Service::new(new_store_id()?));
    let first = Record { seq: 1, prev: None, at: now, reference: Record::new_reference(1)?, fact };
    Ok(Changes { rows: vec![first.to_row().into()], ..Changes::default() })
}

fn overtaken() -> Error {
    Reason::StoreLocked.because("another process moved the store or undid the move meanwhile; try again")
}

fn new_store_id() -> Result<String> {
    Ok(hex::encode(keys::random::<16>()?))
}
