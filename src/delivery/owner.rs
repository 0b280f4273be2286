//! Which store a delivery folder belongs to. Any other would swallow that store's notices.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::publish::{read_regular, unavailable};
use crate::canonical::read;
use crate::error::{Error, Reason, Result};
use crate::files;
use crate::ledger::Identity;
use crate::store::Store;

/// The file in which a folder remembers its store. It holds no secret, and every receiver must read it.
const OWNER: &str = ".store";
const READABLE: u32 = 0o644;

#[derive(Serialize, Deserialize)]
struct Owner {
    #[serde(flatten)]
    identity: Identity,
    file: Option<PathBuf>,
}

/// Fails unless the folder is this store's. One that is nobody's becomes this store's.
pub(super) fn check_owner(folder: &Path, store: &Store) -> Result<()> {
    let owner = owner_of(folder)?;
    let service = match (store.service(), &owner) {
        (Err(error), Some(owner)) if error.reason() == Reason::StoreAbsent => {
            return Err(owner.refusal(folder));
        }
        (service, _) => service?,
    };
    let file = store.file().map(|file| file.to_string_lossy().into_owned().into());
    let ours = Owner { identity: store.identity(&service), file };
    if let Some(owner) = &owner {
        if owner.identity == ours.identity {
            return Ok(());
        }
        let is_restored = owner.identity.store_id == ours.identity.store_id && owner.file == ours.file;
        if !is_restored && !service.formerly.contains(&owner.identity) {
            return Err(owner.refusal(folder));
        }
    }

    let text = serde_json::json!(ours).to_string();
    let path = folder.join(OWNER);
    let written = files::stage(&path, text.as_bytes(), READABLE).and_then(|staged| match owner {
        Some(_predecessor) => files::replace(staged, &path),
        None => files::place(staged, &path),
    });
    match written {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => check_owner(folder, store),
        written => written.map_err(|cause| unavailable(folder, cause)),
    }
}

/// Makes a folder nobody's. If that fails, the next receive says whose it is.
pub(crate) fn disown(folder: &Path) {
    let _ = std::fs::remove_file(folder.join(OWNER));
}

pub(super) fn has_owner(folder: &Path) -> bool {
    folder.join(OWNER).symlink_metadata().is_ok()
}

fn owner_of(folder: &Path) -> Result<Option<Owner>> {
    let path = folder.join(OWNER);
    let bytes = match read_regular(&path) {
        Ok(file) => file.map(|(bytes, _)| bytes).unwrap_or_default(),
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        Err(cause) => return Err(unavailable(&path, cause)),
    };
    let unreadable = |_| unavailable(&path, "it should name the folder's store, and does not; remove it");
    read::options(&bytes).map(Some).map_err(unreadable)
}

impl Owner {
    fn refusal(&self, folder: &Path) -> Error {
        let place =
            self.file.as_ref().map_or("on PostgreSQL".into(), |file| format!("at {}", file.display()));
        Reason::OtherStore.because(format!(
            "{} is the folder of the store {place}; use that store or, to give the folder to another, remove {}",
            folder.display(),
            folder.join(OWNER).display()
        ))
    }
}
