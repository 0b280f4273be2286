//! Clearing a delivery folder's `refused/` of what can never be accepted.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::folder::{Listing, refused_folder};
use super::publish::{read_regular, unavailable};
use crate::error::Result;
use crate::objects::SignedObject;
use crate::store::{PruneOptions, Store};
use crate::{descriptors, files};

/// How many seconds a file is kept for a person to look at. No lease is this long.
const KEPT_FOR: i64 = 7 * 24 * 3600;

impl Store {
    /// Clears a delivery folder's `refused/` of expired objects and week-old junk, and counts them.
    ///
    /// Notices and other objects that never expire stay, since a later key or policy may let them in.
    pub fn prune_folder(&self, folder: impl AsRef<Path>) -> Result<u64> {
        self.prune_folder_with(folder, &PruneOptions::default())
    }

    /// [`Self::prune_folder`], with options.
    pub fn prune_folder_with(&self, folder: impl AsRef<Path>, options: &PruneOptions) -> Result<u64> {
        let (folder, now) = (folder.as_ref(), self.time_for_pruning(options)?);
        Listing::of(folder, OsStr::new(""), 1)?;
        let Some(refused) = refused_folder(folder) else { return Ok(0) };
        let mut removed = 0;
        for entry in descriptors::list(&refused).map_err(|cause| unavailable(&refused, cause))?.flatten() {
            if is_spent(&entry.path(), now) && (options.dry_run || fs::remove_file(entry.path()).is_ok()) {
                removed += 1;
            }
        }
        files::sync_folder(&refused).map_err(|cause| unavailable(&refused, cause))?;
        Ok(removed)
    }
}

pub(super) fn is_spent(path: &Path, now: i64) -> bool {
    let Ok(Some((bytes, file))) = read_regular(path) else { return false };
    let is_old = file.mtime().saturating_add(KEPT_FOR) <= now;
    match SignedObject::parse(&bytes).map(|object| object.lifetime()) {
        // An archive can give a file any age, so that alone must not cost a capsule that is live, or soon will be.
        Ok((_, Some(expires_at))) => {
            expires_at <= now || (is_old && expires_at > now.saturating_add(KEPT_FOR))
        }
        Ok((_, None)) => false,
        Err(_) => is_old,
    }
}
