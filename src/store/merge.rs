//! Bringing in a fact from another history, or from a key's old name, without undoing anything.

use std::rc::Rc;

use super::fact::Fact;
use super::ledger::Ledger;
use super::record::Record;
use crate::error::{Reason, Result};

impl Ledger<'_> {
    /// Appends a fact unless its subject already has one that says as much.
    pub fn raise(&mut self, fact: Fact) -> Result<()> {
        self.merge(fact, None).map(drop)
    }

    /// Applies `fact` through the rules that first made it. Returns its record, if it went in as it was.
    pub(super) fn merge(&mut self, mut fact: Fact, reference: Option<String>) -> Result<Option<Rc<Record>>> {
        if let Fact::Descended { issuer, .. }
        | Fact::LineAdvanced { issuer, .. }
        | Fact::LineClosed { issuer, .. }
        | Fact::ForkAdmitted { issuer, .. }
        | Fact::ParcelsOnly { issuer, .. } = &mut fact
        {
            *issuer = self.present_name(issuer)?;
        }
        let applied = match fact {
            Fact::KeyBound { key, issuer } => self.bind(&key, issuer).map(drop),
            Fact::KeyRevoked { key, issuer, .. } => {
                self.revoke_key(&key).and_then(|_| self.bind(&key, issuer)).map(drop)
            }
            Fact::Revoked { bond_id, .. } => self.revoke(&bond_id).map(drop),
            Fact::LineClosed { issuer, line, by, .. } => self.close_line(&issuer, &line, by),
            Fact::Descended { issuer, bond_id, issued_at, descent } => {
                self.record_descent(&issuer, &bond_id, descent, issued_at)
            }
            Fact::LineAdvanced { issuer, line, tip, .. } => self.advance(&issuer, &line, tip),
            // A store has one life of its own, and numbers its own records.
            Fact::Renumbered { .. } | Fact::Created { .. } | Fact::Adopted { .. } | Fact::Retired { .. } => {
                Ok(())
            }
            fact => {
                let known = fact.subject().map(|subject| self.fact(subject)).transpose()?.flatten();
                let goes_in = known.is_none_or(|known| outranks(&fact, &known));
                return goes_in.then(|| self.append_as(fact, reference)).transpose();
            }
        };
        match applied {
            // Where an issuer has put one id in two places, the one that is here stands.
            Err(error) if error.reason() != Reason::BondConflict => Err(error),
            _ => Ok(None),
        }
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
