//! A transaction, which begins in the same round trip as its first query.

use std::time::{Duration, Instant};

use tokio_postgres::Row;

use super::Postgres;
use super::fault::{Fault, locked, unavailable};
use super::pool::{Lane, Place};
use super::session::{Query, Session};
use crate::error::{Error, Reason, Result};

/// How long past its patience a write waits to hear whether it has the lock.
const GRACE: Duration = Duration::from_secs(1);

/// Under a stricter isolation, the snapshot would date from before the wait for the lock.
pub(super) const BEGIN_WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE";
pub(super) const LOCK: &str = "
    SELECT set_config('lock_timeout', $2, true),
           set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true),
           pg_advisory_xact_lock($1)";
const BEGIN_READ: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

pub(super) struct Transaction<'a> {
    engine: &'a Postgres,
    place: Place<'a>,
    /// For a write, when it stops waiting for the lock.
    deadline: Option<Instant>,
    stage: Stage,
    /// How long the server may stay silent, once it has begun.
    pub limit: Duration,
    /// Where the history ends, if a lookup has brought that along.
    pub ends: Option<Row>,
    /// Whether it goes on after a query has met damage, as a restore must.
    pub salvaging: bool,
}

enum Stage {
    Unbegun,
    Open,
    /// A visitor may pass over an error. The server would then turn COMMIT into a silent rollback.
    Failed(Error),
    Committed,
}

impl<'a> Transaction<'a> {
    pub fn read(engine: &'a Postgres) -> Result<Self> {
        let place = engine.pool.enter(Lane::Readers, engine.address.timeout);
        Ok(Self::new(engine, place.ok_or_else(|| unavailable("every connection is busy"))?, None))
    }

    pub fn write(engine: &'a Postgres, patience: Duration) -> Result<Self> {
        let deadline = Instant::now() + patience;
        Ok(Self::new(engine, engine.pool.enter(Lane::Writers, patience).ok_or_else(locked)?, Some(deadline)))
    }

    fn new(engine: &'a Postgres, place: Place<'a>, deadline: Option<Instant>) -> Self {
        let limit = engine.address.timeout;
        Self { engine, place, deadline, stage: Stage::Unbegun, limit, ends: None, salvaging: false }
    }

    pub fn is_about_to_begin(&self) -> bool {
        matches!(self.stage, Stage::Unbegun)
    }

    pub fn ask(&mut self, query: Query<'_>) -> Result<Vec<Row>> {
        if matches!(self.stage, Stage::Unbegun) {
            return self.begin(Some(query));
        }
        if self.salvaging {
            self.script("RELEASE intact; SAVEPOINT intact")?;
        }
        let answer = self.step(|session, limit| session.exchange(&[query], limit));
        if self.salvaging && answer.as_ref().is_err_and(|error| error.reason() == Reason::StoreDamaged) {
            self.stage = Stage::Open;
            self.script("ROLLBACK TO intact")?;
        }
        Ok(answer?.remove(0))
    }

    pub fn script(&mut self, sql: &str) -> Result<()> {
        self.step(|session, limit| session.script(sql, limit))
    }

    pub fn send(&mut self, queries: &[Query<'_>]) -> Result<()> {
        self.step(|session, limit| session.exchange(queries, limit)).map(drop)
    }

    /// Sends the last queries and COMMIT together.
    pub fn commit(&mut self, queries: &[Query<'_>]) -> Result<()> {
        let queries = [queries, &[("COMMIT", &[])]].concat();
        self.step(|session, limit| {
            session.prepare(&queries, limit)?;
            session.exchange(&queries, limit).map_err(|fault| fault.while_committing().into())
        })?;
        self.stage = Stage::Committed;
        Ok(())
    }

    /// Begins if need be, and fails if any query has.
    pub fn check(&mut self) -> Result<()> {
        match &self.stage {
            Stage::Unbegun => self.begin(None).map(drop),
            Stage::Failed(error) => Err(error.clone()),
            Stage::Open | Stage::Committed => Ok(()),
        }
    }

    fn step<T>(&mut self, talk: impl FnOnce(&mut Session, Duration) -> Result<T, Fault>) -> Result<T> {
        self.check()?;
        let session = self.place.session.as_mut().expect("an open transaction has a session");
        talk(session, self.limit).map_err(|fault| self.fail(fault))
    }

    fn fail(&mut self, fault: Fault) -> Error {
        if self.place.session.as_ref().is_some_and(|session| !session.is_open()) {
            self.place.disconnect();
        }
        let error = Error::from(fault);
        self.stage = Stage::Failed(error.clone());
        error
    }

    fn begin(&mut self, first: Option<Query<'_>>) -> Result<Vec<Row>> {
        let was_idle = self.place.session.is_some();
        let mut outcome = self.try_to_begin(first);
        // A restart or a fork ends idle connections. Nothing has been seen or changed yet.
        if was_idle && matches!(outcome, Err(Fault::Lost(_))) {
            self.place.disconnect();
            outcome = self.try_to_begin(first);
        }
        self.stage = Stage::Open;
        outcome.map_err(|fault| self.fail(fault))
    }

    fn try_to_begin(&mut self, first: Option<Query<'_>>) -> Result<Vec<Row>, Fault> {
        let Some(deadline) = self.deadline else {
            let queries = [&[(BEGIN_READ, &[][..])], first.as_slice()].concat();
            let limit = self.limit;
            return Ok(self.session(limit)?.exchange(&queries, limit)?.pop().unwrap_or_default());
        };
        let left = deadline.saturating_duration_since(Instant::now());
        // Zero would mean no limit.
        let lock = [&self.engine.lock as _, &left.as_millis().max(1).to_string() as _];
        let queries = [&[(BEGIN_WRITE, &[][..]), (LOCK, &lock)], first.as_slice()].concat();
        let (limit, is_hurried) = (self.limit.min(left + GRACE), left + GRACE < self.limit);
        let answers = self.session(limit).and_then(|session| {
            session.prepare(&queries, limit)?;
            session.exchange(&queries, left + GRACE)
        });
        match answers {
            // Too short a wait to tell a dead server from a busy one, so the caller may try for longer.
            Err(Fault::Silent) if is_hurried => {
                Err(Reason::StoreLocked.because("the server is busy or silent; try again").into())
            }
            answers => Ok(answers?.into_iter().nth(2).unwrap_or_default()),
        }
    }

    fn session(&mut self, limit: Duration) -> Result<&mut Session, Fault> {
        let session = self.place.session.take().map_or_else(|| self.engine.reconnect(limit), Ok)?;
        Ok(self.place.session.insert(session))
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if let (Stage::Open | Stage::Failed(_), Some(session)) = (&self.stage, &mut self.place.session) {
            session.roll_back();
        }
    }
}
