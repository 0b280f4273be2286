//! The read before each model call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::block::render;
use super::handle::Home;
use super::holding::{LiveLine, lapses};
use super::names::peer_among;
use crate::context::{BondId, IssuerName, ItemId};
use crate::error::Result;
use crate::ledger::{Fact, Ledger, Usage, claimed};
use crate::store::Access;

/// Options of [`Home::context`].
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ContextOptions {
    /// Only what these peers have shared. A list that is given but empty selects nothing.
    pub senders: Option<Vec<String>>,
    /// Only these shares, each by the `line` that `status` gives it. An empty list selects nothing.
    pub lines: Option<Vec<BondId>>,
    /// The most that the text may take, in bytes of UTF-8. Each share gets a fair part.
    pub max_bytes: Option<usize>,
    /// Who gets it, for the history; the home's name by default.
    pub consumer: Option<String>,
}

/// All that peers have shared and is live now.
#[derive(Clone, derive_more::Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct LiveContext {
    /// The block for a prompt, which is empty if nothing is live.
    #[debug(skip)]
    #[schemars(extend("x-holds-text" = true))]
    pub text: String,
    /// The items that are live, and not in the block.
    pub omitted: Vec<Omission>,
    /// The shares that nothing has renewed, from the last day.
    pub lapsed: Vec<Lapsed>,
}

/// An item that is left out of the block.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Omission {
    /// The peer that shared it.
    pub sender: IssuerName,
    /// The item.
    pub id: ItemId,
    /// Why this home's policy no longer allows it. Without this, it did not fit the budget.
    pub denied: Option<String>,
}

/// A share that nothing has renewed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Lapsed {
    /// The peer that shared it.
    pub sender: IssuerName,
    /// When it lapsed.
    pub lapsed_at: i64,
}

impl Home {
    /// Takes the inbox, and gives every live share as one block. Call it before each model call.
    ///
    /// A renewal leaves the bytes as they are. If it cannot tell what is live, it fails.
    pub fn context(&self, options: &ContextOptions) -> Result<LiveContext> {
        let current = self.current()?;
        let peers = current.peers();
        let senders = match &options.senders {
            Some(named) => named.iter().map(|name| peer_among(name, &peers)).collect::<Result<_>>()?,
            None => peers,
        };
        let is_wanted = |sender: &IssuerName| senders.iter().any(|name| name.as_str() == sender.as_str());
        self.take_inbox(&current)?;
        let is_chosen = |line: &BondId| {
            options.lines.as_ref().is_none_or(|ids| ids.iter().any(|id| id.tag() == line.tag()))
        };
        let mut lines = self.live_lines(&current, is_wanted)?;
        lines.retain(|live| is_chosen(&live.line));
        let (text, kept) = render(&lines, options.max_bytes)?;

        let consumer = claimed(options.consumer.as_deref().unwrap_or(self.name().as_str()), 200);
        let note_uses = |ledger: &mut Ledger<'_>| {
            for (&LiveLine { sender, line, revision, .. }, _) in
                lines.iter().zip(&kept).filter(|(_, kept)| **kept > 0)
            {
                ledger.raise(Fact::Used(Usage { consumer: consumer.clone(), sender, line, revision }))?;
            }
            Ok(ledger.has_changes())
        };
        let (is_first_use, lapses) =
            self.store.read(Access::page(), |ledger| Ok((note_uses(ledger)?, lapses(ledger)?)))?;
        if is_first_use {
            self.store.write(Access::default(), note_uses)?;
        }
        let lapses = lapses.into_iter().filter(|lapse| is_wanted(&lapse.sender) && is_chosen(&lapse.line));
        Ok(LiveContext {
            text,
            omitted: lines.iter().zip(kept).flat_map(|(line, kept)| omissions(line, kept)).collect(),
            lapsed: lapses.map(|lapse| Lapsed { sender: lapse.sender, lapsed_at: lapse.at }).collect(),
        })
    }
}

fn omissions(line: &LiveLine, kept: usize) -> impl Iterator<Item = Omission> {
    let denied = line.denied.iter().map(|(id, advice)| (*id, Some(advice.clone())));
    let over_budget = line.items[kept..].iter().map(|item| (item.id, None));
    denied.chain(over_budget).map(|(id, denied)| Omission { sender: line.sender, id, denied })
}
