//! Bringing in a fact from another history, without undoing anything.

use std::rc::Rc;

use super::fact::{Admission, Fact, Placement};
use super::ledger::Ledger;
use super::marks::{Mark, Marks};
use super::record::Record;
use crate::context::{BondId, Position};
use crate::error::Result;

impl Ledger<'_> {
    /// Appends a fact unless its subject already has one that says as much.
    pub fn raise(&mut self, fact: Fact) -> Result<()> {
        self.append_if_news(fact, None).map(drop)
    }

    /// Applies a record through the rules that first made it. Returns its copy, if it went in as it was.
    pub(super) fn merge(&mut self, record: &Record) -> Result<Option<Rc<Record>>> {
        let reference = Some(record.reference.clone());
        match record.fact.clone() {
            Fact::KeyBound { key, issuer } => self.bind(&key, issuer).map(drop),
            Fact::KeyRevoked { key, issuer, .. } => {
                self.revoke_key(&key).and_then(|_| self.bind(&key, issuer)).map(drop)
            }
            Fact::Revoked { bond_id, marks: Some(marks), .. }
            | Fact::LineClosed { bond_id, marks: Some(marks), .. }
            | Fact::LineRevised { bond_id, marks, .. }
            | Fact::LineJoined { bond_id, marks }
            | Fact::ForkClaimed { bond_id, marks, .. } => self.merge_marks(&record.fact, &bond_id, &marks),
            Fact::Revoked { .. } | Fact::LineClosed { .. } | Fact::LineAdvanced { .. } => Ok(()),
            Fact::Accepted(admission @ Admission { placement: Some(placement), .. }) => {
                return self.merge_admission(&record.reference, admission, placement);
            }
            Fact::Renewed(renewal) => {
                let is_next = self.bonded(renewal.tag)?.is_some_and(|last| {
                    last.admitted.reference == renewal.admission && last.generation() < renewal.generation
                });
                return is_next.then(|| self.append_as(Fact::Renewed(renewal), reference)).transpose();
            }
            Fact::ParcelsOnly { issuer, required } => {
                let issuer = self.present_name(&issuer)?;
                return self.append_if_news(Fact::ParcelsOnly { issuer, required }, reference);
            }
            // A store has one life of its own, numbers its own records, and files its own pointers to them.
            Fact::Created { .. }
            | Fact::Adopted { .. }
            | Fact::Upgrading { .. }
            | Fact::InService(_)
            | Fact::Moving { .. }
            | Fact::Retired { .. }
            | Fact::Renumbered { .. }
            | Fact::Carried(_)
            | Fact::QuestionFiled { .. } => Ok(()),
            fact => return self.append_if_news(fact, reference),
        }
        .map(|()| None)
    }

    /// Takes in all of the marks, since their record may be the only one that is left of the line.
    fn merge_marks(&mut self, fact: &Fact, id: &BondId, theirs: &Marks) -> Result<()> {
        let (tag, mut marks) = (theirs.tag, self.marks(theirs.tag)?);
        let known = marks.clone();
        marks.revoked |= theirs.revoked;
        let mut joins = Vec::new();
        for mark in &theirs.issuers {
            let issuer = self.present_name(&mark.issuer)?;
            let start = known.of(&issuer).joins.or(mark.joins);
            joins.extend(start.map(|start| (issuer, start)));
            marks.add(Mark { issuer, ..*mark });
        }
        if marks == known {
            return Ok(());
        }
        joins.extend(known.issuers.iter().filter_map(|mark| Some((mark.issuer, mark.joins?))));
        // Each join is made again below, so that it takes along what has just come in.
        marks.issuers.iter_mut().for_each(|mark| mark.joins = None);
        self.append(fact.with_marks(marks))?;
        for (issuer, start) in joins {
            if self.marks(tag)?.of(&issuer).joins.is_none() {
                let start: Position = self.line(&issuer, start)?.position;
                self.fold_into(&issuer, id, tag, start)?;
            }
        }
        self.erase_ended(tag)
    }

    fn merge_admission(
        &mut self,
        reference: &str,
        admission: Admission,
        placement: Placement,
    ) -> Result<Option<Rc<Record>>> {
        if let Some(last) = self.bonded(placement.tag)? {
            let ours = (last.placement.revision, last.placement.items_digest, last.lease().issued_at);
            if last.admitted.reference == reference
                || (placement.revision, placement.items_digest, admission.issued_at) < ours
                || self.issuer_of(&admission.key)? != self.issuer_of(&last.admission.key)?
            {
                return Ok(None);
            }
            self.erase_text(&last)?;
        }
        self.append_as(Fact::Accepted(admission), Some(reference.into())).map(Some)
    }

    fn append_if_news(&mut self, fact: Fact, reference: Option<String>) -> Result<Option<Rc<Record>>> {
        let known = fact.subject().map(|subject| self.fact(subject)).transpose()?.flatten();
        let is_news = known.is_none_or(|known| outranks(&fact, &known));
        is_news.then(|| self.append_as(fact, reference)).transpose()
    }
}

/// Whether `new` should replace `known` as the state of their subject. Most facts are set once.
fn outranks(new: &Fact, known: &Fact) -> bool {
    use Fact::*;
    match (new, known) {
        (Receipted { .. }, ReceiptRefused { .. }) | (FellBack { .. }, WindowOpened(_)) => true,
        (Ended { unilateral: false, .. }, Ended { unilateral: true, .. }) => true,
        (ParcelsOnly { required: true, .. }, ParcelsOnly { required: false, .. }) => true,
        (Probed { answered: false, .. }, Probed { answered: true, .. }) => true,
        (Pruned { through: new, .. }, Pruned { through: known, .. }) => new > known,
        (Routed(new), Routed(known)) => new != known && new.withdrawn >= known.withdrawn,
        (RuntimeMoved { epoch: new, .. }, RuntimeMoved { epoch: known, .. }) => new > known,
        (Attested { epoch, expires_at, .. }, Attested { epoch: known, expires_at: until, .. }) => {
            (epoch, expires_at) > (known, until)
        }
        // A close is never carried over, so that the node reseeds, above every epoch that it has used.
        (NodeStarted { run: Some(new), .. }, NodeClosed { run: known, .. }) => new.epoch >= known.epoch,
        (NodeStarted { run: Some(new), .. }, NodeStarted { run: Some(known), .. }) => new.epoch > known.epoch,
        _ => false,
    }
}
