//! The names of the files that go with a database.

use std::path::Path;

/// One of the files that go with a database, such as its `-wal`.
pub(super) fn companion(path: &Path, suffix: &str) -> std::path::PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
