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
pub(super) fn make<T>(
    out: Out<'_, *mut T>,
    err: Out<'_, *mut parabiont_error>,
    body: impl FnOnce() -> Result<T>,
) -> parabiont_status {
    fill(out, ptr::null_mut(), err, || body().map(|value| Box::into_raw(Box::new(value))))
}

/// Runs a call that gives JSON.
pub(super) fn answer<T: Serialize>(
    out: Out<'_, *mut parabiont_buffer>,
    err: Out<'_, *mut parabiont_error>,
    body: impl FnOnce() -> Result<T>,
) -> parabiont_status {
    make(out, err, || Ok(to_json(&body()?)?.into()))
}

pub(super) fn to_json(value: &impl Serialize) -> Result<String> {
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
    checked_path(bytes(data, len, name)?, name)
}

fn checked_path<'a>(path: &'a [u8], name: &str) -> Result<&'a Path> {
    match path {
        path if path.is_empty() || path.contains(&0) => {
            Err(Reason::ArgumentInvalid.because(format!("{name} is empty, or holds a NUL")))
        }
        path => Ok(Path::new(OsStr::from_bytes(path))),
    }
}

/// A path among a call's options, held to the rules of [`path`].
#[cfg(feature = "store")]
#[derive(serde::Deserialize)]
#[serde(try_from = "String")]
pub(super) struct PathOption(std::path::PathBuf);

#[cfg(feature = "store")]
impl TryFrom<String> for PathOption {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        checked_path(path.as_bytes(), "the path")
            .map(|path| Self(path.into()))
            .map_err(|error| error.message().into())
    }
}

#[cfg(feature = "store")]
impl AsRef<Path> for PathOption {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

/// Reads a call's options, where none means `{}`.
///
/// # Safety
/// As for [`slice`].
pub(super) unsafe fn parse<T: DeserializeOwned>(options: *const c_char, len: usize) -> Result<T> {
    let json = Some(bytes(options, len, "options")?).filter(|json| !json.is_empty());
    read::options(json.unwrap_or(b"{}"))
}

/// Reads options that are few enough to need no type of their own, into local variables.
macro_rules! options {
    ($json:ident, $len:ident => { $($key:ident: $type:ty),* $(,)? }) => {
        let _options = $crate::ffi::boundary::Loose::parse($json, $len, &[$(stringify!($key)),*])?;
        $(let $key: $type = _options.get(stringify!($key))?;)*
    };
}

/// Options that are read key by key: a derived parser for each call would swell the library.
pub(super) struct Loose(Map<String, Value>);

impl Loose {
    /// # Safety
    /// As for [`slice`].
    pub unsafe fn parse(options: *const c_char, len: usize, keys: &[&str]) -> Result<Self> {
        let options: Map<String, Value> = parse(options, len)?;
        match options.keys().find(|key| !keys.contains(&key.as_str())) {
            Some(key) => Err(Reason::ArgumentInvalid
                .because(format!("{key:.80}: unknown field, expected one of [{}]", keys.join(", ")))),
            None => Ok(Self(options)),
        }
    }

    #[inline(never)]
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        T::deserialize(self.0.get(key).unwrap_or(&Value::Null)).map_err(|cause| match self.0.get(key) {
            Some(_) => Reason::ArgumentInvalid.because(format!("{key}: {}", read::unquoted(&cause))),
            None => Reason::ArgumentInvalid.because(format!("missing field `{key}`")),
        })
    }
}

pub(super) use options;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_unknown_and_leaves_the_output_null() {
        let (mut out, mut err) = (MaybeUninit::new(ptr::dangling_mut::<u8>()), MaybeUninit::uninit());
        assert_eq!(make(Some(&mut out), Some(&mut err), || panic!("a bug")), 4);
        // SAFETY: `make` has written both, and the error is a box that we now own.
        let (out, error) = unsafe { (out.assume_init(), Box::from_raw(err.assume_init())) };
        assert!(out.is_null());
        assert_eq!(error.error.reason(), Reason::Internal);
    }
}
