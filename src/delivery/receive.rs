//! Draining a delivery folder. Nothing that could still be accepted is destroyed.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::folder::{Claim, Listing, REFUSED, refused_folder};
use super::owner::{check_owner, has_owner};
use super::publish::{read_regular, unavailable};
use crate::error::{Error, Reason, Result, visible, words};
use crate::objects::{Notification, ObjectType, SignedObject, Surface};
use crate::receiver::{Acceptance, Arrival, BATCH_BYTES, BATCH_OBJECTS, Decision, Demand, Receiver, Refused};
use crate::store::{Page, checked_limit};
use crate::{descriptors, files};

const DEFAULT_LIMIT: usize = 4096;

/// An object that is at most this many seconds early is left until its time comes.
const SLIGHTLY_EARLY: i64 = 300;

/// A waiting receiver looks at the folder this often. Unlike change notification, looking needs no
/// thread, and works on network and container mounts.
const LOOK_EVERY: Duration = Duration::from_millis(4);
const RETRY_LEFT_EVERY: Duration = Duration::from_millis(500);

words! {
    /// What became of a file.
    pub enum Fate {
        /// Its decision is committed: accepted, a replay, closed, or kept in triage.
        Removed = "removed",
        /// It was refused for a reason that may pass, and is in `refused/`.
        SetAside = "set-aside",
        /// It is where it was: undecided, slightly early, or no signed object.
        Left = "left",
    }
}

/// Options of [`Receiver::receive`].
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReceiveOptions {
    /// Read `refused/` instead, as after a key or policy has been rolled out.
    pub retry: bool,
    /// If nothing can be decided, wait this many milliseconds for something that can.
    pub wait_ms: u64,
    /// Take only the object that this announces, by its name in this folder.
    pub notification: Option<Notification>,
    /// The `next` of the page before.
    pub after: Option<String>,
    /// How many files to look at: 4,096 by default, 10,000 at most.
    pub limit: Option<usize>,
}

/// One file of a folder, with either its decision or its error.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Handled {
    /// The file's name, with invisible characters made visible.
    pub name: String,
    /// What became of the file.
    pub fate: Fate,
    /// The decision that took it.
    pub decision: Option<Decision>,
    /// Why it was not taken.
    pub error: Option<Error>,
    #[serde(skip)]
    pub(super) file: OsString,
}

impl Handled {
    fn new(file: &OsStr, fate: Fate, result: Result<Decision>) -> Self {
        let name = visible(&file.to_string_lossy()).into_owned();
        Self { name, fate, error: result.as_ref().err().cloned(), decision: result.ok(), file: file.into() }
    }

    pub(super) fn awaits_another_object(&self) -> bool {
        self.error.as_ref().is_some_and(|error| {
            matches!(error.reason(), Reason::AttestationMissing | Reason::RelationshipAbsent)
        })
    }
}

/// One pass over some of a folder's files.
pub(super) struct Drain<'a> {
    pub receiver: &'a Receiver,
    pub folder: &'a Path,
    /// The folder itself or, on a retry, its `refused/`.
    pub source: &'a Path,
    pub notification: Option<&'a Notification>,
}

impl Receiver {
    /// Decides the files of a delivery folder, in the order of their names.
    ///
    /// A folder belongs to the first store that it is received into.
    ///
    /// Links, pipes, subfolders and an uploader's temporary names are left alone. Receivers on one store
    /// can share a folder, and a kill at any point neither loses nor doubles a bond.
    pub fn receive(&self, folder: impl AsRef<Path>, options: &ReceiveOptions) -> Result<Page<Handled>> {
        let (folder, limit) = (folder.as_ref(), checked_limit(options.limit, DEFAULT_LIMIT)?);
        let source = if options.retry { refused_folder(folder) } else { Some(folder.into()) };
        let Some(source) = source else {
            return Listing::of(folder, OsStr::new(""), 1).map(|_| Page { items: Vec::new(), next: None });
        };
        let drain =
            Drain { receiver: self, folder, source: &source, notification: options.notification.as_ref() };
        if let Some(notification) = drain.notification {
            return Ok(Page { items: drain.announced(notification)?, next: None });
        }

        let after = cursor(options.after.as_deref())?;
        let (started, wait) = (Instant::now(), Duration::from_millis(options.wait_ms));
        loop {
            let Listing { names, more, .. } = Listing::of(&source, &after, limit)?;
            let items = drain.in_dependency_order(names.iter())?;
            let next = names.last().filter(|_| more).map(|last| hex::encode(last.as_encoded_bytes()));
            if more || items.iter().any(|item| item.fate != Fate::Left) || started.elapsed() >= wait {
                return Ok(Page { items, next });
            }
            wait_for_news(
                &source,
                &after,
                &names,
                wait.saturating_sub(started.elapsed()).min(RETRY_LEFT_EVERY),
            )?;
        }
    }
}

/// Cursors are names in hex, since a name need not be text.
fn cursor(after: Option<&str>) -> Result<OsString> {
    let name = hex::decode(after.unwrap_or_default())
        .map_err(|_| Reason::ArgumentInvalid.because("after: expected the `next` of an earlier page"))?;
    Ok(std::os::unix::ffi::OsStringExt::from_vec(name))
}

fn wait_for_news(folder: &Path, after: &OsStr, seen: &BTreeSet<OsString>, at_most: Duration) -> Result<()> {
    let started = Instant::now();
    while started.elapsed() < at_most {
        let looked = Instant::now();
        if !Listing::of(folder, after, seen.len() + 1)?.names.is_subset(seen) {
            break;
        }
        // A folder full of things that stay is looked at less often.
        std::thread::sleep(LOOK_EVERY.max(looked.elapsed() * 20).min(at_most));
    }
    Ok(())
}

impl Drain<'_> {
    fn announced(&self, notification: &Notification) -> Result<Vec<Handled>> {
        // A surface name has no separator, so it cannot lead out of the folder.
        let name = Surface::parse(&notification.metadata.envelope_name)?.name;
        Listing::of(self.source, OsStr::new(""), 1)?;
        let items = self.files([OsString::from(&name)].iter())?;
        if !items.is_empty() {
            return Ok(items);
        }
        let staging = files::staging_prefix(Path::new(&name));
        let mut entries =
            descriptors::list(self.source).map_err(|cause| unavailable(self.source, cause))?.flatten();
        Err(if entries.any(|entry| entry.file_name().to_string_lossy().starts_with(&staging)) {
            Reason::NotPublished.because(format!("{name} is still being written; try again"))
        } else {
            Reason::ObjectAbsent
                .because(format!("this folder holds no {name}; it may have been received already"))
        })
    }

    /// Goes over the files, and again over those that waited for a relationship or attestation among them.
    pub fn in_dependency_order<'n>(&self, names: impl Iterator<Item = &'n OsString>) -> Result<Vec<Handled>> {
        let (mut done, mut latest) = (Vec::new(), self.files(names)?);
        let unblocks = |decision: &Decision| {
            matches!(decision.object_type, ObjectType::Relationship | ObjectType::Attestation)
        };
        while latest.iter().any(|item| item.decision.as_ref().is_some_and(unblocks)) {
            let waiting: Vec<_> =
                latest.extract_if(.., |item| item.awaits_another_object()).map(|item| item.file).collect();
            done.append(&mut latest);
            latest = self.files(waiting.iter())?;
        }
        done.append(&mut latest);
        done.sort_unstable_by(|a, b| a.file.cmp(&b.file));
        Ok(done)
    }

    fn files<'n>(&self, names: impl Iterator<Item = &'n OsString>) -> Result<Vec<Handled>> {
        match self.check_store() {
            Err(error) if error.reason() == Reason::OtherStore => return Err(error),
            // The fault may pass, so a watcher goes on.
            Err(error) => {
                return Ok(names.map(|name| Handled::new(name, Fate::Left, Err(error.clone()))).collect());
            }
            Ok(()) => {}
        }
        let (mut names, mut handled) = (names.peekable(), Vec::new());
        while names.peek().is_some() {
            let (mut claim, mut claimed_names, mut arrivals, mut size) = (None, Vec::new(), Vec::new(), 0);
            while claimed_names.len() < BATCH_OBJECTS
                && size < BATCH_BYTES
                && let Some(name) = names.next()
            {
                match self.claim(name, &mut claim) {
                    Ok(Some(arrival)) => {
                        size += arrival.size;
                        claimed_names.push(name);
                        arrivals.push(arrival);
                    }
                    Ok(None) => {}
                    Err(error) => handled.push(Handled::new(name, Fate::Left, Err(error))),
                }
            }
            if let Some(claim) = claim {
                for (name, outcome) in claimed_names.into_iter().zip(self.receiver.decide_all(arrivals)) {
                    let fate = self.dispose(&claim, name, &outcome);
                    handled.push(Handled::new(name, fate, outcome.into_result()));
                }
                self.receiver.store().report(handled.len() as u64);
            }
        }
        Ok(handled)
    }

    /// Makes the store if all of the folder calls for one, and checks that the folder is that store's.
    fn check_store(&self) -> Result<()> {
        let store = self.receiver.store();
        if store.awaits_demand() && !has_owner(self.folder) {
            let mut demand = Demand::default();
            for name in Listing::of(self.source, OsStr::new(""), usize::MAX)?.names {
                if let Ok(Some((bytes, _))) = read_regular(&self.source.join(name)) {
                    demand.add(self.receiver, &Arrival::new(&bytes, "receive"));
                }
            }
            if demand.is_for_a_new_store() {
                store.make_if_on_demand()?;
            }
        }
        check_owner(self.folder, store)
    }

    /// Reads a file and, if it is ready for a decision, claims it. One that is gone is nobody's fault.
    fn claim(&self, name: &OsStr, claim: &mut Option<Claim>) -> Result<Option<Arrival>> {
        let path = self.source.join(name);
        let (bytes, metadata) = match read_regular(&path) {
            Ok(Some(file)) => file,
            Ok(None) => return Err(Reason::TooLarge.because("this is not a plain file of at most 64 MiB")),
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            Err(cause) => return Err(unavailable(&path, cause)),
        };
        let arrival = Arrival::new(&bytes, "receive")
            .announced(Some(name.to_string_lossy().into_owned()), self.notification);
        let verifier = self.receiver.verifier();
        match arrival.object().map(SignedObject::lifetime) {
            Err(error) if !SignedObject::is_attempted(&bytes) => return Err(error),
            Ok((issued_at, Some(_))) if issued_at.saturating_sub(verifier.now()) <= SLIGHTLY_EARLY => {
                if let Err(early) = verifier.check_fresh(issued_at, i64::MAX, verifier.now()) {
                    return self.receiver.note_early(arrival).and(Err(early));
                }
            }
            _ => {}
        }
        let claim = match claim {
            Some(claim) => claim,
            None => claim.insert(Claim::new(self.source)?),
        };
        Ok(claim.acquire(name, &metadata)?.then_some(arrival))
    }

    /// Acts on a decision. A file that is neither removed nor moved goes back when the claim ends.
    fn dispose(&self, claim: &Claim, name: &OsStr, outcome: &Acceptance) -> Fate {
        let remove = || claim.remove(name).ok().map(|()| Fate::Removed);
        let disposed = match outcome {
            Acceptance::Undecided(_) | Acceptance::Refused(Refused { recorded: false, .. }) => None,
            Acceptance::Accepted(_) | Acceptance::Held(_) => remove(),
            Acceptance::Refused(refused) if refused.is_final() => remove(),
            Acceptance::Refused(_) => {
                let _ = fs::create_dir(self.folder.join(REFUSED));
                refused_folder(self.folder)
                    .and_then(|refused| claim.release(name, &refused).ok())
                    .map(|()| Fate::SetAside)
            }
        };
        disposed.unwrap_or(Fate::Left)
    }
}
