//! The private folder in which a store is built, and the clearing of those that dead processes left.
//!
//! A staging folder holds item text that no revocation reaches. Its process keeps a lock in it, which dies
//! with the process, and whoever next works beside it removes it.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{descriptors, files};

const PREFIX: &str = ".staged-store-";
const LOCK: &str = "lock";

/// Dropping it removes the folder.
pub(crate) struct StagingFolder {
    // Closed first, since NFS cannot remove a folder that has an open file.
    _lock: File,
    folder: TempDir,
}

impl StagingFolder {
    /// Makes one in `parent`, and clears away the abandoned ones there.
    pub fn within(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX).permissions(Permissions::from_mode(0o700));
        let folder = builder.tempdir_in(parent)?;
        let lock = open_lock(folder.path())?;
        lock.lock()?;
        let owner = folder.path().metadata()?.uid();
        for entry in descriptors::list(parent).into_iter().flatten().flatten() {
            // Neither a link nor another user's folder is ours to remove.
            if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
                && entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == owner)
            {
                // What cannot be removed now is no reason to fail, and is tried again next time.
                let _ = remove_if_abandoned(&entry.path());
            }
        }
        Ok(Self { _lock: lock, folder })
    }

    /// Where the store is built.
    pub fn store_path(&self) -> PathBuf {
        self.folder.path().join("store")
    }
}

/// The lock is on a file because NFS keeps a folder's lock to one machine.
fn open_lock(folder: &Path) -> io::Result<File> {
    descriptors::open(&folder.join(LOCK), File::options().write(true).create(true).mode(files::PRIVATE))
}

fn remove_if_abandoned(folder: &Path) -> io::Result<()> {
    // Work begins only under the lock, so a folder with none may be one that is about to be locked.
    if descriptors::list(folder)?.flatten().any(|entry| entry.file_name() != LOCK) {
        open_lock(folder)?.try_lock()?;
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}
