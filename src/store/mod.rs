//! The store: a hash-linked history, its readers, and the changes that need no key.

mod admitting;
mod bonds;
mod capabilities;
mod closing;
mod copy;
mod decisions;
mod engine;
mod erase;
mod fact;
mod fork;
mod format1;
mod history;
mod issuers;
mod ledger;
mod lines;
mod location;
mod marks;
mod merge;
mod page;
#[cfg(feature = "postgres")]
mod postgres;
mod questions;
mod record;
mod refusals;
mod relationships;
mod relocate;
mod restore;
mod revoke;
mod sqlite;
mod subject;
mod summary;
mod upgrade;

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub(crate) use admitting::Rank;
pub use bonds::{Bond, BondQuery, BondState};
pub use capabilities::{Capabilities, RecordKind, StateSet, capabilities};
pub use decisions::{DecisionStatus, Outcome, ReceiptAttempt, ReceiptState};
pub(crate) use decisions::{receipt_for, receipted};
pub use engine::Erasure;
pub(crate) use engine::Hold;
pub use erase::{PruneOptions, Pruned};
pub use fact::Branch;
pub(crate) use fact::{Admission, Doubt, Fact, Identity, Placement, Route, Run, Service, Window};
pub use history::{CleanHistory, Entry, HistoryQuery, Reading, verify_export, verify_export_file};
pub(crate) use ledger::Ledger;
pub(crate) use lines::{Bonded, Closure, Line};
pub use marks::Closer;
pub(crate) use page::checked_limit;
pub use page::{Page, PageQuery};
pub(crate) use questions::doubt;
pub use questions::{Disagreement, Question, QuestionQuery, QuestionState};
pub(crate) use record::{Record, damaged};
pub use refusals::Refusals;
pub(crate) use refusals::{Refusal, claimed};
pub use relationships::{Relationship, RelationshipState};
pub use restore::{RestoreOptions, Restored};
pub use revoke::{KeyRevocation, Revocation, RevokeKeyOptions};
pub(crate) use subject::Subject;

use crate::context::Name;
use crate::error::{Error, Reason, Result};
use crate::{clock, keys};
use engine::{Changes, Engine, Extent};
use location::Location;
use page::Paging;

/// How long a call waits for other writers before it answers unknown.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

/// A receiver's memory. Cloning is cheap, and threads and processes can share one store.
///
/// A location is the path of a SQLite file or, with the feature `postgres`, a `postgres://` URL.
#[derive(Clone)]
pub struct Store(Arc<Shared>, Settings);

struct Shared {
    location: Location,
    engine: OnceLock<Box<dyn Engine>>,
}

#[derive(Clone, Default)]
struct Settings {
    clock: Option<i64>,
    on_demand: bool,
    progress: Option<Arc<dyn Fn(u64) + Send + Sync>>,
}

impl Store {
    /// Opens a store that exists, so that a mistyped path cannot swallow a revocation.
    pub fn open(location: impl AsRef<Path>) -> Result<Self> {
        let store = Self::unchecked(Location::parse(location.as_ref())?);
        store.examine(|ledger| ledger.rows.ends().map(drop))?;
        Ok(store)
    }

    /// Opens a store, making it first if there is none.
    pub fn create(location: impl AsRef<Path>) -> Result<Self> {
        Self::on_demand(&location)?.make_if_on_demand()?;
        Self::open(location)
    }

    /// A store that is opened at its first use, and made only by a node's start or by the arrival of a
    /// valid capsule that starts a line.
    pub fn on_demand(location: impl AsRef<Path>) -> Result<Self> {
        let mut store = Self::unchecked(Location::parse(location.as_ref())?);
        store.1.on_demand = true;
        Ok(store)
    }

    /// The same store by a fixed clock, in Unix seconds. A receiver goes by its verifier's instead.
    pub fn at(&self, now: i64) -> Self {
        Self(self.0.clone(), Settings { clock: Some(now), ..self.1.clone() })
    }

    /// The same store, calling `report` with the number of rows done as long jobs advance.
    pub fn reporting(&self, report: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self(self.0.clone(), Settings { progress: Some(Arc::new(report)), ..self.1.clone() })
    }

    fn unchecked(location: Location) -> Self {
        Self(Arc::new(Shared { location, engine: OnceLock::new() }), Settings::default())
    }

    pub(crate) fn by_clock(&self, clock: Option<i64>) -> Self {
        Self(self.0.clone(), Settings { clock, ..self.1.clone() })
    }

    pub(crate) fn now(&self) -> i64 {
        clock::now(self.1.clock)
    }

    pub(crate) fn report(&self, done: u64) {
        self.1.progress.iter().for_each(|report| report(done));
    }

    fn engine(&self) -> Result<&dyn Engine> {
        let engine = match self.0.engine.get() {
            Some(engine) => engine,
            None => {
                let opened = self.0.location.open()?;
                self.0.engine.get_or_init(|| opened)
            }
        };
        Ok(engine.as_ref())
    }

    /// Whether there is no store yet, and this handle may make one.
    pub(crate) fn awaits_demand(&self) -> bool {
        self.1.on_demand && self.engine().is_err_and(|error| error.reason() == Reason::StoreAbsent)
    }

    pub(crate) fn make_if_on_demand(&self) -> Result<()> {
        if self.awaits_demand() {
            let fact = Fact::InService(Service::new(new_store_id()?));
            let first =
                Record { seq: 1, prev: None, at: self.now(), reference: Record::new_reference(1)?, fact };
            self.0.location.create(Changes { rows: vec![first.to_row()], ..Changes::default() })?;
        }
        Ok(())
    }

    /// Which store this is.
    pub(crate) fn service(&self) -> Result<Service> {
        self.read(|ledger| Ok(ledger.service()?.expect("a read is of a store in service")))
    }

    pub(crate) fn identity(&self, service: &Service) -> Identity {
        let inode = self.file().and_then(|file| file.metadata().ok()).map(|file| file.ino());
        Identity { store_id: service.store_id.clone(), inode }
    }

    /// The store's file, unless it is on a server.
    pub(crate) fn file(&self) -> Option<&Path> {
        self.0.location.file()
    }

    pub(crate) fn hold(&self, node: &Name) -> Result<Option<Hold>> {
        self.engine()?.hold(node)
    }

    /// Decides from one snapshot. Whatever the decision appends is thrown away.
    pub(crate) fn read<T>(&self, decide: impl FnOnce(&mut Ledger<'_>) -> Result<T>) -> Result<T> {
        self.read_about(Vec::new(), decide)
    }

    /// [`Self::read`], which looks `subjects` up in its first round trip.
    pub(crate) fn read_about<T>(
        &self,
        subjects: Vec<Subject>,
        decide: impl FnOnce(&mut Ledger<'_>) -> Result<T>,
    ) -> Result<T> {
        self.read_in_service(Extent::Point, subjects, decide)
    }

    /// [`Self::read`], for a page of rows.
    fn scan<T>(&self, decide: impl FnOnce(&mut Ledger<'_>) -> Result<T>) -> Result<T> {
        self.read_in_service(Extent::Page, Vec::new(), decide)
    }

    fn read_in_service<T>(
        &self,
        extent: Extent,
        mut subjects: Vec<Subject>,
        decide: impl FnOnce(&mut Ledger<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut decide = Some(decide);
        subjects.push(Subject::store());
        self.upgrading(|| {
            self.snapshot(extent, |ledger| {
                ledger.prefetch(std::mem::take(&mut subjects))?;
                ledger.service()?.and_then(|_| decide.take()).map(|decide| decide(ledger)).transpose()
            })
        })
    }

    /// Makes an attempt, which gives `None` if the store has an older format, and then upgrades that first.
    fn upgrading<T>(&self, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        loop {
            match attempt()? {
                Some(value) => return Ok(value),
                None => self.upgrade()?,
            }
        }
    }

    /// Looks at a page of rows, even of a store that is retired or damaged.
    fn examine<T>(&self, look: impl FnOnce(&mut Ledger<'_>) -> Result<T>) -> Result<T> {
        self.snapshot(Extent::Page, look)
    }

    fn snapshot<T>(&self, extent: Extent, look: impl FnOnce(&mut Ledger<'_>) -> Result<T>) -> Result<T> {
        let (mut look, mut value) = (Some(look), None);
        self.engine()?.read(extent, &mut |rows| {
            value = Some(look.take().expect("an engine visits once")(&mut Ledger::new(rows, self.now()))?);
            Ok(())
        })?;
        Ok(value.expect("an engine that succeeds has visited"))
    }

    /// Decides under the writers' lock. On success the changes are on disk; on failure none is.
    pub(crate) fn write<T>(&self, decide: impl FnOnce(&mut Ledger<'_>) -> Result<T>) -> Result<T> {
        self.write_erasing(decide).map(|(value, _)| value)
    }

    fn write_erasing<T>(&self, decide: impl FnOnce(&mut Ledger<'_>) -> Result<T>) -> Result<(T, Erasure)> {
        self.write_within(PATIENCE, decide)
    }

    pub(crate) fn write_within<T>(
        &self,
        patience: Duration,
        decide: impl FnOnce(&mut Ledger<'_>) -> Result<T>,
    ) -> Result<(T, Erasure)> {
        self.write_about(Vec::new(), patience, decide)
    }

    /// [`Self::write_within`], which looks `subjects` up in the round trip that takes the lock.
    pub(crate) fn write_about<T>(
        &self,
        mut subjects: Vec<Subject>,
        patience: Duration,
        decide: impl FnOnce(&mut Ledger<'_>) -> Result<T>,
    ) -> Result<(T, Erasure)> {
        subjects.push(Subject::store());
        let mut decide = Some(decide);
        self.upgrading(|| {
            let (value, erasure) = self.transact(patience, |ledger| {
                ledger.prefetch(std::mem::take(&mut subjects))?;
                let service = ledger.service()?;
                // An engine may wait for the lock as late as the first lookup.
                ledger.now = self.now();
                service.and_then(|_| decide.take()).map(|decide| decide(ledger)).transpose()
            })?;
            Ok(value.map(|value| (value, erasure)))
        })
    }

    /// Changes a store that may be out of service, as while it is built or upgraded.
    fn amend<T>(&self, change: impl FnOnce(&mut Ledger<'_>) -> Result<T>) -> Result<T> {
        self.transact(PATIENCE, change).map(|(value, _)| value)
    }

    fn transact<T>(
        &self,
        patience: Duration,
        change: impl FnOnce(&mut Ledger<'_>) -> Result<T>,
    ) -> Result<(T, Erasure)> {
        let (mut change, mut value) = (Some(change), None);
        let erasure = self.engine()?.write(patience, &mut |rows| {
            let mut ledger = Ledger::new(rows, self.now());
            value = Some(change.take().expect("an engine visits once")(&mut ledger)?);
            Ok(ledger.changes)
        })?;
        Ok((value.expect("an engine that succeeds has visited"), erasure))
    }

    /// Pages through the latest record of each subject under `folder`.
    fn list_subjects<T>(
        &self,
        folder: &str,
        mut paging: Paging<String, T>,
        describe: impl Fn(&mut Ledger<'_>, &Record) -> Result<Option<T>>,
    ) -> Result<Page<T>> {
        while paging.wants_more() {
            self.scan(|ledger| {
                let subjects = ledger.subjects_in(folder, &paging.cursor, paging.step())?;
                paging.take(
                    subjects,
                    |subject| subject.0.clone(),
                    |subject| ledger.record(subject)?.map_or(Ok(None), |record| describe(ledger, &record)),
                )
            })?;
        }
        Ok(paging.finish())
    }
}

fn new_store_id() -> Result<String> {
    Ok(hex::encode(keys::random::<16>()?))
}

fn later_format(format: u32) -> Error {
    Reason::StoreForeign.because(format!(
        "this store has format {format}, and this version reads up to format {}; upgrade",
        fact::FORMAT
    ))
}

impl std::fmt::Debug for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // A location can hold a password.
        f.debug_struct("Store").finish_non_exhaustive()
    }
}
