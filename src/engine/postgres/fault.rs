//! How talking to the server can fail, and what each failure is to the caller.

use std::error::Error as _;
use std::io;

use tokio_postgres::error::{DbError, Severity, SqlState};

use crate::engine::errors::damaged;
use crate::error::{Error, Reason};

#[derive(Clone)]
pub(super) enum Fault {
    /// The server did not answer in time.
    Silent,
    /// The connection broke, could not be made, or does not lead to a primary.
    Lost(String),
    /// The answer is known, and nothing was committed.
    Failed(Error),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::TimedOut { Self::Silent } else { Self::Lost(error.to_string()) }
    }
}

impl From<tokio_postgres::Error> for Fault {
    fn from(error: tokio_postgres::Error) -> Self {
        // Only the primary message is passed on: a server's detail can quote a row.
        match (error.as_db_error(), error.source()) {
            (Some(error), _) if error.parsed_severity() == Some(Severity::Error) => {
                Self::Failed(failed(error))
            }
            (Some(error), _) => Self::Lost(error.message().into()),
            (None, Some(cause)) => Self::Lost(format!("{error}: {cause}")),
            (None, None) => Self::Lost(error.to_string()),
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

#[doc(hidden)]
impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Failed(error) => error,
            fault => unavailable(fault.cause()),
        }
    }
}

impl Fault {
    pub fn cause(&self) -> &str {
        match self {
            Self::Silent => "the server did not answer in time",
            Self::Lost(cause) => cause,
            Self::Failed(error) => error.message(),
        }
    }

    /// The error for a fault that came after COMMIT may have been sent.
    pub fn while_committing(self) -> Error {
        if let Self::Failed(error) = self {
            return error;
        }
        let cause = self.cause();
        Reason::CommitUncertain
            .because(format!("the change may or may not have been stored ({cause}); doing it again is safe"))
    }
}

fn failed(error: &DbError) -> Error {
    match *error.code() {
        SqlState::LOCK_NOT_AVAILABLE => locked(),
        SqlState::INSUFFICIENT_PRIVILEGE => lacks_right(error.message()),
        SqlState::UNDEFINED_TABLE
        | SqlState::UNDEFINED_COLUMN
        | SqlState::UNIQUE_VIOLATION
        | SqlState::DATA_CORRUPTED
        | SqlState::INDEX_CORRUPTED => damaged(error.message()),
        _ => unavailable(error.message()),
    }
}

pub(super) fn locked() -> Error {
    Reason::StoreLocked.because("another writer is holding the store; try again")
}

pub(super) fn lacks_right(cause: &str) -> Error {
    unavailable(&format!("this role lacks a right ({cause}); grant it, or log in as another role"))
}

pub(super) fn unavailable(cause: &str) -> Error {
    Reason::StoreUnavailable.because(format!("the store cannot be used: {cause}"))
}
