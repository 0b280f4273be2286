//! Canonical JSON and digests, and the strict reading that goes with them.
//!
//! Canonical JSON has sorted keys and no spaces, and escapes only `"`, `\` and characters below
//! U+0020.

mod digest;
mod escape;
pub(crate) mod read;

use serde::Serialize;
use serde_json::Value;

pub use digest::Digest;

/// A value that can write itself as canonical JSON.
pub(crate) trait Canonical {
    fn write(&self, out: &mut Vec<u8>);
}

pub(crate) fn bytes(value: &impl Canonical) -> Vec<u8> {
    let mut out = Vec::new();
    value.write(&mut out);
    out
}

/// The canonical JSON of any serde value. Types on the hot path implement [`Canonical`] directly.
pub(crate) fn to_vec(value: &impl Serialize) -> Vec<u8> {
    bytes(&serde_json::json!(value))
}

/// Canonical JSON as text.
pub(crate) fn into_string(json: Vec<u8>) -> String {
    String::from_utf8(json).expect("canonical JSON is UTF-8")
}

/// Writes an object from members that are already in key order.
///
/// Inlined, its keys become constants and its calls direct.
#[inline(always)]
pub(crate) fn object<const N: usize>(out: &mut Vec<u8>, members: &[(&'static str, &dyn Canonical); N]) {
    debug_assert!(members.is_sorted_by_key(|(key, _)| key));
    sequence(out, *b"{}", members, |(key, value), out| {
        Plain(key).write(out);
        out.push(b':');
        value.write(out);
    });
}

#[inline(always)]
fn sequence<T>(
    out: &mut Vec<u8>,
    [open, close]: [u8; 2],
    entries: impl IntoIterator<Item = T>,
    write: impl Fn(T, &mut Vec<u8>),
) {
    out.push(open);
    for (index, entry) in entries.into_iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write(entry, out);
    }
    out.push(close);
}

/// A string whose type guarantees that nothing in it needs escaping.
pub(crate) struct Plain<'a>(pub &'a str);

impl Canonical for Plain<'_> {
    #[inline(always)]
    fn write(&self, out: &mut Vec<u8>) {
        out.push(b'"');
        out.extend_from_slice(self.0.as_bytes());
        out.push(b'"');
    }
}

/// Bytes that are canonical JSON already.
pub(crate) struct Raw<'a>(pub &'a [u8]);

impl Canonical for Raw<'_> {
    fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.0);
    }
}

impl Canonical for String {
    fn write(&self, out: &mut Vec<u8>) {
        escape::write_quoted(self, out);
    }
}

impl Canonical for i64 {
    fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(itoa::Buffer::new().format(*self).as_bytes());
    }
}

impl<T: Canonical> Canonical for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        sequence(out, *b"[]", self, T::write);
    }
}

impl Canonical for Value {
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::String(text) => text.write(out),
            Self::Array(values) => values.write(out),
            Self::Object(members) => {
                // Another crate in the build can switch serde_json's maps to insertion order.
                let mut members: Vec<_> = members.iter().collect();
                members.sort_unstable_by_key(|&(key, _)| key);
                sequence(out, *b"{}", members, |(key, value), out| {
                    key.write(out);
                    out.push(b':');
                    value.write(out);
                });
            }
            scalar => out.extend_from_slice(scalar.to_string().as_bytes()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(rng: &mut fastrand::Rng) -> String {
        let ranges = ['\0'..='\x7f', ' '..='~', '\u{80}'..='\u{2fff}', '\0'..=char::MAX];
        let range = rng.choice(ranges).unwrap();
        (0..rng.usize(..150)).map(|_| if rng.bool() { rng.char(range.clone()) } else { 'a' }).collect()
    }

    fn value(rng: &mut fastrand::Rng, depth: u32) -> Value {
        match rng.u8(..if depth == 0 { 4 } else { 6 }) {
            0 => rng.choice([Value::Null, true.into(), false.into()]).unwrap(),
            1 => rng.i64(..).into(),
            2 | 3 => text(rng).into(),
            4 => (0..rng.u8(..5)).map(|_| value(rng, depth - 1)).collect(),
            _ => (0..rng.u8(..5)).map(|_| (text(rng), value(rng, depth - 1))).collect(),
        }
    }

    #[test]
    fn canonical_output_equals_serde_json() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let mut value = value(&mut rng, 3);
            let ours = into_string(to_vec(&value));
            value.sort_all_objects();
            assert_eq!(ours, value.to_string());
        }
    }
}
