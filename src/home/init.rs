//! Making a home, and giving it a new key.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::card::Card;
use super::folder::{Folder, KEY, POLICY, SETTINGS, Settings, address_of, is_home};
use super::handle::Home;
use super::names::made_from;
use crate::canonical::Digest;
use crate::context::{BondId, Name};
use crate::delivery::disown;
use crate::engine::Location;
use crate::error::{Error, Reason, Result};
use crate::keys::PrivateKey;
use crate::store::{Access, Store};
use crate::{descriptors, files};

/// Options of [`Home::init`].
#[derive(Clone, derive_more::Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InitOptions {
    /// What its card calls it; the folder's name by default.
    pub name: Option<Name>,
    /// Its store: a SQLite file or a postgres:// URL. By default it is in the home.
    #[debug(skip)]
    #[schemars(extend("format" = "path"))]
    pub store: Option<PathBuf>,
    /// Where peers deliver: a folder, which becomes its inbox, or a URL. By default the inbox is in the home.
    #[schemars(extend("format" = "path"))]
    pub address: Option<String>,
}

impl Home {
    /// Makes a home in a new or empty folder: a key, a policy, a card, a store and an inbox.
    ///
    /// Doing it again changes nothing, except that it finishes a home or makes its inbox anew. A withdrawal
    /// may have been lost with the inbox, so what peers have shared is then erased until they renew it.
    pub fn init(folder: impl AsRef<Path>, options: &InitOptions) -> Result<Self> {
        Self::init_with(folder.as_ref(), options, |location| location)
    }

    /// [`Self::init`], where `locate` may add a password to the store's location, which is not kept.
    #[doc(hidden)]
    pub fn init_with(
        path: &Path,
        options: &InitOptions,
        locate: impl Fn(PathBuf) -> PathBuf,
    ) -> Result<Self> {
        let (store, address) =
            (location_of(options)?, options.address.as_deref().map(address_of).transpose()?);
        if !is_home(path) {
            begin(path, options.name, store.clone(), address.clone())?;
        }
        let folder = Folder::open(path)?;
        let Settings { name, .. } = folder.settings;
        // The key comes last, so a home that has one must have had its store too.
        let is_finished = folder.path.join(KEY).exists();
        if options.name.is_some_and(|given| given != name)
            || (store.is_some() && store != folder.settings.store)
            || (address.is_some() && address != folder.settings.address)
        {
            let cause =
                format_args!("this is a home already, with other settings; they are in its {SETTINGS}");
            return Err(Error::file(path, cause));
        }

        create_if_missing(&folder.path.join(".gitignore"), b"*\n")?;
        create_if_missing(
            &folder.path.join(POLICY),
            format!(include_str!("policy.yaml"), name = name).as_bytes(),
        )?;
        let inbox = folder.inbox();
        let made = if is_finished {
            Store::open(locate(folder.store()))
        } else {
            Store::create(locate(folder.store()))
        }
        .and_then(|store| if is_finished && folder.is_inbox_unmarked() { erase_held(&store) } else { Ok(()) })
        .and_then(|()| fs::create_dir_all(&inbox).map_err(|cause| Error::file(&inbox, cause)))
        .and_then(|()| if is_finished { Ok(()) } else { check_unused(&folder) })
        .and_then(|()| folder.mark_inbox());
        if let Err(error) = made {
            // A mistyped store or address must not be kept, or it could not be given again.
            if !is_finished {
                let _ = fs::remove_file(folder.path.join(SETTINGS));
            }
            return Err(error);
        }
        create_if_missing(&folder.path.join(KEY), PrivateKey::generate()?.to_pem().as_bytes())?;
        // An inbox inside a home that was copied or unpacked has come along, and is the copy's.
        if is_finished && inbox.starts_with(&folder.path) {
            disown(&inbox);
        }
        let home = Self::open_with(path, locate)?;
        home.take_inbox(&*home.current()?).map(|_| home)
    }

    /// Replaces this home's key, and gives the new one's fingerprint. Each peer must then trust the card again.
    ///
    /// Live shares go out again under the new key. The old one is kept until its last lease has ended.
    pub fn rotate_key(&self) -> Result<Digest> {
        let policy = self.policy()?;
        // Under the writers' lock, nothing is being signed with the key that goes.
        self.store.write(Access::default(), |ledger| {
            // A replica that still has the old key learns of it from the store.
            ledger.revoke_key(&self.key()?.public_key().fingerprint())?;
            self.folder.replace_key()
        })?;
        Card::refresh(&self.folder, &policy)?;
        self.renew_all()?;
        // A peer that is down gets it from a later sync, and `status` says so.
        self.deliver()?;
        Ok(self.key()?.public_key().fingerprint())
    }
}

/// A withdrawal may have been lost with the inbox. What is still shared comes back with its next renewal.
fn erase_held(store: &Store) -> Result<()> {
    let erased = store.write(Access::default(), |ledger| {
        ledger.changes.scrub = true;
        ledger.held_lines()?.iter().try_for_each(|held| ledger.erase_text(held))
    });
    erased.map(drop)
}

/// A home moves the files in its inbox aside, so it must not take a folder that holds somebody's own.
fn check_unused(folder: &Folder) -> Result<()> {
    let inbox = folder.inbox();
    let mut entries = descriptors::list(&inbox).map_err(|cause| Error::file(&inbox, cause))?.flatten();
    let has_files =
        entries.any(|it| it.path().is_file() && !it.file_name().as_encoded_bytes().starts_with(b"."));
    if has_files && folder.is_inbox_unmarked() {
        let cause = format!("{} holds other files; an inbox needs a new or empty folder", inbox.display());
        return Err(Reason::ArgumentInvalid.because(cause).about("address"));
    }
    Ok(())
}

fn location_of(options: &InitOptions) -> Result<Option<PathBuf>> {
    let absolute = |given: &PathBuf| Ok(Location::parse(given)?.file().unwrap_or(given).into());
    options.store.as_ref().map(absolute).transpose()
}

/// Makes the folder private, and writes its settings.
fn begin(path: &Path, name: Option<Name>, store: Option<PathBuf>, address: Option<String>) -> Result<()> {
    let unusable = |cause| Error::file(path, cause);
    let absolute = path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(unusable)?;
    if absolute.to_str().is_none() {
        return Err(Error::file(path, "its path is not UTF-8, so no card could name it"));
    }
    let Some(name) = name.or_else(|| made_from(&absolute.file_name()?.to_string_lossy())) else {
        return Err(
            Reason::ArgumentInvalid.because("no name can be made of this folder's; give the home one")
        );
    };
    fs::create_dir_all(path).map_err(unusable)?;
    // A project's folder must not get a .gitignore that hides all of it.
    let is_ours = |name: &str| {
        [POLICY, "inbox", "lost+found"].contains(&name)
            || ["store.db", ".staged-", ".lock-"].iter().any(|start| name.starts_with(start))
            || (name == ".gitignore" && fs::read(path.join(name)).is_ok_and(|text| text == b"*\n"))
    };
    let mut entries = descriptors::list(path).map_err(unusable)?.flatten();
    if !entries.all(|entry| is_ours(&entry.file_name().to_string_lossy())) && !is_home(path) {
        return Err(Error::file(path, "this folder holds other files; a home needs a new or empty one"));
    }
    fs::set_permissions(path, Permissions::from_mode(0o700)).map_err(unusable)?;
    let settings = serde_json::to_value(Settings { id: BondId::random()?, name, store, address })
        .map_err(|cause| Error::file(path, cause))?;
    create_if_missing(&path.join(SETTINGS), format!("{settings:#}\n").as_bytes())
}

/// Writes a file, unless it is there or another process gets there first.
fn create_if_missing(path: &Path, bytes: &[u8]) -> Result<()> {
    match files::create(path, bytes) {
        Err(_) if path.exists() => Ok(()),
        created => created,
    }
}
