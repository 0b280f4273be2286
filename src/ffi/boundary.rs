//! The wrapper that every fallible export passes through.

use std::ffi::{OsStr, c_char};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::ptr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::buffer::parabiont_buffer;
use super::error::{PARABIONT_OK, parabiont_error, parabiont_status, status_of};
use crate::canonical::read;
use crate::error::{Reason, Result};
use crate::interface::FilePath;

type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

/// Runs a call that gives nothing back: no panic escapes, and `err` is always set.
pub(super) fn run(err: Out<'_, *mut parabiont_error>, body: impl FnOnce() -> Result<()>) -> parabiont_status {
    report(catch_unwind(AssertUnwindSafe(body)), err)
}

#[inline(never)]
fn report(outcome: std::thread::Result<Result<()>>, err: Out<'_, *mut parabiont_error>) -> parabiont_status {
    let bug = |_| Err(Reason::Internal.because("the library panicked; please report this as a bug"));
    let failure = outcome.unwrap_or_else(bug).err();
    let status = failure.as_ref().map_or(PARABIONT_OK, |error| status_of(error.class()));
    if let Some(err) = err {
        err.write(failure.map_or(ptr::null_mut(), |error| Box::into_raw(Box::new(error.into()))));
    }
    status
}

/// Runs a call that gives a plain value, which is `empty` after a failure.
pub(super) fn fill<T>(
    out: Out<'_, T>,
    empty: T,
    err: Out<'_, *mut parabiont_error>,
    body: impl FnOnce() -> Result<T>,
) -> parabiont_status {
    run(err, || {
        let out = need(out, "out")?.write(empty);
        *out = body()?;
        Ok(())
    })
}

/// Runs a call that gives a handle.
pub(super) fn make<T, V: Into<T>>(
    out: Out<'_, *mut T>,
    err: Out<'_, *mut parabiont_error>,
    body: impl FnOnce() -> Result<V>,
) -> parabiont_status {
    fill(out, ptr::null_mut(), err, || body().map(|value| Box::into_raw(Box::new(value.into()))))
}

/// Runs a call that gives JSON.
pub(super) fn answer<T: Serialize>(
    out: Out<'_, *mut parabiont_buffer>,
    err: Out<'_, *mut parabiont_error>,
    body: impl FnOnce() -> Result<T>,
) -> parabiont_status {
    make(out, err, || to_json(&body()?))
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| Reason::ArgumentInvalid.because(cause.to_string()))
}

pub(super) fn need<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| Reason::ArgumentInvalid.because(format!("{name} is NULL")))
}

/// # Safety
/// `data` is NULL, or valid for `len` elements while the result is in use.
pub(super) unsafe fn slice<'a, T>(data: *const T, len: usize, name: &str) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    let data = need(ptr::NonNull::new(data.cast_mut()), name)?;
    if len > isize::MAX as usize / size_of::<T>() {
        return Err(Reason::ArgumentInvalid.because(format!("the length of {name} is impossible")));
    }
    // SAFETY: it is not NULL, the length is possible, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(data.as_ptr(), len) })
}

/// # Safety
/// As for [`slice`].
pub(super) unsafe fn bytes<'a>(data: *const c_char, len: usize, name: &str) -> Result<&'a [u8]> {
    slice(data.cast(), len, name)
}

/// # Safety
/// As for [`slice`].
pub(super) unsafe fn text<'a>(data: *const c_char, len: usize, name: &str) -> Result<&'a str> {
    str::from_utf8(bytes(data, len, name)?)
        .map_err(|_| Reason::ArgumentInvalid.because(format!("{name} is not UTF-8")))
}

/// # Safety
/// As for [`slice`].
pub(super) unsafe fn path<'a>(data: *const c_char, len: usize, name: &str) -> Result<&'a Path> {
    let path = bytes(data, len, name)?;
    match FilePath::fault(path) {
        Some(fault) => Err(Reason::ArgumentInvalid.because(format!("{name} {fault}"))),
        None => Ok(Path::new(OsStr::from_bytes(path))),
    }
}

/// Reads a call's options, where none means `{}`.
///
/// # Safety
/// As for [`slice`].
pub(super) unsafe fn options<T: DeserializeOwned>(options: *const c_char, len: usize) -> Result<T> {
    let json = Some(bytes(options, len, "options")?).filter(|json| !json.is_empty());
    read::options(json.unwrap_or(b"{}"))
}

/// Options that are read key by key: a derived parser for each call would swell the library.
pub(super) struct Keys {
    given: Map<String, Value>,
    taken: Vec<&'static str>,
}

impl Keys {
    /// # Safety
    /// As for [`slice`].
    pub unsafe fn parse(json: *const c_char, len: usize) -> Result<Self> {
        Ok(Self { given: options(json, len)?, taken: Vec::new() })
    }

    #[inline(never)]
    pub fn take<T: DeserializeOwned>(&mut self, key: &'static str) -> Result<T> {
        let value = self.given.remove(key);
        self.taken.push(key);
        T::deserialize(value.as_ref().unwrap_or(&Value::Null)).map_err(|cause| match value {
            Some(_) => Reason::ArgumentInvalid.because(format!("{key}: {}", read::unquoted(&cause))),
            None => Reason::ArgumentInvalid.because(format!("missing field `{key}`")),
        })
    }

    /// Reads the keys that have not been taken.
    #[cfg(feature = "store")]
    pub fn rest<T: DeserializeOwned>(self) -> Result<T> {
        read::options(Value::from(self.given).to_string().as_bytes())
    }

    /// Fails if a key has not been taken.
    pub fn finish(self) -> Result<()> {
        let Some(key) = self.given.keys().next() else { return Ok(()) };
        let known = self.taken.join(", ");
        Err(Reason::ArgumentInvalid.because(format!("{key:.80}: unknown field, expected one of [{known}]")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_unknown_and_leaves_the_output_null() {
        let (mut out, mut err) = (MaybeUninit::new(ptr::dangling_mut::<u8>()), MaybeUninit::uninit());
        assert_eq!(make::<_, u8>(Some(&mut out), Some(&mut err), || panic!("a bug")), 4);
        // SAFETY: `make` has written both, and the error is a box that we now own.
        let (out, error) = unsafe { (out.assume_init(), Box::from_raw(err.assume_init())) };
        assert!(out.is_null());
        assert_eq!(error.error.reason(), Reason::Internal);
    }
}
