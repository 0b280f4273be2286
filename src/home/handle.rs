//! The home handle, and the policy and peers that each of its calls goes by.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::advice::advice;
use super::card::Card;
use super::folder::{Folder, POLICY, check_inbox};
use crate::canonical::read;
use crate::context::{BondId, IssuerName, Name};
use crate::delivery::Settled;
use crate::error::{Class, Reason, Result};
use crate::keys::{PrivateKey, PublicKey};
use crate::ledger::{Fact, Peer};
use crate::policy::Policy;
use crate::receiver::{Decision, Receiver};
use crate::store::{Access, Store};
use crate::verifier::Verifier;

/// One agent's folder, from which it shares notes and reads what its peers have shared.
///
/// Cloning is cheap, and threads and processes can use one home at once.
#[derive(Clone)]
pub struct Home {
    pub(super) folder: Arc<Folder>,
    pub(super) store: Store,
    clock: Option<i64>,
    cache: Arc<Mutex<Option<Arc<Current>>>>,
}

/// The policy and the peers as they are at one call, and the receiver that is made of them.
pub(super) struct Current {
    basis: Basis,
    pub policy: Policy,
    pub receiver: Receiver,
}

/// All that a [`Current`] is made from, to tell when it must be made again.
#[derive(PartialEq)]
struct Basis {
    policy_file: Vec<u8>,
    named_policies: Vec<String>,
    keys: Vec<(Name, PublicKey)>,
    clock: Option<i64>,
}

impl Current {
    pub fn peers(&self) -> Vec<Name> {
        let mut names: Vec<_> = self.basis.keys.iter().map(|(name, _)| *name).collect();
        names.dedup();
        names
    }
}

impl Home {
    /// Opens a home that [`Self::init`] has made.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(folder.as_ref(), |location| location)
    }

    /// [`Self::open`], where `locate` may add a password to the store's location.
    #[doc(hidden)]
    pub fn open_with(folder: &Path, locate: impl FnOnce(PathBuf) -> PathBuf) -> Result<Self> {
        let folder = Folder::open(folder)?;
        let store = Store::open(locate(folder.store()))?;
        Ok(Self { folder: folder.into(), store, clock: None, cache: Arc::default() })
    }

    /// The same home by a fixed clock, in Unix seconds. It is meant for tests.
    pub fn at(&self, now: i64) -> Self {
        Self { store: self.store.at(now), clock: Some(now), ..self.clone() }
    }

    /// What tells it from every other home, whatever its name and key.
    pub fn id(&self) -> &BondId {
        &self.folder.settings.id
    }

    /// What its card calls it.
    pub fn name(&self) -> &Name {
        &self.folder.settings.name
    }

    /// Its folder, as an absolute path.
    pub fn path(&self) -> &Path {
        &self.folder.path
    }

    /// The clock that [`Self::at`] has fixed.
    pub fn clock(&self) -> Option<i64> {
        self.clock
    }

    /// Its store, for history, backups and revoking a key.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Its policy, as `policy.yaml` has it now.
    pub fn policy(&self) -> Result<Policy> {
        Ok(self.current()?.policy.clone())
    }

    /// Its present private key.
    pub fn key(&self) -> Result<PrivateKey> {
        self.folder.key()
    }

    /// A receiver that trusts its present peers, once the inbox has been taken.
    pub fn receiver(&self) -> Result<Receiver> {
        let current = self.current()?;
        self.take_inbox(&current).map(|_| current.receiver.clone())
    }

    /// Takes what a peer has sent by another way than the inbox, such as one of its [`Self::outgoing`].
    pub fn accept(&self, object: impl AsRef<[u8]>) -> Result<Decision> {
        self.current()?.receiver.accept(object).map_err(|error| match (error.class(), error.reason()) {
            (Class::Refused | Class::Invalid, reason) => error.reworded(advice(reason)),
            _ => error,
        })
    }

    pub(super) fn now(&self) -> i64 {
        self.store.now()
    }

    pub(super) fn take_inbox(&self, current: &Current) -> Result<Settled> {
        let inbox = self.folder.inbox();
        let fix = "mount it or, if it is lost, run `parabiont init` again";
        let check = || check_inbox(&inbox, &self.folder.settings.id, fix);
        check()?;
        let settled = current.receiver.settle(&inbox).map_err(|error| match error.reason() {
            Reason::OtherStore if inbox.starts_with(self.path()) && self.folder.settings.store.is_none() => error
                .reworded("this home is a copy of another; to use it in that one's place, run `parabiont init` on it")
                .about(self.path().display()),
            _ => error,
        });
        // If it was unmounted meanwhile, it only looked empty.
        check().and(settled)
    }

    /// Reads the policy and the peers afresh, so that a change reaches a running process at its next call.
    pub(super) fn current(&self) -> Result<Arc<Current>> {
        let path = self.folder.path.join(POLICY);
        let policy_file = read::load(&path, read::MAX_OBJECT_BYTES, Ok)?;
        let (named_policies, peers) =
            self.store.read(Access::default(), |ledger| Ok((ledger.named_policies()?, ledger.peers()?)))?;
        let mut basis =
            Basis { policy_file, named_policies, keys: keys_of(&peers, self.now()), clock: self.clock };
        // Nobody waits for this lock, so a fork cannot leave a child stuck on it.
        let cached = self.cache.try_lock().ok().and_then(|cache| cache.clone());
        if let Some(current) = cached.filter(|current| current.basis == basis) {
            return Ok(current);
        }

        let policy = Policy::parse(&basis.policy_file).map_err(|error| error.about(path.display()))?;
        // A policy is recorded before the card names it, so whatever a peer packs under is known here.
        if !basis.named_policies.contains(&policy.to_json()) {
            let named = Fact::PolicyNamed { digest: policy.digest(), policy: policy.to_json() };
            let record = |ledger: &mut crate::ledger::Ledger<'_>| {
                ledger.raise(named).and_then(|()| ledger.named_policies())
            };
            basis.named_policies = self.store.write(Access::default(), record)?.value;
        }
        Card::refresh(&self.folder, &policy)?;
        let receiver = self.receiver_of(&basis.named_policies, &basis.keys)?;
        let current = Arc::new(Current { basis, policy, receiver });
        if let Ok(mut cache) = self.cache.try_lock() {
            *cache = Some(current.clone());
        }
        Ok(current)
    }

    pub(super) fn receiver_of(&self, policies: &[String], keys: &[(Name, PublicKey)]) -> Result<Receiver> {
        let mut builder = Verifier::builder();
        for policy in policies {
            builder.policy(&Policy::parse(policy)?);
        }
        for (name, key) in keys {
            builder.issuer(IssuerName::from(*name), key);
        }
        if let Some(now) = self.clock {
            builder.clock(now);
        }
        Ok(Receiver::new(&builder.build_even_if_empty()?, &self.store))
    }
}

/// The keys that are trusted at a time, each with its peer's name.
pub(super) fn keys_of(peers: &[Peer], now: i64) -> Vec<(Name, PublicKey)> {
    peers.iter().flat_map(|peer| peer.keys_at(now).map(|key| (peer.name, key.clone()))).collect()
}

impl std::fmt::Debug for Home {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Home").field("name", self.name()).field("path", &self.path()).finish_non_exhaustive()
    }
}
