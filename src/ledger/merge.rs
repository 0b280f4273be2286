//! Bringing in a fact from another history, without undoing anything.

use std::rc::Rc;

use super::chain::Ledger;
use super::fact::{Admission, Fact, Placement};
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
            // Format 1 wrote these, and the caller restates them.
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
            // These describe the other store itself, or point at its record numbers, so they mean nothing here.
            Fact::Created { .. }
            | Fact::Adopted { .. }
            | Fact::Upgrading { .. }
            | Fact::InService(_)
            | Fact::Moving { .. }
            | Fact::Retired { .. }
            | Fact::Renumbered { .. }
            | Fact::Carried(_)
            | Fact::QuestionFiled { .. } => Ok(()),
            // These stand alone, and `outranks` says whether each is news.
            fact @ (Fact::Restored { .. }
            | Fact::Pruned { .. }
            | Fact::Accepted(Admission { placement: None, .. })
            | Fact::Taken { .. }
            | Fact::Refused(_)
            | Fact::Descended { .. }
            | Fact::ForkAdmitted { .. }
            | Fact::Questioned(_)
            | Fact::Probed { .. }
            | Fact::Answered { .. }
            | Fact::HandedOver { .. }
            | Fact::Concluded { .. }
            | Fact::Receipted { .. }
            | Fact::ReceiptRefused { .. }
            | Fact::WindowOpened(_)
            | Fact::WindowProbed { .. }
            | Fact::FellBack { .. }
            | Fact::Routed(_)
            | Fact::Related { .. }
            | Fact::Ended { .. }
            | Fact::RuntimeMoved { .. }
            | Fact::Attested { .. }
            | Fact::NodeStarted { .. }
            | Fact::NodeClosed { .. }
            | Fact::Reattested { .. }
            | Fact::Trusted(_)
            | Fact::Untrusted(_)
            | Fact::PolicyNamed { .. }
            | Fact::Drafted(_)
            | Fact::DraftEnded { .. }
            | Fact::Shared(_)
            | Fact::Withdrawn(_)
            | Fact::Dispatched(_)
            | Fact::Used(_)
            | Fact::Lapsed { .. }) => return self.append_if_news(fact, reference),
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

/// Whether `new` should replace `known` as the state of their subject.
fn outranks(new: &Fact, known: &Fact) -> bool {
    use Fact::*;
    match new {
        Receipted { .. } => matches!(known, ReceiptRefused { .. }),
        FellBack { .. } => matches!(known, WindowOpened(_)),
        Ended { unilateral, .. } => !unilateral && matches!(known, Ended { unilateral: true, .. }),
        ParcelsOnly { required, .. } => *required && matches!(known, ParcelsOnly { required: false, .. }),
        Probed { answered, .. } => !answered && matches!(known, Probed { answered: true, .. }),
        Pruned { through, .. } => matches!(known, Pruned { through: before, .. } if through > before),
        Routed(route) => {
            matches!(known, Routed(before) if route != before && route.withdrawn >= before.withdrawn)
        }
        RuntimeMoved { epoch, .. } => matches!(known, RuntimeMoved { epoch: before, .. } if epoch > before),
        Attested { epoch, expires_at, .. } => {
            matches!(known, Attested { epoch: before, expires_at: until, .. } if (epoch, expires_at) > (before, until))
        }
        NodeStarted { run, .. } => match (run, known) {
            (Some(run), NodeClosed { run: before, .. }) => run.epoch >= before.epoch,
            (Some(run), NodeStarted { run: Some(before), .. }) => run.epoch > before.epoch,
            _ => false,
        },
        // A close never replaces a start, so that the node reseeds, above every epoch that it has used.
        NodeClosed { .. } => false,
        // Nothing follows a withdrawal.
        Shared(sent) => matches!(known, Shared(before) if sent.revision > before.revision),
        Withdrawn(_) => matches!(known, Shared(_)),
        Used(usage) => matches!(known, Used(before) if usage.revision > before.revision),
        // Any change of these is news.
        Restored { backup, .. } => !matches!(known, Restored { backup: before, .. } if backup == before),
        Trusted(peer) => !matches!(known, Trusted(before) if peer == before),
        Untrusted(_) => matches!(known, Trusted(_)),
        Drafted(proposal) => !matches!(known, Drafted(before) if proposal == before),
        DraftEnded { .. } => matches!(known, Drafted(_)),
        Dispatched(dispatch) => !matches!(known, Dispatched(before) if dispatch == before),
        Lapsed { lines } => !matches!(known, Lapsed { lines: before } if lines == before),
        // The first one about a subject stands.
        Taken { .. }
        | PolicyNamed { .. }
        | Refused(_)
        | Descended { .. }
        | ForkAdmitted { .. }
        | Questioned(_)
        | QuestionFiled { .. }
        | Answered { .. }
        | Concluded { .. }
        | ReceiptRefused { .. }
        | WindowOpened(_)
        | Related { .. } => false,
        // These have no subject, and so nothing to replace.
        HandedOver { .. } | WindowProbed { .. } | Reattested { .. } => false,
        // `merge` has a rule of its own for each of these.
        Created { .. }
        | Adopted { .. }
        | Upgrading { .. }
        | InService(_)
        | Moving { .. }
        | Retired { .. }
        | Renumbered { .. }
        | KeyBound { .. }
        | KeyRevoked { .. }
        | Accepted(_)
        | Renewed(_)
        | Carried(_)
        | Revoked { .. }
        | LineClosed { .. }
        | LineRevised { .. }
        | LineJoined { .. }
        | ForkClaimed { .. }
        | LineAdvanced { .. } => false,
    }
}
