//! Lines of bonds: which generation is current, and what closes a whole line.
//!
//! Every rule here depends on the set of facts and not on their order of arrival. Only a line's
//! tip keeps its text, so closing a line has one text to erase.

use std::collections::BTreeSet;

use super::fact::{Closer, Fact, Tip};
use super::ledger::Ledger;
use super::subject::Subject;
use crate::context::{BondId, IssuerName};
use crate::error::{Reason, Result};
use crate::objects::Descent;

/// What has become of an id in its line.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    Current,
    Superseded(BondId),
    Closed(Closer),
}

impl Standing {
    /// Refuses unless the bond is its line's current one.
    pub fn check(self, id: &BondId) -> Result<()> {
        match self {
            Self::Current => Ok(()),
            Self::Superseded(successor) => Err(Reason::Superseded
                .because(format!("bond {id} was renewed as {successor}; read the latest of its line"))
                .with("successor", successor)),
            Self::Closed(by) => Err(Reason::Revoked
                .because(format!(
                    "bond {id} was revoked by the {by}, for good; the sender can pack a new one"
                ))
                .with("revoked_by", by)),
        }
    }
}

impl Ledger<'_> {
    pub fn descent(&mut self, issuer: &IssuerName, id: &BondId) -> Result<Descent> {
        Ok(match self.fact(Subject::descent(id, issuer))? {
            Some(Fact::Descended { descent, .. }) => descent,
            _ => Descent::first(*id),
        })
    }

    /// The id and the line that it is in. An issuer that renewed an envelope stripped from its
    /// parcel has started a line inside a line, so this follows them all the way up.
    fn ancestry(&mut self, issuer: &IssuerName, id: &BondId) -> Result<Vec<BondId>> {
        let mut ids = vec![*id];
        loop {
            let line = self.descent(issuer, &ids[ids.len() - 1])?.line;
            if ids.contains(&line) {
                return Ok(ids);
            }
            ids.push(line);
        }
    }

    pub fn standing(&mut self, issuer: &IssuerName, id: &BondId) -> Result<Standing> {
        let (mut closer, mut successor) = (None, None);
        for (depth, line) in self.ancestry(issuer, id)?.iter().enumerate() {
            if self.record(Subject::revoked(line))?.is_some() {
                closer = Some(Closer::Operator);
            }
            match self.fact(Subject::line(line, issuer))? {
                Some(Fact::LineClosed { by, .. }) => closer = closer.max(Some(by)),
                Some(Fact::LineAdvanced { tip, .. }) if depth < 2 && tip.bond_id != *id => {
                    successor = successor.or(Some(tip.bond_id))
                }
                _ => {}
            }
        }
        Ok(closer.map(Standing::Closed).or(successor.map(Standing::Superseded)).unwrap_or(Standing::Current))
    }

    /// The last of the successors that begin with `tip`, through any lines inside its line.
    pub fn latest(&mut self, issuer: &IssuerName, tip: BondId) -> Result<BondId> {
        let mut tips = vec![tip];
        while let Some(Fact::LineAdvanced { tip, .. }) =
            self.fact(Subject::line(&tips[tips.len() - 1], issuer))?
            && !tips.contains(&tip.bond_id)
        {
            tips.push(tip.bond_id);
        }
        Ok(tips[tips.len() - 1])
    }

    /// Records where an authentic manifest puts a bond. Its parent's place comes with it, and has
    /// no `issued_at`.
    pub fn record_descent(
        &mut self,
        issuer: &IssuerName,
        id: &BondId,
        descent: Descent,
        issued_at: Option<i64>,
    ) -> Result<()> {
        match self.fact(Subject::descent(id, issuer))? {
            Some(Fact::Descended { descent: known, .. })
                if (known.line, known.generation) != (descent.line, descent.generation) =>
            {
                return Err(Reason::BondConflict.because(format!(
                    "bond {id} is already generation {} of line {}",
                    known.generation, known.line
                )));
            }
            Some(Fact::Descended { issued_at: known, .. }) if known.is_some() || issued_at.is_none() => {
                return Ok(());
            }
            _ if descent == Descent::first(*id) => return Ok(()),
            _ => self.append(Fact::Descended { issuer: *issuer, bond_id: *id, issued_at, descent })?,
        };
        if let Some(parent) = descent.causal_parent.filter(|parent| *parent != descent.line)
            && self.record(Subject::descent(&parent, issuer))?.is_none()
        {
            self.record_descent(
                issuer,
                &parent,
                Descent { generation: descent.generation - 1, causal_parent: None, ..descent },
                None,
            )?;
        }
        match self.standing(issuer, id)? {
            Standing::Closed(by) => self.close_line(issuer, id, by),
            _ if descent.generation == 0 => Ok(()),
            _ => self.advance(
                issuer,
                &descent.line,
                Tip {
                    generation: descent.generation,
                    issued_at: issued_at.unwrap_or(i64::MIN),
                    bond_id: *id,
                },
            ),
        }
    }

    pub(super) fn advance(&mut self, issuer: &IssuerName, line: &BondId, tip: Tip) -> Result<()> {
        let supersedes = match self.fact(Subject::line(line, issuer))? {
            Some(Fact::LineAdvanced { tip: known, .. }) if known < tip => known.bond_id,
            Some(Fact::LineAdvanced { tip: known, .. }) if known == tip => return Ok(()),
            Some(_) => return self.erase_text(Some(issuer), &tip.bond_id),
            None => *line,
        };
        self.append(Fact::LineAdvanced { issuer: *issuer, line: *line, tip, supersedes })?;
        self.erase_text(Some(issuer), &supersedes)
    }

    /// Closes the line of `id`, with every generation that has arrived or ever will.
    pub fn close_line(&mut self, issuer: &IssuerName, id: &BondId, by: Closer) -> Result<()> {
        let admission = self.bond_of(Some(issuer), id)?.map(|bond| bond.record.reference.clone());
        let mut lines = self.ancestry(issuer, id)?;
        while let Some(line) = lines.pop() {
            self.erase_text(Some(issuer), &line)?;
            match self.fact(Subject::line(&line, issuer))? {
                Some(Fact::LineClosed { by: known, .. }) if known >= by => continue,
                // A line inside this one has a tip of its own.
                Some(Fact::LineAdvanced { tip, .. })
                    if self.record(Subject::line(&tip.bond_id, issuer))?.is_some() =>
                {
                    lines.push(tip.bond_id)
                }
                Some(Fact::LineAdvanced { tip, .. }) => self.erase_text(Some(issuer), &tip.bond_id)?,
                _ => {}
            }
            self.append(Fact::LineClosed {
                issuer: *issuer,
                line,
                bond_id: *id,
                admission: admission.clone(),
                by,
                unilateral: true,
            })?;
        }
        self.changes.scrub = true;
        Ok(())
    }

    /// The operator's revocation of an id, whoever issued it. Says whether the id was known.
    pub(super) fn revoke(&mut self, id: &BondId) -> Result<bool> {
        let admission = self.bond_of(None, id)?.map(|bond| bond.record.reference.clone());
        let mut seen = admission.is_some() || !self.records_in(&format!("question/{id}"))?.is_empty();
        if self.record(Subject::revoked(id))?.is_none() {
            self.append(Fact::Revoked { bond_id: *id, admission, by: Closer::Operator, unilateral: true })?;
        }
        self.erase_text(None, id)?;
        for issuer in self.issuers_naming(id)? {
            self.close_line(&issuer, id, Closer::Operator)?;
            seen = true;
        }
        self.changes.scrub = true;
        Ok(seen)
    }

    /// The issuers whose manifests or notices have named an id.
    pub fn issuers_naming(&mut self, id: &BondId) -> Result<BTreeSet<IssuerName>> {
        let mut issuers = BTreeSet::new();
        for record in
            [self.records_in(&format!("descent/{id}"))?, self.records_in(&format!("line/{id}"))?].concat()
        {
            if let Fact::Descended { issuer, .. }
            | Fact::LineAdvanced { issuer, .. }
            | Fact::LineClosed { issuer, .. } = &record.fact
            {
                issuers.insert(self.present_name(issuer)?);
            }
        }
        Ok(issuers)
    }

    /// Erases the bond and the open questions with this id; given an issuer, only that issuer's.
    fn erase_text(&mut self, issuer: Option<&IssuerName>, id: &BondId) -> Result<()> {
        if let Some(bond) = self.bond_of(issuer, id)? {
            self.erase(&bond.record);
        }
        for record in self.records_in(&format!("question/{id}"))? {
            if let Fact::Questioned(doubt) = &record.fact
                && self.key_is_of(issuer, &doubt.key)?
            {
                self.erase(&record);
            }
        }
        Ok(())
    }
}
