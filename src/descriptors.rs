//! Opening files so that none becomes standard input, output or error.
//!
//! A host may run with those closed. A file of ours that took the number would get the host's next log line.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::path::Path;

/// Fills whichever of descriptors 0 to 2 are free, for good. Call it before anything is opened.
///
/// Moving a file off a low number afterwards would be too late for another thread's write. The fillers are
/// read-only and close on `exec`, so the host's writes still fail and its children notice nothing.
pub(crate) fn reserve_standard() {
    while let Ok(filler) = File::open("/dev/null")
        && filler.as_raw_fd() <= libc::STDERR_FILENO
    {
        let _ = filler.into_raw_fd();
    }
}

pub(crate) fn open(path: &Path, options: &OpenOptions) -> io::Result<File> {
    reserve_standard();
    options.open(path)
}

pub(crate) fn open_to_read(path: &Path) -> io::Result<File> {
    open(path, File::options().read(true))
}

#[cfg(feature = "store")]
pub(crate) fn list(folder: &Path) -> io::Result<std::fs::ReadDir> {
    reserve_standard();
    folder.read_dir()
}
