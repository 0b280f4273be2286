//! Listing a delivery folder, and claiming its files.
//!
//! A claim is one rename into a hidden subfolder that its process keeps locked. The lock dies with
//! the process, and whoever then finds the subfolder puts its files back.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::publish::{read_regular, unavailable};
use crate::error::Result;
use crate::{descriptors, files, keys};

const CLAIM_PREFIX: &str = ".claim-";
pub(super) const REFUSED: &str = "refused";

/// How uploaders end the name of a file that they are still writing, and will then rename.
const UPLOADING: [&str; 10] = [
    ".filepart",
    ".part",
    ".partial",
    ".tmp",
    ".temp",
    ".crdownload",
    ".download",
    ".uploading",
    ".!sync",
    "._copying_",
];

/// Whether a file of this name has arrived, and is not somebody's work in progress.
pub(super) fn is_delivered(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    !name.starts_with('.') && !UPLOADING.iter().any(|ending| name.ends_with(ending))
}

pub(super) struct Listing {
    /// The first published files after the cursor, in the order of their names and so of time.
    pub names: BTreeSet<OsString>,
    pub more: bool,
    /// The subfolders of the claims that running processes hold.
    pub claims: Vec<PathBuf>,
    /// The files that a publisher is writing, or was when it was killed.
    pub staged: Vec<PathBuf>,
}

impl Listing {
    /// Lists a folder, after putting back what dead processes had claimed from it.
    pub fn of(folder: &Path, after: &OsStr, limit: usize) -> Result<Self> {
        let listed = Self::read(folder, after, limit).and_then(|listing| {
            let recovered = listing.claims.iter().filter_map(|claim| Claim::adopt(folder, claim)).count();
            if recovered > 0 { Self::read(folder, after, limit) } else { Ok(listing) }
        });
        listed.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => files::no_folder(folder),
            _ => unavailable(folder, cause),
        })
    }

    fn read(folder: &Path, after: &OsStr, limit: usize) -> io::Result<Self> {
        let mut listing =
            Self { names: BTreeSet::new(), more: false, claims: Vec::new(), staged: Vec::new() };
        for entry in descriptors::list(folder)? {
            let entry = entry?;
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            if kind.is_dir() && name.as_encoded_bytes().starts_with(CLAIM_PREFIX.as_bytes()) {
                listing.claims.push(entry.path());
            } else if kind.is_file() && name.as_encoded_bytes().starts_with(b".staged-") {
                listing.staged.push(entry.path());
            } else if kind.is_file() && is_delivered(&name) && *name > *after {
                listing.names.insert(name);
                if listing.names.len() > limit {
                    listing.names.pop_last();
                    listing.more = true;
                }
            }
        }
        Ok(listing)
    }
}

/// The files that this process has taken from a folder. Dropping it puts back any that remain.
pub(super) struct Claim {
    folder: PathBuf,
    path: PathBuf,
    _lock: File,
}

impl Claim {
    pub fn new(folder: &Path) -> Result<Self> {
        let token = hex::encode(keys::random::<8>()?);
        let (staged, path) =
            (folder.join(format!(".staged-{token}")), folder.join(format!("{CLAIM_PREFIX}{token}")));
        // It takes its name only once it is locked, so that nobody takes it for a dead one.
        let made = fs::create_dir(&staged).and_then(|()| {
            let lock = descriptors::open_to_read(&staged)?;
            lock.lock()?;
            fs::rename(&staged, &path).map(|()| lock)
        });
        Ok(Self { folder: folder.into(), path, _lock: made.map_err(|cause| unavailable(folder, cause))? })
    }

    fn adopt(folder: &Path, path: &Path) -> Option<Self> {
        let lock = descriptors::open_to_read(path).ok().filter(|lock| lock.try_lock().is_ok())?;
        Some(Self { folder: folder.into(), path: path.into(), _lock: lock })
    }

    /// Takes the file that was read as `seen`. Says no if another receiver was first, or it changed.
    pub fn acquire(&self, name: &OsStr, seen: &Metadata) -> Result<bool> {
        let (from, claimed) = (self.folder.join(name), self.path.join(name));
        match fs::rename(&from, &claimed) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(false),
            Err(cause) => Err(unavailable(&from, cause)),
            Ok(()) => Ok(claimed
                .symlink_metadata()
                .is_ok_and(|file| (file.ino(), file.len()) == (seen.ino(), seen.len()))),
        }
    }

    pub fn remove(&self, name: &OsStr) -> io::Result<()> {
        fs::remove_file(self.path.join(name))
    }

    /// Moves a claimed file into `folder`, overwriting nothing.
    pub fn release(&self, name: &OsStr, folder: &Path) -> io::Result<()> {
        let (from, mut to) = (self.path.join(name), folder.join(name));
        loop {
            match files::rename_unless_taken(&from, &to) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                moved => return moved,
            }
            let bytes = |path| Ok::<_, io::Error>(read_regular(path)?.map(|(bytes, _)| bytes));
            if bytes(&from)?.is_some_and(|ours| bytes(&to).is_ok_and(|theirs| theirs == Some(ours))) {
                return self.remove(name);
            }
            let token = hex::encode(keys::random::<4>().map_err(io::Error::other)?);
            to.set_file_name(format!("{:.60}~{token}", name.to_string_lossy()));
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // What cannot be put back now stays here, for the next listing to find.
        for entry in descriptors::list(&self.path).into_iter().flatten().flatten() {
            let _ = self.release(&entry.file_name(), &self.folder);
        }
        let _ = fs::remove_dir(&self.path);
    }
}

/// The folder's `refused/`, if it is a real subfolder and not a link out of it.
pub(super) fn refused_folder(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(REFUSED)).filter(|refused| refused.symlink_metadata().is_ok_and(|file| file.is_dir()))
}

/// Fails unless this process could publish to a folder now.
pub(crate) fn check_writable(folder: &Path) -> Result<()> {
    files::stage(&folder.join("probe"), b"", files::PRIVATE)
        .map(drop)
        .map_err(|cause| unavailable(folder, cause.kind()))
}
