//! Which issuer a key belongs to, and whether the key is still good.
//!
//! An issuer is known by its first key's fingerprint until it has a name. Whatever was filed under the
//! fingerprint is read through the key's record, so naming a key files nothing again.

use super::chain::Ledger;
use super::fact::Fact;
use super::subject::Subject;
use crate::canonical::Digest;
use crate::context::IssuerName;
use crate::error::{Error, Reason, Result, Spelled};

impl Ledger<'_> {
    /// The name that the store knows a key by, or else its fingerprint.
    pub fn issuer_of(&mut self, key: &Digest) -> Result<IssuerName> {
        Ok(self.name_of(key)?.unwrap_or_else(|| (*key).into()))
    }

    /// What an issuer is called now: one known by a fingerprint may since have been named.
    pub fn present_name(&mut self, issuer: &IssuerName) -> Result<IssuerName> {
        Digest::from_text(issuer.as_str()).map_or(Ok(*issuer), |key| self.issuer_of(&key))
    }

    pub fn name_of(&mut self, key: &Digest) -> Result<Option<IssuerName>> {
        Ok(match self.record(Subject::key(key))?.as_deref().map(|record| &record.fact) {
            Some(Fact::KeyBound { issuer, .. } | Fact::KeyRevoked { issuer, .. }) => *issuer,
            _ => None,
        })
    }

    /// The keys that the store has met under a name, or the one with that fingerprint.
    pub fn keys_of(&mut self, name: &IssuerName) -> Result<Vec<Digest>> {
        let of_name = |fact: &Fact| match *fact {
            Fact::KeyBound { key, issuer } | Fact::KeyRevoked { key, issuer, .. } => {
                (issuer.unwrap_or(key.into()) == *name).then_some(key)
            }
            _ => None,
        };
        Ok(self.records_in("key")?.iter().filter_map(|record| of_name(&record.fact)).collect())
    }

    pub fn key_revoked_at(&mut self, key: &Digest) -> Result<Option<i64>> {
        let record = self.record(Subject::key(key))?;
        Ok(record.filter(|record| matches!(record.fact, Fact::KeyRevoked { .. })).map(|record| record.at))
    }

    pub fn is_key_revoked(&mut self, key: &Digest) -> Result<bool> {
        Ok(self.key_revoked_at(key)?.is_some())
    }

    pub fn check_key(&mut self, key: &Digest) -> Result<()> {
        if self.is_key_revoked(key)? { Err(key_revoked(key)) } else { Ok(()) }
    }

    /// Fails if the store knows a key under another name.
    pub fn check_name(&mut self, key: &Digest, name: &IssuerName) -> Result<()> {
        match self.name_of(key)? {
            Some(known) if known != *name => Err(Reason::IssuerConflict
                .because(format!("the store knows the key {key} as {known}, not {name}; keep that name"))),
            _ => Ok(()),
        }
    }

    /// Binds a key to its issuer at first use, and returns that issuer.
    pub fn bind(&mut self, key: &Digest, name: Option<IssuerName>) -> Result<IssuerName> {
        if self.record(Subject::key(key))?.is_none() {
            self.append(Fact::KeyBound { key: *key, issuer: name })?;
        }
        name.iter().try_for_each(|name| self.name(key, name))?;
        self.issuer_of(key)
    }

    /// Names a key that the store has met. An unnamed key can be named once, and keeps its past.
    pub fn name(&mut self, key: &Digest, name: &IssuerName) -> Result<()> {
        if self.name_of(key)?.is_some() {
            return self.check_name(key, name);
        }
        let Some(mut fact) = self.fact(Subject::key(key))? else { return Ok(()) };
        if let Fact::KeyBound { issuer, .. } | Fact::KeyRevoked { issuer, .. } = &mut fact {
            *issuer = Some(*name);
        }
        self.append(fact)?;
        // This alone is looked up by the issuer's name.
        if self.needs_parcels(&(*key).into())? && !self.needs_parcels(name)? {
            self.append(Fact::ParcelsOnly { issuer: *name, required: true })?;
        }
        Ok(())
    }

    /// Whether a relationship has left an issuer's capsules to come in parcels sealed by its runtime.
    pub fn needs_parcels(&mut self, issuer: &IssuerName) -> Result<bool> {
        Ok(matches!(self.fact(Subject::parcels(issuer))?, Some(Fact::ParcelsOnly { required: true, .. })))
    }

    /// Revokes a key, and says whether the store had met it.
    pub fn revoke_key(&mut self, key: &Digest) -> Result<bool> {
        match self.fact(Subject::key(key))? {
            Some(Fact::KeyRevoked { seen, .. }) => Ok(seen),
            known => {
                let (issuer, seen) = (self.name_of(key)?, known.is_some());
                self.append(Fact::KeyRevoked { key: *key, issuer, seen, unilateral: true }).map(|_| seen)
            }
        }
    }
}

pub(super) fn key_revoked(key: &Digest) -> Error {
    Reason::IssuerRevoked
        .because(format!("the key {key} was revoked here, for good; the sender needs a new one"))
}
