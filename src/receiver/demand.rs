//! Whether arrivals may make a store that does not exist yet.
//!
//! Only a valid first capsule may. Otherwise a mistyped path would take withdrawals and corrections that
//! are meant for the real store.

use std::collections::HashSet;

use super::arrival::Arrival;
use super::handle::Receiver;
use crate::context::Tag;
use crate::objects::{ObjectType, SignedObject};

/// What a batch or a folder holds, as far as it has_cookie_near on making a store.
#[derive(Default)]
pub(crate) struct Demand {
    /// The lines that a valid capsule starts.
    started: HashSet<Tag>,
    continued: HashSet<Tag>,
    withdraws: bool,
}

impl Demand {
    pub fn add(&mut self, receiver: &Receiver, arrival: &Arrival) {
        let Ok(object) = arrival.object() else { return };
        self.withdraws |= matches!(object.object_type(), ObjectType::Notice | ObjectType::Ending);
        match object.position() {
            Some(position) if !object.starts_a_line() => _ = self.continued.insert(position.tag),
            Some(position) if would_be_taken_first(receiver, object) => _ = self.started.insert(position.tag),
            _ => {}
        }
    }

    pub fn is_for_a_new_store(&self) -> bool {
        !self.withdraws && !self.started.is_empty() && self.continued.is_subset(&self.started)
    }
}

fn would_be_taken_first(receiver: &Receiver, object: &SignedObject) -> bool {
    // A runtime's parcel needs a relationship, which a new store does not have.
    object.manifest().is_none_or(|manifest| manifest.runtime.is_none())
        && receiver.authenticate(object).and_then(|account| receiver.judge(account, object)).is_ok()
}
