//! The result of accepting.

use super::buffer::{parabiont_buffer, parabiont_str, view};
use crate::{BondId, Decision};

/// The decision to take an object, synced to disk.
pub struct parabiont_decision {
    bond_id: parabiont_buffer,
    decision_ref: parabiont_buffer,
    json: parabiont_buffer,
}

impl From<Decision> for parabiont_decision {
    fn from(decision: Decision) -> Self {
        Self {
            bond_id: parabiont_buffer::of(decision.bond_id.as_ref().map_or("", BondId::as_str)),
            json: serde_json::to_string(&decision).expect("a decision is JSON").into(),
            decision_ref: decision.decision_ref.into(),
        }
    }
}

/// The bond that the object makes or concerns; empty for a relationship or an attestation.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_decision_bond_id(decision: Option<&parabiont_decision>) -> parabiont_str {
    view(decision, |decision| &decision.bond_id)
}

/// The decision's reference in the history.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_decision_ref(decision: Option<&parabiont_decision>) -> parabiont_str {
    view(decision, |decision| &decision.decision_ref)
}

/// All of it, as a Decision.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_decision_json(decision: Option<&parabiont_decision>) -> parabiont_str {
    view(decision, |decision| &decision.json)
}
