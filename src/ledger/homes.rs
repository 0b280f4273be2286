//! Looking up a home's peers, drafts and shares, and what it holds.

use std::rc::Rc;

use super::chain::{Ledger, PAGE};
use super::fact::Fact;
use super::home_facts::{Dispatch, Lapse, Peer, Proposal, Sent, Usage};
use super::lines::Bonded;
use super::record::Record;
use super::subject::Subject;
use crate::context::{BondId, Name};
use crate::engine::damaged;
use crate::error::Result;

/// How long after the last lease a notice that was never delivered is still tried, for the peer to erase by.
const NOTICE_KEPT_SECONDS: i64 = 7 * 24 * 3600;

const LONGEST_LEASE_SECONDS: i64 = 3600;

/// A line that this home sends.
#[derive(Clone)]
pub(crate) struct Outbound {
    pub sent: Sent,
    pub is_withdrawn: bool,
    pub dispatch: Dispatch,
    /// The record beside which its items or its notices lie.
    pub record: Rc<Record>,
}

impl Outbound {
    /// Whether its approval still stands.
    pub fn is_live(&self, now: i64) -> bool {
        !self.is_withdrawn && now < self.sent.until
    }

    /// When there is nothing left to send.
    pub fn wanted_until(&self) -> i64 {
        match (self.is_withdrawn, self.dispatch.delivered) {
            (false, _) => self.sent.until,
            (true, Some(_)) => self.dispatch.last_lease_end(),
            (true, None) => self.dispatch.last_lease_end().max(self.record.at) + NOTICE_KEPT_SECONDS,
        }
    }
}

impl Ledger<'_> {
    /// The peers that are trusted now, by name.
    pub fn peers(&mut self) -> Result<Vec<Peer>> {
        let trusted = |record: &Rc<Record>| match &record.fact {
            Fact::Trusted(peer) => Some(peer.clone()),
            _ => None,
        };
        Ok(self.records_in("peer")?.iter().filter_map(trusted).collect())
    }

    /// A peer that has a line of ours. It may no longer be trusted, and still be owed a notice.
    pub fn peer_of(&mut self, sent: &Sent) -> Result<Peer> {
        match self.fact(Subject::peer(&sent.peer))? {
            Some(Fact::Trusted(peer) | Fact::Untrusted(peer)) => Ok(peer),
            _ => Err(damaged(format_args!("it has a share for {}, and no such peer", sent.peer))),
        }
    }

    /// Every policy that this home's card has named, as canonical JSON.
    pub fn named_policies(&mut self) -> Result<Vec<String>> {
        let policy = |record: &Rc<Record>| match &record.fact {
            Fact::PolicyNamed { policy, .. } => Some(policy.clone()),
            _ => None,
        };
        Ok(self.records_in("policy")?.iter().filter_map(policy).collect())
    }

    /// The drafts that wait, by name.
    pub fn drafts(&mut self) -> Result<Vec<(Proposal, Record)>> {
        let mut drafts = Vec::new();
        for record in self.records_with_text()? {
            if let Fact::Drafted(proposal) = &record.fact
                && self.home_text_wanted_until(&record)?.is_some_and(|until| self.now < until)
            {
                drafts.push((proposal.clone(), record));
            }
        }
        drafts.sort_by_key(|(proposal, _)| proposal.name);
        Ok(drafts)
    }

    /// Erases the draft of a name, and says whether there was one.
    pub fn end_draft(&mut self, name: Name) -> Result<bool> {
        let draft = self.record(Subject::draft(&name))?;
        let Some(draft) = draft.filter(|draft| matches!(draft.fact, Fact::Drafted(_))) else {
            return Ok(false);
        };
        self.erase(draft.seq);
        self.changes.scrub = true;
        self.append(Fact::DraftEnded { name }).map(|_| true)
    }

    /// Every line that has been sent under a name, oldest change first.
    pub fn lines_named(&mut self, name: &Name) -> Result<Vec<Outbound>> {
        let mut records = self.records_in(&Subject::shares_of(name))?;
        records.sort_by_key(|record| record.seq);
        records.into_iter().map(|record| self.outbound_of(record)).collect()
    }

    /// The lines that have something left to send, by name and peer.
    pub fn open_lines(&mut self) -> Result<Vec<Outbound>> {
        let mut lines = Vec::new();
        for record in self.records_with_text()? {
            if let Fact::Shared(sent) | Fact::Withdrawn(sent) = &record.fact {
                let line = self.outbound(sent)?;
                if line.record.seq == record.seq && self.now < line.wanted_until() {
                    lines.push(line);
                }
            }
        }
        lines.sort_by_key(|line| (line.sent.name, line.sent.peer, line.record.seq));
        Ok(lines)
    }

    /// A line as it stands now.
    pub fn outbound(&mut self, sent: &Sent) -> Result<Outbound> {
        let record = self.record(Subject::share(&sent.name, &sent.line.tag()))?;
        self.outbound_of(record.ok_or_else(|| damaged(format_args!("the share {} is missing", sent.name)))?)
    }

    fn outbound_of(&mut self, record: Rc<Record>) -> Result<Outbound> {
        if let Fact::Shared(sent) | Fact::Withdrawn(sent) = &record.fact
            && let Some(Fact::Dispatched(dispatch)) = self.fact(Subject::dispatch(&sent.line.tag()))?
        {
            let is_withdrawn = matches!(record.fact, Fact::Withdrawn(_));
            return Ok(Outbound { sent: sent.clone(), is_withdrawn, dispatch, record });
        }
        Err(damaged(format_args!("the share of record {} has no lease", record.seq)))
    }

    /// The current capsule of each received line that is open and has its text. Its lease may have ended.
    pub fn held_lines(&mut self) -> Result<Vec<Bonded>> {
        self.records_with_text()?.iter().filter_map(|record| self.open_beside(record).transpose()).collect()
    }

    /// Whether a line was last heard of before the store was lost. Its withdrawal may have been lost too.
    pub fn is_from_before_a_loss(&mut self, held: &Bonded) -> Result<bool> {
        Ok(self.record(Subject::loss())?.is_some_and(|loss| held.decision.seq < loss.seq))
    }

    /// If the store has lately been lost and restored, when the last lease that it has forgotten must have ended.
    pub fn forgotten_leases_end(&mut self) -> Result<Option<i64>> {
        let span = self.record(Subject::loss())?.map(|loss| loss.at..loss.at + LONGEST_LEASE_SECONDS);
        Ok(span.filter(|span| span.contains(&self.now)).map(|span| span.end))
    }

    /// The lines that had lapsed when their text was erased.
    pub fn lapses(&mut self) -> Result<Vec<Lapse>> {
        Ok(match self.fact(Subject::lapses())? {
            Some(Fact::Lapsed { lines }) => lines,
            _ => Vec::new(),
        })
    }

    /// Each consumer's latest use of a line, and when it began.
    pub fn uses_of(&mut self, line: &BondId) -> Result<Vec<(Usage, i64)>> {
        let usage = |record: &Rc<Record>| match &record.fact {
            Fact::Used(usage) => Some((usage.clone(), record.at)),
            _ => None,
        };
        Ok(self.records_in(&Subject::uses_of(&line.tag()))?.iter().filter_map(usage).collect())
    }

    /// When the text beside the record of a draft or a share is no longer needed, unless that is so already.
    pub(super) fn home_text_wanted_until(&mut self, record: &Record) -> Result<Option<i64>> {
        let latest = record.fact.subject().map(|subject| self.record(subject)).transpose()?.flatten();
        match latest.filter(|latest| latest.seq == record.seq) {
            Some(latest) => Ok(Some(match &latest.fact {
                Fact::Drafted(proposal) => proposal.expires_at,
                _ => self.outbound_of(latest)?.wanted_until(),
            })),
            None => Ok(None),
        }
    }

    /// What has ended has no text, so this costs what is live, however long the history is.
    fn records_with_text(&mut self) -> Result<Vec<Record>> {
        let (mut records, mut before) = (Vec::new(), i64::MAX);
        loop {
            let rows = self.rows.rows_with_text(before, PAGE)?;
            records.extend(rows.iter().map(Record::from_row).collect::<Result<Vec<_>>>()?);
            match rows.last() {
                Some(last) if rows.len() == PAGE => before = last.seq,
                _ => return Ok(records),
            }
        }
    }
}
