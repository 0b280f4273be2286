//! A transaction, which begins in the same round trip as its first query.

use std::time::{Duration, Instant};

use tokio_postgres::Row;

use super::fault::{Fault, locked, unavailable};
use super::opening::{self, BEGIN_READ, BEGIN_WRITE, LOCK, SET_UP};
use super::pool::{Lane, Place};
use super::server::{LONG_STEP, Postgres};
use super::session::{Param, Query, Session};
use super::tail::{self, TAIL};
use super::watermark::Point;
use crate::engine::contract::{Extent, Row as HistoryRow};
use crate::error::{Error, Reason, Result};

/// How long past its patience a write waits to hear whether it has the lock.
const GRACE: Duration = Duration::from_secs(1);

pub(super) struct Transaction<'a> {
    engine: &'a Postgres,
    place: Place<'a>,
    /// For a write, when it stops waiting for the lock.
    deadline: Option<Instant>,
    stage: Stage,
    /// How long the server may stay silent, once it has begun.
    pub limit: Duration,
    /// How long this side may stay silent, so that a stopped client does not keep the writers' lock.
    idle: Duration,
    /// The handle's watermark from before the snapshot, which therefore must hold it.
    pub seen: Point,
    /// Where the history ends, once it has begun, unless it is salvaging.
    pub tail: Option<Row>,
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
    pub fn read(engine: &'a Postgres, extent: Extent) -> Result<Self> {
        let place = engine.pool.enter(Lane::Readers, engine.address.timeout);
        let mut transaction =
            Self::new(engine, place.ok_or_else(|| unavailable("every connection is busy"))?, None);
        // A backup writes to its own file between queries.
        if extent == Extent::Page {
            transaction.idle = transaction.idle.max(LONG_STEP);
        }
        Ok(transaction)
    }

    pub fn write(engine: &'a Postgres, patience: Duration) -> Result<Self> {
        let deadline = Instant::now() + patience;
        Ok(Self::new(engine, engine.pool.enter(Lane::Writers, patience).ok_or_else(locked)?, Some(deadline)))
    }

    fn new(engine: &'a Postgres, place: Place<'a>, deadline: Option<Instant>) -> Self {
        let limit = engine.address.timeout;
        let (idle, seen) = (3 * limit, engine.watermark.get());
        Self {
            engine,
            place,
            deadline,
            stage: Stage::Unbegun,
            limit,
            idle,
            seen,
            tail: None,
            salvaging: false,
        }
    }

    pub fn is_about_to_begin(&self) -> bool {
        matches!(self.stage, Stage::Unbegun)
    }

    /// Begins with a query whose last row is that of [`TAIL`], and returns the other rows.
    pub fn begin_with(&mut self, query: Query<'_>) -> Result<Vec<Row>> {
        Ok(self.begin(&[query])?.remove(0))
    }

    pub fn ask(&mut self, query: Query<'_>) -> Result<Vec<Row>> {
        if matches!(self.stage, Stage::Unbegun) {
            let tail = [&self.seen.seq.clone() as Param<'_>];
            return Ok(self.begin(&[(TAIL, &tail), query])?.remove(1));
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

    /// Sends the last queries and COMMIT together. `last` is the last record that they append.
    pub fn commit(&mut self, queries: &[Query<'_>], last: Option<&HistoryRow>) -> Result<()> {
        let queries = [queries, &[("COMMIT", &[])]].concat();
        self.step(|session, limit| {
            session.exchange(&queries, limit).map_err(|fault| fault.while_committing().into())
        })?;
        self.stage = Stage::Committed;
        if let Some(last) = last {
            self.engine.watermark.raise(Point {
                seq: last.seq,
                hash: last.hash.clone(),
                ..self.seen.clone()
            });
        }
        Ok(())
    }

    /// Begins if need be, and fails if any query has.
    pub fn check(&mut self) -> Result<()> {
        match &self.stage {
            // The tables that a restore finds may be in any state.
            Stage::Unbegun if self.salvaging => self.begin(&[]).map(drop),
            Stage::Unbegun => self.begin(&[(TAIL, &[&self.seen.seq.clone()])]).map(drop),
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

    /// Opens the transaction and runs `queries`, of which the first ends with the row of [`TAIL`].
    fn begin(&mut self, queries: &[Query<'_>]) -> Result<Vec<Vec<Row>>> {
        let was_idle = self.place.session.is_some();
        let mut outcome = self.try_to_begin(queries);
        // A restart, a failover or a fork leaves idle connections useless. Nothing has been seen or changed yet.
        if was_idle && matches!(outcome, Err(Fault::Lost(_))) {
            self.place.disconnect();
            outcome = self.try_to_begin(queries);
        }
        self.stage = Stage::Open;
        let mut answers = outcome.map_err(|fault| self.fail(fault))?;
        if let Some(tail) = answers.first_mut().and_then(Vec::pop) {
            self.follow(&tail).map_err(|error| self.fail(error.into()))?;
            self.tail = Some(tail);
        }
        Ok(answers)
    }

    /// Fails if the history has gone backwards, and otherwise notes where it ends now.
    fn follow(&mut self, tail: &Row) -> Result<()> {
        let (end, is_kept) = tail::follow(tail, &self.seen)?;
        if !is_kept {
            return Err(Reason::StoreReplaced.because(format!(
                "the history has gone backwards: record {} is no longer in {}, as after a failover to a standby \
                 that lagged; open it again, and repeat the revocations that were lost",
                self.seen.seq, self.engine.address
            )));
        }
        if end > self.seen {
            self.engine.watermark.raise(end.clone());
            self.seen = end;
        }
        Ok(())
    }

    fn try_to_begin(&mut self, queries: &[Query<'_>]) -> Result<Vec<Vec<Row>>, Fault> {
        let [path, idle] = opening::settings(&self.engine.address, self.idle);
        let set_up: Query<'_> = (SET_UP, &[&path, &idle]);
        let mut answers = match self.deadline {
            Some(deadline) => self.lock_and_ask(deadline, set_up, queries)?,
            None => {
                let limit = self.limit;
                self.session(limit)?.exchange(&[&[(BEGIN_READ, &[][..]), set_up], queries].concat(), limit)?
            }
        };
        opening::check_primary(&answers[1][0])?;
        Ok(answers.split_off(answers.len() - queries.len()))
    }

    fn lock_and_ask(
        &mut self,
        deadline: Instant,
        set_up: Query<'_>,
        queries: &[Query<'_>],
    ) -> Result<Vec<Vec<Row>>, Fault> {
        let left = deadline.saturating_duration_since(Instant::now());
        // Zero would mean no limit.
        let lock = [&self.engine.lock as _, &left.as_millis().max(1).to_string() as _];
        let queries = [&[(BEGIN_WRITE, &[][..]), set_up, (LOCK, &lock)], queries].concat();
        let (limit, is_hurried) = (self.limit.min(left + GRACE), left + GRACE < self.limit);
        match self.session(limit).and_then(|session| session.exchange(&queries, left + GRACE)) {
            // Too short a wait to tell a dead server from a busy one, so the caller may try for longer.
            Err(Fault::Silent) if is_hurried => {
                Err(Reason::StoreLocked.because("the server is busy or silent; try again").into())
            }
            answers => answers,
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
