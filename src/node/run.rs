//! Starting and closing one run of a node.

use std::sync::{Mutex, PoisonError};

use schemars::JsonSchema;
use serde::Serialize;

use crate::canonical::Digest;
use crate::context::Name;
use crate::engine::NodeLock;
use crate::error::{Reason, Result};
use crate::keys::{self, PrivateKey};
use crate::ledger::{Branch, Fact, LastRun, Ledger, Run};
use crate::objects::Head;
use crate::store::{Access, Store};

/// One run of a named node. One process holds a name at a time.
///
/// Only [`Node::close`] ends a run gracefully. Dropping it counts as a crash, and the next start reseeds.
pub struct Node {
    pub(super) store: Store,
    pub(super) name: Name,
    start: Start,
    /// The account key, and the runtime that speaks for it.
    pub(super) identity: Option<(PrivateKey, Run)>,
    /// The name's lock, until the run is closed.
    name_lock: Mutex<Option<NodeLock>>,
    process: u32,
}

/// The choice between resume and reseed, with its grounds.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Restart {
    /// What the node does.
    pub branch: Branch,
    /// `graceful-close`, `no-close-record`, `first-start`, `account-changed` or `no-identity`.
    pub reason: &'static str,
    /// The history's head when the choice was made.
    pub head: Option<Head>,
}

/// The receipt of a node's start, which is also in the history.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Start {
    /// The choice.
    #[serde(flatten)]
    pub restart: Restart,
    /// The reference of its record.
    pub decision_ref: String,
    /// The runtime: the same after a resume, and new after a reseed.
    pub runtime_id: Option<String>,
    /// The runtime's epoch, which only rises.
    pub epoch: Option<i64>,
}

impl Node {
    /// Says what a start would choose now, and uses nothing up.
    pub fn plan(store: &Store, name: &Name, identity: Option<&PrivateKey>) -> Result<Restart> {
        let _lock = lock_name(store, name)?;
        store.read(Access::default(), |ledger| Ok(decide(ledger, name, identity.map(account))?.0))
    }

    /// Takes the name, chooses from the record of the last run alone, and records the choice.
    pub fn start(store: &Store, name: &Name, identity: Option<&PrivateKey>) -> Result<Self> {
        store.make_if_on_demand()?;
        let lock = lock_name(store, name)?;
        let written = store.write(Access::default(), |ledger| {
            let (restart, last) = decide(ledger, name, identity.map(account))?;
            let run = match (restart.branch, identity) {
                (Branch::Reseed, Some(key)) => Some(Run {
                    account: account(key),
                    runtime_id: hex::encode(keys::random::<16>()?),
                    // The clock covers for a lost store, and the count for a clock that has stepped back.
                    epoch: last.map_or(0, |last| last.epoch + 1).max(ledger.now),
                }),
                _ => last,
            };
            let Restart { branch, reason, head } = restart;
            let record = ledger.append(Fact::NodeStarted {
                node: *name,
                branch,
                reason: reason.into(),
                head,
                run: run.clone(),
            })?;
            let (runtime_id, epoch) = run.clone().map(|run| (run.runtime_id, run.epoch)).unzip();
            Ok((Start { restart, decision_ref: record.reference.clone(), runtime_id, epoch }, run))
        })?;
        let (start, run) = written.value;
        Ok(Self {
            store: store.clone(),
            name: *name,
            start,
            identity: identity.cloned().zip(run),
            name_lock: Mutex::new(Some(lock)),
            process: std::process::id(),
        })
    }

    /// The receipt of this run's start.
    pub fn started(&self) -> &Start {
        &self.start
    }

    /// Records a graceful close and gives up the name. Doing it again is harmless.
    pub fn close(&self) -> Result<()> {
        let mut lock = self.name_lock.lock().unwrap_or_else(PoisonError::into_inner);
        if lock.is_some() {
            self.check_process()?;
            if let Some((_, run)) = &self.identity {
                self.store.write(Access::default(), |ledger| {
                    self.check_current(ledger)?;
                    ledger
                        .append(Fact::NodeClosed {
                            node: self.name,
                            start: self.start.decision_ref.clone(),
                            run: run.clone(),
                        })
                        .map(drop)
                })?;
            }
            *lock = None;
        }
        Ok(())
    }

    fn check_process(&self) -> Result<()> {
        if self.process == std::process::id() {
            return Ok(());
        }
        Err(Reason::NodeBusy.because(format!(
            "node {} belongs to the process that started it, and this is a fork",
            self.name
        )))
    }

    /// Fails once this run has been closed, or another has taken over from it.
    pub(super) fn check_current(&self, ledger: &mut Ledger<'_>) -> Result<()> {
        match ledger.last_run(&self.name)? {
            Some(LastRun::Unclosed { start, .. }) if start == self.start.decision_ref => Ok(()),
            _ => Err(Reason::ArgumentInvalid
                .because(format!("this run of node {} is over; start the node again", self.name))),
        }
    }
}

fn account(key: &PrivateKey) -> Digest {
    key.public_key().fingerprint()
}

fn lock_name(store: &Store, name: &Name) -> Result<NodeLock> {
    store.lock_node(name)?.ok_or_else(|| {
        Reason::NodeBusy
            .because(format!("node {name} is already running; stop it first, or use another name"))
    })
}

/// The choice, and the last run if the choice has to do with it.
fn decide(ledger: &mut Ledger<'_>, name: &Name, account: Option<Digest>) -> Result<(Restart, Option<Run>)> {
    let (branch, reason, last) = match (account, ledger.last_run(name)?) {
        (None, _) => (Branch::NoIdentity, "no-identity", None),
        (Some(account), Some(LastRun::Closed(run))) if run.account == account => {
            (Branch::Resume, "graceful-close", Some(run))
        }
        (_, Some(LastRun::Closed(run))) => (Branch::Reseed, "account-changed", Some(run)),
        (_, Some(LastRun::Unclosed { run, .. })) => (Branch::Reseed, "no-close-record", Some(run)),
        (_, None) => (Branch::Reseed, "first-start", None),
    };
    Ok((Restart { branch, reason, head: ledger.head()? }, last))
}

impl std::fmt::Debug for Node {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Node").field("name", &self.name).field("start", &self.start).finish_non_exhaustive()
    }
}
