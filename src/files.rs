//! Files that appear whole or not at all.

use std::fs::{File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// Readable by the owner alone.
pub(crate) const PRIVATE: u32 = 0o600;

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// How the name of a file starts while it is on its way to `path`.
pub(crate) fn staging_prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!(".staged-{}-", &name[..name.floor_char_boundary(200)])
}

/// A file beside `path`, under a name with a leading dot, removed when dropped.
pub(crate) fn stage(path: &Path, bytes: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let mut staged = tempfile::Builder::new()
        .prefix(&staging_prefix(path))
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder_of(path))?;
    staged.write_all(bytes)?;
    Ok(staged)
}

/// Syncs a staged file and gives it its name in one step, unless that name exists.
pub(crate) fn link(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    staged.as_file().sync_all()?;
    staged.into_temp_path().persist_noclobber(path)?;
    sync_folder(folder_of(path))
}

/// [`link`], in place of whatever has that name.
#[cfg(feature = "store")]
pub(crate) fn replace(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    staged.as_file().sync_all()?;
    staged.persist(path)?;
    sync_folder(folder_of(path))
}

pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Writes a new private file, and fails if the name is taken.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    create_with(path, |mut file| file.write_all(bytes).map_err(|cause| Error::file(path, cause)))
}

/// [`create`], with what `write` writes.
pub(crate) fn create_with<T>(path: &Path, write: impl FnOnce(&File) -> Result<T>) -> Result<T> {
    let unusable = |cause: io::Error| match cause.kind() {
        ErrorKind::AlreadyExists => taken(path),
        kind => Error::file(path, kind),
    };
    let staged = stage(path, b"", PRIVATE).map_err(unusable)?;
    let value = write(staged.as_file())?;
    link(staged, path).map(|()| value).map_err(unusable)
}

pub(crate) fn no_folder(folder: &Path) -> Error {
    Error::file(folder, "no such folder; make it first")
}

pub(crate) fn taken(path: &Path) -> Error {
    Error::file(path, "already exists, and is never overwritten")
}
