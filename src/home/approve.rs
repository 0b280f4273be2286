//! Approving a draft, which makes or updates its share.

use std::path::Path;

use super::drafts::{Draft, Kept, ShareOptions, holders};
use super::handle::Home;
use super::lines::{allowed, close, revise, terms};
use super::shares::ShareStatus;
use crate::context::{BondId, ItemId};
use crate::error::{Reason, Result};
use crate::ledger::{Ledger, Proposal, Sent};
use crate::policy::Policy;
use crate::store::Access;

impl Home {
    /// Proposes a file of notes, asks `review` for the ids that may travel, and approves those.
    pub fn share(
        &self,
        file: impl AsRef<Path>,
        options: &ShareOptions,
        review: impl FnOnce(&Draft) -> Vec<ItemId>,
    ) -> Result<Vec<ShareStatus>> {
        let draft = self.propose(file, options)?;
        self.approve(&draft.id, &review(&draft))
    }

    /// Sends these items of a draft, in place of all that its share had. With none, it withdraws the share.
    ///
    /// If a peer's folder cannot be written, the result is unknown, and [`Self::sync`] delivers later.
    pub fn approve(&self, draft_id: &str, ids: &[ItemId]) -> Result<Vec<ShareStatus>> {
        self.approve_some(draft_id, Some(ids))
    }

    /// [`Self::approve`], of every item of the draft.
    pub fn approve_all(&self, draft_id: &str) -> Result<Vec<ShareStatus>> {
        self.approve_some(draft_id, None)
    }

    fn approve_some(&self, draft_id: &str, ids: Option<&[ItemId]>) -> Result<Vec<ShareStatus>> {
        let own = self.policy()?;
        let lines = self
            .store
            .write(Access::default(), |ledger| self.record_approval(ledger, &own, draft_id, ids))?;
        if lines.value.is_empty() {
            return Err(
                Reason::NothingToPack.because("no item was approved and allowed, so nothing was shared")
            );
        }
        self.send_now(&lines.value)
    }

    fn record_approval(
        &self,
        ledger: &mut Ledger<'_>,
        own: &Policy,
        draft_id: &str,
        ids: Option<&[ItemId]>,
    ) -> Result<Vec<Sent>> {
        let Some((proposal, record)) = ledger.drafts()?.into_iter().find(|(_, it)| it.reference == draft_id)
        else {
            return Err(Reason::DraftAbsent.because(format!(
                "no draft {draft_id:.32} waits; it was approved, replaced or withdrawn, or is over a day old"
            )));
        };
        let (kept, Proposal { name, to, seconds, source, topic, .. }) =
            (Kept::of(ledger, &record)?, proposal);
        let mut items = kept.items()?;
        let is_known = |id: &ItemId| {
            items.iter().any(|it| it.item.id == *id) || kept.withheld.iter().any(|it| it.withheld.id == *id)
        };
        if let Some(unknown) = ids.into_iter().flatten().find(|id| !is_known(id)) {
            return Err(
                Reason::ArgumentInvalid.because(format!("the draft has no item with the id {unknown}"))
            );
        }
        items.retain(|entry| ids.is_none_or(|ids| ids.contains(&entry.item.id)));
        // Otherwise that peer would keep the text that this one replaces.
        if let Some(line) = holders(ledger, &name)?.iter().find(|line| !to.contains(&line.sent.peer)) {
            return Err(Reason::DraftAbsent.because(format!(
                "{} has got this share since the draft was made; propose it again",
                line.sent.peer
            )));
        }

        let (keys, earlier, mut changed) =
            (self.signing_keys(ledger)?, ledger.lines_named(&name)?, Vec::new());
        for peer in ledger.peers()?.iter().filter(|peer| to.contains(&peer.name)) {
            let theirs = Policy::parse(&peer.policy)?;
            let shown = items.iter().filter(|entry| !kept.withholds(&entry.item.id, peer.name));
            let items = allowed(shown.cloned().collect(), own, &theirs);
            let previous = earlier.iter().find(|line| line.sent.peer == peer.name && !line.is_withdrawn);
            if !items.is_empty() {
                let sent = Sent {
                    name,
                    peer: peer.name,
                    line: previous.map_or_else(BondId::random, |line| Ok(line.sent.line))?,
                    revision: 0,
                    items: items.len(),
                    source: source.clone(),
                    topic,
                    is_disallowed: false,
                    seconds,
                    until: ledger.now + i64::from(seconds),
                    terms: terms(&keys.present, own, peer),
                };
                revise(ledger, previous, sent.clone(), items, &theirs)?;
                changed.push(sent);
            } else if let Some(previous) = previous {
                close(ledger, previous, &keys)?;
                changed.push(previous.sent.clone());
            }
        }
        ledger.end_draft(name).map(|_| changed)
    }
}
