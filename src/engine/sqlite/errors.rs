//! The SQLite engine's errors.

use std::path::Path;

use rusqlite::ErrorCode;

use crate::engine::errors::damaged;
use crate::error::{Error, Reason};

pub(super) fn locked() -> Error {
    Reason::StoreLocked.because("another writer is holding the store; try again")
}

pub(super) fn unavailable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Reason::StoreUnavailable.because(format!("{}: {cause}", path.display()))
}

#[doc(hidden)]
impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => locked(),
            // The last is SQLite's generic failure, which for our fixed statements means a lost table.
            None
            | Some(
                ErrorCode::DatabaseCorrupt
                | ErrorCode::NotADatabase
                | ErrorCode::ConstraintViolation
                | ErrorCode::Unknown,
            ) => damaged(error),
            Some(_) => Reason::StoreUnavailable.because(format!("the store cannot be used: {error}")),
        }
    }
}
