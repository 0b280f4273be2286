//! Closing lines and retiring their older revisions. Each change erases the text that it ends.

use super::chain::Ledger;
use super::fact::{Admission, Fact, Placement};
use super::lines::Bonded;
use super::marks::{Closer, Floor, Mark, Marks};
use super::subject::Subject;
use crate::canonical::Digest;
use crate::context::{BondId, IssuerName, Position, Tag};
use crate::error::{Reason, Result};
use crate::objects::{Descent, Envelope};

impl Ledger<'_> {
    /// Closes an issuer's line, with every capsule that has arrived or ever will.
    pub fn close_line(&mut self, issuer: &IssuerName, id: &BondId, by: Closer) -> Result<()> {
        let line = self.line(issuer, id.position())?;
        let admission = line.last.as_ref().map(|last| last.decision.reference.clone());
        self.add_mark(line.position.tag, Mark { closed: Some(by), ..Mark::new(issuer) }, |marks| {
            Fact::LineClosed {
                issuer: *issuer,
                line: line.last.as_ref().map_or(*id, |last| last.placement.line),
                bond_id: *id,
                admission,
                by,
                unilateral: true,
                marks: Some(marks),
            }
        })?;
        self.changes.scrub = true;
        self.erase_ended(line.position.tag)
    }

    /// The operator's revocation of an id's line, whoever issued it. Says whether the line was known.
    pub fn revoke(&mut self, id: &BondId) -> Result<bool> {
        // 1. See what is known of the line. An unknown one is closed all the same, in case it arrives later.
        let marks = self.marks(id.tag())?;
        let last = self.line_of(id)?.and_then(|line| line.last);
        let seen = last.is_some() || !marks.issuers.is_empty() || !self.held_under(marks.tag)?.is_empty();
        // 2. Close the tag for every issuer.
        if !marks.revoked {
            self.append(Fact::Revoked {
                bond_id: *id,
                admission: last.map(|last| last.decision.reference.clone()),
                by: Closer::Operator,
                unilateral: true,
                marks: Some(Marks { revoked: true, ..marks.clone() }),
            })?;
        }
        // 3. Close each line that a parcel sealed by 0.1.0 has put this id into.
        for mark in marks.issuers.iter().filter(|mark| mark.joins.is_some()) {
            self.close_line(&mark.issuer, id, Closer::Operator)?;
        }
        // 4. Erase the accepted text and any that is held, from the log too.
        self.changes.scrub = true;
        self.erase_ended(marks.tag).map(|()| seen)
    }

    /// Takes note of where an authentic capsule stands, whatever then becomes of it.
    ///
    /// A higher revision retires the lower ones even if it is refused, since it may retract something.
    pub fn note_capsule(&mut self, key: &Digest, envelope: &Envelope, descent: Descent) -> Result<()> {
        let (issuer, id) = (self.issuer_of(key)?, &envelope.claims.bond_id);
        self.note_descent(&issuer, id, descent)?;
        let line = self.line(&issuer, descent.position_of(id))?;
        if line.position.revision == 0 || line.mark.closed.is_some() {
            return Ok(());
        }
        let (tag, floor) = (line.position.tag, Floor::at(line.position.revision, *id, Some(*key)));
        if id.continues_a_line() {
            self.changes.scrub |= self.raise_floor(&issuer, tag, floor)?;
            return Ok(());
        }
        // 0.1.0 sealed it, and it may be a mere renewal, which is not worth emptying the log for.
        let (items_digest, chosen_at) = (Some(envelope.items_digest()), Some(envelope.claims.issued_at));
        self.raise_floor(&issuer, tag, Floor { items_digest, chosen_at, ..floor }).map(drop)
    }

    /// Takes note of what only a manifest can say: a fork, and the line of a random id.
    pub fn note_descent(&mut self, issuer: &IssuerName, id: &BondId, descent: Descent) -> Result<()> {
        self.join(issuer, id, descent.position_of(id))?;
        if let Some(parent) = descent.causal_parent
            && self.marks(parent.tag())?.of(issuer).joins.is_none()
        {
            let before = Descent { generation: descent.generation - 1, ..descent };
            self.join(issuer, &parent, before.position_of(&parent))?;
        }
        if let Some(closed) = descent.fork_of
            && let line = self.line(issuer, descent.position_of(id))?
            && line.last.is_none()
        {
            self.add_mark(line.position.tag, Mark { fork_of: Some(closed), ..Mark::new(issuer) }, |marks| {
                Fact::ForkClaimed { bond_id: *id, fork_of: closed, marks }
            })?;
        }
        Ok(())
    }

    /// Retires whatever is below `floor`, and says whether that was news.
    pub fn raise_floor(&mut self, issuer: &IssuerName, tag: Tag, floor: Floor) -> Result<bool> {
        let is_news = self.add_mark(tag, Mark { floor: Some(floor), ..Mark::new(issuer) }, |marks| {
            Fact::LineRevised { bond_id: floor.bond_id, revision: floor.revision, marks }
        })?;
        if is_news {
            self.erase_ended(tag)?;
        }
        Ok(is_news)
    }

    /// Puts a random id into the line that its manifest names. Another issuer's id stays where it is.
    fn join(&mut self, issuer: &IssuerName, id: &BondId, claimed: Position) -> Result<()> {
        if id.tag() == claimed.tag || self.other_owner(issuer, id)?.is_some() {
            return Ok(());
        }
        let (known, start) =
            (self.line(issuer, id.position())?.position, self.line(issuer, claimed)?.position);
        if known.tag == start.tag {
            return Ok(());
        }
        if known.tag != id.tag() {
            return Err(Reason::BondConflict.because(format!("bond {id} is already part of another line")));
        }
        self.fold_into(issuer, id, known.tag, start)
    }

    /// Makes all that an issuer has under `tag` part of the line of `start`. `id` is for the history.
    pub fn fold_into(&mut self, issuer: &IssuerName, id: &BondId, tag: Tag, start: Position) -> Result<()> {
        let inner = self.line(issuer, Position { tag, revision: 0 })?;
        let joined = |marks| Fact::LineJoined { bond_id: *id, marks };
        self.add_mark(tag, Mark { joins: Some(start), ..Mark::new(issuer) }, joined)?;

        let moved = |revision| Position { tag, revision }.within(start).revision;
        let floor = inner.mark.floor.map(|floor| Floor { revision: moved(floor.revision), ..floor });
        let brought = Mark { floor, joins: None, ..inner.mark };
        if brought != Mark::new(issuer) {
            self.add_mark(start.tag, brought, joined)?;
        }
        if let Some(last) = &inner.last {
            let revision = moved(last.placement.revision);
            let outer = self.line(issuer, start)?;
            let rival = outer.last.as_ref();
            let height =
                |revision, bonded: &Bonded| (revision, bonded.admission.issued_at, bonded.admission.bond_id);
            if outer.other_owner.is_none()
                && rival.is_none_or(|rival| height(rival.placement.revision, rival) < height(revision, last))
            {
                let placement = Placement { tag: start.tag, revision, ..last.placement };
                self.carry_admission(&last.admitted.reference, &last.admission, placement)?;
            } else if rival.is_none_or(|rival| rival.admitted.reference != last.admitted.reference) {
                self.erase_text(last)?;
            }
        }
        let held = self.held_under(tag)?;
        for decision_ref in &held {
            self.append(Fact::QuestionFiled { tag: start.tag, decision_ref: decision_ref.clone() })?;
        }
        let has_news = brought != Mark::new(issuer) || inner.last.is_some() || !held.is_empty();
        if has_news { self.erase_ended(start.tag) } else { Ok(()) }
    }

    /// Makes an earlier admission its line's latest. Its text and its reference stay as they are.
    pub fn carry_admission(
        &mut self,
        reference: &str,
        admission: &Admission,
        placement: Placement,
    ) -> Result<()> {
        if let Some(replaced) = self.bonded(placement.tag)? {
            self.erase_text(&replaced)?;
        }
        let admission = Admission { placement: Some(placement), ..admission.clone() };
        self.append_as(Fact::Carried(admission), Some(reference.into())).map(drop)
    }

    /// Records the marks under a tag, as `record` words it, if `news` adds to them.
    pub fn add_mark(&mut self, tag: Tag, news: Mark, record: impl FnOnce(Marks) -> Fact) -> Result<bool> {
        let known = self.marks(tag)?;
        let mut marks = known.clone();
        marks.add(news);
        if marks == known {
            return Ok(false);
        }
        self.append(record(marks)).map(|_| true)
    }

    pub fn erase_text(&mut self, bonded: &Bonded) -> Result<()> {
        let seq = self.text_seq(bonded)?;
        self.erase(seq);
        Ok(())
    }

    /// Erases what has been closed or retired under a tag: the accepted text, and any that is held.
    pub fn erase_ended(&mut self, tag: Tag) -> Result<()> {
        if let Some(last) = self.bonded(tag)? {
            let owner = self.issuer_of(&last.admission.key)?;
            let line = self.line(&owner, Position { tag, revision: 0 })?;
            let is_current =
                line.current().is_some_and(|now| now.admitted.reference == last.admitted.reference);
            if line.mark.closed.is_some() || !is_current {
                self.erase_text(&last)?;
            }
        }
        for decision_ref in self.held_under(tag)? {
            let (question, _) = self.referenced(&decision_ref)?;
            if let Fact::Questioned(held) = &question.fact
                && self.closure_of_held(held)?.is_some()
            {
                self.erase(question.seq);
            }
        }
        Ok(())
    }

    /// The references of the questions that have been asked about a line.
    fn held_under(&mut self, tag: Tag) -> Result<Vec<String>> {
        let filed = self.records_in(&Subject::questions_of(&tag))?;
        let reference = |fact: &Fact| match fact {
            Fact::QuestionFiled { decision_ref, .. } => Some(decision_ref.clone()),
            _ => None,
        };
        Ok(filed.iter().filter_map(|record| reference(&record.fact)).collect())
    }
}
