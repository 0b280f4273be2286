//! The errors for a store that cannot be trusted or understood.

use super::contract::FORMAT;
use crate::error::{Error, Reason};

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
    Reason::StoreDamaged.because(format!("the store is damaged: {cause}; see `history verify` and `restore`"))
}

pub(crate) fn later_format(format: u32) -> Error {
    Reason::StoreForeign.because(format!(
        "this store has format {format}, and this version reads up to format {}; upgrade",
        FORMAT
    ))
}
