//! Placing an object in a folder, so that it appears whole or not at all.

use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::canonical::read::{MAX_OBJECT_BYTES, read_bounded};
use crate::context::BondId;
use crate::error::{Error, Progress, Reason, Result};
use crate::objects::{Notification, NotificationMetadata, SignedObject, check_fresh};
use crate::{clock, descriptors, files};

/// The receiver may be another user, so the folder's group can read. Nobody else can.
const PUBLISHED: u32 = 0o640;

/// Options of [`publish`].
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PublishOptions {
    /// The priority in the name; `normal` by default. A parcel's is sealed.
    pub priority: Option<String>,
    /// The sender's name, for the notification.
    pub from_agent: Option<String>,
    /// The time at which the object must be fresh; the system's by default.
    pub now: Option<i64>,
}

/// Puts a fresh signed object, byte for byte, into a folder under its surface name.
///
/// It needs no key and no store, and decides nothing. Publishing the same object twice is harmless.
pub fn publish(
    object: impl AsRef<[u8]>,
    folder: impl AsRef<Path>,
    options: &PublishOptions,
) -> Result<Notification> {
    let (bytes, folder) = (object.as_ref(), folder.as_ref());
    let object = SignedObject::parse(bytes)?;
    if let Some(line) = object.line().filter(|line| was_handed_off(folder, line)) {
        return Err(Reason::HandedOff.because(format!("line {line} was handed off from this folder; publish through the sender's store, which knows where to")));
    }
    place(&object, bytes, folder, options)
}

/// An empty file that says a line has left. It names no folder, as the receiver could rewrite that.
pub(super) fn handoff_marker(folder: &Path, line: &BondId) -> PathBuf {
    folder.join(format!(".handed-off-{}", line.tag()))
}

/// 0.1.0 named the marker after the line's first id.
fn was_handed_off(folder: &Path, line: &BondId) -> bool {
    handoff_marker(folder, line).exists() || folder.join(format!(".handed-off-{line}")).exists()
}

pub(super) fn place(
    object: &SignedObject,
    bytes: &[u8],
    folder: &Path,
    options: &PublishOptions,
) -> Result<Notification> {
    check_still_fresh(object, clock::now(options.now))?;
    let name = object.surface(options.priority.as_deref())?.name;
    let path = std::path::absolute(folder).map_err(|cause| Error::file(folder, cause))?.join(&name);
    match files::stage(&path, bytes, PUBLISHED).and_then(|staged| files::place(staged, &path)) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => match read_regular(&path) {
            Ok(Some((there, _)))
                if SignedObject::parse(&there).is_ok_and(|there| there.digest() == object.digest()) => {}
            // A receiver has just claimed it, whatever it was.
            Err(gone) if gone.kind() == ErrorKind::NotFound => return place(object, bytes, folder, options),
            _ => return Err(Error::file(&path, "holds something else, and is never overwritten")),
        },
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Err(files::no_folder(folder));
        }
        Err(cause) => return Err(unavailable(folder, cause.kind())),
        Ok(()) => {}
    }
    Ok(Notification {
        from_agent: options.from_agent.clone(),
        to_agent: object.envelope().map(|envelope| envelope.claims.audience.to_string()),
        poll_type: Some("PUSH".into()),
        metadata: NotificationMetadata {
            envelope_name: name,
            envelope_ref: Some(path.to_string_lossy().into_owned()),
            schema: Some(object.schema().into()),
            verification_state: Some(Progress::Referenced.to_string()),
        },
    })
}

pub(super) fn check_still_fresh(object: &SignedObject, now: i64) -> Result<()> {
    match object.lifetime() {
        (issued_at, Some(expires_at)) => check_fresh(issued_at, expires_at, now, 0),
        (_, None) => Ok(()),
    }
}

/// Reads a plain file. A link is not followed, and a pipe is not waited for.
pub(super) fn read_regular(path: &Path) -> std::io::Result<Option<(Vec<u8>, std::fs::Metadata)>> {
    let file = descriptors::open(
        path,
        File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK),
    )?;
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() > MAX_OBJECT_BYTES as u64 {
        return Ok(None);
    }
    Ok(Some((read_bounded(file, MAX_OBJECT_BYTES)?, metadata)))
}

pub(super) fn unavailable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Reason::FolderUnavailable.because(format!("{}: {cause}", path.display()))
}
