//! Deciding all that has been delivered to a folder, so that a read which follows can miss none of it.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::folder::{Listing, refused_folder};
use super::owner::check_owner;
use super::prune::is_spent;
use super::publish::{read_regular, unavailable};
use super::receive::{Drain, Fate};
use crate::context::{BondId, Tag};
use crate::engine::PATIENCE;
use crate::error::{Class, Error, Reason, Result};
use crate::ledger::Line;
use crate::objects::SignedObject;
use crate::receiver::{Acceptance, Arrival, Receiver};
use crate::store::Access;
use crate::{clock, descriptors, files};

const STRAY: &str = "stray";

/// A file that has changed within this many seconds may still be being written.
const SETTLING_SECONDS: i64 = 60;

/// How often a file is decided again when its refusal could not be recorded.
const UNRECORDED_ROUNDS: usize = 8;

/// What a folder came to.
#[derive(Default)]
pub(crate) struct Settled {
    pub accepted: usize,
    /// The files that stay until their time comes.
    pub early: usize,
}

impl Receiver {
    /// Decides every file that was in a folder when the call began, or fails.
    ///
    /// That includes the files that another process has claimed, and the refused ones that would now pass.
    pub(crate) fn settle(&self, folder: &Path) -> Result<Settled> {
        check_owner(folder, self.store())?;
        let drain = Drain { receiver: self, folder, source: folder, notification: None };
        let (mut settled, mut deadline) = (Settled::default(), None);
        let (mut staying, mut known_claims) = (HashSet::<OsString>::new(), HashSet::new());
        let (mut is_first_listing, mut unrecorded_rounds) = (true, 0);
        // A file is in the folder, in a claim or decided. So a listing with nothing new in it has missed none,
        // unless it is the first: a file can move into a new claim while a long listing is between the two.
        let staged = loop {
            let Listing { names, claims, staged, .. } = Listing::of(folder, OsStr::new(""), usize::MAX)?;
            let names: Vec<_> = names.into_iter().filter(|name| !staying.contains(name)).collect();
            let claims: Vec<_> =
                claims.into_iter().filter(|claim| known_claims.insert(claim.clone())).collect();
            if !std::mem::take(&mut is_first_listing) && names.is_empty() && claims.is_empty() {
                break staged;
            }
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Err(unavailable(folder, "what is in it could not all be decided and recorded"));
            }
            let mut has_unrecorded = false;
            for item in drain.in_dependency_order(names.iter())? {
                settled.accepted += usize::from(item.decision.is_some());
                match &item.error {
                    _ if item.fate != Fate::Left => continue,
                    Some(error) if is_undecided(error) => return Err(error.clone()),
                    Some(error) if must_be_recorded(error) => {
                        has_unrecorded = true;
                        continue;
                    }
                    Some(error) if error.detail("recorded").is_some() || item.awaits_another_object() => {}
                    Some(error) if error.reason() == Reason::NotYetValid => settled.early += 1,
                    Some(_) => move_aside(folder, &item.file),
                    None => {}
                }
                staying.insert(item.file);
            }
            if has_unrecorded {
                unrecorded_rounds += 1;
                self.wait_to_record(unrecorded_rounds)?;
            }
            for claim in claims {
                for file in files_in(&claim)? {
                    self.decide_unclaimed(&file)?;
                }
            }
            deadline.get_or_insert_with(|| Instant::now() + PATIENCE);
        };

        let refused =
            refused_folder(folder).map(|refused| files_in(&refused)).transpose()?.unwrap_or_default();
        for file in &refused {
            settled.accepted += usize::from(self.retry_refused(file)?);
        }
        // Whoever could forge such a notice could also remove the files that it names.
        let withdrawn: Vec<_> = refused.iter().filter_map(|file| notice_in(file)).collect();
        let now = self.verifier().now();
        for file in refused.into_iter().chain(staged).chain(staying.iter().map(|name| folder.join(name))) {
            if is_spent(&file, now) || self.holds_ended_text(&file, &withdrawn)? {
                remove(&file)?;
            }
        }
        Ok(settled)
    }

    /// Removes the files that wait or were refused, and that this receiver's keys have signed.
    ///
    /// Notices stay, for the day on which their signer is trusted again.
    pub(crate) fn discard_capsules(&self, folder: &Path) -> Result<()> {
        for file in
            [files_in(folder)?, refused_folder(folder).map_or(Ok(Vec::new()), |it| files_in(&it))?].concat()
        {
            if let Some(arrival) = arrival_of(&file)?
                && let Some(envelope) = arrival.object().ok().and_then(SignedObject::envelope)
                && self.verifier().authenticate(envelope, None).is_ok()
            {
                remove(&file)?;
            }
        }
        Ok(())
    }

    /// A refusal does not wait for the writers' lock, so this does. If that has not helped, the disk is at fault.
    fn wait_to_record(&self, rounds: usize) -> Result<()> {
        if rounds > UNRECORDED_ROUNDS {
            return Err(Reason::StoreUnavailable
                .because("what has arrived could not be recorded; check that the store's disk has room"));
        }
        self.store().write(Access::default(), |ledger| ledger.check_may_append()).map(drop)
    }

    /// Decides a file where it lies, unless it has gone. Deciding one twice is harmless.
    fn decide_unclaimed(&self, file: &Path) -> Result<Option<Acceptance>> {
        let mut rounds = 0;
        while let Some(arrival) = arrival_of(file)? {
            match self.decide_all(vec![arrival]).remove(0) {
                Acceptance::Undecided(error) if is_undecided(&error) => return Err(error),
                Acceptance::Refused(refused) if !refused.recorded && !refused.is_final() => rounds += 1,
                outcome => return Ok(Some(outcome)),
            }
            self.wait_to_record(rounds)?;
        }
        Ok(None)
    }

    /// Takes a refused file if it would now pass, and says whether it was accepted.
    fn retry_refused(&self, file: &Path) -> Result<bool> {
        let Some(arrival) = arrival_of(file)?.filter(|arrival| arrival.object().is_ok()) else {
            return Ok(false);
        };
        if let (arrival, false) = self.check_without_store(arrival) {
            return self.note_early(arrival).map(|()| false);
        }
        match self.decide_unclaimed(file)? {
            Some(Acceptance::Accepted(_)) => remove(file).map(|()| true),
            Some(Acceptance::Held(_)) => remove(file).map(|()| false),
            Some(Acceptance::Refused(refused)) if refused.is_final() => remove(file).map(|()| false),
            Some(Acceptance::Refused(_) | Acceptance::Undecided(_)) | None => Ok(false),
        }
    }

    /// Whether a file holds a capsule whose line has been closed, has had a later text, or is named by a refused notice.
    fn holds_ended_text(&self, file: &Path, withdrawn: &[Tag]) -> Result<bool> {
        let read = read_regular(file).ok().flatten();
        let Some(id) = read.and_then(|(bytes, _)| capsule_id(&bytes)) else { return Ok(false) };
        self.store().read(Access::default(), |ledger| {
            let has_ended = |line: Line| {
                line.mark.closed.is_some()
                    || line.mark.floor.is_some_and(|floor| line.position.revision < floor.revision)
            };
            Ok(withdrawn.contains(&id.tag()) || ledger.line_of(&id)?.is_some_and(has_ended))
        })
    }
}

/// Whether a file that failed like this may be a notice or an update that would have had its effect.
fn is_undecided(error: &Error) -> bool {
    error.class() == Class::Unknown
        && !matches!(error.reason(), Reason::NotDelivered | Reason::AttestationMissing)
}

/// Whether this is a refusal that is not in the store, and may have had to retire an older text.
fn must_be_recorded(error: &Error) -> bool {
    error.detail("recorded").is_some_and(|recorded| *recorded == false)
        && !matches!(error.reason(), Reason::Replay | Reason::Superseded | Reason::Revoked)
}

/// The id of a capsule, even if its publisher was killed half way through it. The id comes before the items.
fn capsule_id(bytes: &[u8]) -> Option<BondId> {
    if let Ok(object) = SignedObject::parse(bytes) {
        return object.envelope().map(|envelope| envelope.claims.bond_id);
    }
    let text = String::from_utf8_lossy(bytes);
    let mut words =
        text.split('"').skip_while(|word| *word != "capsule").skip_while(|word| *word != "bond_id");
    words.nth(2)?.parse().ok()
}

/// The line that a file withdraws, if it is a notice.
fn notice_in(file: &Path) -> Option<Tag> {
    match SignedObject::parse(&read_regular(file).ok()??.0).ok()? {
        SignedObject::Notice(notice) => Some(notice.body.line.tag()),
        _ => None,
    }
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = descriptors::list(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut files: Vec<_> = match entries {
        Ok(entries) => entries
            .iter()
            .filter(|it| it.file_type().is_ok_and(|kind| kind.is_file()))
            .map(fs::DirEntry::path)
            .collect(),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
        Err(cause) => return Err(unavailable(folder, cause)),
    };
    files.sort_unstable();
    Ok(files)
}

/// Reads a file, unless another process has dealt with it.
fn arrival_of(file: &Path) -> Result<Option<Arrival>> {
    match read_regular(file) {
        Ok(read) => Ok(read.map(|(bytes, _)| Arrival::new(&bytes, "receive"))),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(unavailable(file, cause)),
    }
}

fn remove(file: &Path) -> Result<()> {
    match fs::remove_file(file) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(unavailable(file, cause)),
        _ => Ok(()),
    }
}

/// Moves a file that is no signed object into `stray/`. If that fails it stays, and does no harm.
fn move_aside(folder: &Path, name: &OsStr) {
    let (file, stray) = (folder.join(name), folder.join(STRAY));
    if file.symlink_metadata().is_ok_and(|it| it.mtime().saturating_add(SETTLING_SECONDS) <= clock::now(None))
    {
        let _ = fs::create_dir(&stray);
        if stray.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            let _ = files::rename_unless_taken(&file, &stray.join(name));
        }
    }
}
