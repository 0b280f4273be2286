//! What a home holds from its peers.

use super::handle::{Current, Home};
use crate::context::{BondId, IssuerName, Item, ItemId};
use crate::error::{Class, Reason, Result};
use crate::ledger::{Lapse, Ledger};
use crate::store::Access;

/// For how long a line that has lapsed is reported, and how many are.
const LAPSE_REPORTED_SECONDS: i64 = 24 * 3600;
const MAX_LAPSES: usize = 100;

/// A live line, which has just passed every check of a read.
pub(super) struct LiveLine {
    pub sender: IssuerName,
    pub line: BondId,
    pub revision: u32,
    pub expires_at: i64,
    /// The items that the present policy allows.
    pub items: Vec<Item>,
    /// The others, and why.
    pub denied: Vec<(ItemId, String)>,
}

impl Home {
    /// Reads the lines of the wanted senders, in an order that depends only on their senders and items.
    pub(super) fn live_lines(
        &self,
        current: &Current,
        is_wanted: impl Fn(&IssuerName) -> bool,
    ) -> Result<Vec<LiveLine>> {
        let ids = self.store.read(Access::page(), |ledger| {
            let mut ids = Vec::new();
            for held in ledger.held_lines()? {
                if ledger.now < held.lease().expires_at
                    && !ledger.is_from_before_a_loss(&held)?
                    && is_wanted(&ledger.issuer_of(&held.admission.key)?)
                {
                    ids.push(held.lease().bond_id);
                }
            }
            Ok(ids)
        })?;

        let mut lines = Vec::new();
        for id in ids {
            let (capsule, bonded) = match current.receiver.read_bond(Some(&id), true) {
                Ok(read) => read,
                // It has ended since it was listed, or its key is no longer trusted.
                Err(error) if error.class() == Class::Refused => continue,
                Err(error) if matches!(error.reason(), Reason::BondAbsent | Reason::TextErased) => continue,
                Err(error) => return Err(error),
            };
            let denied = current.policy.denials(capsule.state());
            let items = capsule.state().iter().filter(|item| denied.iter().all(|(id, _)| *id != item.id));
            lines.push(LiveLine {
                sender: *capsule.issuer(),
                line: bonded.placement.line,
                revision: bonded.placement.revision,
                expires_at: capsule.expires_at(),
                items: items.cloned().collect(),
                denied,
            });
        }
        lines.sort_by(|a, b| a.sender.cmp(&b.sender).then_with(|| a.contents().cmp(b.contents())));
        Ok(lines)
    }
}

impl LiveLine {
    fn contents(&self) -> impl Iterator<Item = impl Ord> {
        self.items.iter().map(|item| (item.id, &item.text, item.kind, item.topic))
    }
}

/// The lines whose lease has run out lately, and that have been neither renewed nor closed. Latest first.
pub(super) fn lapses(ledger: &mut Ledger<'_>) -> Result<Vec<Lapse>> {
    let mut lapses = Vec::new();
    for lapse in ledger.lapses()? {
        let line = ledger.line_of(&lapse.line)?.filter(|line| line.mark.closed.is_none());
        if line.is_some_and(|line| line.last.is_some_and(|last| last.lease().expires_at == lapse.at)) {
            lapses.push(lapse);
        }
    }
    for held in ledger.held_lines()? {
        let sender = ledger.issuer_of(&held.admission.key)?;
        let lapse = Lapse { sender, line: held.placement.line, at: held.lease().expires_at };
        if !lapses.contains(&lapse) {
            lapses.push(lapse);
        }
    }
    lapses.retain(|lapse| (0..LAPSE_REPORTED_SECONDS).contains(&ledger.now.saturating_sub(lapse.at)));
    lapses.sort_by_key(|lapse| (std::cmp::Reverse(lapse.at), lapse.line));
    lapses.truncate(MAX_LAPSES);
    Ok(lapses)
}
