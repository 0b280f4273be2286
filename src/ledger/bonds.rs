//! Describing a bond, and finding the newest.

use schemars::JsonSchema;
use serde::Serialize;

use super::chain::{Ledger, PAGE};
use super::fact::{Admission, Fact};
use super::lines::Closure;
use super::record::Record;
use super::subject::{BONDS, Subject};
use crate::canonical::Digest;
use crate::context::{BondId, IssuerName, Name};
use crate::engine::{Row, damaged};
use crate::error::{Reason, Result, words};

words! {
    /// What has become of a bond.
    pub enum BondState {
        /// Not closed, and within its lease.
        Live = "live",
        /// Not closed, but past its lease.
        Expired = "expired",
        /// A renewal or an update has replaced it.
        Superseded = "superseded",
        /// The operator or the issuer revoked it or its line.
        Revoked = "revoked",
        /// The key that signed it was revoked.
        IssuerRevoked = "issuer-revoked",
        /// The relationship that it came under has ended.
        RelationshipEnded = "relationship-ended",
        /// The store is damaged where it matters to this bond.
        Unknown = "unknown",
    }
}

/// What the store knows of a bond. It holds no item text and grants nothing: only a read does.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Bond {
    /// The bond's id.
    pub bond_id: BondId,
    /// What has become of it.
    pub state: BondState,
    /// The issuer's name, or else its key's fingerprint.
    pub issuer: IssuerName,
    /// The fingerprint of the signing key.
    pub key: Digest,
    /// Whom it is for.
    pub audience: Name,
    /// What it is for.
    pub purpose: Name,
    /// When it was packed.
    pub issued_at: i64,
    /// When its lease ends.
    pub expires_at: i64,
    /// How many items it has.
    pub items: usize,
    /// The earliest id that the store knows of its line.
    pub line: BondId,
    /// How many renewals and updates have followed that id.
    pub generation: i64,
    /// The decision that accepted it.
    pub decision_ref: String,
    /// Which text of the line it has: 0 for the first, and higher after each update.
    pub revision: u32,
}

impl From<Closure> for BondState {
    fn from(closure: Closure) -> Self {
        match closure {
            Closure::KeyRevoked(_) => Self::IssuerRevoked,
            Closure::Revoked(_) => Self::Revoked,
            Closure::Superseded { .. } => Self::Superseded,
            Closure::RelationshipEnded(_) => Self::RelationshipEnded,
        }
    }
}

impl Ledger<'_> {
    /// The live bond that was accepted last among those that are wanted.
    ///
    /// Damage is an error here, as passing over it would present an older bond as the newest.
    pub fn newest(&mut self, wanted: impl Fn(&Admission, &Bond) -> bool) -> Result<Bond> {
        let live = |ledger: &mut Self, decision: &Record| {
            let Some((admission, mut bond)) = ledger.as_accepted(decision)? else { return Ok(None) };
            ledger.complete(decision, &admission, &mut bond)?;
            Ok(Some(bond).filter(|bond| bond.state == BondState::Live && wanted(&admission, bond)))
        };
        let (mut after, mut newest) = self.newest_text(live)?;
        // An older text may have been renewed since. That was within this bond's lease, so the way is short.
        loop {
            let rows = self.bond_rows(after, PAGE)?;
            for row in rows.iter().rev() {
                if let Some(bond) = live(self, &Record::from_row(row)?)? {
                    newest = bond;
                    break;
                }
            }
            match rows.last() {
                Some(last) if rows.len() == PAGE => after = last.seq,
                _ => return Ok(newest),
            }
        }
    }

    /// The bond of the newest text that `live` takes, and the number of its decision.
    fn newest_text(
        &mut self,
        live: impl Fn(&mut Self, &Record) -> Result<Option<Bond>>,
    ) -> Result<(i64, Bond)> {
        let (mut before, mut step) = (i64::MAX, 8);
        loop {
            let rows = self.rows.rows_with_text(before, step)?;
            let Some(last) = rows.last() else {
                return Err(Reason::BondAbsent.because("the store holds no live bond that matches"));
            };
            (before, step) = (last.seq, PAGE);
            for row in &rows {
                let holder = Record::from_row(row)?;
                let Some(current) = self.open_beside(&holder)? else { continue };
                let decision = if current.renewal.is_some() { &current.decision } else { &holder };
                if let Some(bond) = live(self, decision)? {
                    return Ok((decision.seq, bond));
                }
            }
        }
    }

    /// The rows of admissions and renewals, in the order in which they were accepted.
    pub fn bond_rows(&mut self, after: i64, limit: usize) -> Result<Vec<Row>> {
        self.rows.history(after, Some(BONDS), limit)
    }

    /// The bond that a record accepted. Damage that matters to it shows as its state.
    pub fn listed(&mut self, decision: &Record) -> Result<Option<Bond>> {
        let Some((admission, mut bond)) = self.as_accepted(decision)? else { return Ok(None) };
        match self.complete(decision, &admission, &mut bond) {
            Err(error) if error.reason() != Reason::StoreDamaged => Err(error),
            _ => Ok(Some(bond)),
        }
    }

    /// What a decision to accept or renew says by itself, with the admission that brought its text.
    fn as_accepted(&mut self, decision: &Record) -> Result<Option<(Admission, Bond)>> {
        let (admission, lease, generation) = match &decision.fact {
            Fact::Accepted(admission) => (
                admission.clone(),
                admission.lease(),
                admission.placement.map_or(0, |placed| placed.generation),
            ),
            Fact::Renewed(renewal) => {
                // The line's latest admission may be this one restated, with its place.
                let latest = self.record(Subject::admission(&renewal.tag))?;
                let admitted = match latest.filter(|latest| latest.reference == renewal.admission) {
                    Some(latest) => latest.fact.clone(),
                    None => self.referenced(&renewal.admission)?.0.fact,
                };
                let (Fact::Accepted(admission) | Fact::Carried(admission)) = admitted else {
                    return Err(damaged(format_args!("record {} renews no admission", decision.seq)));
                };
                (admission, renewal.lease(), renewal.generation)
            }
            _ => return Ok(None),
        };
        let bond = Bond {
            bond_id: lease.bond_id,
            state: BondState::Unknown,
            issuer: admission.key.into(),
            key: admission.key,
            audience: admission.audience,
            purpose: admission.purpose,
            issued_at: lease.issued_at,
            expires_at: lease.expires_at,
            items: admission.items,
            line: admission.placement.map_or(lease.bond_id, |placed| placed.line),
            generation,
            revision: admission.placement.map_or(0, |placed| placed.revision),
            decision_ref: decision.reference.clone(),
        };
        Ok(Some((admission, bond)))
    }

    /// Adds what the rest of the store knows of a bond, and last of all its state.
    fn complete(&mut self, decision: &Record, admission: &Admission, bond: &mut Bond) -> Result<()> {
        bond.issuer = self.issuer_of(&bond.key)?;
        let line = self.line(&bond.issuer, bond.bond_id.position())?;
        if admission.placement.is_none() {
            let descent = self.recorded_descent(&bond.issuer, &admission.bond_id)?;
            (bond.line, bond.revision) = (descent.line, line.position.revision);
            bond.generation = bond.generation.max(descent.generation);
        }
        let is_current =
            line.current().is_some_and(|current| current.decision.reference == decision.reference);
        let successor = line.latest_id().unwrap_or(bond.bond_id);
        let replaced = (!is_current).then_some(Closure::Superseded { successor });
        let in_line = line.mark.closed.map(Closure::Revoked).or(replaced);
        bond.state = match self.first_closure(&bond.key, in_line, admission.relationship_id)? {
            Some(closure) => closure.into(),
            None if self.now < bond.expires_at => BondState::Live,
            None => BondState::Expired,
        };
        Ok(())
    }
}
