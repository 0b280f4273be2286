//! Reading what format 1 recorded. It filed lines under ids, where format 2 files them under tags.
//!
//! Its records stay in the history as they are, so that a saved head stays valid. Each is restated.

use super::chain::Ledger;
use super::fact::{Admission, Fact, Placement, Route, Tip};
use super::lines::Line;
use super::marks::Floor;
use super::record::Record;
use super::subject::Subject;
use crate::canonical::Digest;
use crate::context::{BondId, IssuerName, Position};
use crate::error::{Reason, Result};
use crate::objects::{Descent, Envelope};

impl Ledger<'_> {
    /// Says in format 2 what a record of format 1 says. Doing it again changes nothing.
    pub fn restate(&mut self, record: &Record) -> Result<()> {
        match &record.fact {
            Fact::Descended { issuer, bond_id, descent, .. } => {
                let issuer = self.present_name(issuer)?;
                match self.note_descent(&issuer, bond_id, *descent) {
                    // Where an issuer has put one id in two lines, the first stands.
                    Err(error) if error.reason() == Reason::BondConflict => Ok(()),
                    noted => noted,
                }
            }
            Fact::LineAdvanced { issuer, line, tip, .. } => self.restate_tip(issuer, line, tip),
            Fact::LineClosed { issuer, line, by, marks: None, .. } => {
                let issuer = self.present_name(issuer)?;
                self.close_line(&issuer, line, *by)
            }
            Fact::Revoked { bond_id, marks: None, .. } => self.revoke(bond_id).map(drop),
            Fact::Accepted(admission) if admission.placement.is_none() => {
                self.restate_admission(record, admission)
            }
            Fact::Questioned(held) => self.file_question(record, held),
            Fact::Routed(route) if route.tag.is_none() => {
                let tag = Some(route.line.tag());
                self.raise(Fact::Routed(Route { tag, ..route.clone() }))
            }
            _ => Ok(()),
        }
    }

    /// Whether a later record of format 1 says all that this one does, so that it need not be restated.
    pub fn is_overtaken(&mut self, record: &Record) -> Result<bool> {
        match (&record.fact, record.fact.subject()) {
            (Fact::LineAdvanced { .. } | Fact::Routed(_), Some(subject)) => {
                Ok(self.record(subject)?.is_some_and(|latest| latest.seq != record.seq))
            }
            _ => Ok(false),
        }
    }

    /// What format 1 knew of a bond's forebears.
    pub fn recorded_descent(&mut self, issuer: &IssuerName, id: &BondId) -> Result<Descent> {
        Ok(match self.fact(Subject::format1_descent(id, issuer))? {
            Some(Fact::Descended { descent, .. }) => descent,
            _ => Descent::first(*id),
        })
    }

    fn restate_tip(&mut self, issuer: &IssuerName, line: &BondId, tip: &Tip) -> Result<()> {
        let issuer = self.present_name(issuer)?;
        let descent = Descent { generation: tip.generation, ..Descent::first(*line) };
        let Position { tag, revision } = self.line(&issuer, descent.position_of(&tip.bond_id))?.position;
        let items_digest = match self.record(Subject::format1_bond(&tip.bond_id))? {
            Some(record) => self.items_digest(&record)?,
            None => None,
        };
        let floor =
            Floor { items_digest, chosen_at: Some(tip.issued_at), ..Floor::at(revision, tip.bond_id, None) };
        self.raise_floor(&issuer, tag, floor).map(drop)
    }

    /// Carries over a line's first admission, which says whose it is, and each that is ahead of the last.
    fn restate_admission(&mut self, record: &Record, admission: &Admission) -> Result<()> {
        let (issuer, id) = (self.issuer_of(&admission.key)?, &admission.bond_id);
        let Descent { line: first, generation, .. } = self.recorded_descent(&issuer, id)?;
        let line = self.own_line(&issuer, id, &first)?;
        let Position { tag, revision } = line.position;
        // 0.1.0 took a later sender's bare update for a line of its own.
        if id.continues_a_line() && revision > 0 {
            self.raise_floor(&issuer, tag, Floor::at(revision, *id, Some(admission.key)))?;
        }
        if let Some(last) = &line.last {
            let is_tip = line.mark.floor.is_some_and(|floor| floor.bond_id == *id);
            let is_later =
                (revision, admission.issued_at) >= (last.placement.revision, last.lease().issued_at);
            if last.admitted.reference == record.reference || !(is_tip || id.continues_a_line() && is_later) {
                return Ok(());
            }
        }
        let items_digest = self.items_digest(record)?;
        let placement = Placement { tag, revision, line: first, generation, items_digest };
        self.carry_admission(&record.reference, admission, placement)
    }

    /// An issuer's line. Format 1 let an issuer renew another's bond, and that line gets a tag of its own.
    fn own_line(&mut self, issuer: &IssuerName, id: &BondId, first: &BondId) -> Result<Line> {
        let line = self.line(issuer, id.position())?;
        let owner = match self.fact(Subject::format1_bond(first))? {
            Some(Fact::Accepted(admission)) if first.tag() == line.position.tag => {
                self.issuer_of(&admission.key)?
            }
            _ => *issuer,
        };
        if owner == *issuer && line.other_owner.is_none() {
            return Ok(line);
        }
        let apart = Digest::of(format!("{}/{issuer}", line.position.tag).as_bytes());
        let start = Position { tag: apart.as_str()[..16].parse()?, revision: 0 };
        self.fold_into(issuer, id, line.position.tag, start)?;
        self.line(issuer, id.position())
    }

    /// The digest of an admission's items, if its text has not been erased.
    fn items_digest(&mut self, record: &Record) -> Result<Option<Digest>> {
        let Fact::Accepted(admission) = &record.fact else { return Ok(None) };
        let envelope =
            self.object(record.seq)?.and_then(|kept| Envelope::from_stored(kept, admission.signature));
        Ok(envelope
            .filter(|kept| kept.content_digest() == admission.content_digest)
            .map(|kept| kept.items_digest()))
    }
}
