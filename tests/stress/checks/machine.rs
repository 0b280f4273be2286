//! What a C caller holds between calls, and the header's rules for every call.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "every call follows the header's rules")]

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{NonNull, null, null_mut};

use parabiont::{Class, Reason};
use serde_json::Value;

pub type Handle = *mut c_void;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Str(pub *const u8, pub usize);

impl Str {
    /// Copies a string of the library's, which must be UTF-8 with a NUL after it.
    pub fn text(self) -> String {
        let bytes = unsafe {
            std::slice::from_raw_parts(NonNull::new(self.0.cast_mut()).unwrap().as_ptr(), self.1 + 1)
        };
        assert_eq!(bytes[self.1], 0);
        str::from_utf8(&bytes[..self.1]).unwrap().into()
    }
}

/// Calls `parabiont_NAME`, declaring it from the types of the arguments.
macro_rules! c {
    ($name:ident($($argument:expr => $type:ty),*) $(-> $result:ty)?) => {{
        #[allow(clashing_extern_declarations)]
        unsafe extern "C" {
            #[link_name = concat!("parabiont_", stringify!($name))]
            fn $name($(_: $type),*) $(-> $result)?;
        }
        unsafe { $name($($argument),*) }
    }};
}
pub(super) use c;

#[derive(Default)]
pub struct Machine<'a> {
    /// The bytes that make every choice. Once they run out, each is the first.
    pub choices: &'a [u8],
    handles: BTreeMap<&'static str, Vec<Handle>>,
    /// Arguments by their sort, to which results are added.
    pub texts: BTreeMap<&'static str, Vec<String>>,
    /// The arguments of the call being made, each in an allocation of its exact size.
    pub lent: Vec<Box<[u8]>>,
    gave_null: bool,
    pub successes: usize,
}

impl Machine<'_> {
    pub fn choose(&mut self) -> usize {
        self.choices.split_off_first().map_or(0, |&byte| byte.into())
    }

    pub fn handle(&mut self, sort: &'static str) -> Handle {
        let choice = self.choose();
        if sort == "identity" {
            return self.handles["private_key"].get(choice % 4).copied().unwrap_or_default();
        }
        let mut held = self.handles.entry(sort).or_default().iter().rev().cycle();
        let handle = held.nth(choice).filter(|_| choice < 250).copied().unwrap_or_default();
        self.gave_null |= handle.is_null();
        handle
    }

    pub fn text(&mut self, sort: &str) -> String {
        let choice = self.choose();
        self.texts[sort].iter().rev().cycle().nth(choice).unwrap().clone()
    }

    /// Fills each `$sort` of a template. The result is sometimes spoilt, unless it names a file.
    pub fn argument(&mut self, template: &str) -> Str {
        let mut text = template.to_owned();
        for sort in Vec::from_iter(self.texts.keys().copied()) {
            if template.contains(&format!("${sort}")) {
                text = text.replace(&format!("${sort}"), &self.text(sort));
            }
        }
        let mut bytes = text.into_bytes();
        match if template.contains("$folder") { 0 } else { self.choose() } {
            ..220 => {}
            220..230 => bytes.clear(),
            230..235 => bytes.truncate(self.choose()),
            _ => {
                let at = (self.choose() * 256 + self.choose()) % (bytes.len() + 1);
                let gone = at..bytes.len().min(at + self.choose() % 16);
                bytes.splice(gone, Vec::from_iter((0..self.choose() % 24).map(|_| self.choose() as u8)));
            }
        }
        self.lent.push(bytes.into());
        let lent = self.lent.last().unwrap();
        Str(if lent.is_empty() { null() } else { lent.as_ptr() }, lent.len())
    }

    /// Makes one call, and holds its status and error against each other.
    pub fn attempt(&mut self, call: impl FnOnce(*mut Handle) -> i32) -> bool {
        let (mut error, wanted): (Handle, _) = (std::ptr::dangling_mut(), self.choose() < 240);
        let status = call(if wanted { &raw mut error } else { null_mut() });
        self.lent.clear();
        assert!((0..=4).contains(&status));
        assert!(!std::mem::take(&mut self.gave_null) || status == 2, "a NULL handle gave {status}");
        assert!(!wanted || error.is_null() == (status == 0));
        if wanted && status != 0 {
            let text =
                |pointer: *const c_char| unsafe { CStr::from_ptr(pointer) }.to_str().unwrap().to_owned();
            let message = text(c!(error_message(error => Handle) -> *const c_char));
            let reason: Reason = text(c!(error_reason(error => Handle) -> *const c_char)).parse().unwrap();
            let json: Value = serde_json::from_str(&c!(error_json(error => Handle) -> Str).text()).unwrap();
            c!(error_free(error => Handle));
            let classes = [Class::Refused, Class::Invalid, Class::Absent, Class::Unknown];
            assert_eq!(classes[status as usize - 1], reason.class());
            assert!(
                ![Reason::Internal, Reason::StoreDamaged, Reason::StoreLocked].contains(&reason),
                "{message}"
            );
            assert!(!message.contains(char::is_control) && json["message"] == message, "{message:?}");
            self.learn(&json);
        }
        self.successes += usize::from(status == 0);
        status == 0
    }

    /// [`Self::attempt`], for a call that gives a handle.
    pub fn make(
        &mut self,
        sort: &'static str,
        call: impl FnOnce(*mut Handle, *mut Handle) -> i32,
    ) -> Option<Handle> {
        let mut out = std::ptr::dangling_mut();
        let made = self.attempt(|error| call(&raw mut out, error));
        assert_eq!(made, !out.is_null());
        if made && sort == "buffer" {
            let text = c!(buffer_str(out => Handle) -> Str).text();
            self.learn(&serde_json::from_str(&text).unwrap_or_default());
        }
        made.then(|| self.handles.entry(sort).or_default().push(out)).map(|()| out)
    }

    /// Keeps what a result offers as arguments for later calls.
    pub fn learn(&mut self, result: &Value) {
        let mut keep = |sort, text: String| self.texts.entry(sort).or_default().push(text);
        if result.get("signature").is_some() {
            return keep("object", result.to_string());
        }
        if result.get("approved").is_some() {
            return keep("review", result.to_string());
        }
        for sort in ["bond_id", "decision_ref", "relationship_id"] {
            result[sort].as_str().into_iter().for_each(|text| keep(sort, text.into()));
        }
        for field in ["parcel", "receipt", "attestation"] {
            result[field].as_str().into_iter().for_each(|text| keep("object", text.into()));
        }
        result["refreshed"].as_array().into_iter().flatten().for_each(|entry| self.learn(entry));
    }

    /// Frees any one handle: what was built from it must go on working.
    pub fn free_one(&mut self) {
        let (sort, which) = (self.choose() % self.handles.len(), self.choose());
        let (sort, held) = self.handles.iter_mut().nth(sort).unwrap();
        free(sort, if held.is_empty() { null_mut() } else { held.remove(which % held.len()) });
    }
}

impl Drop for Machine<'_> {
    fn drop(&mut self) {
        for (sort, held) in &self.handles {
            held.iter().for_each(|&handle| free(sort, handle));
        }
    }
}

fn free(sort: &str, handle: Handle) {
    macro_rules! one_of {
        ($($free:ident)+) => {
            $(if stringify!($free).strip_suffix("_free") == Some(sort) {
                return c!($free(handle => Handle));
            })+
        };
    }
    one_of!(buffer_free capsule_free decision_free issuer_free node_free packed_free policy_free
        private_key_free public_key_free receiver_free store_free verifier_free verifier_builder_free);
    panic!("{sort} has no free");
}
