//! The store handle: opening a store, and the three ways into a transaction.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::clock;
use crate::context::Name;
use crate::engine::{Changes, Engine, Erasure, Extent, Location, NodeLock, PATIENCE};
use crate::error::{Reason, Result};
use crate::ledger::{Identity, Ledger, Prefetch, Service, first_changes};

/// A receiver's memory. Cloning is cheap, and threads and processes can share one store.
///
/// A location is the path of a SQLite file or, with the feature `postgres`, a `postgres://` URL.
#[derive(Clone)]
pub struct Store {
    shared: Arc<Shared>,
    settings: Settings,
}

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

/// How a transaction goes about its work. The default suits a decision about a few subjects.
pub(crate) struct Access {
    pub prefetch: Prefetch,
    /// How much a read will look at.
    pub extent: Extent,
    /// How long a write waits for other writers.
    pub patience: Duration,
}

impl Default for Access {
    fn default() -> Self {
        Self { prefetch: Prefetch::default(), extent: Extent::Point, patience: PATIENCE }
    }
}

impl Access {
    /// For reading a page of rows.
    pub fn page() -> Self {
        Self { extent: Extent::Page, ..Self::default() }
    }
}

/// The result of a write that is on disk.
pub(crate) struct Written<T> {
    pub value: T,
    pub erasure: Erasure,
}

/// Whether [`Store::maintain`] reads a snapshot, or writes under the writers' lock.
pub(super) enum Mode {
    Read,
    Write,
}

impl Store {
    /// Opens a store that exists, so that a mistyped path cannot swallow a revocation.
    pub fn open(location: impl AsRef<Path>) -> Result<Self> {
        let store = Self::unchecked(Location::parse(location.as_ref())?);
        store.maintain(Mode::Read, |ledger| ledger.rows.tail().map(drop))?;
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
        store.settings.on_demand = true;
        Ok(store)
    }

    /// The same store by a fixed clock, in Unix seconds. A receiver goes by its verifier's instead.
    pub fn at(&self, now: i64) -> Self {
        self.by_clock(Some(now))
    }

    /// The same store, calling `report` with the number of rows done as long jobs advance.
    pub fn reporting(&self, report: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self {
            shared: self.shared.clone(),
            settings: Settings { progress: Some(Arc::new(report)), ..self.settings.clone() },
        }
    }

    /// `location` with `password` added, if it is on PostgreSQL and has none. The command uses it for `PGPASSWORD`.
    #[doc(hidden)]
    pub fn location_with_password(location: PathBuf, password: &str) -> PathBuf {
        Location::with_password(location, password)
    }

    pub(super) fn location(&self) -> &Location {
        &self.shared.location
    }

    /// A handle that has not yet looked for its store.
    pub(super) fn unchecked(location: Location) -> Self {
        Self { shared: Arc::new(Shared { location, engine: OnceLock::new() }), settings: Settings::default() }
    }

    pub(crate) fn by_clock(&self, clock: Option<i64>) -> Self {
        Self { shared: self.shared.clone(), settings: Settings { clock, ..self.settings.clone() } }
    }

    pub(crate) fn now(&self) -> i64 {
        clock::now(self.settings.clock)
    }

    pub(crate) fn report(&self, done: u64) {
        self.settings.progress.iter().for_each(|report| report(done));
    }

    pub(super) fn engine(&self) -> Result<&dyn Engine> {
        let engine = match self.shared.engine.get() {
            Some(engine) => engine,
            None => {
                let opened = self.location().open()?;
                self.shared.engine.get_or_init(|| opened)
            }
        };
        Ok(engine.as_ref())
    }

    /// Whether there is no store yet, and this handle may make one.
    pub(crate) fn awaits_demand(&self) -> bool {
        self.settings.on_demand && self.engine().is_err_and(|error| error.reason() == Reason::StoreAbsent)
    }

    pub(crate) fn make_if_on_demand(&self) -> Result<()> {
        if self.awaits_demand() {
            self.location().create(first_changes(self.now())?)?;
        }
        Ok(())
    }

    /// Which store this is.
    pub(crate) fn service(&self) -> Result<Service> {
        self.read(Access::default(), |ledger| Ok(ledger.service()?.expect("a read is of a store in service")))
    }

    pub(crate) fn identity(&self, service: &Service) -> Identity {
        let inode = self.file().and_then(|file| file.metadata().ok()).map(|file| file.ino());
        Identity { store_id: service.store_id.clone(), inode }
    }

    /// The store's file, unless it is on a server.
    pub(crate) fn file(&self) -> Option<&Path> {
        self.location().file()
    }

    pub(crate) fn lock_node(&self, node: &Name) -> Result<Option<NodeLock>> {
        self.engine()?.lock_node(node)
    }

    /// Makes a store with no records, unless there is one. Until it is filled it answers unknown.
    pub(super) fn make_blank(&self) -> Result<()> {
        match self.engine() {
            Err(error) if error.reason() == Reason::StoreAbsent => self.location().create(Changes::default()),
            opened => opened.map(drop),
        }
    }

    /// Brings the store to the present format. Several processes can do this at once.
    pub(super) fn upgrade(&self) -> Result<()> {
        // A damaged store stays as it is, for a restore to mend.
        if self.maintain(Mode::Read, |ledger| ledger.awaits_upgrade())? {
            self.verify_history(None)?;
        }
        while let Some(done) = self.maintain(Mode::Write, |ledger| ledger.upgrade_step())? {
            self.report(done as u64);
        }
        Ok(())
    }

    /// Decides from one snapshot of a store in service. Whatever the decision appends is thrown away.
    ///
    /// A store of an older format is upgraded first.
    pub(crate) fn read<T>(
        &self,
        mut access: Access,
        decide: impl FnOnce(&mut Ledger<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut decide = Some(decide);
        loop {
            let decided = self.in_snapshot(access.extent, |ledger| {
                let service = ledger.begin(std::mem::take(&mut access.prefetch))?;
                service.and_then(|_| decide.take()).map(|decide| decide(ledger)).transpose()
            })?;
            match decided {
                Some(value) => return Ok(value),
                None => self.upgrade()?,
            }
        }
    }

    /// Decides under the writers' lock. On success the changes are on disk; on failure none is.
    ///
    /// As with [`Self::read`], the store must be in service, and is upgraded if need be.
    pub(crate) fn write<T>(
        &self,
        mut access: Access,
        decide: impl FnOnce(&mut Ledger<'_>) -> Result<T>,
    ) -> Result<Written<T>> {
        let mut decide = Some(decide);
        loop {
            let Written { value, erasure } = self.under_lock(access.patience, |ledger| {
                let service = ledger.begin(std::mem::take(&mut access.prefetch))?;
                // An engine may wait for the lock as late as the first lookup.
                ledger.now = self.now();
                service.and_then(|_| decide.take()).map(|decide| decide(ledger)).transpose()
            })?;
            match value {
                Some(value) => return Ok(Written { value, erasure }),
                None => self.upgrade()?,
            }
        }
    }

    /// Works on a store that may be out of service: damaged, retired, half built or of an older format.
    pub(super) fn maintain<T>(
        &self,
        mode: Mode,
        work: impl FnOnce(&mut Ledger<'_>) -> Result<T>,
    ) -> Result<T> {
        match mode {
            Mode::Read => self.in_snapshot(Extent::Page, work),
            Mode::Write => Ok(self.under_lock(PATIENCE, work)?.value),
        }
    }

    fn in_snapshot<T>(&self, extent: Extent, look: impl FnOnce(&mut Ledger<'_>) -> Result<T>) -> Result<T> {
        let (mut look, mut value) = (Some(look), None);
        self.engine()?.read(extent, &mut |rows| {
            value = Some(look.take().expect("an engine visits once")(&mut Ledger::new(rows, self.now()))?);
            Ok(())
        })?;
        Ok(value.expect("an engine that succeeds has visited"))
    }

    fn under_lock<T>(
        &self,
        patience: Duration,
        change: impl FnOnce(&mut Ledger<'_>) -> Result<T>,
    ) -> Result<Written<T>> {
        let (mut change, mut value) = (Some(change), None);
        let erasure = self.engine()?.write(patience, &mut |rows| {
            let mut ledger = Ledger::new(rows, self.now());
            value = Some(change.take().expect("an engine visits once")(&mut ledger)?);
            Ok(ledger.changes)
        })?;
        Ok(Written { value: value.expect("an engine that succeeds has visited"), erasure })
    }
}

impl std::fmt::Debug for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // A location can hold a password.
        f.debug_struct("Store").finish_non_exhaustive()
    }
}
