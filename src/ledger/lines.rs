//! Looking a line up: which capsule is current, and what has ended the others.

use std::rc::Rc;

use super::chain::Ledger;
use super::fact::{Admission, Fact, HeldCapsule, Placement, Renewal};
use super::issuers::key_revoked;
use super::marks::{Closer, Mark, Marks};
use super::record::Record;
use super::relationships::ended;
use super::subject::Subject;
use crate::canonical::Digest;
use crate::context::{BondId, IssuerName, Position, RelationshipId, Tag};
use crate::error::{Error, Reason, Result};
use crate::objects::Lease;

/// One issuer's line, as seen from one of its ids.
pub(crate) struct Line {
    /// The line's tag, and the revision of that id.
    pub position: Position,
    /// The issuer's mark, with every closure that reaches the id.
    pub mark: Mark,
    /// The capsule that was accepted last, if it is this issuer's.
    pub last: Option<Bonded>,
    /// The issuer that had a capsule accepted under this tag first, if that is another.
    pub other_owner: Option<IssuerName>,
}

/// A line's latest admission, which brought its text, under the latest lease.
#[derive(Clone)]
pub(crate) struct Bonded {
    pub admission: Admission,
    pub placement: Placement,
    pub admitted: Rc<Record>,
    pub renewal: Option<Renewal>,
    /// The record of the renewal, or else that of the admission.
    pub decision: Rc<Record>,
}

/// Why a capsule can never be read again. The clock plays no part.
#[derive(Clone, Copy)]
pub(crate) enum Closure {
    KeyRevoked(Digest),
    Revoked(Closer),
    Superseded { successor: BondId },
    RelationshipEnded(RelationshipId),
}

impl Bonded {
    pub fn lease(&self) -> Lease {
        self.renewal.as_ref().map_or_else(|| self.admission.lease(), Renewal::lease)
    }

    pub fn generation(&self) -> i64 {
        self.renewal.as_ref().map_or(self.placement.generation, |renewal| renewal.generation)
    }
}

impl Line {
    /// The capsule that was accepted last, unless a later revision has retired it.
    pub fn current(&self) -> Option<&Bonded> {
        self.last.as_ref().filter(|last| {
            let Placement { revision, items_digest, .. } = last.placement;
            !self.mark.floor.is_some_and(|floor| floor.retires(revision, items_digest, &last.lease()))
        })
    }

    /// The id of the current capsule, or else of the one that retired it and was not accepted.
    pub fn latest_id(&self) -> Option<BondId> {
        self.current().map(|current| current.lease().bond_id).or(self.mark.floor.map(|floor| floor.bond_id))
    }

    /// What the line has against one of its ids.
    ///
    /// A renewal has no state of its own, so an unknown id counts as replaced if anything has been.
    pub fn closure(&self, id: &BondId) -> Option<Closure> {
        let has_replaced = match self.mark.floor {
            Some(floor) => self.position.revision <= floor.revision,
            None => {
                self.position.revision == 0 && self.last.as_ref().is_some_and(|last| last.generation() > 0)
            }
        };
        let successor = self.latest_id().filter(|latest| latest != id && has_replaced);
        self.mark
            .closed
            .map(Closure::Revoked)
            .or(successor.map(|successor| Closure::Superseded { successor }))
    }
}

impl Closure {
    pub fn error(self, id: &BondId) -> Error {
        match self {
            Self::KeyRevoked(key) => key_revoked(&key),
            Self::Revoked(by) => Reason::Revoked
                .because(format!(
                    "bond {id} was revoked by the {by}, for good; the sender can pack a new one"
                ))
                .with("revoked_by", by),
            Self::Superseded { successor } => Reason::Superseded
                .because(format!("bond {id} was replaced by {successor}; use the latest of its line"))
                .with("successor", successor),
            Self::RelationshipEnded(relationship) => ended(&relationship),
        }
    }
}

impl Ledger<'_> {
    /// The marks under a tag, as they stand under the keys' present names and revocations.
    pub fn marks(&mut self, tag: Tag) -> Result<Marks> {
        let mut marks = Marks::new(tag);
        if let Some(stored) =
            self.record(Subject::line(&tag))?.as_ref().and_then(|record| record.fact.marks())
        {
            marks.revoked = stored.revoked;
            for mark in &stored.issuers {
                let key = mark.floor.and_then(|floor| floor.key);
                let revoked_at = key.map(|key| self.key_revoked_at(&key)).transpose()?.flatten();
                let floor = mark.floor.map(|floor| revoked_at.map_or(floor, |time| floor.revoked_at(time)));
                marks.add(Mark { issuer: self.present_name(&mark.issuer)?, floor, ..*mark });
            }
        }
        Ok(marks)
    }

    /// The capsule that was accepted last under a tag.
    pub fn bonded(&mut self, tag: Tag) -> Result<Option<Bonded>> {
        let Some(admitted) = self.record(Subject::admission(&tag))? else { return Ok(None) };
        let Some((admission, placement)) = admitted.fact.placed() else { return Ok(None) };
        let admission = admission.clone();
        let renewed = self.record(Subject::renewal(&tag))?;
        let (renewal, decision) = match renewed.as_ref().map(|record| (&record.fact, record)) {
            Some((Fact::Renewed(renewal), record)) if renewal.admission == admitted.reference => {
                (Some(renewal.clone()), record.clone())
            }
            _ => (None, admitted.clone()),
        };
        Ok(Some(Bonded { admission, placement, admitted, renewal, decision }))
    }

    pub fn line(&mut self, issuer: &IssuerName, mut position: Position) -> Result<Line> {
        let (mut closed, mut visited) = (None, Vec::new());
        let mark = loop {
            let marks = self.marks(position.tag)?;
            let mark = marks.of(issuer);
            closed = closed.max(mark.closed).max(marks.revoked.then_some(Closer::Operator));
            visited.push(position.tag);
            match mark.joins {
                Some(start) if !visited.contains(&start.tag) => position = position.within(start),
                _ => break Mark { closed, ..mark },
            }
        };
        let mut line = Line { position, mark, last: None, other_owner: None };
        if let Some(last) = self.bonded(position.tag)? {
            match self.issuer_of(&last.admission.key)? {
                owner if owner == *issuer => line.last = Some(last),
                owner => line.other_owner = Some(owner),
            }
        }
        Ok(line)
    }

    /// The line that an id alone means: that of the first issuer to have a capsule accepted under it.
    ///
    /// Where there is none, it is that of any issuer that has spoken of the id.
    pub fn line_of(&mut self, id: &BondId) -> Result<Option<Line>> {
        let position = id.position();
        if let Some((admission, _)) =
            self.record(Subject::admission(&position.tag))?.as_ref().and_then(|record| record.fact.placed())
        {
            let owner = self.issuer_of(&admission.key)?;
            return self.line(&owner, position).map(Some);
        }
        let mut unowned = None;
        for mark in self.marks(position.tag)?.issuers {
            let line = self.line(&mark.issuer, position)?;
            if line.last.is_some() {
                return Ok(Some(line));
            }
            unowned = unowned.or(Some(line));
        }
        Ok(unowned)
    }

    /// The issuer whose text a read of this id gives, if that is not `issuer`.
    pub fn other_owner(&mut self, issuer: &IssuerName, id: &BondId) -> Result<Option<IssuerName>> {
        let owner = self.line_of(id)?.filter(|line| line.last.is_some()).map(|line| line.mark.issuer);
        Ok(owner.filter(|owner| owner != issuer))
    }

    /// What has closed the capsule with this id, which came under the admission's key and relationship.
    pub fn closure(&mut self, id: &BondId, admission: &Admission) -> Result<Option<Closure>> {
        let issuer = self.issuer_of(&admission.key)?;
        let in_line = self.line(&issuer, id.position())?.closure(id);
        self.first_closure(&admission.key, in_line, admission.relationship_id)
    }

    /// What has closed a held capsule. One that has never been accepted is behind only what is newer.
    pub fn closure_of_held(&mut self, held: &HeldCapsule) -> Result<Option<Closure>> {
        let issuer = self.issuer_of(&held.key)?;
        let line = self.line(&issuer, held.bond_id.position())?;
        let is_behind = line.mark.floor.is_some_and(|floor| line.position.revision < floor.revision)
            || line.current().is_some_and(|current| held.expires_at < current.lease().expires_at);
        let in_line = line.closure(&held.bond_id).filter(|_| is_behind || line.mark.closed.is_some());
        self.first_closure(&held.key, in_line, held.relationship_id)
    }

    /// The closures in the order in which they are reported: key, line, relationship.
    pub fn first_closure(
        &mut self,
        key: &Digest,
        in_line: Option<Closure>,
        relationship: Option<RelationshipId>,
    ) -> Result<Option<Closure>> {
        if self.is_key_revoked(key)? {
            return Ok(Some(Closure::KeyRevoked(*key)));
        }
        Ok(match relationship {
            Some(id) if in_line.is_none() && self.has_ended(&id)? => Some(Closure::RelationshipEnded(id)),
            _ => in_line,
        })
    }

    /// The number of the record beside which a capsule's text lies.
    pub fn text_seq(&mut self, bonded: &Bonded) -> Result<i64> {
        match bonded.admitted.fact {
            Fact::Carried(_) => Ok(self.referenced(&bonded.admitted.reference)?.0.seq),
            _ => Ok(bonded.admitted.seq),
        }
    }

    /// The open capsule whose text lies beside this record, if it is still its line's current one.
    pub fn open_beside(&mut self, record: &Record) -> Result<Option<Bonded>> {
        let Fact::Accepted(admission) = &record.fact else { return Ok(None) };
        let issuer = self.issuer_of(&admission.key)?;
        let line = self.line(&issuer, admission.bond_id.position())?;
        let in_line = line.mark.closed.map(Closure::Revoked);
        if self.first_closure(&admission.key, in_line, admission.relationship_id)?.is_some() {
            return Ok(None);
        }
        Ok(line.current().filter(|current| current.admitted.reference == record.reference).cloned())
    }

    /// The subjects of a bond's line, and of whatever can close it without naming it.
    pub fn related_subjects(&mut self, id: &BondId) -> Result<Vec<Subject>> {
        let mut subjects = vec![Subject::line(&id.tag())];
        if let Some(Bonded { admission, placement, .. }) = self.line_of(id)?.and_then(|line| line.last) {
            let issuer = self.issuer_of(&admission.key)?;
            subjects.extend(Subject::deciding(&placement.tag, &admission.key));
            subjects.extend([
                Subject::format1_line(&placement.line, &issuer),
                Subject::format1_revoked(&placement.line),
            ]);
            subjects.extend(admission.relationship_id.as_ref().map(Subject::ended));
        }
        Ok(subjects)
    }
}
