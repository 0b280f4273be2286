//! The C ABI, which only converts. Its rules stand at the top of `include/parabiont.h`.
//!
//! Most exports are in `generated`. The other files hold those whose arguments or results are C structs.
//!
//! Handles arrive as `Option<&T>` and out-parameters as `Option<&mut MaybeUninit<T>>`, so NULL is
//! a case that the compiler makes us handle. What stays unsafe is the header's promise that a
//! pointer is valid for its length: each export relies on that alone, and `boundary` acts on it.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, non_camel_case_types)]
#![allow(clippy::missing_safety_doc, clippy::too_many_arguments)]

mod boundary;
mod buffer;
mod builder;
mod capsule;
#[cfg(feature = "store")]
mod decision;
mod error;
mod generated;
mod library;
mod packed;
#[cfg(feature = "store")]
mod store;

/// What the rows of `generate/operations.rs` can name.
#[allow(unused_imports, reason = "a build without the store needs only some")]
mod prelude {
    pub(super) use std::ffi::c_char;
    pub(super) use std::mem::MaybeUninit;
    pub(super) use std::time::Duration;

    pub(super) use derive_more::{Deref, From};
    pub(super) use serde_json::Value;

    pub(super) use super::boundary::{self, Keys, answer, make, need, run};
    pub(super) use super::buffer::parabiont_buffer;
    pub(super) use super::builder::{issuer_name, parabiont_verifier_builder};
    pub(super) use super::capsule::parabiont_capsule;
    #[cfg(feature = "store")]
    pub(super) use super::decision::parabiont_decision;
    pub(super) use super::error::{parabiont_error, parabiont_status};
    pub(super) use super::packed::parabiont_packed;
    pub(super) use crate::interface::*;
    pub(super) use crate::*;
}
