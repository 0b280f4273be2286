//! How a share stands with one peer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::clock::format_time;
use crate::context::Name;
use crate::error::words;
use crate::ledger::{Outbound, Peer};

words! {
    /// How a share stands with one peer.
    pub enum ShareState {
        /// Its present text has been delivered.
        Delivered = "delivered",
        /// Its present text, or a renewal, has yet to be delivered.
        Waiting = "waiting",
        /// Nothing renewed it in time. The next sync brings it back.
        Lapsed = "lapsed",
        /// It is withdrawn here, and the peer has yet to be told.
        Withdrawing = "withdrawing",
        /// The withdrawal has been delivered, or the peer's copy has lapsed.
        Withdrawn = "withdrawn",
    }
}

/// How a share stands with one peer.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ShareStatus {
    /// The share's name.
    pub name: Name,
    /// The peer.
    pub peer: Name,
    /// How it stands.
    pub state: ShareState,
    /// How many items it has.
    pub items: usize,
    /// When the peer's copy lapses, if nothing more is sent.
    pub lapses_at: i64,
    /// When its approval ends.
    pub ends_at: i64,
    /// Whether it will lapse before then, because nothing is renewing it.
    pub will_lapse: bool,
    /// Why the last delivery failed, or why a sync withdrew it.
    pub problem: Option<String>,
}

impl ShareStatus {
    pub(super) fn of(line: &Outbound, peer: &Peer, last_sync: Option<i64>, now: i64) -> Self {
        let Outbound { sent, dispatch, is_withdrawn, .. } = line;
        let is_delivered = dispatch.delivered.is_some_and(|delivered| delivered.to == peer.destination());
        let lease_end = if *is_withdrawn { dispatch.last_lease_end() } else { dispatch.expires_at };
        let lapses_at = dispatch.peer_lease_end.filter(|_| !is_withdrawn).unwrap_or(lease_end);
        let state = match (is_withdrawn, is_delivered, now >= lease_end) {
            (true, false, false) => ShareState::Withdrawing,
            (true, ..) => ShareState::Withdrawn,
            (false, _, true) => ShareState::Lapsed,
            (false, true, false) => ShareState::Delivered,
            (false, false, false) => ShareState::Waiting,
        };
        let is_renewed = dispatch.problem.is_none()
            && (is_delivered || lapses_at - now > dispatch.interval())
            && last_sync.is_some_and(|at| now - at <= dispatch.interval());
        Self {
            name: sent.name,
            peer: sent.peer,
            state,
            items: sent.items,
            lapses_at,
            ends_at: sent.until,
            will_lapse: !is_withdrawn && lapses_at < sent.until && !is_renewed,
            problem: match state {
                ShareState::Withdrawn => {
                    sent.is_disallowed.then(|| "a changed policy allowed none of its items".into())
                }
                ShareState::Withdrawing if !peer.takes_notices() => {
                    Some("it runs the Python reference, which cannot take one".into())
                }
                _ => dispatch.problem.as_ref().map(|problem| format!("{problem}; a sync tries again")),
            },
        }
    }
}

/// One line for people.
impl std::fmt::Display for ShareStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, peer, items, .. } = self;
        let (lapses_at, ends_at) = (format_time(self.lapses_at), format_time(self.ends_at));
        let items = format!("{items} item{}", if *items == 1 { "" } else { "s" });
        match self.state {
            ShareState::Delivered => write!(f, "{name}: {items} delivered to {peer}, until {ends_at}"),
            ShareState::Waiting => write!(f, "{name}: {items} waiting to go to {peer}, until {ends_at}"),
            ShareState::Lapsed => {
                write!(f, "{name}: lapsed at {peer} since {lapses_at}; a sync brings it back")
            }
            ShareState::Withdrawing => {
                write!(
                    f,
                    "{name}: {peer} has not been told of the withdrawal, and can read it until {lapses_at}"
                )
            }
            ShareState::Withdrawn => write!(f, "{name}: withdrawn from {peer}"),
        }?;
        self.problem.iter().try_for_each(|problem| write!(f, " ({problem})"))
    }
}
