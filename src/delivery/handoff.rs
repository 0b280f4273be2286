//! Handoff windows (CEP 11.1): moving an unclaimed object to a second folder.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::folder::{Claim, Listing, is_delivered};
use super::publish::{PublishOptions, check_still_fresh, handoff_marker, place, read_regular, unavailable};
use super::route::reroute;
use crate::context::Name;
use crate::error::{Error, Reason, Result, words};
use crate::ledger::{Fact, Window, WindowState};
use crate::objects::{Notification, ObjectType, SignedObject, Surface};
use crate::store::{Access, Store};
use crate::{descriptors, files};

/// A published object, and where it goes if nobody claims it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HandoffOptions {
    /// The folder that it was published to.
    #[schemars(extend("format" = "path"))]
    pub folder: PathBuf,
    /// Its name there: the notification's `envelope_name`.
    pub name: String,
    /// How long it may wait, from the first call. Allow for the slowest receiver that is still well.
    pub window_seconds: u32,
    /// The second folder. Without one a window would only be an expiry.
    #[schemars(extend("format" = "path"))]
    pub to: PathBuf,
    /// What carries over, for the record, such as `content` and `lease`. Admission never does.
    pub preserved: Vec<Name>,
}

words! {
    /// Where a handoff stands.
    pub enum HandoffState {
        /// The window is still open; call again when it lapses.
        Waiting = "waiting",
        /// The object has been claimed from the first folder.
        Claimed = "claimed",
        /// It was found unclaimed after the window, and is in the second folder.
        Moved = "moved",
    }
}

/// The result of one look at a handoff window.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Handoff {
    /// Where it stands.
    pub state: HandoffState,
    /// When the window lapses, in Unix seconds.
    pub lapses_at: i64,
    /// The notification for the second folder, from the call that moved the object.
    pub notification: Option<Notification>,
}

struct Found {
    object: SignedObject,
    bytes: Vec<u8>,
    metadata: Metadata,
}

impl Store {
    /// Opens a handoff window on the first call, and acts on it on any call after it has lapsed.
    pub fn hand_off(&self, options: &HandoffOptions) -> Result<Handoff> {
        let (from, to, name) =
            (folder_name(&options.folder)?, folder_name(&options.to)?, Surface::parse(&options.name)?.name);
        if from == to || !(1..=16).contains(&options.preserved.len()) {
            return Err(Reason::ArgumentInvalid
                .because("a handoff needs a second folder, and a list of 1 to 16 things that it preserves"));
        }
        Listing::of(&options.folder, OsStr::new(""), 1)?;
        let found = find(&options.folder.join(&name))?;
        if found.as_ref().is_some_and(|found| found.object.object_type() == ObjectType::Notice) {
            return Err(Reason::ArgumentInvalid
                .because("a notice must stay where the line went; publish it to the second folder as well"));
        }
        let (window, fell_back) = self
            .write(Access::default(), |ledger| match ledger.window(&name)? {
                Some(WindowState::FellBack(window)) if window.from == from => Ok((window, true)),
                Some(WindowState::Open(window)) if window.from == from && window.to == to => {
                    Ok((window, false))
                }
                _ => {
                    let bond_id = found.as_ref().and_then(|found| found.object.bond_id());
                    let lapses_at = ledger.now.saturating_add(options.window_seconds.into());
                    let preserved = options.preserved.iter().map(Name::to_string).collect();
                    let window = Window { name, bond_id, from, to, lapses_at, preserved };
                    ledger.append(Fact::WindowOpened(window.clone())).map(|_| (window, false))
                }
            })?
            .value;

        let report = |state, notification| Ok(Handoff { state, lapses_at: window.lapses_at, notification });
        if found.is_some() && !fell_back && self.now() < window.lapses_at {
            return report(HandoffState::Waiting, None);
        }
        match found.map(|found| self.fall_back(&window, &found)).transpose()?.flatten() {
            Some(notification) => report(HandoffState::Moved, Some(notification)),
            None if fell_back => report(HandoffState::Moved, None),
            None => {
                self.write(Access::default(), |ledger| ledger.append(probed(&window, false)).map(drop))?;
                report(HandoffState::Claimed, None)
            }
        }
    }

    /// Moves the object, unless a receiver claims it first. The claim is the probe.
    fn fall_back(&self, window: &Window, found: &Found) -> Result<Option<Notification>> {
        let (from, to, name) = (Path::new(&window.from), Path::new(&window.to), OsStr::new(&window.name));
        check_still_fresh(&found.object, self.now())?;
        let claim = Claim::new(from)?;
        if !claim.acquire(name, &found.metadata)? {
            return Ok(None);
        }
        // The route is on record before the object can be read anywhere along it.
        self.write(Access::default(), |ledger| {
            ledger.append(probed(window, true))?;
            ledger.append(Fact::FellBack { window: window.clone(), cause: "window-lapsed".into() })?;
            reroute(ledger, window, &found.object)
        })?;
        let copy = |found: &Found, name: &str| {
            let priority = Surface::parse(name).ok().map(|surface| surface.parts.priority);
            place(
                &found.object,
                &found.bytes,
                to,
                &PublishOptions { priority, now: Some(self.now()), ..PublishOptions::default() },
            )
        };
        if let Some(line) = found.object.line() {
            let marker = handoff_marker(from, &line);
            if marker.symlink_metadata().is_err() {
                files::create(&marker, b"")?;
            }
            // Notices and renewals that wait beside it go too, and first.
            for entry in descriptors::list(from).map_err(|cause| unavailable(from, cause))?.flatten() {
                if let Some(name) = entry.file_name().to_str().filter(|name| is_delivered(name.as_ref()))
                    && let Ok(Some(follower)) = find(&entry.path())
                    && follower.object.line().is_some_and(|theirs| theirs.tag() == line.tag())
                    && check_still_fresh(&follower.object, self.now()).is_ok()
                {
                    copy(&follower, name)?;
                }
            }
        }
        let notification = copy(found, &window.name)?;
        claim.remove(name).map_err(|cause| unavailable(from, cause))?;
        Ok(Some(notification))
    }
}

fn probed(window: &Window, unclaimed: bool) -> Fact {
    Fact::WindowProbed { name: window.name.clone(), bond_id: window.bond_id, unclaimed }
}

fn find(path: &Path) -> Result<Option<Found>> {
    match read_regular(path) {
        Ok(Some((bytes, metadata))) => {
            Ok(Some(Found { object: SignedObject::parse(&bytes)?, bytes, metadata }))
        }
        Ok(None) => Err(Error::file(path, "is not a published object")),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(unavailable(path, cause)),
    }
}

/// A folder as the history names it.
fn folder_name(folder: &Path) -> Result<String> {
    let path =
        folder.canonicalize().ok().filter(|path| path.is_dir()).ok_or_else(|| files::no_folder(folder))?;
    path.into_os_string()
        .into_string()
        .map_err(|_| Error::file(folder, "a handoff folder's path must be UTF-8"))
}
