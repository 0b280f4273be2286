//! The arguments of the commands that use a store.

use std::io::{IsTerminal, stderr};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use parabiont::{Name, Node, PrivateKey, Receiver, Result, Store};

use crate::args::{Trust, private_key};

/// Reads a store's location. One on PostgreSQL that has no password gets `PGPASSWORD`, which `ps` does not show.
pub fn location() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(|location| match std::env::var("PGPASSWORD") {
        Ok(password) => Store::location_with_password(location, &password),
        Err(_) => location,
    })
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
    trust: Trust,
    /// The store: a SQLite file, or a postgres:// URL in a build that has that engine
    #[arg(long, value_name = "STORE", value_parser = location())]
    store: PathBuf,
    /// Make the store if there is none; otherwise only a valid first capsule does
    #[arg(long)]
    create: bool,
    /// This side's own private key, which signs receipts and relationships
    #[arg(long, value_name = "FILE")]
    identity: Option<PathBuf>,
    /// Refuse to read a bond until its decision has a receipt
    #[arg(long)]
    require_receipts: bool,
}

pub struct Opened {
    pub receiver: Receiver,
    pub store: Store,
    pub identity: Option<PrivateKey>,
}

impl ReceiverArgs {
    pub fn open(&self) -> Result<Opened> {
        let (verifier, identity) =
            (self.trust.verifier()?, self.identity.as_deref().map(private_key).transpose()?);
        let store = with_progress(&if self.create {
            Store::create(&self.store)
        } else {
            Store::on_demand(&self.store)
        }?);
        let receiver = identity.iter().fold(Receiver::new(&verifier, &store), Receiver::with_identity);
        Ok(Opened {
            receiver: if self.require_receipts { receiver.require_receipts() } else { receiver },
            store,
            identity,
        })
    }

    /// The files that must not be written over.
    pub fn files(&self) -> Vec<&Path> {
        self.identity.iter().chain([&self.store]).map(PathBuf::as_path).collect()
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
