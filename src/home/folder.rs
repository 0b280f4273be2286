//! The files of a home.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::names::suggestion;
use crate::canonical::read;
use crate::context::{BondId, Name};
use crate::error::{Error, Reason, Result};
use crate::keys::PrivateKey;
use crate::{descriptors, files};

pub(super) const SETTINGS: &str = "home.json";
pub(super) const KEY: &str = "key.pem";
pub(super) const PUBLIC_KEY: &str = "key.pub.pem";
pub(super) const POLICY: &str = "policy.yaml";
pub(super) const CARD: &str = "card.json";
const OLD_KEYS: &str = "old-keys";

/// The file in an inbox that says whose it is. An empty mount point, or another home's inbox, lacks it.
const MARKER: &str = ".home";

const MAX_SMALL_FILE: usize = 64 << 10;

/// What `init` was told.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    pub id: BondId,
    pub name: Name,
    /// Where the store is, unless it is in the home. It may hold a password.
    pub store: Option<PathBuf>,
    /// Where peers deliver, unless it is the inbox in the home.
    pub address: Option<String>,
}

#[derive(Clone)]
pub(super) struct Folder {
    pub path: PathBuf,
    pub settings: Settings,
}

impl Folder {
    pub fn open(given: &Path) -> Result<Self> {
        let path = match given.canonicalize() {
            Ok(path) if is_home(&path) => path,
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                return Err(Error::file(given, cause));
            }
            _ => return Err(absent(given)),
        };
        let settings = read::load(&path.join(SETTINGS), MAX_SMALL_FILE, |bytes| read::options(&bytes))?;
        Ok(Self { path, settings })
    }

    pub fn store(&self) -> PathBuf {
        self.settings.store.clone().unwrap_or_else(|| self.path.join("store.db"))
    }

    pub fn inbox(&self) -> PathBuf {
        let folder = self.settings.address.as_deref().filter(|address| !is_url(address));
        folder.map_or_else(|| self.path.join("inbox"), Into::into)
    }

    pub fn address(&self) -> String {
        self.settings.address.clone().unwrap_or_else(|| self.inbox().to_string_lossy().into())
    }

    pub fn key(&self) -> Result<PrivateKey> {
        PrivateKey::load(self.path.join(KEY))
    }

    /// The keys that have been replaced and may still have a live lease, each with its file.
    pub fn old_keys(&self) -> Result<Vec<(PathBuf, PrivateKey)>> {
        let files = descriptors::list(&self.path.join(OLD_KEYS)).into_iter().flatten().flatten();
        let keys = files.filter(|file| !file.file_name().as_encoded_bytes().starts_with(b"."));
        keys.map(|file| file.path())
            .filter_map(|path| match PrivateKey::load(&path) {
                Err(_) if !path.exists() => None,
                key => Some(key.map(|key| (path, key))),
            })
            .collect()
    }

    /// Puts a new key in place of the present one, which joins the old keys.
    pub fn replace_key(&self) -> Result<()> {
        let (old, folder) = (self.key()?, self.path.join(OLD_KEYS));
        fs::create_dir_all(&folder).map_err(|cause| Error::file(&folder, cause))?;
        write(&folder.join(format!("{}.pem", old.public_key().fingerprint())), old.to_pem().as_bytes())?;
        write(&self.path.join(KEY), PrivateKey::generate()?.to_pem().as_bytes())
    }

    pub fn is_inbox_unmarked(&self) -> bool {
        self.inbox().join(MARKER).try_exists().is_ok_and(|exists| !exists)
    }

    /// Says in the inbox whose it is. Peers that run as other users must be able to read that.
    pub fn mark_inbox(&self) -> Result<()> {
        let marker = self.inbox().join(MARKER);
        let placed = files::stage(&marker, self.settings.id.as_str().as_bytes(), 0o644)
            .and_then(|staged| files::place(staged, &marker));
        match placed {
            Err(cause) if cause.kind() != ErrorKind::AlreadyExists => Err(Error::file(&marker, cause.kind())),
            _ => check_inbox(&self.inbox(), &self.settings.id, "give each home a folder of its own"),
        }
    }
}

pub(super) fn is_home(path: &Path) -> bool {
    path.join(SETTINGS).exists()
}

pub(super) fn is_url(address: &str) -> bool {
    address.contains("://")
}

/// An address as it is kept: a URL, or the absolute path of a folder.
pub(super) fn address_of(given: &str) -> Result<String> {
    let invalid = |cause: &str| Reason::ArgumentInvalid.because(cause).about("address");
    match given.split_once("://") {
        Some(("http" | "https", rest)) if !rest.is_empty() && !rest.contains('@') => Ok(given.into()),
        Some(_) => Err(invalid("expected a folder, or an http or https URL with no password")),
        None => match std::path::absolute(given) {
            Ok(path) => Ok(path.to_string_lossy().into()),
            Err(cause) => Err(invalid(&cause.to_string())),
        },
    }
}

/// Fails unless a folder is the inbox of the home with this id.
pub(super) fn check_inbox(inbox: &Path, home_id: &BondId, fix: &str) -> Result<()> {
    let marker = descriptors::open_to_read(&inbox.join(MARKER)).and_then(|file| read::read_bounded(file, 64));
    let cause = match marker {
        Ok(id) if id.trim_ascii() == home_id.as_str().as_bytes() => return Ok(()),
        Ok(_) => "it is another home's inbox".into(),
        Err(cause) if cause.kind() == ErrorKind::NotFound => "the inbox is not there".into(),
        Err(cause) => cause.to_string(),
    };
    Err(Reason::FolderUnavailable.because(format!("{}: {cause}; {fix}", inbox.display())))
}

/// Writes a private file whole, in place of any that has its name.
pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    files::stage(path, bytes, files::PRIVATE)
        .and_then(|staged| files::replace(staged, path))
        .map_err(|cause| Error::file(path, cause.kind()))
}

fn absent(given: &Path) -> Error {
    let beside = descriptors::list(files::folder_of(given)).into_iter().flatten().flatten().take(1000);
    let homes = beside.filter(|entry| is_home(&entry.path()));
    let mut names: Vec<_> = homes.map(|home| home.file_name().to_string_lossy().into_owned()).collect();
    names.sort_unstable();
    let advice = match names.is_empty() {
        true => "; `parabiont init` makes one".into(),
        false => suggestion(&given.file_name().unwrap_or_default().to_string_lossy(), &names),
    };
    Reason::HomeAbsent.because(Error::file(given, format_args!("this is no home{advice}")).message())
}
