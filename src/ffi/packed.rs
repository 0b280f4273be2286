//! The result of packing.

use std::mem::MaybeUninit;

use super::boundary::{fill, need};
use super::buffer::{parabiont_buffer, parabiont_str, view};
use super::error::{parabiont_error, parabiont_status};
use crate::{Packed, Reason};

/// A signed envelope, and what was left out of it.
pub struct parabiont_packed {
    envelope: parabiont_buffer,
    bond_id: parabiont_buffer,
    expires_at: i64,
    withheld: Vec<[parabiont_buffer; 2]>,
    json: parabiont_buffer,
}

/// An item that was left out. Its strings live as long as the parabiont_packed.
#[repr(C)]
pub struct parabiont_withheld {
    /// The item's id.
    pub id: parabiont_str,
    /// A WithholdReason; see the end of this file.
    pub reason: parabiont_str,
}

impl From<Packed> for parabiont_packed {
    fn from(mut packed: Packed) -> Self {
        Self {
            envelope: std::mem::take(&mut packed.envelope).into(),
            json: parabiont_buffer::of(serde_json::json!(packed)),
            bond_id: parabiont_buffer::of(packed.bond_id),
            expires_at: packed.expires_at,
            withheld: packed
                .withheld
                .iter()
                .map(|item| [item.id.as_str(), item.reason.as_str()].map(parabiont_buffer::of))
                .collect(),
        }
    }
}

/// The envelope, to be sent.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_packed_envelope(packed: Option<&parabiont_packed>) -> parabiont_str {
    view(packed, |packed| &packed.envelope)
}

/// The id under which a receiver records it.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_packed_bond_id(packed: Option<&parabiont_packed>) -> parabiont_str {
    view(packed, |packed| &packed.bond_id)
}

/// When its lease ends.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_packed_expires_at(packed: Option<&parabiont_packed>) -> i64 {
    packed.map_or(0, |packed| packed.expires_at)
}

/// How many items were left out.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_packed_withheld_count(packed: Option<&parabiont_packed>) -> usize {
    packed.map_or(0, |packed| packed.withheld.len())
}

/// One of the items that were left out, counting from 0.
#[unsafe(no_mangle)]
#[must_use]
pub extern "C" fn parabiont_packed_withheld(
    packed: Option<&parabiont_packed>,
    index: usize,
    out: Option<&mut MaybeUninit<parabiont_withheld>>,
    err: Option<&mut MaybeUninit<*mut parabiont_error>>,
) -> parabiont_status {
    fill(out, parabiont_withheld { id: parabiont_str::EMPTY, reason: parabiont_str::EMPTY }, err, || {
        let withheld = need(packed, "packed")?.withheld.get(index);
        let [id, reason] = withheld
            .ok_or_else(|| Reason::ArgumentInvalid.because("index is past the last withheld item"))?;
        Ok(parabiont_withheld { id: id.view(), reason: reason.view() })
    })
}

/// A Packed whose `envelope` is left empty, since that can be large.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_packed_json(packed: Option<&parabiont_packed>) -> parabiont_str {
    view(packed, |packed| &packed.json)
}
