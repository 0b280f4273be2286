//! The C ABI, which only converts. Its rules stand at the top of `include/parabiont.h`.
//!
//! Handles arrive as `Option<&T>` and out-parameters as `Option<&mut MaybeUninit<T>>`, so NULL is
//! a case that the compiler makes us handle. What stays unsafe is the header's promise that a
//! pointer is valid for its length: each export relies on that alone, and `boundary` acts on it.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, non_camel_case_types)]
#![allow(clippy::missing_safety_doc, clippy::too_many_arguments)]

mod boundary;
mod buffer;
mod capsule;
mod error;
mod issuer;
mod keys;
mod library;
#[cfg(feature = "store")]
mod node;
mod policy;
#[cfg(feature = "store")]
mod receiver;
#[cfg(feature = "store")]
mod store;
mod verifier;
