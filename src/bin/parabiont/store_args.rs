//! The arguments of the commands that use a store.

use std::io::{IsTerminal, stderr};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use parabiont::interface::{Opened, ReceiverFlags, store_at};
use parabiont::{Name, Node, PrivateKey, Receiver, Result, Store};

use crate::args::read;

/// Reads a store's location, for which its home may stand.
pub fn location() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(store_at).map(with_password)
}

/// A location on PostgreSQL that has no password gets `PGPASSWORD`, which `ps` does not show.
pub fn with_password(location: PathBuf) -> PathBuf {
    match std::env::var("PGPASSWORD") {
        Ok(password) => Store::location_with_password(location, &password),
        Err(_) => location,
    }
}

#[derive(Args)]
pub struct StoreArg {
    /// The store: a SQLite file, or a postgres:// URL in a build that has that engine
    #[arg(long, value_name = "STORE", value_parser = location())]
    pub store: PathBuf,
    /// Go by this Unix time instead of the clock
    #[arg(long, value_name = "TIME")]
    pub now: Option<i64>,
}

impl StoreArg {
    pub fn open(&self) -> Result<Store> {
        Ok(self.timed(Store::open(&self.store)?))
    }

    pub fn on_demand(&self) -> Result<Store> {
        Ok(self.timed(Store::on_demand(&self.store)?))
    }

    fn timed(&self, store: Store) -> Store {
        with_progress(&self.now.map_or_else(|| store.clone(), |now| store.at(now)))
    }
}

/// Shows on a terminal how far a job has come, once it has run long enough to be wondered about.
pub fn with_progress(store: &Store) -> Store {
    if !stderr().is_terminal() {
        return store.clone();
    }
    let shown = Mutex::new(Instant::now());
    store.reporting(move |done| {
        if let Ok(mut shown) = shown.lock()
            && shown.elapsed() > Duration::from_millis(200)
        {
            // The cursor goes back, so that the next line of output covers this one.
            eprint!("{done} done\r");
            *shown = Instant::now();
        }
    })
}

#[derive(Args)]
pub struct ReceiverArgs {
    #[command(flatten)]
    flags: ReceiverFlags,
}

impl ReceiverArgs {
    pub fn open(&self) -> Result<Opened> {
        self.flags.open(read, with_password, with_progress)
    }

    /// The files that must not be written over.
    pub fn files(&self) -> Vec<&Path> {
        self.flags.identity.iter().chain([&self.flags.store]).map(PathBuf::as_path).collect()
    }

    pub fn receiver(&self) -> Result<Receiver> {
        Ok(self.open()?.receiver)
    }
}

/// Runs `job` as one run of a node. A failed job is no crash, so the run closes either way.
pub fn as_node<T>(
    store: &Store,
    name: &Name,
    identity: Option<&PrivateKey>,
    job: impl FnOnce(&Node) -> Result<T>,
) -> Result<T> {
    let node = Node::start(store, name, identity)?;
    let result = job(&node);
    let closed = node.close();
    result.and_then(|value| closed.map(|()| value))
}
