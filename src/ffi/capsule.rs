//! The capsule handle.

use std::mem::MaybeUninit;
use std::sync::OnceLock;

use super::boundary::{fill, make, need, run};
use super::buffer::{parabiont_buffer, parabiont_str, view};
use super::error::{parabiont_error, parabiont_status};
use crate::{Capsule, Reason};

/// Verified context.
#[derive(derive_more::Deref)]
pub struct parabiont_capsule {
    #[deref]
    capsule: Capsule,
    fields: OnceLock<Fields>,
    json: OnceLock<parabiont_buffer>,
}

/// One item. Its strings live as long as the capsule.
#[repr(C)]
pub struct parabiont_item {
    /// Unique within the capsule.
    pub id: parabiont_str,
    /// fact, decision, task or constraint.
    pub kind: parabiont_str,
    /// What it is about.
    pub topic: parabiont_str,
    /// The text, which can hold NULs.
    pub text: parabiont_str,
}

/// Every string of a capsule in one block, each followed by a NUL for C and a 0xFF for splitting.
struct Fields {
    block: Vec<u8>,
    /// Where each starts, and then where the block ends.
    starts: Vec<usize>,
}

impl Fields {
    const END: &[u8] = b"\0\xff";
    const BEFORE_ITEMS: usize = 8;

    fn of(capsule: &Capsule) -> Self {
        let (mut issued_at, mut expires_at) = (itoa::Buffer::new(), itoa::Buffer::new());
        let header: [&str; Self::BEFORE_ITEMS] = [
            capsule.bond_id().as_str(),
            capsule.issuer().as_str(),
            capsule.key().as_str(),
            capsule.audience().as_str(),
            capsule.purpose().as_str(),
            capsule.policy_digest().as_str(),
            issued_at.format(capsule.issued_at()),
            expires_at.format(capsule.expires_at()),
        ];
        let items = capsule.state();
        let count = Self::BEFORE_ITEMS + 4 * items.len();
        // No field but a text is over 64 bytes.
        let room = count * (64 + Self::END.len()) + items.iter().map(|item| item.text.len()).sum::<usize>();
        let mut fields = Self { block: Vec::with_capacity(room), starts: Vec::with_capacity(count + 1) };
        fields.starts.push(0);
        fields.add(header);
        for item in items {
            fields.add([item.id.as_str(), item.kind.as_str(), item.topic.as_str(), &item.text]);
        }
        fields
    }

    fn add<const N: usize>(&mut self, fields: [&str; N]) {
        for field in fields {
            self.block.extend_from_slice(field.as_bytes());
            self.block.extend_from_slice(Self::END);
            self.starts.push(self.block.len());
        }
    }

    /// The fields from `first` to `last`, with the separators between them.
    fn span(&self, first: usize, last: usize) -> parabiont_str {
        let text = &self.block[self.starts[first]..self.starts[last + 1]];
        parabiont_str { ptr: text.as_ptr().cast(), len: text.len() - Self::END.len() }
    }
}

impl From<Capsule> for parabiont_capsule {
    fn from(capsule: Capsule) -> Self {
        Self { capsule, fields: OnceLock::new(), json: OnceLock::new() }
    }
}

impl parabiont_capsule {
    fn fields(&self) -> &Fields {
        self.fields.get_or_init(|| Fields::of(&self.capsule))
    }

    fn item(&self, index: usize) -> parabiont_item {
        let (fields, first) = (self.fields(), Fields::BEFORE_ITEMS + index * 4);
        let [id, kind, topic, text] =
            std::array::from_fn(|offset| fields.span(first + offset, first + offset));
        parabiont_item { id, kind, topic, text }
    }
}

fn field(capsule: Option<&parabiont_capsule>, index: usize) -> parabiont_str {
    capsule.map_or(parabiont_str::EMPTY, |capsule| capsule.fields().span(index, index))
}

/// The bond's id.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_capsule_bond_id(capsule: Option<&parabiont_capsule>) -> parabiont_str {
    field(capsule, 0)
}

/// The name under which the signing key is trusted, or else that key's fingerprint.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_capsule_issuer(capsule: Option<&parabiont_capsule>) -> parabiont_str {
    field(capsule, 1)
}

/// The fingerprint of the signing key.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_capsule_key(capsule: Option<&parabiont_capsule>) -> parabiont_str {
    field(capsule, 2)
}

/// Whom it is for.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_capsule_audience(capsule: Option<&parabiont_capsule>) -> parabiont_str {
    field(capsule, 3)
}

/// What it is for.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_capsule_purpose(capsule: Option<&parabiont_capsule>) -> parabiont_str {
    field(capsule, 4)
}

/// The digest of the policy that it was packed and verified under.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_capsule_policy_digest(capsule: Option<&parabiont_capsule>) -> parabiont_str {
    field(capsule, 5)
}

/// When it was packed.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_capsule_issued_at(capsule: Option<&parabiont_capsule>) -> i64 {
    capsule.map_or(0, |capsule| capsule.issued_at())
}

/// When its lease ends.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_capsule_expires_at(capsule: Option<&parabiont_capsule>) -> i64 {
    capsule.map_or(0, |capsule| capsule.expires_at())
}

/// How many items it has: 1 to 500.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_capsule_item_count(capsule: Option<&parabiont_capsule>) -> usize {
    capsule.map_or(0, |capsule| capsule.state().len())
}

/// One item, counting from 0.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_capsule_item(
    capsule: Option<&parabiont_capsule>,
    index: usize,
    out: Option<&mut MaybeUninit<parabiont_item>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    let empty = parabiont_str::EMPTY;
    fill(out, parabiont_item { id: empty, kind: empty, topic: empty, text: empty }, err, || {
        let capsule = need(capsule, "capsule")?;
        if index >= capsule.state().len() {
            return Err(Reason::ArgumentInvalid.because("index is past the last item"));
        }
        Ok(capsule.item(index))
    })
}

/// All the items: `out` has room for parabiont_capsule_item_count of them. Their strings lie within the one
/// that parabiont_capsule_fields gives, so a binding can copy that once.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn parabiont_capsule_items(
    capsule: Option<&parabiont_capsule>,
    out: *mut parabiont_item,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    run(err, || {
        let (capsule, out) = (need(capsule, "capsule")?, need(std::ptr::NonNull::new(out), "out")?);
        (0..capsule.state().len()).for_each(|index| out.add(index).write(capsule.item(index)));
        Ok(())
    })
}

/// Everything in one call: bond id, issuer, key, audience, purpose, policy digest, issued_at
/// and expires_at, then the id, kind, topic and text of each item. The two bytes 00 FF, which UTF-8 never
/// holds, stand between fields.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_capsule_fields(capsule: Option<&parabiont_capsule>) -> parabiont_str {
    capsule
        .map(parabiont_capsule::fields)
        .map_or(parabiont_str::EMPTY, |fields| fields.span(0, fields.starts.len() - 2))
}

/// The canonical JSON: the very bytes that the signature was checked over.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_capsule_json(capsule: Option<&parabiont_capsule>) -> parabiont_str {
    view(capsule, |capsule| capsule.json.get_or_init(|| parabiont_buffer::of(capsule.capsule.json())))
}

/// Gives a block of text for a prompt, not as JSON, in at most `max_bytes` (SIZE_MAX for no limit). Items
/// that do not fit are left out from the end: the block says how many, and so does `omitted` unless it is
/// NULL. The block marks where the context ends; it cannot stop a model from obeying the text.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_capsule_render(
    capsule: Option<&parabiont_capsule>,
    max_bytes: usize,
    omitted: Option<&mut MaybeUninit<usize>>,
    out: Option<&mut MaybeUninit<*mut parabiont_buffer>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    let omitted = omitted.map(|omitted| omitted.write(0));
    make(out, err, || {
        let rendering = need(capsule, "capsule")?.render(Some(max_bytes))?;
        if let Some(omitted) = omitted {
            *omitted = rendering.omitted.len();
        }
        Ok(rendering.text)
    })
}
