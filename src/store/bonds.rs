//! Bonds: whether one is closed, and listing them.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Store;
use super::fact::{Admission, Fact};
use super::ledger::{Ledger, PAGE};
use super::page::{Page, Paging};
use super::record::Record;
use super::subject::Subject;
use crate::canonical::Digest;
use crate::context::{BondId, IssuerName, Name, RelationshipId};
use crate::error::{Class, Reason, Result, words};

words! {
    /// What has become of a bond.
    pub enum BondState {
        /// Not closed, and within its lease.
        Live = "live",
        /// Not closed, but past its lease.
        Expired = "expired",
        /// A later generation has replaced it.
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
#[derive(Clone, Debug, Serialize)]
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
    /// The first bond of its line.
    pub line: BondId,
    /// Its place in that line.
    pub generation: i64,
    /// The decision that accepted it.
    pub decision_ref: String,
}

/// Which bonds to list. Every filter that is given must match.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BondQuery {
    /// Only bonds in this state.
    pub state: Option<BondState>,
    /// Only this issuer's, by name or key fingerprint.
    pub issuer: Option<IssuerName>,
    /// Only those for this purpose.
    pub purpose: Option<Name>,
    /// The `next` of the page before.
    pub after: Option<String>,
    /// The size of the page: 100 by default, 10,000 at most.
    pub limit: Option<usize>,
}

/// A bond's record, with its admission at hand.
pub(crate) struct Held {
    pub record: Rc<Record>,
    pub admission: Admission,
}

impl Held {
    fn of(record: Rc<Record>) -> Option<Self> {
        let Fact::Accepted(admission) = record.fact.clone() else { return None };
        Some(Self { record, admission })
    }
}

impl Store {
    /// Lists bonds in the order in which they were accepted.
    pub fn bonds(&self, query: &BondQuery) -> Result<Page<Bond>> {
        let mut paging = Paging::numbered(query.after.as_deref(), query.limit)?;
        while paging.wants_more() {
            self.scan(|ledger| {
                let rows = ledger.rows.history(paging.cursor, Some("bond/"), paging.step())?;
                paging.take(
                    rows,
                    |row| row.seq,
                    |row| {
                        let bond = Held::of(Record::from_row(&row)?.into())
                            .map(|held| ledger.describe(&held))
                            .transpose()?;
                        Ok(bond.filter(|bond| query.matches(bond)))
                    },
                )
            })?;
        }
        Ok(paging.finish())
    }

    /// The live bond that was accepted last, among those of the query's issuer and purpose.
    pub fn newest(&self, query: &BondQuery) -> Result<Bond> {
        self.scan(|ledger| ledger.newest(|_, bond| query.matches(bond)))
    }
}

impl BondQuery {
    fn matches(&self, bond: &Bond) -> bool {
        self.state.is_none_or(|state| state == bond.state)
            && self.issuer.is_none_or(|issuer| issuer == bond.issuer || issuer == bond.key.into())
            && self.purpose.is_none_or(|purpose| purpose == bond.purpose)
    }
}

impl Ledger<'_> {
    /// The bond with this id; given an issuer, only if it is that issuer's.
    pub fn bond_of(&mut self, issuer: Option<&IssuerName>, id: &BondId) -> Result<Option<Held>> {
        match self.record(Subject::bond(id))?.and_then(Held::of) {
            Some(held) if self.key_is_of(issuer, &held.admission.key)? => Ok(Some(held)),
            _ => Ok(None),
        }
    }

    /// Refuses if anything has closed this id for this key. The clock plays no part.
    pub fn check_open(
        &mut self,
        id: &BondId,
        key: &Digest,
        relationship: Option<&RelationshipId>,
    ) -> Result<()> {
        self.check_key(key)?;
        let issuer = self.issuer_of(key)?;
        self.standing(&issuer, id)?.check(id)?;
        relationship.map_or(Ok(()), |id| self.check_not_ended(id))
    }

    /// The newest live bond that is wanted. Only bonds that still have their text are looked at.
    pub fn newest(&mut self, wanted: impl Fn(&Admission, &Bond) -> bool) -> Result<Bond> {
        let (mut before, mut step) = (i64::MAX, 8);
        loop {
            let rows = self.rows.holders(before, step)?;
            let Some(last) = rows.last() else {
                return Err(Reason::BondAbsent.because("the store holds no live bond that matches"));
            };
            (before, step) = (last.seq, PAGE);
            for row in &rows {
                let Some(held) = Held::of(Record::from_row(row)?.into())
                    .filter(|held| self.now < held.admission.expires_at)
                else {
                    continue;
                };
                // Passing over a damaged bond would present an older one as the newest.
                if self.state(&held)? == BondState::Live
                    && let bond = self.describe(&held)?
                    && wanted(&held.admission, &bond)
                {
                    return Ok(bond);
                }
            }
        }
    }

    pub(super) fn state(&mut self, held: &Held) -> Result<BondState> {
        let Admission { bond_id, key, relationship_id, expires_at, .. } = &held.admission;
        self.record(Subject::bond(bond_id))?;
        Ok(match self.check_open(bond_id, key, relationship_id.as_ref()) {
            Ok(()) if self.now < *expires_at => BondState::Live,
            Ok(()) => BondState::Expired,
            Err(error) if error.class() != Class::Refused => return Err(error),
            // Each closure is spelled the same as a reason and as a state.
            Err(closure) => closure.reason().as_str().parse()?,
        })
    }

    fn describe(&mut self, held: &Held) -> Result<Bond> {
        let Admission { bond_id, key, audience, purpose, issued_at, expires_at, items, .. } = held.admission;
        let mut bond = Bond {
            bond_id,
            state: BondState::Unknown,
            issuer: key.into(),
            key,
            audience,
            purpose,
            issued_at,
            expires_at,
            items,
            line: bond_id,
            generation: 0,
            decision_ref: held.record.reference.clone(),
        };
        let filled = self.issuer_of(&key).and_then(|issuer| {
            let descent = self.descent(&issuer, &bond_id)?;
            (bond.issuer, bond.line, bond.generation) = (issuer, descent.line, descent.generation);
            self.state(held)
        });
        match filled {
            Ok(state) => Ok(Bond { state, ..bond }),
            Err(error) if error.reason() == Reason::StoreDamaged => Ok(bond),
            Err(error) => Err(error),
        }
    }
}
