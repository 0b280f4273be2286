//! Strings on their way out to C.

use std::ffi::c_char;

/// Borrowed UTF-8. From the library it is never NULL, and `ptr[len]` is a NUL.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct parabiont_str {
    /// The first byte.
    pub ptr: *const c_char,
    /// The length in bytes, without the trailing NUL.
    pub len: usize,
}

impl parabiont_str {
    pub(super) const EMPTY: Self = Self { ptr: c"".as_ptr(), len: 0 };
}

/// Text that you own.
pub struct parabiont_buffer {
    with_nul: String,
    is_secret: bool,
}

impl Drop for parabiont_buffer {
    fn drop(&mut self) {
        if self.is_secret {
            zeroize::Zeroize::zeroize(&mut self.with_nul);
        }
    }
}

impl From<String> for parabiont_buffer {
    fn from(mut text: String) -> Self {
        text.push('\0');
        Self { with_nul: text, is_secret: false }
    }
}

/// A buffer that is wiped when freed. It is allocated once, so that no copy is left behind.
impl From<zeroize::Zeroizing<String>> for parabiont_buffer {
    fn from(secret: zeroize::Zeroizing<String>) -> Self {
        Self { with_nul: [&secret, "\0"].concat(), is_secret: true }
    }
}

impl parabiont_buffer {
    pub(super) fn of(text: impl ToString) -> Self {
        text.to_string().into()
    }

    pub(super) fn view(&self) -> parabiont_str {
        parabiont_str { ptr: self.with_nul.as_ptr().cast(), len: self.with_nul.len() - 1 }
    }
}

/// A string of a handle, or the empty string of a NULL one.
pub(super) fn view<H>(handle: Option<&H>, field: impl FnOnce(&H) -> &parabiont_buffer) -> parabiont_str {
    handle.map_or(parabiont_str::EMPTY, |handle| field(handle).view())
}

/// The buffer's text.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_buffer_str(buffer: Option<&parabiont_buffer>) -> parabiont_str {
    view(buffer, |buffer| buffer)
}

/// Frees a buffer.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_buffer_free(buffer: Option<Box<parabiont_buffer>>) {
    drop(buffer);
}
