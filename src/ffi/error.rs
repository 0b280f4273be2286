//! Statuses and errors.

use std::ffi::c_char;
use std::sync::OnceLock;

use super::buffer::{parabiont_buffer, parabiont_str, view};
use crate::error::{Class, Error};

/// PARABIONT_OK, or the class of a failure.
pub type parabiont_status = i32;

/// Success.
pub const PARABIONT_OK: parabiont_status = 0;
/// Checked; the answer is no.
pub const PARABIONT_REFUSED: parabiont_status = 1;
/// Your own argument, file or key is wrong.
pub const PARABIONT_INVALID: parabiont_status = 2;
/// Looked for, and not there.
pub const PARABIONT_ABSENT: parabiont_status = 3;
/// It could not be checked, so access is denied.
pub const PARABIONT_UNKNOWN: parabiont_status = 4;

pub(super) fn status_of(class: Class) -> parabiont_status {
    match class {
        Class::Refused => PARABIONT_REFUSED,
        Class::Invalid => PARABIONT_INVALID,
        Class::Absent => PARABIONT_ABSENT,
        Class::Unknown => PARABIONT_UNKNOWN,
    }
}

/// Why a call failed.
pub struct parabiont_error {
    pub(super) error: Error,
    reason: parabiont_buffer,
    stopped_at: parabiont_buffer,
    message: parabiont_buffer,
    json: OnceLock<parabiont_buffer>,
}

impl From<Error> for parabiont_error {
    fn from(error: Error) -> Self {
        Self {
            reason: parabiont_buffer::of(error.reason()),
            stopped_at: parabiont_buffer::of(error.stopped_at().map_or("", |state| state.as_str())),
            message: parabiont_buffer::of(error.message()),
            json: OnceLock::new(),
            error,
        }
    }
}

/// The stable reason: one of the PARABIONT_REASON_ strings. It lives as long as the error.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_error_reason(err: Option<&parabiont_error>) -> *const c_char {
    view(err, |err| &err.reason).ptr
}

/// The progress state that verification did not reach, such as "policy-verified", or "".
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_error_stopped_at(err: Option<&parabiont_error>) -> *const c_char {
    view(err, |err| &err.stopped_at).ptr
}

/// The cause and the fix, in one line that holds no item text, secret or control character.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_error_message(err: Option<&parabiont_error>) -> *const c_char {
    view(err, |err| &err.message).ptr
}

/// {verification_state, stopped_at, reason, message}, with such details as apply: withheld, problems,
/// recorded, decision_ref, bond_id, receipt, successor, revoked_by, signature_halves, segment, first_bad.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_error_json(err: Option<&parabiont_error>) -> parabiont_str {
    view(err, |err| err.json.get_or_init(|| parabiont_buffer::of(serde_json::json!(err.error))))
}

/// Frees an error.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_error_free(err: Option<Box<parabiont_error>>) {
    drop(err);
}
