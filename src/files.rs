//! Files that appear whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::descriptors;
use crate::error::{Error, Result};

/// Readable by the owner alone.
pub(crate) const PRIVATE: u32 = 0o600;

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// How the name of a file starts while it is on its way to `path`.
pub(crate) fn staging_prefix(path: &Path) -> String {
    format!(".staged-{}-", short_name(path))
}

fn short_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name[..name.floor_char_boundary(200)].to_owned()
}

/// A file beside `path`, under a name with a leading dot, removed when dropped.
pub(crate) fn stage(path: &Path, bytes: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    descriptors::reserve_standard();
    let mut staged = tempfile::Builder::new()
        .prefix(&staging_prefix(path))
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder_of(path))?;
    staged.write_all(bytes)?;
    Ok(staged)
}

/// Syncs a staged file and gives it its name in one step, unless that name exists.
pub(crate) fn place(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    staged.as_file().sync_all()?;
    let staged = staged.into_temp_path();
    rename_unless_taken(&staged, path)?;
    staged.keep()?;
    sync_folder(folder_of(path))
}

/// [`place`], in place of whatever has that name.
#[cfg(feature = "store")]
pub(crate) fn replace(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    staged.as_file().sync_all()?;
    staged.persist(path)?;
    sync_folder(folder_of(path))
}

/// Fails with `AlreadyExists` if `to` is there.
///
/// Many NFS, 9p and FUSE mounts have neither hard links nor `RENAME_NOREPLACE`, but all can lock a file and
/// rename one. So whoever wants a name first locks a file beside it, which lasts only as long as the lock.
pub(crate) fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<()> {
    let lock_path = folder_of(to).join(format!(".lock-{}", short_name(to)));
    let lock = lock_file(&lock_path)?;
    let renamed = match to.symlink_metadata() {
        Ok(_) => Err(ErrorKind::AlreadyExists.into()),
        Err(cause) if cause.kind() == ErrorKind::NotFound => fs::rename(from, to),
        Err(cause) => Err(cause),
    };
    let _ = fs::remove_file(&lock_path);
    // Closing would leave it locked for as long as a forked child kept its copy.
    let _ = lock.unlock();
    renamed
}

fn lock_file(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).custom_flags(libc::O_NOFOLLOW);
    loop {
        let file = match descriptors::open(path, options.clone().create_new(true)) {
            // Other users share a delivery folder. A mount without modes lets them in anyway.
            Ok(file) => {
                let _ = file.set_permissions(Permissions::from_mode(0o666));
                file
            }
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => match descriptors::open(path, &options)
            {
                Err(cause) if cause.kind() == ErrorKind::NotFound => continue,
                opened => opened?,
            },
            Err(cause) => return Err(cause),
        };
        file.lock()?;
        // Its last holder may have removed it while we waited.
        let locked = file.metadata().map(|file| file.ino());
        if path.symlink_metadata().is_ok_and(|named| locked.is_ok_and(|locked| locked == named.ino())) {
            return Ok(file);
        }
    }
}

pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    match descriptors::open_to_read(folder)?.sync_all() {
        // This is how a mount says that its folders have nothing to sync.
        Err(cause) if cause.kind() == ErrorKind::InvalidInput => Ok(()),
        synced => synced,
    }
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
    place(staged, path).map(|()| value).map_err(unusable)
}

pub(crate) fn no_folder(folder: &Path) -> Error {
    Error::file(folder, "no such folder; make it first")
}

pub(crate) fn taken(path: &Path) -> Error {
    Error::file(path, "already exists, and is never overwritten")
}
